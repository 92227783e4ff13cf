//! One timeline for the household, from the several of its cameras.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::media::MediaTime;
use crate::watch::Observed;

/// A camera that falls further behind than this has stalled, and is lined up afresh.
const MAX_LAG: Duration = Duration::from_secs(2);

/// Runs with the monotonic clock, and ahead of it when a stream does, so that a recording
/// published at any speed is judged as `analyze` would judge it.
pub(super) struct Clock {
    started: Instant,
    gained: Duration,
    /// For each camera, a time of its own and the household's time that matches it.
    anchors: HashMap<Arc<str>, (MediaTime, MediaTime)>,
}

impl Clock {
    pub fn new(started: Instant) -> Self {
        Self { started, gained: Duration::ZERO, anchors: HashMap::new() }
    }

    pub fn read(&self, at: Instant) -> MediaTime {
        MediaTime::ZERO + at.duration_since(self.started) + self.gained
    }

    /// Moves the observation's times onto the household's timeline.
    pub fn place(&mut self, observed: &mut Observed, at: Instant) {
        let now = self.read(at);
        let anchor = self.anchors.entry(observed.camera.clone()).or_insert((observed.reached, now));
        if now.since(shift(observed.reached, *anchor)) > MAX_LAG {
            *anchor = (observed.reached, now);
        }
        self.gained += shift(observed.reached, *anchor).since(now);
        observed.observation.retime(|time| shift(time, *anchor));
    }

    pub fn forget(&mut self, camera: &str) {
        self.anchors.remove(camera);
    }
}

fn shift(time: MediaTime, (camera, household): (MediaTime, MediaTime)) -> MediaTime {
    household + time.since(camera) - camera.since(time)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::perception::{Observation, Sight};

    /// Places a sight from `stream_secs` that arrives `real_secs` in, and returns its new time.
    fn place(clock: &mut Clock, stream_secs: u64, real_secs: u64) -> u64 {
        let at = MediaTime::from_millis(stream_secs * 1000);
        let observation = Observation::Sight(Sight { at, ..Sight::default() });
        let mut observed = Observed { camera: "hall".into(), observation, reached: at };
        clock.place(&mut observed, clock.started + Duration::from_secs(real_secs));
        let Observation::Sight(sight) = observed.observation else { unreachable!() };
        sight.at.millis() / 1000
    }

    #[test]
    fn a_fast_stream_carries_the_clock_along_and_a_stalled_one_catches_up() {
        let mut clock = Clock::new(Instant::now());
        assert_eq!(place(&mut clock, 500, 10), 10);
        assert_eq!(place(&mut clock, 600, 15), 110);
        assert_eq!(place(&mut clock, 601, 16), 111);
        assert_eq!(place(&mut clock, 602, 46), 141);
    }
}
