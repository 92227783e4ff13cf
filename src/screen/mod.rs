//! Each camera's screen stream: what its dog is shown.
//!
//! Whatever is shown is decoded and encoded again, so the stream keeps one format and a player is
//! never handed a friend's bytes. It is black and silent between showings. A screen costs one
//! thread while it has a player or a showing, and encodes only while it has a player.

mod echo;
mod mixer;
mod output;
mod playout;
mod spectrum;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::echo::Echo;
use self::mixer::{LayerId, Mixer};
use crate::codec::{Picture, Sound};
use crate::hub::{Hub, StreamName};
use crate::perception::{Calls, Hearing};
use crate::store::cameras::Camera;

/// The sample rate of the sound that a [`Showing`] takes.
pub const RATE: u32 = 48_000;
pub const SIZE: (u32, u32) = (640, 360);
const FPS: u32 = 15;

/// Who has something to show. A later one covers an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Soothe,
    Call,
    Talk,
}

#[derive(Clone)]
pub struct Screens(Arc<Shared>);

struct Shared {
    hub: Hub,
    screens: Mutex<HashMap<String, Arc<Screen>>>,
    shutdown: CancellationToken,
}

struct Screen {
    camera: String,
    mixer: Mutex<Mixer<Picture>>,
    echo: Mutex<Echo>,
    /// Whether its thread runs.
    running: Mutex<bool>,
}

impl Screens {
    pub fn start(
        hub: Hub,
        mut cameras: watch::Receiver<Arc<[Camera]>>,
        shutdown: CancellationToken,
    ) -> Self {
        let mut players = hub.changes();
        let screens = Self(Arc::new(Shared { hub, screens: Mutex::default(), shutdown }));
        let waker = screens.clone();
        tokio::spawn(async move {
            loop {
                for camera in cameras.borrow_and_update().iter() {
                    waker.wake(&waker.screen(&camera.name));
                }
                tokio::select! {
                    () = waker.0.shutdown.cancelled() => return,
                    Ok(()) = cameras.changed() => {}
                    Ok(()) = players.changed() => {}
                }
            }
        });
        screens
    }

    /// Takes the camera's screen, under any later [`Source`], until the [`Showing`] is dropped.
    pub fn show(&self, camera: &str, source: Source) -> Showing {
        let screen = self.screen(camera);
        let layer = screen.mixer.lock().add(source);
        self.wake(&screen);
        Showing { screen, layer }
    }

    pub fn has_player(&self, camera: &str) -> bool {
        self.0.hub.players(&StreamName::Screen(camera.to_owned())) > 0
    }

    /// Clears the voices, speech and music of a stretch in which the microphone heard only what
    /// the screen played, and returns whether it was one. A smoke alarm always stands.
    pub fn discount(&self, camera: &str, hearing: &mut Hearing) -> bool {
        let echo = self.screen(camera).echo.lock().explains(hearing.start..hearing.end);
        if echo {
            (hearing.calls, hearing.count) = (Calls::default(), 0);
            (hearing.speech, hearing.music) = (0.0, 0.0);
        }
        echo
    }

    fn screen(&self, camera: &str) -> Arc<Screen> {
        let new = |camera: &String| Screen {
            camera: camera.clone(),
            mixer: Mutex::default(),
            echo: Mutex::default(),
            running: Mutex::new(false),
        };
        let mut screens = self.0.screens.lock();
        screens.entry(camera.to_owned()).or_insert_with_key(|camera| new(camera).into()).clone()
    }

    fn is_wanted(&self, screen: &Screen) -> bool {
        !self.0.shutdown.is_cancelled()
            && (self.has_player(&screen.camera) || !screen.mixer.lock().is_empty())
    }

    fn wake(&self, screen: &Arc<Screen>) {
        let mut running = screen.running.lock();
        if !*running && self.is_wanted(screen) {
            *running = true;
            let (screens, screen) = (self.clone(), screen.clone());
            std::thread::spawn(move || output::run(&screens, &screen));
        }
    }
}

/// A hold on a screen. Pictures and sound are played by their times, on a timeline that may start
/// anywhere, a moment after the first arrives.
pub struct Showing {
    screen: Arc<Screen>,
    layer: LayerId,
}

impl Showing {
    /// The picture stays until the next one is due.
    pub fn picture(&self, picture: &Picture) -> Result<()> {
        let small = picture.shrunk(SIZE)?;
        self.screen.mixer.lock().layer(self.layer).playout.add_picture(picture.time, small);
        Ok(())
    }

    /// One channel at [`RATE`].
    pub fn sound(&self, sound: Sound) {
        self.screen.mixer.lock().layer(self.layer).playout.add_sound(sound.time, sound.samples);
    }

    /// How much has yet to be played. A source that is not live should keep this near a second.
    pub fn ahead(&self) -> Duration {
        self.screen.mixer.lock().layer(self.layer).playout.ahead()
    }

    /// From 0 to 1, which is the default. The sound fades to it.
    pub fn set_volume(&self, volume: f32) {
        self.screen.mixer.lock().layer(self.layer).volume = volume.clamp(0.0, 1.0);
    }

    /// Plays two soft notes.
    pub fn chime(&self) {
        self.screen.mixer.lock().chime();
    }
}

impl Drop for Showing {
    fn drop(&mut self) {
        self.screen.mixer.lock().remove(self.layer);
    }
}
