//! A home with a staged dog in it: a server, a camera that a test directs live, and a screen.
//!
//! Every frame carries its number in a strip along the top, so a test can tell exactly which of
//! one home's frames reached the other's screen, and when.

mod camera;
mod screen;

use serde_json::Value;
use tokio::runtime::Runtime;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::camera::{Camera, Format, Scene};
pub use self::screen::Screen;
use crate::rig::{self, Home, eventually, wait_for};

/// Of all sound here.
pub const RATE: u32 = 32_000;

/// Well above the room's hiss, and below the quietest part of a staged sound.
pub const AUDIBLE: f32 = 0.02;

pub struct Room {
    pub camera: Camera,
    pub screen: Screen,
    pub urls: rig::Camera,
    pub home: Home,
}

impl Room {
    /// A home that takes any number of calls, with a dog alone in it. The dog rests, which costs
    /// analysis the least.
    pub fn new() -> Self {
        Self::open(Self::home(), Format::SMALL, Scene::Resting)
    }

    pub fn lively() -> Self {
        Self::open(Self::home(), Format::SMALL, Scene::Stirring)
    }

    pub fn home() -> Home {
        Home::new()
            .with_analysis()
            .config("calls = { per_day = 99, apart = '0s', mood_after = '1s' }")
    }

    pub fn open(home: Home, format: Format, scene: Scene) -> Self {
        let home = home.start();
        let urls = home.camera("hall");
        home.run(&["away"]);
        let screen = Screen::play(&urls.screen_url);
        let camera = Camera::publish(&urls.publish_url, format, scene, screen.speaker());
        Self { camera, screen, urls, home }
    }

    /// Two rooms that list each other as Ada and Bo, with both dogs seen.
    pub fn two() -> (Self, Self) {
        let (ada, bo) = (Self::new(), Self::new());
        ada.befriend(&bo);
        (ada, bo)
    }

    pub fn befriend(&self, bo: &Self) {
        pair(&self.home, &bo.home);
        self.until_dog_is_seen();
        bo.until_dog_is_seen();
    }

    pub fn until_dog_is_seen(&self) {
        eventually("the dog is seen", || self.home.status()["cameras"][0]["dog"] == true);
    }

    /// Waits until this screen shows `other`'s dog as it is from now on.
    #[track_caller]
    pub fn until_it_shows(&self, other: &Self) {
        let now = other.camera.frame();
        eventually("the friend is shown", || self.screen.frames().iter().any(|(n, _)| *n > now));
    }

    /// Waits for the latest call to end, and returns how it did.
    #[track_caller]
    pub fn ending(&self) -> String {
        wait_for("the call ends", || Some(latest_call(&self.home)["ending"].as_str()?.to_owned()))
    }
}

/// Makes `ada` list `bo` as Bo, and `bo` list `ada` as Ada.
#[track_caller]
pub fn pair(ada: &Home, bo: &Home) {
    let invite = ada.json(&["friend", "invite", "--name", "Bo"]);
    bo.run(&["friend", "accept", invite["invite"].as_str().unwrap(), "--name", "Ada"]);
}

pub fn first_friend(home: &Home) -> Value {
    home.api().get::<Value>("/api/friends").unwrap()[0].clone()
}

pub fn latest_call(home: &Home) -> Value {
    home.api().get::<Value>("/api/calls").unwrap()[0].clone()
}

pub fn latest_entry(home: &Home) -> Value {
    home.api().get::<Value>("/api/call-log").unwrap()[0].clone()
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// Runs `work` on a thread, in the caller's network namespace, until the result is dropped.
fn in_background<F: Future>(work: impl FnOnce() -> F + Send + 'static) -> DropGuard {
    let stop = CancellationToken::new();
    let guard = stop.clone().drop_guard();
    std::thread::spawn(move || drop(runtime().block_on(stop.run_until_cancelled(work()))));
    guard
}

pub fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}
