//! Decoding as little of a stream as will do: keyframes alone, or everything.
//!
//! A keyframe every two seconds costs a tenth of decoding it all. The units after it are kept, so
//! that when something happens the decoder can catch up without waiting for the next.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;

use crate::codec::{Coded, Picture, VideoDecoder};
use crate::media::MediaTime;

/// Units that have waited this long are decoded after all: some streams have a single keyframe.
const MAX_WAIT: Duration = Duration::from_secs(12);
/// The same by size and by number, for a stream that is huge or whose time stands still.
const MAX_WAITING_BYTES: usize = 8 << 20;
const MAX_WAITING_UNITS: usize = 1500;

/// Bytes are counted over spans this long, which evens out the kinds of frame.
const SPAN: Duration = Duration::from_millis(500);
/// A span this many times the size of a quiet one holds movement. At a constant bitrate none does,
/// and movement waits for the next keyframe.
const SURGE: f32 = 2.5;
/// A span must also be larger by this much: a still picture can take next to nothing.
const MIN_SURGE_BYTES: f32 = 400.0;

#[derive(Default)]
pub(super) struct Feed {
    decoder: VideoDecoder,
    /// What the decoder must be given before it can go on.
    waiting: VecDeque<Coded>,
    waiting_bytes: usize,
    span: (MediaTime, usize),
    /// The usual bytes in a span while only keyframes are decoded.
    quiet_bytes: Option<f32>,
}

impl Feed {
    /// Keeps `coded` for [`Self::next`]. A keyframe makes all before it needless, unless `everything`
    /// is being decoded.
    pub fn push(&mut self, coded: &Coded, everything: bool) {
        if coded.keyframe && !everything {
            self.decoder.flush();
            self.waiting.clear();
            self.waiting_bytes = 0;
        }
        self.waiting_bytes += coded.data.len();
        self.waiting.push_back(coded.clone());
    }

    /// The picture of the keyframe just pushed, without waiting for the units after it.
    pub fn keyframe(&mut self) -> Result<Vec<Picture>> {
        let Some(keyframe) = self.waiting.front().cloned() else { return Ok(Vec::new()) };
        let pictures = self.next().transpose()?.unwrap_or_default();
        if !pictures.is_empty() {
            return Ok(pictures);
        }
        // With B-frames the decoder holds it back, and forgets it once made to give it up.
        self.push(&keyframe, true);
        Ok(self.decoder.flush())
    }

    /// Decodes the oldest waiting unit, if there is one.
    pub fn next(&mut self) -> Option<Result<Vec<Picture>>> {
        let coded = self.waiting.pop_front()?;
        self.waiting_bytes -= coded.data.len();
        Some(self.decoder.decode(&coded))
    }

    /// The pictures that the decoder still holds, at the end of a stream.
    pub fn flush(&mut self) -> Vec<Picture> {
        self.decoder.flush()
    }

    pub fn is_overdue(&self) -> bool {
        let ends = self.waiting.front().zip(self.waiting.back());
        ends.is_some_and(|(first, last)| last.decode_time.since(first.decode_time) >= MAX_WAIT)
            || self.waiting_bytes >= MAX_WAITING_BYTES
            || self.waiting.len() >= MAX_WAITING_UNITS
    }

    /// Takes a unit that is not being decoded. Returns whether the stream has suddenly grown.
    pub fn surges(&mut self, coded: &Coded) -> bool {
        let (start, bytes) = self.span;
        let size = if coded.keyframe { 0 } else { coded.data.len() };
        let elapsed = coded.decode_time.since(start);
        if elapsed < SPAN {
            self.span.1 += size;
            return false;
        }
        self.span = (coded.decode_time, size);
        if elapsed >= 2 * SPAN {
            return false;
        }
        let bytes = bytes as f32;
        let quiet = self.quiet_bytes.get_or_insert(bytes);
        let surged = bytes > SURGE * *quiet + MIN_SURGE_BYTES;
        *quiet += 0.2 * (bytes - *quiet);
        surged
    }
}
