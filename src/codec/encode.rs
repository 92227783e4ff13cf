//! Encoding H.264, AAC and Opus for live streams.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use bytes::Bytes;
use ffmpeg_next::codec::{Context, Flags, Parameters};
use ffmpeg_next::format::{Pixel, Sample, sample};
use ffmpeg_next::{ChannelLayout, Dictionary, encoder, frame, picture};

use super::{Coded, Format, Packer, Picture, Sound};
use crate::media::{AudioCodec, MediaTime, Packet, VideoCodec};

/// Sound that starts further than this from where the last ended is a gap, not jitter.
const SOUND_GAP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub struct VideoSettings {
    /// Both even.
    pub size: (u32, u32),
    pub fps: u32,
    /// Bits a second, held to within half a second's worth.
    pub bitrate: u32,
    pub keyframe_interval: Duration,
    /// x264's, such as "ultrafast" or "veryfast".
    pub preset: &'static str,
}

/// Constrained Baseline H.264, which every browser plays: no B-frames and no delay.
pub struct VideoEncoder {
    encoder: encoder::video::Encoder,
    settings: VideoSettings,
    format: Arc<Format>,
    packer: Packer,
    next_keyframe: MediaTime,
    frames: i64,
}

impl VideoEncoder {
    pub fn new(settings: VideoSettings) -> Result<Self> {
        super::init();
        let codec =
            encoder::find_by_name("libx264").context("this FFmpeg was built without libx264")?;
        let mut encoder = Context::new_with_codec(codec).encoder().video()?;
        encoder.set_width(settings.size.0);
        encoder.set_height(settings.size.1);
        encoder.set_format(Pixel::YUV420P);
        encoder.set_time_base((1, settings.fps as i32));
        encoder.set_bit_rate(settings.bitrate as usize);
        encoder.set_max_bit_rate(settings.bitrate as usize);
        let buffer = (settings.bitrate / 2).to_string();
        let options = Dictionary::from_iter([
            ("preset", settings.preset),
            ("tune", "zerolatency"),
            ("profile", "baseline"),
            ("threads", "1"),
            ("bufsize", buffer.as_str()),
            ("forced-idr", "1"),
            ("x264-params", "keyint=infinite:scenecut=0"),
        ]);
        Ok(Self {
            encoder: encoder.open_with(options).context("cannot start the H.264 encoder")?,
            settings,
            format: Format::video(VideoCodec::H264, Bytes::new(), 0),
            packer: Packer::default(),
            next_keyframe: MediaTime::ZERO,
            frames: 0,
        })
    }

    /// Makes the next picture a keyframe.
    pub fn force_keyframe(&mut self) {
        self.next_keyframe = MediaTime::ZERO;
    }

    /// Encodes `picture`, upright and letterboxed. The first call's packets begin with the configuration.
    pub fn encode(&mut self, picture: &Picture, time: MediaTime) -> Result<Vec<Packet>> {
        let mut frame = picture.letterboxed(Pixel::YUV420P, self.settings.size)?;
        frame.set_pts(Some(self.frames));
        self.frames += 1;
        if time >= self.next_keyframe {
            frame.set_kind(picture::Type::I);
            self.next_keyframe = time + self.settings.keyframe_interval;
        }
        self.encoder.send_frame(&frame)?;
        Ok(drain(&mut self.encoder, &self.format, &mut self.packer, || time))
    }
}

/// One channel of AAC or Opus.
pub struct AudioEncoder {
    encoder: encoder::audio::Encoder,
    format: Arc<Format>,
    packer: Packer,
    waiting: Vec<f32>,
    samples_sent: i64,
    /// The time of the first sample since the last gap, and the samples taken and given out since.
    anchor: Option<MediaTime>,
    taken: i64,
    given: i64,
}

impl AudioEncoder {
    /// Opus takes a `rate` of 8, 12, 16, 24 or 48 kHz.
    pub fn new(codec: AudioCodec, rate: u32, bitrate: u32) -> Result<Self> {
        super::init();
        let (name, layout) = match codec {
            AudioCodec::Aac => ("aac", sample::Type::Planar),
            AudioCodec::Opus => ("libopus", sample::Type::Packed),
            other => bail!("barkline does not encode {other:?}"),
        };
        let found = encoder::find_by_name(name)
            .with_context(|| format!("this FFmpeg was built without {name}"))?;
        let mut encoder = Context::new_with_codec(found).encoder().audio()?;
        encoder.set_rate(rate as i32);
        encoder.set_channel_layout(ChannelLayout::MONO);
        encoder.set_format(Sample::F32(layout));
        encoder.set_bit_rate(bitrate as usize);
        encoder.set_time_base((1, rate as i32));
        encoder.set_flags(Flags::GLOBAL_HEADER);
        let encoder = encoder
            .open_with(Dictionary::from_iter([("aac_coder", "fast")]))
            .with_context(|| format!("cannot start the {name} encoder at {rate} Hz"))?;
        Ok(Self {
            format: Format::from_parameters(&Parameters::from(&encoder), 0),
            encoder,
            packer: Packer::default(),
            waiting: Vec::new(),
            samples_sent: 0,
            anchor: None,
            taken: 0,
            given: 0,
        })
    }

    /// Takes sound at this encoder's rate, in pieces of any length. The first packets begin with
    /// the configuration. Sound that overlaps what came before follows on from it.
    pub fn encode(&mut self, sound: &Sound) -> Result<Vec<Packet>> {
        let rate = i64::from(self.encoder.rate());
        let after = |start: MediaTime, samples: i64| {
            MediaTime::from_millis(start.millis().saturating_add_signed(samples * 1000 / rate))
        };
        let anchor = match self.anchor {
            Some(anchor) if sound.time.since(after(anchor, self.taken)) <= SOUND_GAP => anchor,
            _ => {
                (self.given, self.taken) = (self.given - self.taken, 0);
                *self.anchor.insert(sound.time)
            }
        };
        self.taken += sound.samples.len() as i64;
        self.waiting.extend(&sound.samples);
        let size = self.encoder.frame_size() as usize;
        let mut packets = Vec::new();
        for samples in self.waiting.chunks_exact(size) {
            let mut frame = frame::Audio::new(self.encoder.format(), size, ChannelLayout::MONO);
            frame.plane_mut::<f32>(0).copy_from_slice(samples);
            frame.set_rate(rate as u32);
            frame.set_pts(Some(self.samples_sent));
            self.samples_sent += size as i64;
            self.encoder.send_frame(&frame)?;
            packets.extend(drain(&mut self.encoder, &self.format, &mut self.packer, || {
                self.given += size as i64;
                after(anchor, self.given - size as i64)
            }));
        }
        self.waiting.drain(..self.waiting.len() / size * size);
        Ok(packets)
    }
}

fn drain(
    encoder: &mut encoder::Encoder,
    format: &Arc<Format>,
    packer: &mut Packer,
    mut next_time: impl FnMut() -> MediaTime,
) -> Vec<Packet> {
    let (mut packet, mut packets) = (ffmpeg_next::Packet::empty(), Vec::new());
    while encoder.receive_packet(&mut packet).is_ok() {
        let time = next_time();
        let data = Bytes::copy_from_slice(packet.data().unwrap_or_default());
        let coded = Coded {
            format: format.clone(),
            time,
            decode_time: time,
            keyframe: packet.is_key(),
            data,
        };
        packets.extend(packer.pack(&coded));
    }
    packets
}
