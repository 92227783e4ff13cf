//! A stream's packets as frames for a browser: H.264 as it is, and sound turned into Opus.

use std::time::Instant;

use anyhow::Result;
use str0m::format::Codec;
use str0m::media::{self, Frequency};

use crate::codec::{AudioConverter, Coded, Unpacker, annexb};
use crate::media::{AudioCodec, MediaTime, Packet, Payload};
use crate::metrics::browsers::DROPPED;

const OPUS_BITRATE: u32 = 64_000;

pub(super) struct Frame {
    pub codec: Codec,
    pub time: media::MediaTime,
    /// The same time by the clock that both tracks share, from which the browser syncs them.
    pub captured: Instant,
    pub data: Vec<u8>,
}

pub(super) struct Egress {
    unpacker: Unpacker,
    to_opus: AudioConverter,
    /// The first frame's time, and when it came.
    origin: Option<(MediaTime, Instant)>,
}

impl Egress {
    pub fn new() -> Result<Self> {
        let to_opus = AudioConverter::new(AudioCodec::Opus, OPUS_BITRATE)?;
        Ok(Self { unpacker: Unpacker::default(), to_opus, origin: None })
    }

    pub fn push(&mut self, packet: &Packet, now: Instant) -> Vec<Frame> {
        let Some(coded) = self.unpacker.unpack(packet) else { return Vec::new() };
        let (first, came) = *self.origin.get_or_insert((coded.time, now));
        let (kind, codec, rate, parts) = if coded.is_video() {
            ("picture", Codec::H264, Frequency::NINETY_KHZ, picture(&coded))
        } else {
            ("sound", Codec::Opus, Frequency::FORTY_EIGHT_KHZ, self.sound(&coded))
        };
        if parts.is_none() {
            DROPPED.with_label_values(&[kind]).inc();
        }
        let frame = |(time, data): (MediaTime, Vec<u8>)| Frame {
            codec,
            time: media::MediaTime::from_millis(time.millis()).rebase(rate),
            captured: (came + time.since(first)).min(now),
            data,
        };
        parts.into_iter().flatten().map(frame).collect()
    }

    fn sound(&mut self, coded: &Coded) -> Option<Vec<(MediaTime, Vec<u8>)>> {
        let frame = |packet: &Packet| match packet.payload() {
            Payload::Audio { data, .. } => Some((packet.time, data.to_vec())),
            _ => None,
        };
        Some(self.to_opus.convert(coded).ok()?.iter().filter_map(frame).collect())
    }
}

fn picture(coded: &Coded) -> Option<Vec<(MediaTime, Vec<u8>)>> {
    let data = annexb::h264_from_prefixed(coded.format.config(), &coded.data, coded.keyframe)?;
    Some(vec![(coded.time, data)])
}
