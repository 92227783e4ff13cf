//! A browser's frames as a stream's packets: pictures as they are, and Opus turned into AAC, which
//! every RTMP player knows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use bytes::Bytes;
use str0m::format::Codec;
use str0m::media::MediaData;

use super::clock::Clock;
use crate::codec::{AudioConverter, Coded, Format, Packer};
use crate::media::{AudioCodec, MediaTime, Packet, VideoCodec};
use crate::metrics::browsers::DROPPED;

/// Browsers send a keyframe only when asked, and players, clips and analysis all start from one.
const KEYFRAME_INTERVAL: Duration = Duration::from_secs(2);

/// The wait before asking again. Sooner, and a weak network would carry little but keyframes.
const KEYFRAME_RETRY: Duration = Duration::from_millis(500);

/// A microphone whose clock runs fast makes more sound than there is time for. Beyond this lead
/// a frame is left out, or the sound would fall ever further behind the picture.
const MAX_SOUND_LEAD: Duration = Duration::from_millis(100);

const AAC_BITRATE: u32 = 64_000;

pub(super) struct Frame {
    pub codec: Codec,
    /// Its RTP time in seconds.
    pub stamped: f64,
    pub arrived: Instant,
    pub keyframe: bool,
    pub follows_loss: bool,
    pub data: Bytes,
}

impl From<&MediaData> for Frame {
    fn from(frame: &MediaData) -> Self {
        Self {
            codec: frame.params.spec().codec,
            stamped: frame.time.as_seconds(),
            arrived: frame.network_time,
            keyframe: frame.is_keyframe(),
            follows_loss: !frame.contiguous,
            data: Bytes::from_owner(frame.data.clone()),
        }
    }
}

pub(super) struct Ingest {
    began: Instant,
    video_clock: Clock,
    packer: Packer,
    /// Whether every picture since the last keyframe has arrived.
    decodable: bool,
    next_request: Instant,
    last_request: Instant,
    audio_clock: Clock,
    opus: Arc<Format>,
    to_aac: AudioConverter,
    sound_time: MediaTime,
}

impl Ingest {
    pub fn new(now: Instant) -> Result<Self> {
        Ok(Self {
            began: now,
            video_clock: Clock::default(),
            packer: Packer::default(),
            decodable: false,
            next_request: now + KEYFRAME_INTERVAL,
            last_request: now,
            audio_clock: Clock::default(),
            opus: Format::audio(AudioCodec::Opus, Bytes::new()),
            to_aac: AudioConverter::new(AudioCodec::Aac, AAC_BITRATE)?,
            sound_time: MediaTime::ZERO,
        })
    }

    pub fn push(&mut self, frame: &Frame) -> Vec<Packet> {
        let (kind, packets) = match frame.codec {
            Codec::H264 => ("picture", self.picture(VideoCodec::H264, frame)),
            Codec::Vp9 => ("picture", self.picture(VideoCodec::Vp9, frame)),
            _ => ("sound", self.sound(frame)),
        };
        packets.unwrap_or_else(|| {
            DROPPED.with_label_values(&[kind]).inc();
            Vec::new()
        })
    }

    /// Whether to ask the browser for a keyframe now.
    pub fn wants_keyframe(&mut self, now: Instant) -> bool {
        let due =
            if self.decodable { self.next_request } else { self.last_request + KEYFRAME_RETRY };
        if now >= due {
            (self.last_request, self.next_request) = (now, now + KEYFRAME_INTERVAL);
        }
        now >= due
    }

    fn picture(&mut self, codec: VideoCodec, frame: &Frame) -> Option<Vec<Packet>> {
        let time = self.video_clock.place(frame.stamped, frame.arrived - self.began);
        // Smeared pictures would look like movement to analysis.
        self.decodable = frame.keyframe || (self.decodable && !frame.follows_loss);
        let format = Format::video(codec, Bytes::new(), 0);
        self.decodable.then(|| self.packer.pack(&coded(format, time, frame)))
    }

    fn sound(&mut self, frame: &Frame) -> Option<Vec<Packet>> {
        let time = self.audio_clock.place(frame.stamped, frame.arrived - self.began);
        if self.sound_time.since(time) > MAX_SOUND_LEAD {
            return None;
        }
        let packets = self.to_aac.convert(&coded(self.opus.clone(), time, frame)).ok()?;
        self.sound_time = packets.last().map_or(self.sound_time, |packet| packet.time);
        Some(packets)
    }
}

fn coded(format: Arc<Format>, time: MediaTime, frame: &Frame) -> Coded {
    Coded { format, time, decode_time: time, keyframe: frame.keyframe, data: frame.data.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Twenty milliseconds of silence.
    const OPUS: &[u8] = &[0xf8, 0xff, 0xfe];

    fn frame(codec: Codec, began: Instant, millis: u64) -> Frame {
        Frame {
            codec,
            stamped: 7000.0 + millis as f64 / 1000.0,
            arrived: began + Duration::from_millis(millis),
            keyframe: false,
            follows_loss: false,
            data: OPUS.into(),
        }
    }

    #[test]
    fn keyframes_are_asked_for_every_two_seconds_and_at_once_after_a_loss() {
        let began = Instant::now();
        let mut ingest = Ingest::new(began).unwrap();
        let (mut asked, mut missing) = (Vec::new(), Vec::new());
        for tenth in 0..80 {
            let mut frame = frame(Codec::Vp9, began, tenth * 100);
            (frame.keyframe, frame.follows_loss) = ([0, 57].contains(&tenth), tenth == 50);
            if ingest.push(&frame).is_empty() {
                missing.push(tenth);
            }
            if ingest.wants_keyframe(frame.arrived) {
                asked.push(tenth);
            }
        }
        assert_eq!(asked, [20, 40, 50, 55, 75]);
        assert_eq!(missing, (50..57).collect::<Vec<_>>());
    }

    #[test]
    fn a_fast_microphone_does_not_run_ahead_of_the_picture() {
        let began = Instant::now();
        let mut ingest = Ingest::new(began).unwrap();
        let mut last = MediaTime::ZERO;
        for n in 0..1000 {
            let mut frame = frame(Codec::Opus, began, n * 20);
            frame.arrived = began + Duration::from_micros(n * 19_500);
            last = ingest.push(&frame).last().map_or(last, |packet| packet.time);
        }
        assert!((19.3..19.7).contains(&last.secs()), "{last:?}");
    }
}
