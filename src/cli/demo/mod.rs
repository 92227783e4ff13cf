//! `barkline demo`: two real households and a mail server on loopback.
//!
//! It only feeds the cameras and reports. Every mood, call and alert comes from the servers.

mod home;
mod mailbox;
mod phone;
mod scenes;
mod story;
mod viewer;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use self::home::{Camera, Home};
use self::mailbox::Mailbox;
use self::phone::{Phone, Subject};
use self::story::{Narrator, Side, Story};
use self::viewer::Viewer;
use super::context::Context;
use crate::perception::Senses;
use crate::perception::models::Library;

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// Loop your own video in the first home, in place of its staged dog
    #[arg(long, value_name = "FILE")]
    clip: Option<PathBuf>,
    /// End by itself, with status 0 only if media crossed both ways and the alert arrived
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let clip = args.clip.as_deref().map(Subject::clip).transpose()?;
    let (own_clip, library) = (clip.is_some(), Library::open(&context.config.models)?);
    // Any download happens here, where its progress shows.
    Senses::load(&library)?;
    let subjects = [
        clip.map_or_else(|| scenes::staged(scenes::HERE, true, &library), Ok)?,
        scenes::staged(scenes::THERE, own_clip, &library)?,
    ];

    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let stop = runtime.block_on(async { crate::app::on_signal() })?;
    let (root, mailbox) =
        (tempfile::Builder::new().prefix("barkline-demo-").tempdir()?, Mailbox::open()?);
    let start = |name, timers: &str| {
        Home::start(name, root.path(), timers, &context.config.models, mailbox.port)
    };
    let mut homes = [
        start("here", &[scenes::TIMERS, scenes::QUICK_BOREDOM].concat())?,
        start("there", scenes::TIMERS)?,
    ];
    let apis = [homes[0].wait_until_ready()?, homes[1].wait_until_ready()?];
    let invitation: Value = homes[1].run(&["friend", "invite", "--name", homes[0].name])?;
    let invite = invitation["invite"].as_str().unwrap_or_default();
    homes[0].run::<Value>(&["friend", "accept", invite, "--name", homes[1].name])?;

    let narrator = Narrator::new(context);
    narrator.tell(
        "demo",
        "two households, \"here\" and \"there\", run on this machine and have become friends",
    )?;
    let scenes = if own_clip {
        "your video plays here; the dog there is staged"
    } else {
        "both dogs are staged from cut-outs"
    };
    narrator.tell(
        "demo",
        format_args!("{scenes}. The models are real; timers are shortened, quiet hours to none"),
    )?;
    let mut sides = Vec::new();
    for ((home, api), subject) in homes.into_iter().zip(apis).zip(subjects) {
        let camera: Camera = home.run(&["camera", "add", "room"])?;
        if !args.check {
            narrator.tell(home.name, format_args!("open its pages: {}", home.setup_url()?))?;
            narrator.tell(
                home.name,
                format_args!("watch the camera with: ffplay {}", camera.play_url),
            )?;
            narrator.tell(
                home.name,
                format_args!("see what its dog is shown: ffplay {}", camera.screen_url),
            )?;
        }
        let viewer = Viewer::start(&camera.screen_url, &runtime)?;
        sides.push(Side::new(
            home,
            api,
            Phone::start(&camera.publish_url, subject, &runtime)?,
            viewer,
        ));
    }

    let mut story = Story::new(narrator, sides, mailbox, root.path(), own_clip);
    let mut concluded = false;
    loop {
        let followed = story.follow();
        if stop.is_cancelled() {
            anyhow::ensure!(!args.check, "stopped before the check was over");
            return Ok(());
        }
        followed?;
        if !concluded && story.is_over() {
            concluded = true;
            match story.conclude() {
                verdict if args.check => return verdict,
                verdict => story.carry_on(verdict)?,
            }
        }
        std::thread::sleep(POLL);
    }
}
