//! The door for media from outside: it mends what known encoders get wrong, so that players and
//! decoders need not, and refuses what would cost too much to decode. All else passes untouched.

use std::collections::VecDeque;

use bytes::{Buf, Bytes};

use super::metadata::Metadata;
use super::{AudioCodec, Kind, Packet, Payload, VideoCodec, amf, size, tag};

/// 4K, in either orientation. A decoder holds up to 16 pictures, whatever their size.
pub const MAX_PICTURE_PIXELS: u64 = 4096 * 2304;

/// Codec configurations and metadata are kept for as long as a stream lasts, and are sent to
/// every player that joins. Real ones take a few hundred bytes.
pub const MAX_HEADER_BYTES: usize = 256 << 10;

/// AAC's sampling frequencies, by index (ISO 14496-3, table 1.18).
const AAC_RATES: [u32; 13] =
    [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("a picture of {0}x{1} is over the limit of 4096x2304 pixels")]
    Picture(u64, u64),
    #[error(
        "metadata or a codec configuration of {0} bytes is over the limit of {MAX_HEADER_BYTES}"
    )]
    Header(usize),
    #[error(transparent)]
    Amf(#[from] amf::Error),
}

/// One publisher's state.
#[derive(Debug)]
pub struct Intake {
    /// The width of the length before each NAL unit.
    length_bytes: usize,
    has_aac_config: bool,
    /// What to assume of AAC that comes with no configuration.
    aac_rate_index: u8,
    aac_channels: u8,
}

impl Default for Intake {
    fn default() -> Self {
        Self { length_bytes: 4, has_aac_config: false, aac_rate_index: 4, aac_channels: 2 }
    }
}

impl Intake {
    /// Appends what stands for `packet`: itself, a mended form, or nothing if it is empty.
    pub fn admit(&mut self, packet: Packet, out: &mut VecDeque<Packet>) -> Result<(), Refusal> {
        if packet.kind == Kind::Data {
            out.extend(self.data(packet)?);
            return Ok(());
        }
        match packet.payload() {
            Payload::VideoConfig { codec, data } => {
                check_header(data)?;
                size::in_config(codec, data).into_iter().try_for_each(check_picture)?;
                let width = data.get(if codec == VideoCodec::Hevc { 21 } else { 4 });
                self.length_bytes = width.map_or(4, |byte| usize::from(byte & 3) + 1);
            }
            Payload::Video { data: [], .. }
            | Payload::Audio { data: [], .. }
            | Payload::AudioConfig { codec: AudioCodec::Aac, data: [] } => return Ok(()),
            Payload::Video { codec, keyframe, composition_ms, data } => {
                if let Some(data) = &self.frame(codec, keyframe, data)? {
                    let mended = Payload::Video { codec, keyframe, composition_ms, data };
                    out.extend((!data.is_empty()).then(|| Packet::new(packet.time, mended)));
                    return Ok(());
                }
            }
            Payload::AudioConfig { data, .. } => {
                check_header(data)?;
                self.has_aac_config = true;
            }
            Payload::Audio { codec: codec @ AudioCodec::Aac, data } => {
                let adts = Adts::read(data);
                if !std::mem::replace(&mut self.has_aac_config, true) {
                    let assumed = aac_config(2, self.aac_rate_index, self.aac_channels);
                    let data = &adts.as_ref().map_or(assumed, |adts| adts.config);
                    out.push_back(Packet::new(packet.time, Payload::AudioConfig { codec, data }));
                }
                if let Some(Adts { data, .. }) = adts {
                    out.push_back(Packet::new(packet.time, Payload::Audio { codec, data }));
                    return Ok(());
                }
            }
            // A late joiner would get further tracks without their configurations.
            Payload::Other if packet.body.is_empty() || tag::is_multitrack(&packet) => {
                return Ok(());
            }
            _ => {}
        }
        out.push_back(packet);
        Ok(())
    }

    /// Checks a frame's size, and returns it without its empty NAL units if it has any: DJI's
    /// drones send them, and FFmpeg refuses the whole frame.
    fn frame(&self, codec: VideoCodec, key: bool, data: &[u8]) -> Result<Option<Vec<u8>>, Refusal> {
        if !matches!(codec, VideoCodec::H264 | VideoCodec::Hevc) {
            key.then(|| size::in_keyframe(codec, data)).flatten().map_or(Ok(()), check_picture)?;
            return Ok(None);
        }
        let width = self.length_bytes;
        let (mut framed_bytes, mut has_empty) = (0, false);
        for unit in nal_units(data, width) {
            framed_bytes += unit.len();
            has_empty |= unit.len() == width;
            size::in_nal_unit(codec, &unit[width..]).map_or(Ok(()), check_picture)?;
        }
        let mend = || nal_units(data, width).filter(|unit| unit.len() > width).flatten().copied();
        Ok((has_empty && framed_bytes == data.len()).then(|| mend().collect()))
    }

    /// Cuts a data message down to its name and arguments, as FLV has them. Before the name come
    /// `@setDataFrame` and, from Uniview's cameras, stray numbers.
    fn data(&mut self, packet: Packet) -> Result<Option<Packet>, Refusal> {
        check_header(&packet.body)?;
        amf::decode(&packet.body)?;
        let mut values = amf::Reader::new(&packet.body);
        let body = loop {
            let rest = values.rest();
            let Some(Ok(value)) = values.next() else { return Ok(None) };
            match amf::as_text(&value) {
                None | Some("@setDataFrame") => {}
                // Servers' notices to their own players.
                Some("@clearDataFrame" | "|RtmpSampleAccess" | "onStatus") => return Ok(None),
                // OBS's first form of further audio tracks, which FFmpeg would list as data.
                Some("onExpectAdditionalMedia" | "additionalMedia") => return Ok(None),
                Some(_) => break rest,
            }
        };
        if let Some(metadata) = Metadata::read(body) {
            self.note_audio_format(&metadata);
        }
        Ok(Some(Packet { body: Bytes::copy_from_slice(body), ..packet }))
    }

    fn note_audio_format(&mut self, metadata: &Metadata) {
        let rate = metadata.number("audiosamplerate").map(|rate| rate as u32);
        if let Some(index) = AAC_RATES.iter().position(|known| Some(*known) == rate) {
            self.aac_rate_index = index as u8;
        }
        let stereo = metadata.number("stereo").map(|stereo| stereo + 1.0);
        if let Some(channels) = metadata.number("audiochannels").or(stereo) {
            self.aac_channels = (channels as u8).clamp(1, 6);
        }
    }
}

fn check_header(header: &[u8]) -> Result<(), Refusal> {
    if header.len() > MAX_HEADER_BYTES { Err(Refusal::Header(header.len())) } else { Ok(()) }
}

fn check_picture((width, height): size::Size) -> Result<(), Refusal> {
    let fits = width.saturating_mul(height) <= MAX_PICTURE_PIXELS;
    if fits { Ok(()) } else { Err(Refusal::Picture(width, height)) }
}

/// Each NAL unit with its length, up to the first that does not fit.
fn nal_units(mut frame: &[u8], length_bytes: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = frame.get(..length_bytes)?.get_uint(length_bytes) as usize;
        frame.split_off(..length_bytes.checked_add(length)?)
    })
}

fn aac_config(object_type: u8, rate_index: u8, channels: u8) -> [u8; 2] {
    [object_type << 3 | rate_index >> 1, rate_index << 7 | channels << 3]
}

/// An AAC frame that carries its own configuration, as cameras' encoders make them.
struct Adts<'a> {
    config: [u8; 2],
    data: &'a [u8],
}

impl<'a> Adts<'a> {
    fn read(frame: &'a [u8]) -> Option<Self> {
        let &[0xff, flags, format, a, b, c, ..] = frame else { return None };
        let length = usize::from(a & 3) << 11 | usize::from(b) << 3 | usize::from(c >> 5);
        if flags & 0xf6 != 0xf0 || length != frame.len() {
            return None;
        }
        let config = aac_config((format >> 6) + 1, format >> 2 & 0x0f, (format & 1) << 2 | a >> 6);
        let has_checksum = flags & 1 == 0;
        Some(Self { config, data: frame.get(if has_checksum { 9 } else { 7 }..)? })
    }
}
