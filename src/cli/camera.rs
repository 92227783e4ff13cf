//! The camera commands. They change the store directly, so they work with the server up or down.

use std::io::IsTerminal;

use anyhow::{Result, bail};

use super::context::Context;
use crate::gateway::{CameraView, LinkState, LinkView};
use crate::media::Area;
use crate::secret::Secret;
use crate::store::Store;
use crate::store::cameras::{Change, KeyKind, Mistake};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add cameras, and manage their keys, sources and restreams
    #[command(subcommand)]
    Camera(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Add a camera, and print its URLs
    Add {
        name: String,
        /// Fetch it from this RTSP or RTMP URL, rather than wait for it to publish
        #[arg(long, value_name = "URL")]
        pull: Option<Secret>,
    },
    /// Print every camera with its URLs and its state
    List,
    /// Print one camera, with a QR code of its publish URL
    Show { name: String },
    /// Remove a camera and cut its connections. Its history stays
    Remove { name: String },
    /// Replace a camera's keys, and cut the connections that use the old ones
    Rotate(Keys),
    /// Withdraw a camera's keys until the next `rotate`, and cut their connections
    Revoke(Keys),
    /// Fetch a camera from an RTSP or RTMP URL
    Pull {
        name: String,
        #[arg(required_unless_present = "stop")]
        url: Option<Secret>,
        /// Stop fetching it
        #[arg(long, conflicts_with = "url")]
        stop: bool,
    },
    /// Send a camera on to an rtmp:// or rtmps:// URL whenever it is live
    Restream {
        name: String,
        #[arg(required_unless_present = "stop")]
        url: Option<Secret>,
        /// Stop the restream that `list` shows under this number
        #[arg(long, value_name = "NUMBER", conflicts_with = "url")]
        stop: Option<usize>,
    },
    /// Turn a camera's picture for analysis, whatever its stream says
    Turn {
        name: String,
        /// 0, 90, 180 or 270, clockwise. Leave it out to follow the stream again
        degrees: Option<u16>,
    },
    /// Set the parts of the picture that analysis ignores, such as a television
    Mask {
        name: String,
        /// Edges as fractions of the picture, such as 0,0,0.5,0.25. Give none to clear them
        #[arg(value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = parse_area)]
        areas: Vec<Area>,
    },
}

#[derive(clap::Args)]
pub struct Keys {
    name: String,
    /// Only this key, rather than all of them
    #[arg(long)]
    key: Option<KeyKind>,
}

pub(super) fn parse_area(text: &str) -> Result<Area> {
    let edges: Vec<f32> =
        text.split(',').map(|edge| edge.trim().parse()).collect::<Result<_, _>>()?;
    let [x0, y0, x1, y1] = edges[..] else { bail!("an area has four edges") };
    Ok(Area { x0, y0, x1, y1 })
}

pub fn run(Command::Camera(action): Command, context: &Context) -> Result<()> {
    let store = context.store()?;
    let (name, change) = match action {
        Action::Add { name, pull } => {
            let publishes = pull.is_none();
            store.add_camera(&name, pull)?;
            return show(context, &store, name, publishes);
        }
        Action::List => return list(context, &store),
        Action::Show { name } => return show(context, &store, name, true),
        Action::Remove { name } => {
            store.remove_camera(&name)?;
            describe(context, &store)?;
            let removed = serde_json::json!({ "removed": name });
            return context.print(&removed, format!("Removed {name}."));
        }
        Action::Rotate(Keys { name, key }) => (name, Change::Rotate(key)),
        Action::Revoke(Keys { name, key }) => (name, Change::Revoke(key)),
        Action::Pull { name, url, .. } => (name, Change::Source(url)),
        Action::Restream { name, url: Some(url), .. } => (name, Change::AddRestream(url)),
        Action::Restream { name, stop, .. } => (name, Change::RemoveRestream(stop.unwrap_or(0))),
        Action::Turn { name, degrees } => (name, Change::Rotation(degrees)),
        Action::Mask { name, areas } => (name, Change::Masks(areas)),
    };
    store.change_camera(&name, change)?;
    show(context, &store, name, false)
}

/// Asking a running server also makes it apply the latest change, before this returns.
fn describe(context: &Context, store: &Store) -> Result<Vec<CameraView>> {
    context.server().and_then(|server| server.get("/api/cameras")).or_else(|_| {
        let stopped = |camera| CameraView::stopped(camera, &context.config);
        Ok(store.cameras()?.iter().map(stopped).collect())
    })
}

fn list(context: &Context, store: &Store) -> Result<()> {
    let cameras = describe(context, store)?;
    if cameras.is_empty() && !context.json {
        return context.print(&(), "No cameras yet: `barkline camera add NAME` makes one.");
    }
    cameras.iter().try_for_each(|camera| context.print(camera, text(camera)))
}

fn show(context: &Context, store: &Store, name: String, with_code: bool) -> Result<()> {
    let found = describe(context, store)?.into_iter().find(|camera| camera.name == name);
    let camera = found.ok_or(Mistake::Unknown(name))?;
    let mut text = text(&camera);
    if let Some(url) = &camera.publish_url
        && with_code
    {
        text += "\n\nGive the publish URL to the phone's streaming app. If the app asks for a \
                 server and a key,\nthe key is the part after the last slash.\n";
        if std::io::stdout().is_terminal() {
            text += &crate::qr::terminal(url)?;
        }
    }
    context.print(&camera, text)
}

fn text(camera: &CameraView) -> String {
    let url = |url: &Option<String>| url.clone().unwrap_or_else(|| "revoked".into());
    let mut rows = vec![
        ("publish".to_owned(), url(&camera.publish_url)),
        ("play".to_owned(), url(&camera.play_url)),
        ("play (HTTP)".to_owned(), url(&camera.flv_url)),
        ("screen".to_owned(), url(&camera.screen_url)),
        ("station".to_owned(), url(&camera.station_url)),
    ];
    rows.extend(camera.source.iter().map(|link| ("pulled from".to_owned(), link_text(link))));
    for (index, link) in camera.restreams.iter().enumerate() {
        rows.push((format!("restream {}", index + 1), link_text(link)));
    }
    rows.extend(camera.rotation.map(|degrees| ("turned".to_owned(), format!("{degrees} degrees"))));
    for Area { x0, y0, x1, y1 } in &camera.masks {
        rows.push(("mask".to_owned(), format!("{x0},{y0},{x1},{y1}")));
    }
    let state = if camera.live { "live" } else { "not live" };
    let heading = format!("{}: {state}, {} watching", camera.name, camera.players);
    rows.iter().fold(heading, |text, (label, value)| format!("{text}\n  {label:<12} {value}"))
}

fn link_text(link: &LinkView) -> String {
    let state = match &link.state {
        LinkState::Stopped => "starts with the server",
        LinkState::Waiting => "waiting",
        LinkState::Connecting => "connecting",
        LinkState::Live => "live",
        LinkState::Retrying(error) => &format!("retrying: {error}"),
    };
    format!("{} ({state})", link.server)
}
