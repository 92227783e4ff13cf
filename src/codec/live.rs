//! Between a live stream's packets and coded units.

use std::sync::Arc;

use bytes::Bytes;

use super::{Coded, Format, annexb};
use crate::media::{AudioCodec, MediaTime, Packet, Payload, VideoCodec};

/// Remembers a stream's configurations, and attaches them to its frames.
#[derive(Default)]
pub struct Unpacker {
    video: Option<(VideoCodec, Arc<Format>)>,
    audio: Option<(AudioCodec, Arc<Format>)>,
    stated_rotation: u16,
    true_rotation: Option<u16>,
}

impl Unpacker {
    /// Overrules the stream's own word on which way up it is.
    pub fn set_rotation(&mut self, degrees: Option<u16>) {
        self.true_rotation = degrees;
    }

    /// `None` for a packet that is no frame.
    pub fn unpack(&mut self, packet: &Packet) -> Option<Coded> {
        let (format, keyframe, composition_ms, data) = match packet.payload() {
            Payload::Video { codec, keyframe, composition_ms, data } => {
                (self.video_format(codec, None), keyframe, composition_ms, data)
            }
            Payload::Audio { codec, data } => (self.audio_format(codec, None), true, 0, data),
            Payload::VideoConfig { codec, data } => {
                self.video_format(codec, Some(data));
                return None;
            }
            Payload::AudioConfig { codec, data } => {
                self.audio_format(codec, Some(data));
                return None;
            }
            Payload::Metadata { rotation } => {
                self.stated_rotation = rotation.unwrap_or(0);
                return None;
            }
            Payload::Other => return None,
        };
        let shown_ms = packet.time.millis().saturating_add_signed(composition_ms.into());
        Some(Coded {
            format,
            time: MediaTime::from_millis(shown_ms),
            decode_time: packet.time,
            keyframe,
            data: packet.body.slice_ref(data),
        })
    }

    /// A configuration that only repeats the last keeps its `Arc`, so that decoders carry on.
    fn video_format(&mut self, codec: VideoCodec, config: Option<&[u8]>) -> Arc<Format> {
        let rotation = self.true_rotation.unwrap_or(self.stated_rotation);
        let known = self.video.take().filter(|known| known.0 == codec).map(|known| known.1);
        let config =
            config.or(known.as_ref().map(|format| &format.config()[..])).unwrap_or_default();
        let format = match &known {
            Some(format) if format.config() == config && format.rotation() == rotation => {
                format.clone()
            }
            _ => Format::video(codec, Bytes::copy_from_slice(config), rotation),
        };
        self.video = Some((codec, format.clone()));
        format
    }

    fn audio_format(&mut self, codec: AudioCodec, config: Option<&[u8]>) -> Arc<Format> {
        let format = match self.audio.take() {
            Some((known, format))
                if known == codec && config.is_none_or(|data| format.config() == data) =>
            {
                format
            }
            _ => Format::audio(codec, Bytes::copy_from_slice(config.unwrap_or_default())),
        };
        self.audio = Some((codec, format.clone()));
        format
    }
}

/// Turns coded units into packets, with a configuration before the first and after each change.
#[derive(Default)]
pub struct Packer {
    video_config: Bytes,
    audio_config: Bytes,
    rotation: u16,
}

impl Packer {
    /// Gives nothing for a codec that RTMP cannot carry, or for Annex B pictures that come before
    /// any parameter sets.
    pub fn pack(&mut self, coded: &Coded) -> Vec<Packet> {
        let mut packets = Vec::with_capacity(1);
        let mut push = |payload: Payload<'_>| packets.push(Packet::new(coded.decode_time, payload));
        let (format, config) = (&coded.format, coded.format.config());
        if let Some(codec) = format.audio_codec() {
            if *config != self.audio_config && matches!(codec, AudioCodec::Aac | AudioCodec::Opus) {
                self.audio_config = config.clone();
                push(Payload::AudioConfig { codec, data: config });
            }
            push(Payload::Audio { codec, data: &coded.data });
        } else if let Some(codec) = format.video_codec() {
            if std::mem::replace(&mut self.rotation, format.rotation()) != format.rotation() {
                push(Payload::Metadata { rotation: Some(self.rotation) });
            }
            let is_annexb = matches!(codec, VideoCodec::H264 | VideoCodec::Hevc)
                && (config.is_empty() || annexb::starts_with_code(config));
            let (record, data) = if is_annexb {
                let in_stream =
                    coded.keyframe.then(|| annexb::record(codec, &coded.data)).flatten();
                let stated = || {
                    self.video_config.is_empty().then(|| annexb::record(codec, config)).flatten()
                };
                (in_stream.or_else(stated), annexb::to_prefixed(&coded.data))
            } else {
                (Some(config.clone()), coded.data.clone())
            };
            if let Some(record) = record.filter(|record| *record != self.video_config) {
                push(Payload::VideoConfig { codec, data: &record });
                self.video_config = record;
            }
            if !(is_annexb && self.video_config.is_empty()) {
                let composition_ms =
                    (coded.time.millis() as i64 - coded.decode_time.millis() as i64) as i32;
                push(Payload::Video {
                    codec,
                    keyframe: coded.keyframe,
                    composition_ms,
                    data: &data,
                });
            }
        }
        packets
    }
}
