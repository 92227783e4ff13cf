//! Friends and calls in words, for a terminal.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::affect::spell_out;
use crate::friends::{FriendView, Invite, Reach, Request, Summary, Went, Whereabouts};
use crate::store::friends::calls::{Logged, Origin, Report};
use crate::store::friends::{Mode, OpenInvitation};

pub const NO_FRIENDS: &str = "No friends yet. Start with `barkline friend invite`.";

fn local(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).strftime("%a %-d %b %H:%M").to_string()
}

pub fn invite(invite: &Invite) -> String {
    format!(
        "Send this to your friend in private. It works once, until {}, while this server runs.\n\n    \
         barkline friend accept {}\n\nAs a link: {}\n",
        local(invite.expires),
        invite.invite,
        invite.link
    )
}

pub fn invitation(open: &OpenInvitation) -> String {
    let guest = open.name.as_deref().unwrap_or("anyone");
    format!("{}: for {guest}, until {}", open.id, local(open.expires))
}

pub fn friend(friend: &FriendView) -> String {
    let mode = match friend.mode {
        Mode::Automatic => "automatic",
        Mode::Ask => "ask first",
        Mode::Never => "never",
    };
    let link = match &friend.reach {
        Reach::Direct => "connected directly",
        Reach::Relayed => "connected through a relay",
        Reach::Rtmp => "plain RTMP",
        Reach::Down { problem } => &format!("not connected: {problem}"),
    };
    let mut text = format!("{} ({mode}): {link}", friend.name);
    let profile = [&friend.profile.dog, &friend.profile.about].map(String::as_str);
    if profile != ["", ""] {
        text += &format!("\n  {}", profile.join(": ").trim_matches([':', ' ']));
    }
    if let Some(until) = friend.paused_until {
        text += &format!("\n  paused until {}, since its last calls went badly", local(until));
    }
    text
}

pub fn whereabouts(link: &Whereabouts) -> String {
    let problem = link.problem.as_ref().map(|problem| format!("problem:   {problem}"));
    let addresses = link.addresses.join(", ");
    format!("relay:     {}\naddresses: {addresses}\n{}", link.relay, problem.unwrap_or_default())
}

pub fn request(request: &Request) -> String {
    format!("{}: {} (answer by {})", request.friend, request.reason, local(request.expires))
}

pub fn logged(logged: &Logged) -> String {
    let times = if logged.times > 1 { &format!(" ({} times)", logged.times) } else { "" };
    format!("{}  {}{times}", local(logged.at), logged.entry)
}

pub fn summary(call: &Summary) -> String {
    let direction = if call.origin == Origin::Friend { "from" } else { "to" };
    let mut heading = format!("{}  call {direction} {}", local(call.started), call.friend);
    if let Some(seconds) = call.seconds {
        heading += &format!(", {}", spell_out(Duration::from_secs(seconds)));
    }
    heading += match call.went {
        Went::Well => ", went well",
        Went::Badly => ", went badly",
        Went::Unclear => "",
    };
    format!(
        "{heading}\n  started:   {}\n  ended:     {}\n  your dog:  {}\n  their dog: {}",
        call.why_started,
        call.why_ended.as_deref().unwrap_or("not yet"),
        report(&call.ours),
        call.theirs.as_ref().map_or("no report".to_owned(), report),
    )
}

fn report(&Report { before, during, after, barks }: &Report) -> String {
    let after = after.map(|mood| format!(", {mood} after")).unwrap_or_default();
    let plural = if barks == 1 { "" } else { "s" };
    format!("{before} before, {during} during{after}; {barks} bark{plural}")
}
