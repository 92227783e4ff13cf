//! Turns publishers' clocks into one timeline that only moves forward, across the 32-bit wrap,
//! jumps and reconnects. Spacing and lip sync are kept wherever the source's are plausible.

use std::time::{Duration, Instant};

use super::{Kind, MediaTime};

/// A track that steps back by less is jittering, and is held until it catches up. Shifting it
/// instead would lose a little lip sync at every step.
const MAX_JITTER_MS: i64 = 500;

/// After a longer step, a track looks for the shift that puts it back beside the other one.
const MAX_STEP_MS: i64 = 1000;

/// A longer gap, unless that much time really passed, is a clock being set. Passing it on would
/// freeze players for as long.
const MAX_GAP_MS: i64 = 10_000;

/// The room left before a first frame for the other track, which may start slightly earlier.
const LEAD_IN_MS: i64 = 1000;

/// Extends RTMP's 32-bit timestamps to 64 bits.
#[derive(Debug, Default)]
pub struct Unwrapper {
    last: u64,
}

impl Unwrapper {
    /// Picks the time nearest to the previous one that has these low 32 bits.
    pub fn extend(&mut self, timestamp: u32) -> MediaTime {
        let step = timestamp.wrapping_sub(self.last as u32) as i32;
        self.last = self.last.checked_add_signed(step.into()).unwrap_or(timestamp.into());
        MediaTime::from_millis(self.last)
    }
}

#[derive(Clone, Copy, Debug)]
struct Track {
    /// What is added to the publisher's times.
    shift: i64,
    source: i64,
    placed: i64,
}

#[derive(Debug, Default)]
pub struct Timeline {
    /// The current publisher's audio and video, once each has had a frame.
    tracks: [Option<Track>; 2],
    /// Where the current publisher starts.
    start: i64,
    /// The latest time given to a frame, and when a frame last arrived.
    newest: Option<(i64, Instant)>,
}

impl Timeline {
    /// Prepares for a new publisher, whose times follow the last one's by the real time between.
    pub fn restart(&mut self, now: Instant) {
        self.tracks = [None; 2];
        if let Some((newest, at)) = self.newest {
            self.start = newest + millis(now.saturating_duration_since(at)).max(1);
            self.newest = Some((self.start, now));
        }
    }

    pub fn newest(&self) -> Option<MediaTime> {
        self.newest.map(|(newest, _)| media_time(newest))
    }

    /// The time for a packet that is not a frame. Encoders stamp those with anything, often zero.
    pub fn current(&self, kind: Kind) -> MediaTime {
        let own = self.tracks[index(kind)].map(|track| track.placed);
        media_time(own.unwrap_or(self.start))
    }

    /// Places an audio or video frame. Within each track the results never decrease.
    pub fn place(&mut self, kind: Kind, source: MediaTime, now: Instant) -> MediaTime {
        let source = source.millis() as i64;
        let own = self.tracks[index(kind)];
        let (shift, earliest) = match own {
            Some(own) => {
                let steady = (-MAX_JITTER_MS..=MAX_STEP_MS).contains(&(source - own.source));
                let shift = if steady { own.shift } else { self.find_shift(kind, source, now) };
                // Only the parts of one picture, which came with one time, may share one.
                (shift, own.placed + i64::from(source != own.source))
            }
            None => (self.find_shift(kind, source, now), self.start),
        };
        let placed = (source + shift).max(earliest);
        self.tracks[index(kind)] = Some(Track { shift, source, placed });
        self.newest = Some((self.newest.map_or(placed, |(newest, _)| newest.max(placed)), now));
        media_time(placed)
    }

    /// Prefers a shift already in use, so that tracks that jump together stay in sync.
    fn find_shift(&self, kind: Kind, source: i64, now: Instant) -> i64 {
        let Some((newest, at)) = self.newest else {
            return source.min(LEAD_IN_MS) - source;
        };
        let silence = millis(now.saturating_duration_since(at));
        let earliest = match self.tracks[index(kind)] {
            Some(own) => own.placed - MAX_JITTER_MS,
            None => newest - MAX_GAP_MS,
        };
        let plausible = earliest..=newest + silence + MAX_GAP_MS;
        let shifts = self.tracks.iter().flatten().map(|track| track.shift);
        shifts
            .filter(|shift| plausible.contains(&(source + shift)))
            .min_by_key(|shift| (source + shift).abs_diff(newest))
            .unwrap_or(newest + silence.max(1) - source)
    }
}

fn index(kind: Kind) -> usize {
    usize::from(kind != Kind::Audio)
}

fn millis(duration: Duration) -> i64 {
    duration.as_millis() as i64
}

fn media_time(millis: i64) -> MediaTime {
    MediaTime::from_millis(millis as u64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Kind::{Audio, Video};
    use super::*;

    fn place(timeline: &mut Timeline, now: Instant, frames: &[(Kind, u64)]) -> Vec<u64> {
        let place = |&(kind, time)| timeline.place(kind, MediaTime::from_millis(time), now);
        frames.iter().map(place).map(|time| time.millis()).collect()
    }

    fn placed(frames: &[(Kind, u64)]) -> Vec<u64> {
        place(&mut Timeline::default(), Instant::now(), frames)
    }

    #[test]
    fn an_ordinary_stream_keeps_its_times() {
        assert_eq!(placed(&[(Video, 23), (Audio, 0), (Audio, 23), (Video, 56)]), [23, 0, 23, 56]);
    }

    #[test]
    fn the_wrap_is_an_ordinary_step() {
        let mut clock = Unwrapper::default();
        let times = [0, u32::MAX - 39, 0, u32::MAX, 40].map(|time| clock.extend(time).millis());
        let wrap = 1 << 32;
        assert_eq!(times, [0, wrap - 40, wrap, wrap - 1, wrap + 40]);
    }

    #[test]
    fn tracks_that_jump_together_stay_in_sync() {
        let frames =
            [(Video, 0), (Audio, 10), (Video, 900_000), (Audio, 900_010), (Video, 900_040)];
        assert_eq!(placed(&frames), [0, 10, 11, 21, 51]);
    }

    #[test]
    fn audio_that_steps_back_carries_on_beside_the_video() {
        let frames = [(Video, 9000), (Audio, 9010), (Audio, 0), (Video, 9040), (Audio, 23)];
        assert_eq!(placed(&frames), [1000, 1010, 1011, 1040, 1034]);
    }

    #[test]
    fn one_stray_time_does_not_cost_lip_sync() {
        let frames = [(Video, 5000), (Audio, 5000), (Audio, 0), (Audio, 5046)];
        assert_eq!(placed(&frames), [1000, 1000, 1001, 1046]);
    }

    #[test]
    fn a_new_publisher_follows_by_the_time_that_passed() {
        let (mut timeline, start) = (Timeline::default(), Instant::now());
        place(&mut timeline, start, &[(Video, 0), (Video, 500)]);
        let later = start + Duration::from_secs(3);
        timeline.restart(later);
        assert_eq!(timeline.current(Video).millis(), 3500);
        assert_eq!(place(&mut timeline, later, &[(Video, 0), (Audio, 20)]), [3501, 3521]);
    }

    proptest! {
        #[test]
        fn no_track_ever_moves_back(
            steps in prop::collection::vec((any::<bool>(), 0..20_000_u64, 0..20_u8), 0..100),
        ) {
            let (mut timeline, now) = (Timeline::default(), Instant::now());
            let mut last = [0; 2];
            for (video, time, dice) in steps {
                if dice == 0 {
                    timeline.restart(now);
                }
                let kind = if video { Video } else { Audio };
                let header = timeline.current(kind).millis();
                let frame = place(&mut timeline, now, &[(kind, time << (dice / 16 * 20))])[0];
                prop_assert!(last[index(kind)] <= header && header <= frame);
                last[index(kind)] = frame;
            }
        }
    }
}
