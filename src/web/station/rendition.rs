//! A camera's stream as MP4 that one viewer's browser plays: copied where it can be, and converted
//! to upright H.264 and AAC where not.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::codec::{
    AudioConverter, Coded, Format, Muxer, Packer, Unpacker, VideoDecoder, VideoEncoder,
    VideoSettings,
};
use crate::media::{AudioCodec, MediaTime, Packet, Payload, VideoCodec};
use crate::metrics::browsers::{Held, VIEWERS};

/// Converted pictures. The size is a bound, and the shape stays the camera's.
const FULL: VideoSettings = VideoSettings {
    size: (1280, 1280),
    fps: 15,
    bitrate: 1_500_000,
    keyframe_interval: Duration::from_secs(2),
    preset: "ultrafast",
};
const LOW: VideoSettings =
    VideoSettings { size: (640, 640), fps: 10, bitrate: 250_000, preset: "veryfast", ..FULL };
const AUDIO_BITRATE: u32 = 40_000;

/// How much of the past is converted. The rest since the cached keyframe is only decoded.
const LEAD_IN: Duration = Duration::from_secs(1);

/// Baseline, Main and High: the H.264 that phones decode.
const PLAIN_H264: [u8; 3] = [66, 77, 100];
const HEVC_MAIN: u8 = 1;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Wishes {
    /// The browser plays HEVC.
    hevc: bool,
    /// The connection is slow, or the camera's own pictures did not play.
    low: bool,
}

impl Wishes {
    fn can_copy(self, format: &Format) -> bool {
        // Both kinds of configuration record have the profile in their second byte.
        let playable = match (format.video_codec(), format.config().get(1)) {
            (Some(VideoCodec::H264), Some(profile)) => PLAIN_H264.contains(profile),
            (Some(VideoCodec::Hevc), Some(profile)) => self.hevc && profile & 0x1f == HEVC_MAIN,
            _ => false,
        };
        playable && !self.low && format.rotation() == 0
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this picture has to be converted")]
pub(super) struct TooManyConversions;

pub(super) struct Rendition {
    wishes: Wishes,
    conversions: Arc<Semaphore>,
    /// Nothing before this is converted.
    from: MediaTime,
    unpacker: Unpacker,
    /// Sound waits for the first picture, or the MP4 could begin without a track for pictures.
    awaits_picture: bool,
    video: Option<Video>,
    to_aac: AudioConverter,
    packer: Packer,
    muxer: Muxer,
    written: Written,
}

struct Video {
    format: Arc<Format>,
    conversion: Option<Conversion>,
    _counted: Held,
}

impl Rendition {
    /// `now` is the stream's newest time.
    pub fn new(
        wishes: Wishes,
        rotation: Option<u16>,
        now: MediaTime,
        conversions: Arc<Semaphore>,
    ) -> Result<Self> {
        let (mut unpacker, written) = (Unpacker::default(), Written::default());
        unpacker.set_rotation(rotation);
        Ok(Self {
            wishes,
            conversions,
            from: now - LEAD_IN,
            unpacker,
            awaits_picture: false,
            video: None,
            to_aac: AudioConverter::new(AudioCodec::Aac, AUDIO_BITRATE)?,
            packer: Packer::default(),
            muxer: Muxer::live(written.clone())?,
            written,
        })
    }

    /// Blocks. Fails if the stream's format changes.
    pub fn push(&mut self, packet: &Packet) -> Result<()> {
        self.awaits_picture |=
            self.video.is_none() && matches!(packet.payload(), Payload::VideoConfig { .. });
        let packets = match self.unpacker.unpack(packet) {
            Some(coded) if coded.is_video() => self.picture(&coded)?,
            Some(coded) if !self.awaits_picture => self.sound(&coded),
            _ => Vec::new(),
        };
        packets.iter().try_for_each(|packet| self.muxer.write(packet))
    }

    /// The MP4 since the last call.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.written.0.lock())
    }

    fn picture(&mut self, coded: &Coded) -> Result<Vec<Packet>> {
        let video = match self.video.take() {
            Some(video) => video,
            None => self.begin(&coded.format)?,
        };
        let video = self.video.insert(video);
        ensure!(Arc::ptr_eq(&video.format, &coded.format), "the camera's format changed");
        let packets = match &mut video.conversion {
            Some(conversion) => conversion.convert(coded)?,
            None => self.packer.pack(coded),
        };
        self.awaits_picture &= packets.is_empty();
        Ok(packets)
    }

    fn begin(&mut self, format: &Arc<Format>) -> Result<Video> {
        self.awaits_picture = true;
        let (label, conversion) = if self.wishes.can_copy(format) {
            ("copied", None)
        } else {
            let place = self.conversions.clone().try_acquire_owned();
            let conversion = Conversion {
                settings: if self.wishes.low { LOW } else { FULL },
                decoder: VideoDecoder::new(),
                encoder: None,
                due: self.from,
                _place: place.map_err(|_| TooManyConversions)?,
            };
            ("converted", Some(conversion))
        };
        let _counted = Held::new(VIEWERS.with_label_values(&[label]));
        Ok(Video { format: format.clone(), conversion, _counted })
    }

    fn sound(&mut self, coded: &Coded) -> Vec<Packet> {
        if coded.format.audio_codec() == Some(AudioCodec::Aac) && !self.wishes.low {
            return self.packer.pack(coded);
        }
        // Analysis reports sound that cannot be decoded. The picture goes on without it.
        self.to_aac.convert(coded).unwrap_or_default()
    }
}

struct Conversion {
    settings: VideoSettings,
    decoder: VideoDecoder,
    /// Made for the size of the first picture.
    encoder: Option<VideoEncoder>,
    due: MediaTime,
    _place: OwnedSemaphorePermit,
}

impl Conversion {
    fn convert(&mut self, coded: &Coded) -> Result<Vec<Packet>> {
        let pictures = match self.decoder.decode(coded) {
            // A keyframe that fails means that nothing will show. Other damage passes.
            Err(error) if coded.keyframe => return Err(error),
            pictures => pictures.unwrap_or_default(),
        };
        let interval = Duration::from_secs(1) / self.settings.fps;
        let mut packets = Vec::new();
        for picture in pictures {
            if picture.time < self.due {
                continue;
            }
            self.due = (self.due + interval).max(picture.time + interval / 2);
            let encoder = match &mut self.encoder {
                Some(encoder) => encoder,
                none => {
                    let (width, height) = picture.shrunk(self.settings.size)?.size();
                    let size = (width.next_multiple_of(2), height.next_multiple_of(2));
                    none.insert(VideoEncoder::new(VideoSettings { size, ..self.settings })?)
                }
            };
            packets.extend(encoder.encode(&picture, picture.time)?);
        }
        Ok(packets)
    }
}

/// What the muxer has written, which it keeps a handle to.
#[derive(Clone, Default)]
struct Written(Arc<Mutex<Vec<u8>>>);

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_browser_can_show_upright_is_copied() {
        let (plain, hevc) = (Wishes::default(), Wishes { hevc: true, low: false });
        let copies = |wishes: Wishes, codec, profile: u8, rotation| {
            wishes.can_copy(&Format::video(codec, vec![1, profile].into(), rotation))
        };
        assert!(copies(plain, VideoCodec::H264, 100, 0) && copies(hevc, VideoCodec::Hevc, 1, 0));
        assert!(!copies(plain, VideoCodec::H264, 100, 90), "on its side");
        assert!(!copies(plain, VideoCodec::H264, 244, 0), "4:4:4");
        assert!(!copies(plain, VideoCodec::Hevc, 1, 0), "not asked for");
        assert!(!copies(hevc, VideoCodec::Hevc, 2, 0), "ten bits");
        assert!(!copies(Wishes { low: true, ..plain }, VideoCodec::H264, 66, 0));
    }
}
