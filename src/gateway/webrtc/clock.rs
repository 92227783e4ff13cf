//! Puts a track's RTP times on the session's timeline.
//!
//! Each track counts from a random start by its own crystal. Over a working day a microphone and a
//! camera drift seconds apart, so each is steered towards the times at which its frames arrive.

use std::time::Duration;

use crate::media::MediaTime;

/// Seconds of correction for each second of media. An early frame shows that the ones before were
/// delayed, so it counts at once. A late one is mostly just late, and must only outweigh drift.
const PULL_EARLIER: f64 = 0.05;
const PULL_LATER: f64 = 0.001;

/// Seconds of error beyond which the track's clock was reset or stood still.
const JUMP: f64 = 3.0;

#[derive(Default)]
pub(super) struct Clock {
    /// The last RTP time, and what was added to it, in seconds.
    last: Option<(f64, f64)>,
}

impl Clock {
    /// `stamped` is the frame's RTP time in seconds, and `arrived` is since the session began.
    pub fn place(&mut self, stamped: f64, arrived: Duration) -> MediaTime {
        let observed = arrived.as_secs_f64() - stamped;
        let shift = match self.last {
            Some((last, shift)) if (observed - shift).abs() < JUMP => {
                let step = (stamped - last).max(0.0);
                observed.clamp(shift - step * PULL_EARLIER, shift + step * PULL_LATER)
            }
            _ => observed,
        };
        self.last = Some((stamped, shift));
        MediaTime::from_secs(stamped + shift)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_drifting_jittery_track_stays_even_and_on_time_for_hours(
            start in 0.0..40_000.0,
            drift in -3e-4..3e-4,
            delays in prop::collection::vec(0.0..0.4, 50),
        ) {
            let (mut clock, mut last) = (Clock::default(), None);
            for frame in 0..100_000 {
                let captured = frame as f64 / 10.0;
                let arrived = Duration::from_secs_f64(captured + delays[frame % delays.len()]);
                let placed = clock.place(start + captured * (1.0 + drift), arrived).secs();
                if let Some(last) = last.replace(placed) {
                    prop_assert!((0.09..0.11).contains(&(placed - last)));
                }
                prop_assert!(frame < 1000 || (placed - captured).abs() < 0.1);
            }
        }
    }

    #[test]
    fn a_track_whose_clock_stood_still_rejoins_the_other() {
        let mut clock = Clock::default();
        clock.place(500.0, Duration::ZERO);
        assert_eq!(clock.place(500.1, Duration::from_secs(60)), MediaTime::from_secs(60.0));
    }
}
