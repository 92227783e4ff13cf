//! Following what the two households do, telling it, and judging whether it all happened.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use super::home::Home;
use super::mailbox::Mailbox;
use super::phone::Phone;
use super::scenes::CALL_BY_HAND_AT;
use super::viewer::{Received, Viewer};
use crate::care::Status;
use crate::cli::context::Context;
use crate::cli::server::Server;

/// The scenes are over well before this.
const DEADLINE: Duration = Duration::from_secs(105);
/// A second of the friend's picture.
const ENOUGH_PICTURES: u32 = 15;

pub struct Narrator<'a> {
    context: &'a Context,
    started: Instant,
}

impl<'a> Narrator<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, started: Instant::now() }
    }

    pub fn tell(&self, who: &str, what: impl Display) -> Result<()> {
        let at = self.started.elapsed().as_secs();
        let line = json!({ "at": at, "who": who, "event": what.to_string() });
        self.context.print(&line, format_args!("{}:{:02}  {who:<5}  {what}", at / 60, at % 60))
    }
}

pub struct Side {
    home: Home,
    api: Server,
    phone: Phone,
    viewer: Viewer,
    status: Status,
    call_began: Instant,
    /// What its screen showed of the first call, once that is over.
    first_call: Option<Received>,
}

impl Side {
    pub fn new(home: Home, api: Server, phone: Phone, viewer: Viewer) -> Self {
        Self {
            home,
            api,
            phone,
            viewer,
            status: Status::default(),
            call_began: Instant::now(),
            first_call: None,
        }
    }

    /// What has changed since the last look.
    fn news(&mut self) -> Result<Vec<String>> {
        self.phone.check()?;
        let now: Status = self.api.get("/api/status").with_context(|| self.home.log())?;
        let was = std::mem::replace(&mut self.status, now.clone());
        let mut news = Vec::new();
        if now.alone != was.alone {
            news.push(
                if now.alone {
                    "no person seen or heard: the dog is alone"
                } else {
                    "someone is home"
                }
                .into(),
            );
        }
        if now.mood != was.mood {
            news.push(format!("the dog is {}: {}", now.mood, now.reason));
        }
        news.extend(
            now.sound
                .filter(|_| now.sound != was.sound)
                .map(|voice| format!("heard a {}", voice.name())),
        );
        match (was.call, now.call) {
            (None, Some(call)) => {
                self.call_began = Instant::now();
                news.push(format!("in a call with \"{}\"", call.friend));
            }
            (Some(_), None) => {
                let received = self.viewer.received(self.call_began..Instant::now());
                self.first_call.get_or_insert(received);
                news.push(format!(
                    "the call ended; the dog's screen decoded {} pictures and {:.1} s of sound from the friend",
                    received.pictures,
                    received.sound.as_secs_f32()
                ));
            }
            _ => {}
        }
        Ok(news)
    }
}

pub struct Story<'a> {
    narrator: Narrator<'a>,
    sides: Vec<Side>,
    mailbox: Mailbox,
    folder: PathBuf,
    own_clip: bool,
    called_by_hand: bool,
    emails_with_picture: u32,
}

impl<'a> Story<'a> {
    pub fn new(
        narrator: Narrator<'a>,
        sides: Vec<Side>,
        mailbox: Mailbox,
        folder: &Path,
        own_clip: bool,
    ) -> Self {
        Self {
            narrator,
            sides,
            mailbox,
            folder: folder.to_owned(),
            own_clip,
            called_by_hand: false,
            emails_with_picture: 0,
        }
    }

    pub fn follow(&mut self) -> Result<()> {
        for side in &mut self.sides {
            side.news()?.iter().try_for_each(|news| self.narrator.tell(side.home.name, news))?;
        }
        for email in self.mailbox.messages.try_iter() {
            self.emails_with_picture += u32::from(email.has_picture());
            let path = self.folder.join(format!("alert-{}.eml", self.emails_with_picture));
            std::fs::write(&path, &email.0)?;
            let picture = if email.has_picture() { "with" } else { "without" };
            self.narrator.tell(
                "mail",
                format_args!(
                    "\"{}\" arrived, {picture} a picture: {}",
                    email.subject(),
                    path.display()
                ),
            )?;
        }
        let (here, there) = (&self.sides[0], &self.sides[1]);
        let never_called =
            here.status.call.is_none() && here.first_call.is_none() && !self.called_by_hand;
        if self.own_clip && never_called && self.narrator.started.elapsed() >= CALL_BY_HAND_AT {
            self.called_by_hand = true;
            self.narrator
                .tell("demo", "your video has placed no call by itself, so calling by hand")?;
            if let Err(why) = here.home.run::<Value>(&["call", there.home.name]) {
                self.narrator.tell(here.home.name, why)?;
            }
        }
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        let calls_settled = self.sides.iter().all(|side| {
            side.status.call.is_none() && (side.first_call.is_some() || self.called_by_hand)
        });
        calls_settled && self.emails_with_picture > 0 || self.narrator.started.elapsed() > DEADLINE
    }

    /// Fails with the first thing that did not happen.
    pub fn conclude(&self) -> Result<()> {
        for (index, side) in self.sides.iter().enumerate() {
            let name = side.home.name;
            let received = side.first_call.with_context(|| {
                format!("no call took place {name}. Its log:\n{}", side.home.log())
            })?;
            ensure!(
                received.pictures >= ENOUGH_PICTURES,
                "only {} pictures reached the screen {name}",
                received.pictures
            );
            // The user's video may be silent, or hold only what a call keeps back.
            ensure!(
                !received.sound.is_zero() || self.own_clip && index == 1,
                "no sound reached the screen {name}"
            );
        }
        ensure!(self.emails_with_picture > 0, "no alert with a picture arrived");
        self.narrator.tell("demo", "passed: media crossed both ways, and the alert arrived")
    }

    pub fn carry_on(&self, verdict: Result<()>) -> Result<()> {
        verdict.or_else(|missed| self.narrator.tell("demo", missed))?;
        let folder = self.sides[0].home.dir.display();
        self.narrator.tell(
            "demo",
            format_args!("both homes run until Ctrl-C. Try: barkline --data-dir {folder} status"),
        )
    }
}
