//! A camera's last seconds, held in memory, and the clips cut from them. Pure.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;

use crate::media::{Packet, Payload};

/// What a clip shows before its event, at the least: it starts at a keyframe.
const LEAD: Duration = Duration::from_secs(10);
/// What it shows after its last event.
const TAIL: Duration = Duration::from_secs(15);
/// Faint whining is believed only once it has gone on. An event that is reported this long after it
/// began still gets its whole lead.
const LATENESS: Duration = Duration::from_secs(30);
/// Events that keep coming make several clips, not one that outgrows memory.
const MAX_LENGTH: Duration = Duration::from_secs(60);
/// The same bound in bytes: a minute at 8 Mbit/s. A richer stream gets shorter clips.
const MAX_BYTES: usize = 64 << 20;
/// Counted for each packet beside its body, so that a flood of empty ones is bounded too.
const PACKET_OVERHEAD: usize = 128;
/// It takes a moment to notice that someone has come in, and that moment is not kept.
const NOTICING: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Reel {
    /// The rotation and the two codec configurations that hold for all of `frames`.
    headers: [Option<Packet>; 3],
    /// With the time that each came.
    frames: VecDeque<(Timestamp, Packet)>,
    bytes: usize,
    /// When the clip that is being gathered ends.
    until: Option<Timestamp>,
}

pub struct Cut {
    pub start: Timestamp,
    /// Headers first.
    pub packets: Vec<Packet>,
}

impl Reel {
    pub fn push(&mut self, packet: Packet, now: Timestamp) -> Option<Cut> {
        let slot = match packet.payload() {
            Payload::Metadata { .. } => 0,
            Payload::VideoConfig { .. } => 1,
            Payload::AudioConfig { .. } => 2,
            Payload::Other => return None,
            Payload::Video { .. } | Payload::Audio { .. } => return self.push_frame(packet, now),
        };
        // A file holds one format.
        let changed =
            self.headers[slot].as_ref().is_some_and(|old| old.payload() != packet.payload());
        let cut = changed.then(|| self.cut_at(now));
        if changed {
            self.drop_oldest(self.frames.len());
        }
        self.headers[slot] = Some(packet);
        cut.flatten()
    }

    /// Asks for a clip of an event that began at `start`.
    pub fn mark(&mut self, start: Timestamp) {
        if self.until.is_none() {
            self.forget_before(start - LEAD);
        }
        let first = self.frames.front().map_or(start, |frame| frame.0);
        self.until = self.until.max(Some((start + TAIL).min(first + MAX_LENGTH)));
    }

    /// Gives the clip that is complete at `now`, if there is one.
    pub fn advance(&mut self, now: Timestamp) -> Option<Cut> {
        if self.until.is_some_and(|until| now < until) {
            return None;
        }
        let cut = self.cut_at(now);
        self.forget_before(now - LEAD - LATENESS);
        cut
    }

    /// Ends recording, and gives what there was of a clip until shortly before `now`.
    pub fn stop(mut self, now: Timestamp) -> Option<Cut> {
        self.cut_at(now - NOTICING)
    }

    fn push_frame(&mut self, packet: Packet, now: Timestamp) -> Option<Cut> {
        self.bytes += packet.body.len() + PACKET_OVERHEAD;
        self.frames.push_back((now, packet));
        if self.bytes <= MAX_BYTES {
            return None;
        }
        let cut = self.cut_at(now);
        self.drop_oldest(self.frames.len().div_ceil(2));
        cut
    }

    fn cut_at(&mut self, end: Timestamp) -> Option<Cut> {
        self.until.take()?;
        let first = self.frames.iter().position(|frame| frame.1.is_keyframe()).unwrap_or(0);
        let mut frames = self.frames.range(first..).take_while(|frame| frame.0 <= end).peekable();
        let start = frames.peek()?.0;
        let packets = self.headers.iter().flatten().chain(frames.map(|frame| &frame.1));
        Some(Cut { start, packets: packets.cloned().collect() })
    }

    /// Keeps the keyframe that the pictures at `time` depend on, unless the stream was down by then.
    fn forget_before(&mut self, time: Timestamp) {
        let old = self.frames.partition_point(|frame| frame.0 <= time);
        let recent = |frame: &(Timestamp, Packet)| frame.0 >= time - TAIL;
        let keyframe =
            self.frames.range(..old).rposition(|frame| frame.1.is_keyframe() && recent(frame));
        self.drop_oldest(keyframe.unwrap_or(old));
    }

    fn drop_oldest(&mut self, count: usize) {
        for (_, packet) in self.frames.drain(..count) {
            self.bytes -= packet.body.len() + PACKET_OVERHEAD;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::media::{MediaTime, VideoCodec};

    fn at(second: u64) -> Timestamp {
        Timestamp::UNIX_EPOCH + Duration::from_secs(second)
    }

    /// A picture a second, and a keyframe every four.
    fn film(reel: &mut Reel, seconds: Range<u64>, size: usize) -> Vec<(u64, u64)> {
        let mut cuts = Vec::new();
        for second in seconds {
            let (codec, keyframe, data) = (VideoCodec::H264, second % 4 == 0, &vec![0; size]);
            let picture = Payload::Video { codec, keyframe, composition_ms: 0, data };
            cuts.extend(
                reel.push(Packet::new(MediaTime::from_millis(second * 1000), picture), at(second)),
            );
            cuts.extend(reel.advance(at(second)));
            assert!(reel.bytes <= MAX_BYTES);
        }
        cuts.into_iter().map(span).collect()
    }

    fn span(cut: Cut) -> (u64, u64) {
        assert!(cut.packets[0].is_keyframe());
        (cut.start.as_second() as u64, cut.packets.last().unwrap().time.millis() / 1000)
    }

    #[test]
    fn a_clip_starts_at_the_keyframe_ten_seconds_before_an_event_that_is_reported_late() {
        let mut reel = Reel::default();
        assert_eq!(film(&mut reel, 0..108, 1), []);
        reel.mark(at(101));
        assert_eq!(film(&mut reel, 108..200, 1), [(88, 116)]);
        reel.mark(at(171));
        assert_eq!(film(&mut reel, 200..300, 1), [(160, 200)]);
    }

    #[test]
    fn events_that_keep_coming_make_clips_of_bounded_length_and_size() {
        for (size, longest) in [(1, 60), (2 << 20, 32)] {
            let mut reel = Reel::default();
            let mut cuts = Vec::new();
            for second in (100..300).step_by(5) {
                reel.mark(at(second));
                cuts.extend(film(&mut reel, second..second + 5, size));
            }
            assert!(
                cuts.len() >= 3 && cuts.iter().all(|(start, end)| end - start <= longest),
                "{cuts:?}"
            );
        }
    }

    #[test]
    fn the_moment_that_someone_came_in_is_left_out() {
        let mut reel = Reel::default();
        film(&mut reel, 0..30, 1);
        reel.mark(at(25));
        assert_eq!(reel.stop(at(30)).map(span), Some((12, 27)));
    }
}
