//! `friend`, `call` and `hangup`. All of them talk to the running server.

mod text;

use std::io::IsTerminal;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::context::Context;
use super::server::{Server, segment};
use crate::config::friends::Relay;
use crate::friends::{Change, FriendView, Invite, Whereabouts};
use crate::store::friends::{Mode, Profile};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pair with other homes, and see how calls went
    #[command(subcommand)]
    Friend(Friend),
    /// Call a friend now, whatever the dog's mood, the quota and the hour
    Call { name: String },
    /// End the call
    Hangup,
}

#[derive(clap::Subcommand)]
pub enum Friend {
    /// Make an invitation, which works once
    Invite {
        /// What to call whoever accepts [default: their dog's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Accept another home's invitation
    Accept {
        /// The invitation's text or link
        invite: String,
        /// What to call that home [default: its dog's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Add a home that runs some other RTMP server
    AddRtmp {
        name: String,
        /// Where to publish this dog during a call
        #[arg(long, value_name = "URL")]
        send: String,
        /// Where to play the friend's dog from
        #[arg(long, value_name = "URL")]
        receive: String,
    },
    /// List the friends, in the order in which they are tried
    List,
    /// Change a friend's mode or name, or lift a pause
    Set {
        name: String,
        /// Whether calls with this friend need your yes
        #[arg(long, value_parser = modes())]
        mode: Option<Mode>,
        #[arg(long, value_name = "NEW_NAME")]
        rename: Option<String>,
        /// Lift the pause that follows calls that went badly
        #[arg(long)]
        resume: bool,
    },
    /// Remove a friend, ending any call with them
    Remove { name: String },
    /// List the invitations that are still open
    Invitations,
    /// Withdraw an open invitation
    Withdraw { number: i64 },
    /// Show or change what new friends are told about this home
    Profile {
        /// The dog's name
        #[arg(long)]
        dog: Option<String>,
        /// A few words about it
        #[arg(long)]
        about: Option<String>,
    },
    /// Show how this home is reached, or choose a relay
    Relay {
        /// "off", "n0" for the public relays of iroh's makers, or your own relay's URL
        relay: Option<Relay>,
    },
    /// List the calls that wait for your yes
    Requests,
    /// Say yes to a call that waits, and place it
    Allow { name: String },
    /// Say no to a call that waits
    Decline { name: String },
    /// Show the summaries of the latest calls
    Calls(Latest),
    /// Show who asked for a call, and what was answered
    Log(Latest),
}

#[derive(clap::Args)]
pub struct Latest {
    /// How many to show
    #[arg(long, default_value_t = 20)]
    limit: u32,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(["automatic", "ask", "never"])
        .try_map(|name| serde_json::from_value(Value::String(name)))
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    let server = context.server()?;
    match command {
        Command::Friend(command) => friend(command, context, &server),
        Command::Call { name } => {
            let call: Value = server.post("/api/call", &json!({ "friend": name }))?;
            context.print(&call, format!("Connected to {name}."))
        }
        Command::Hangup => {
            let ended: Value = server.delete("/api/call")?;
            let said = ended["friend"].as_str().map(|name| format!("Ended the call with {name}."));
            context.print(&ended, said.as_deref().unwrap_or("There was no call."))
        }
    }
}

fn friend(command: Friend, context: &Context, server: &Server) -> Result<()> {
    let path = |name: &str| format!("/api/friends/{}", segment(name));
    let show = |friend: FriendView| context.print(&friend, text::friend(&friend));
    let answer = |name: String, allow: bool, said: &str| {
        let body = json!({ "allow": allow });
        server.post::<()>(&format!("/api/call-requests/{}", segment(&name)), &body)?;
        context.print(&json!({ "friend": name, "allowed": allow }), format!("{said} {name}."))
    };
    let lister = Lister { context, server };
    match command {
        Friend::Invite { name } => {
            let invite: Invite = server.post("/api/invitations", &json!({ "name": name }))?;
            let mut said = text::invite(&invite);
            if std::io::stdout().is_terminal() {
                said += &crate::qr::terminal(&invite.link)?;
            }
            context.print(&invite, said)
        }
        Friend::Accept { invite, name } => {
            let friend: FriendView =
                server.post("/api/friends", &json!({ "invite": invite, "name": name }))?;
            context.print(&friend, format!("{} is now a friend.", friend.name))
        }
        Friend::AddRtmp { name, send, receive } => {
            let body = json!({ "name": name, "send_url": send, "receive_url": receive });
            show(server.post("/api/rtmp-friends", &body)?)
        }
        Friend::List => lister.list("/api/friends", text::friend, text::NO_FRIENDS),
        Friend::Set { name, mode, rename, resume } => {
            show(server.put(&path(&name), &Change { name: rename, mode, resume })?)
        }
        Friend::Remove { name } => {
            server.delete::<()>(&path(&name))?;
            context.print(&json!({ "removed": name }), format!("Removed {name}."))
        }
        Friend::Invitations => lister.list("/api/invitations", text::invitation, "None is open."),
        Friend::Withdraw { number } => {
            server.delete::<()>(&format!("/api/invitations/{number}"))?;
            context.print(&json!({ "withdrawn": number }), "It no longer works.")
        }
        Friend::Profile { dog, about } => {
            let mut profile: Profile = server.get("/api/profile")?;
            if dog.is_some() || about.is_some() {
                let (dog, about) = (dog.unwrap_or(profile.dog), about.unwrap_or(profile.about));
                profile = server.put("/api/profile", &Profile { dog, about })?;
            }
            context.print(&profile, format!("dog:   {}\nabout: {}", profile.dog, profile.about))
        }
        Friend::Relay { relay } => {
            let link: Whereabouts = match relay {
                Some(relay) => server.put("/api/link", &json!({ "relay": relay }))?,
                None => server.get("/api/link")?,
            };
            context.print(&link, text::whereabouts(&link))
        }
        Friend::Requests => lister.list("/api/call-requests", text::request, "No call is waiting."),
        Friend::Allow { name } => answer(name, true, "Connected to"),
        Friend::Decline { name } => answer(name, false, "Declined the call with"),
        Friend::Calls(Latest { limit }) => {
            lister.list(&format!("/api/calls?limit={limit}"), text::summary, "No calls yet.")
        }
        Friend::Log(Latest { limit }) => {
            lister.list(&format!("/api/call-log?limit={limit}"), text::logged, "Nothing yet.")
        }
    }
}

struct Lister<'a> {
    context: &'a Context,
    server: &'a Server,
}

impl Lister<'_> {
    fn list<T>(&self, path: &str, text: fn(&T) -> String, if_empty: &str) -> Result<()>
    where
        T: Serialize + DeserializeOwned,
    {
        let rows: Vec<T> = self.server.get(path)?;
        if rows.is_empty() && !self.context.json {
            return self.context.print(&(), if_empty);
        }
        rows.iter().try_for_each(|row| self.context.print(row, text(row)))
    }
}
