//! Compressed pictures and sound, with what a decoder needs to read them.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use bytes::Bytes;
use ffmpeg_next::codec::{Context, Id, Parameters};
use ffmpeg_next::{Dictionary, decoder, ffi, media};
use parking_lot::Mutex;

use super::MILLISECONDS;
use crate::media::{AudioCodec, MAX_PICTURE_PIXELS, MediaTime, VideoCodec};

/// The largest picture that is decoded: a 64-megapixel photo fits, a header that asks for
/// gigabytes does not.
const MAX_FILE_PIXELS: u64 = 70_000_000;

const VIDEO_IDS: [(VideoCodec, Id); 5] = [
    (VideoCodec::H264, Id::H264),
    (VideoCodec::Hevc, Id::HEVC),
    (VideoCodec::Av1, Id::AV1),
    (VideoCodec::Vp9, Id::VP9),
    (VideoCodec::Sorenson, Id::FLV1),
];
const AUDIO_IDS: [(AudioCodec, Id); 5] = [
    (AudioCodec::Aac, Id::AAC),
    (AudioCodec::Opus, Id::OPUS),
    (AudioCodec::Mp3, Id::MP3),
    (AudioCodec::ALaw, Id::PCM_ALAW),
    (AudioCodec::MuLaw, Id::PCM_MULAW),
];

/// One compressed picture, or one frame of sound.
#[derive(Clone)]
pub struct Coded {
    /// The same `Arc` for as long as the format lasts: decoders start afresh when it changes.
    pub format: Arc<Format>,
    /// When it is shown or heard.
    pub time: MediaTime,
    pub decode_time: MediaTime,
    pub keyframe: bool,
    pub data: Bytes,
}

impl Coded {
    pub fn is_video(&self) -> bool {
        self.format.is_video()
    }

    pub(super) fn to_ffmpeg(&self) -> ffmpeg_next::Packet {
        let mut packet = ffmpeg_next::Packet::copy(&self.data);
        packet.set_pts(Some(self.time.millis() as i64));
        packet.set_dts(Some(self.decode_time.millis() as i64));
        if self.keyframe {
            packet.set_flags(ffmpeg_next::packet::Flags::KEY);
        }
        packet
    }
}

/// A codec and its configuration.
pub struct Format {
    id: Id,
    video: bool,
    config: Bytes,
    rotation: u16,
    /// A file's container knows more, such as the layout of raw samples.
    from_file: Option<Mutex<Parameters>>,
}

impl Format {
    /// H.264 and HEVC with an empty `config` are Annex B, with their parameter sets in the stream.
    pub fn video(codec: VideoCodec, config: Bytes, rotation: u16) -> Arc<Self> {
        let id = VIDEO_IDS.iter().find(|known| known.0 == codec).map_or(Id::None, |known| known.1);
        Arc::new(Self { id, video: true, config, rotation, from_file: None })
    }

    pub fn audio(codec: AudioCodec, config: Bytes) -> Arc<Self> {
        let id = AUDIO_IDS.iter().find(|known| known.0 == codec).map_or(Id::None, |known| known.1);
        Arc::new(Self { id, video: false, config, rotation: 0, from_file: None })
    }

    /// One channel of 16-bit little-endian samples at 16 kHz.
    pub fn speech() -> Arc<Self> {
        let (id, config) = (Id::PCM_S16LE, Bytes::new());
        Arc::new(Self { id, video: false, config, rotation: 0, from_file: None })
    }

    pub(super) fn from_parameters(parameters: &Parameters, rotation: u16) -> Arc<Self> {
        // SAFETY: FFmpeg keeps `extradata` either null or `extradata_size` bytes long.
        let config = unsafe {
            let raw = &*parameters.as_ptr();
            match raw.extradata.is_null() {
                true => Bytes::new(),
                false => std::slice::from_raw_parts(raw.extradata, raw.extradata_size as usize)
                    .to_vec()
                    .into(),
            }
        };
        Arc::new(Self {
            id: parameters.id(),
            video: parameters.medium() == media::Type::Video,
            config,
            rotation,
            from_file: Some(parameters.clone().into()),
        })
    }

    pub fn is_video(&self) -> bool {
        self.video
    }

    pub fn video_codec(&self) -> Option<VideoCodec> {
        VIDEO_IDS.iter().find(|known| known.1 == self.id).map(|known| known.0)
    }

    pub fn audio_codec(&self) -> Option<AudioCodec> {
        AUDIO_IDS.iter().find(|known| known.1 == self.id).map(|known| known.0)
    }

    /// FFmpeg's name for the codec.
    pub fn name(&self) -> &'static str {
        self.id.name()
    }

    pub fn config(&self) -> &Bytes {
        &self.config
    }

    /// Degrees clockwise that set the picture upright.
    pub fn rotation(&self) -> u16 {
        self.rotation
    }

    pub(super) fn open_decoder(&self) -> Result<decoder::Opened> {
        super::init();
        let name = self.name();
        let codec =
            decoder::find(self.id).with_context(|| format!("FFmpeg cannot decode {name}"))?;
        let mut options = Dictionary::new();
        options.set("threads", "1");
        let (parameters, max_pixels) = match &self.from_file {
            Some(parameters) => (parameters.lock().clone(), MAX_FILE_PIXELS),
            None => (self.live_parameters(&mut options)?, MAX_PICTURE_PIXELS),
        };
        options.set("max_pixels", &max_pixels.to_string());
        let mut decoder = Context::from_parameters(parameters)?.decoder();
        decoder.set_packet_time_base(MILLISECONDS);
        decoder
            .open_as_with(codec, options)
            .with_context(|| format!("the {name} configuration is damaged or too large"))
    }

    fn live_parameters(&self, options: &mut Dictionary) -> Result<Parameters> {
        let mut parameters = Parameters::new();
        parameters.set_id(self.id);
        parameters.set_medium(if self.video { media::Type::Video } else { media::Type::Audio });
        if !self.config.is_empty() {
            let padded = self.config.len() + ffi::AV_INPUT_BUFFER_PADDING_SIZE as usize;
            // SAFETY: the copy fits the new allocation, which `parameters` owns and frees.
            unsafe {
                let copy = ffi::av_mallocz(padded).cast::<u8>();
                anyhow::ensure!(!copy.is_null(), "out of memory");
                copy.copy_from_nonoverlapping(self.config.as_ptr(), self.config.len());
                (*parameters.as_mut_ptr()).extradata = copy;
                (*parameters.as_mut_ptr()).extradata_size = self.config.len() as i32;
            }
        } else if !self.video {
            // G.711 is always 8 kHz. AAC that comes with no configuration is nearly always 44.1.
            let rate = match self.id {
                Id::PCM_ALAW | Id::PCM_MULAW => "8000",
                Id::PCM_S16LE => "16000",
                Id::AAC => "44100",
                _ => "48000",
            };
            options.set("ar", rate);
            // The option's name before and after FFmpeg 5.1.
            options.set("ac", "1");
            options.set("ch_layout", "mono");
        }
        Ok(parameters)
    }
}

/// Degrees clockwise, to the nearest quarter turn, from FFmpeg's display matrix.
pub(super) fn rotation_of(matrix: &[u8]) -> u16 {
    let (entries, _) = matrix.as_chunks::<4>();
    let [cos, sin, ..] = entries else { return 0 };
    let angle = f64::from(i32::from_ne_bytes(*sin)).atan2(f64::from(i32::from_ne_bytes(*cos)));
    ((angle.to_degrees() / 90.0).round() as i32 * 90).rem_euclid(360) as u16
}
