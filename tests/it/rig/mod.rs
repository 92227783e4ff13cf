//! What the tests share: a household on its own loopback address, and real programs around it.

mod ffmpeg;
mod home;
mod namespace;
mod process;

use std::time::{Duration, Instant};

pub use self::ffmpeg::{decode, ffmpeg, publish, publish_pattern};
pub use self::home::{Camera, Home};
pub use self::namespace::{in_namespace, is_in_namespace};
pub use self::process::Process;

/// Long enough for a busy two-core machine. A passing test never waits it out.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `check` gives something, and panics with `what` if it never does.
#[track_caller]
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let (deadline, mut pause) = (Instant::now() + PATIENCE, Duration::from_millis(10));
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
