//! Copying a stream's packets into a file or a live MP4 stream, without re-encoding.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ffmpeg_next::codec::Parameters;
use ffmpeg_next::format::context::{Output, StreamIo};
use ffmpeg_next::{Dictionary, frame};

use super::turn::turn_first_track;
use super::{Coded, Format, MILLISECONDS, Unpacker};
use crate::media::{AudioCodec, MediaTime, Packet};

/// How long to wait for a second track before the header is written without it.
const TRACK_WAIT: Duration = Duration::from_secs(3);
/// The same wait in units, for a stream whose time stands still.
const MAX_WAITING: usize = 1000;

/// A fragment goes out every 200 ms. A track that stops holds the other up for half a second.
const LIVE_OPTIONS: &[(&str, &str)] = &[
    ("movflags", "empty_moov+default_base_moof"),
    ("frag_duration", "200000"),
    ("max_interleave_delta", "500000"),
    ("flush_packets", "1"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    /// H.264 and AAC only.
    Flv,
}

/// Writes from the first keyframe on, with times that start at zero.
pub struct Muxer {
    output: Output,
    /// `None` for a live stream.
    file: Option<File>,
    container: Container,
    options: &'static [(&'static str, &'static str)],
    unpacker: Unpacker,
    /// What came before the header, which needs every track's first unit.
    waiting: Vec<Coded>,
    tracks: Vec<Track>,
    start: MediaTime,
}

struct Track {
    format: Arc<Format>,
    last_ms: i64,
}

impl Muxer {
    pub fn create(path: &Path, container: Container) -> Result<Self> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(true)
            .open(path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let muxer = Self::new(StreamIo::from_write_seek(file.try_clone()?)?, container, &[])?;
        Ok(Self { file: Some(file), ..muxer })
    }

    /// Fragmented MP4, which a browser plays while it is being written.
    pub fn live(sink: impl Write + Send + 'static) -> Result<Self> {
        Self::new(StreamIo::from_write(sink)?, Container::Mp4, LIVE_OPTIONS)
    }

    fn new(
        io: StreamIo,
        container: Container,
        options: &'static [(&'static str, &'static str)],
    ) -> Result<Self> {
        super::init();
        let name = if container == Container::Mp4 { "mp4" } else { "flv" };
        Ok(Self {
            output: ffmpeg_next::format::output_to_stream(io, None, Some(name))?,
            file: None,
            container,
            options,
            unpacker: Unpacker::default(),
            waiting: Vec::new(),
            tracks: Vec::new(),
            start: MediaTime::ZERO,
        })
    }

    /// Overrules the stream's own word on which way up it is, which an MP4 file passes on.
    pub fn set_rotation(&mut self, degrees: Option<u16>) {
        self.unpacker.set_rotation(degrees);
    }

    /// Fails if the picture's format changes; [`Self::finish`] then keeps what came before.
    pub fn write(&mut self, packet: &Packet) -> Result<()> {
        let Some(coded) = self.unpacker.unpack(packet) else { return Ok(()) };
        if !self.tracks.is_empty() {
            return self.copy(&coded);
        }
        let started = |video: bool| self.waiting.iter().any(|unit| unit.is_video() == video);
        let fits = match coded.format.audio_codec() {
            Some(codec) => {
                !matches!(codec, AudioCodec::ALaw | AudioCodec::MuLaw)
                    || self.container == Container::Flv
            }
            None => coded.keyframe || started(true),
        };
        if !fits {
            return Ok(());
        }
        let waited =
            self.waiting.first().is_some_and(|first| coded.time.since(first.time) > TRACK_WAIT);
        let ready = started(!coded.is_video()) || waited || self.waiting.len() >= MAX_WAITING;
        self.waiting.push(coded);
        if ready { self.begin() } else { Ok(()) }
    }

    /// Completes the file, and returns its length.
    pub fn finish(mut self) -> Result<Duration> {
        if self.tracks.is_empty() {
            self.begin()?;
        }
        self.output.write_trailer().context("cannot finish the file")?;
        let rotation = self.tracks[0].format.rotation();
        if let (Some(file), Container::Mp4, 1..) = (&self.file, self.container, rotation) {
            turn_first_track(file, rotation)?;
        }
        Ok(Duration::from_millis(
            self.tracks.iter().map(|track| track.last_ms).max().unwrap_or(0).max(0) as u64,
        ))
    }

    fn begin(&mut self) -> Result<()> {
        let waiting = std::mem::take(&mut self.waiting);
        self.start = waiting
            .iter()
            .map(|unit| unit.decode_time)
            .min()
            .context("there is nothing to write")?;
        let mut tracks = Vec::new();
        for first in [true, false]
            .map(|video| waiting.iter().find(|unit| unit.is_video() == video))
            .into_iter()
            .flatten()
        {
            let parameters = describe(first)?;
            let mut stream = self.output.add_stream(None::<ffmpeg_next::Codec>)?;
            stream.set_parameters(parameters);
            stream.set_time_base(MILLISECONDS);
            tracks.push(Track { format: first.format.clone(), last_ms: -1 });
        }
        self.output
            .write_header_with(Dictionary::from_iter(self.options))
            .context("this container cannot hold these codecs")?;
        self.tracks = tracks;
        waiting.iter().try_for_each(|unit| self.copy(unit))
    }

    fn copy(&mut self, coded: &Coded) -> Result<()> {
        let Some(index) =
            self.tracks.iter().position(|track| track.format.is_video() == coded.is_video())
        else {
            return Ok(());
        };
        let track = &mut self.tracks[index];
        ensure!(Arc::ptr_eq(&track.format, &coded.format), "the stream's format changed");
        // MP4 wants every decode time later than the last.
        let previous_ms = track.last_ms;
        track.last_ms =
            (coded.decode_time.since(self.start).as_millis() as i64).max(track.last_ms + 1);
        let mut packet = coded.to_ffmpeg();
        packet.set_stream(index);
        // A guess that matters only for the last packet, which is not played without a length.
        packet.set_duration(track.last_ms - previous_ms);
        packet.set_dts(Some(track.last_ms));
        packet.set_pts(Some((coded.time.since(self.start).as_millis() as i64).max(track.last_ms)));
        let time_base = self.output.stream(index).context("a track is missing")?.time_base();
        packet.rescale_ts(MILLISECONDS, time_base);
        packet.write_interleaved(&mut self.output).context("cannot write the file")
    }
}

/// The size or sample rate that a container states, which only decoding tells for every codec.
fn describe(first: &Coded) -> Result<Parameters> {
    let mut decoder = first.format.open_decoder()?;
    decoder
        .send_packet(&first.to_ffmpeg())
        .and_then(|()| decoder.send_eof())
        .context("the stream is damaged")?;
    // The frame is not needed, and some codecs give none for their first unit.
    let _ = decoder.receive_frame(&mut frame::Video::empty());
    let mut parameters = Parameters::from(&decoder);
    if parameters.id() == ffmpeg_next::codec::Id::HEVC {
        // SAFETY: `parameters` owns its struct. Apple's players take no other tag.
        unsafe { (*parameters.as_mut_ptr()).codec_tag = u32::from_le_bytes(*b"hvc1") };
    }
    Ok(parameters)
}
