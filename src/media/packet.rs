//! The unit that flows through barkline: one FLV tag body with its decode time.

use bytes::Bytes;

use super::{MediaTime, metadata, tag};

/// What a packet carries. The values are both the FLV tag types and the RTMP message types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Audio = 8,
    Video = 9,
    Data = 18,
}

impl Kind {
    pub fn from_type_id(id: u8) -> Option<Self> {
        [Self::Audio, Self::Video, Self::Data].into_iter().find(|kind| *kind as u8 == id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VideoCodec {
    H264,
    Hevc,
    Av1,
    Vp9,
    /// Sorenson's H.263, which `ffmpeg -f flv` picks when no codec is named.
    Sorenson,
    /// Relayed but not understood: a legacy FLV codec id (below 16) or a FourCC.
    Unknown(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AudioCodec {
    Aac,
    Opus,
    Mp3,
    /// G.711 at 8 kHz, mono.
    ALaw,
    /// G.711 at 8 kHz, mono.
    MuLaw,
    /// Relayed but not understood: a legacy FLV sound format (below 16) or a FourCC.
    Unknown(u32),
}

/// A packet's content, without the FLV framing.
///
/// Configurations are what MP4 stores (`avcC`, `hvcC`, `av1C`, `vpcC`, an AudioSpecificConfig)
/// or an `OpusHead`. H.264 and HEVC frames are length-prefixed NAL units, not Annex B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload<'a> {
    VideoConfig {
        codec: VideoCodec,
        data: &'a [u8],
    },
    Video {
        codec: VideoCodec,
        keyframe: bool,
        /// Presentation time minus decode time.
        composition_ms: i32,
        data: &'a [u8],
    },
    AudioConfig {
        codec: AudioCodec,
        data: &'a [u8],
    },
    Audio {
        codec: AudioCodec,
        data: &'a [u8],
    },
    Metadata {
        /// Degrees clockwise that make the picture upright: 0, 90, 180 or 270.
        rotation: Option<u16>,
    },
    /// End-of-sequence marks, captions, further tracks, and bodies too short to read.
    Other,
}

/// Cheap to clone: the body is shared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// Decode time.
    pub time: MediaTime,
    pub kind: Kind,
    /// The FLV tag body, which is also the RTMP message body.
    pub body: Bytes,
}

impl Packet {
    /// Frames `payload` as legacy FLV where that can name the codec, else as Enhanced RTMP.
    pub fn new(time: MediaTime, payload: Payload<'_>) -> Self {
        let (kind, body) = match payload {
            Payload::VideoConfig { codec, data } => (Kind::Video, tag::video_config(codec, data)),
            Payload::Video { codec, keyframe, composition_ms, data } => {
                (Kind::Video, tag::video_frame(codec, keyframe, composition_ms, data))
            }
            Payload::AudioConfig { codec, data } => (Kind::Audio, tag::audio(codec, true, data)),
            Payload::Audio { codec, data } => (Kind::Audio, tag::audio(codec, false, data)),
            Payload::Metadata { rotation } => (Kind::Data, metadata::write(rotation)),
            Payload::Other => (Kind::Data, Vec::new()),
        };
        Self { time, kind, body: body.into() }
    }

    pub fn payload(&self) -> Payload<'_> {
        match self.kind {
            Kind::Video => tag::read_video(&self.body),
            Kind::Audio => tag::read_audio(&self.body),
            Kind::Data => metadata::Metadata::read(&self.body)
                .map(|metadata| Payload::Metadata { rotation: metadata.rotation() }),
        }
        .unwrap_or(Payload::Other)
    }

    pub fn is_keyframe(&self) -> bool {
        matches!(self.payload(), Payload::Video { keyframe: true, .. })
    }

    /// The same content at another time.
    pub fn at(&self, time: MediaTime) -> Self {
        Self { time, ..self.clone() }
    }

    /// The 32-bit timestamp to put on the wire, which wraps after 49 days.
    ///
    /// Metadata goes out at zero, because FFmpeg takes any later `onMetaData` for a subtitle track.
    pub fn timestamp(&self) -> u32 {
        if self.kind == Kind::Data && self.body.starts_with(metadata::NAME) {
            return 0;
        }
        self.time.millis() as u32
    }
}
