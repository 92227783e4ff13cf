//! Reading pictures, sound and video from files and network cameras.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use ffmpeg_next::format::context::{Input, StreamIo};
use ffmpeg_next::format::stream::Disposition;
use ffmpeg_next::{Dictionary, Rational, Rescale, ffi, media, packet};

use super::coded::rotation_of;
use super::{AudioDecoder, Coded, Format, MILLISECONDS, Picture, VideoDecoder};
use crate::media::MediaTime;

/// FFmpeg renders text files as terminal art with these, which no camera makes.
const TEXT_ART: [&str; 5] = ["tty", "bin", "xbin", "adf", "idf"];
/// A camera that says nothing for this long is taken for gone.
const CAMERA_TIMEOUT: Duration = Duration::from_secs(10);

/// The main video and sound of a file, in the order stored, with times that start near zero.
pub struct File {
    input: Input,
    tracks: Vec<Track>,
    start_ms: i64,
    ended: bool,
}

struct Track {
    index: usize,
    time_base: Rational,
    format: Arc<Format>,
    /// Where the last unit ended, for containers that leave times out.
    next_ms: i64,
}

impl File {
    /// Reads that file alone: a playlist cannot make it open other files or the network.
    pub fn open(path: &Path) -> Result<Self> {
        super::init();
        let file = std::fs::File::open(path).context("cannot open the file")?;
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "this is a folder, not a file");
        ensure!(metadata.len() > 0 || !metadata.is_file(), "the file is empty");
        let options = Dictionary::from_iter([("protocol_whitelist", "none")]);
        ffmpeg_next::format::input_from_stream(StreamIo::from_read_seek(file)?, None, Some(options))
            .ok()
            .filter(|input| !TEXT_ART.contains(&input.format().name()))
            .context("not a picture, sound or video file that FFmpeg can read, or a damaged one")
            .and_then(Self::from_input)
    }

    /// Connects to an RTSP camera over TCP. Any wait ends soon after `stop` returns true.
    pub fn open_rtsp(url: &str, stop: impl FnMut() -> bool + Send + 'static) -> Result<Self> {
        super::init();
        let timeout = CAMERA_TIMEOUT.as_micros().to_string();
        let options = Dictionary::from_iter([
            ("protocol_whitelist", "rtsp,rtsps,rtp,tcp,tls"),
            ("rtsp_transport", "tcp"),
            ("timeout", timeout.as_str()),
            ("analyzeduration", "1000000"),
        ]);
        Self::from_input(ffmpeg_next::format::input_with_interrupt_and_dictionary(
            url, stop, options,
        )?)
    }

    fn from_input(input: Input) -> Result<Self> {
        let tracks: Vec<_> = [media::Type::Video, media::Type::Audio]
            .into_iter()
            .filter_map(|kind| input.streams().best(kind))
            .filter(|stream| !stream.disposition().contains(Disposition::ATTACHED_PIC))
            .map(|stream| {
                let matrix = stream
                    .side_data()
                    .find(|data| data.kind() == packet::side_data::Type::DisplayMatrix);
                let rotation = matrix.map_or(0, |matrix| rotation_of(matrix.data()));
                let format = Format::from_parameters(&stream.parameters(), rotation);
                Track { index: stream.index(), time_base: stream.time_base(), format, next_ms: 0 }
            })
            .collect();
        ensure!(!tracks.is_empty(), "it holds no picture or sound");
        // SAFETY: `input` is open.
        let start = unsafe { (*input.as_ptr()).start_time };
        let start_ms = if start == ffi::AV_NOPTS_VALUE { 0 } else { start / 1000 };
        Ok(Self { input, tracks, start_ms, ended: false })
    }

    pub fn has_video(&self) -> bool {
        self.tracks.iter().any(|track| track.format.is_video())
    }

    pub fn has_sound(&self) -> bool {
        self.tracks.iter().any(|track| !track.format.is_video())
    }

    /// As the container states it.
    pub fn duration(&self) -> Option<Duration> {
        u64::try_from(self.input.duration()).ok().map(Duration::from_micros)
    }

    /// Whether FFmpeg worked the duration out from the first frames' bitrate, which can be far off.
    pub fn duration_is_guessed(&self) -> bool {
        // SAFETY: `input` is open.
        let method = unsafe { (*self.input.as_ptr()).duration_estimation_method };
        method == ffi::AVDurationEstimationMethod::AVFMT_DURATION_FROM_BITRATE
    }
}

impl Iterator for File {
    /// An error is the last item.
    type Item = Result<Coded>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.ended {
            let mut packet = ffmpeg_next::Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) => {}
                Err(error) => {
                    self.ended = true;
                    let broken = error != ffmpeg_next::Error::Eof;
                    return broken
                        .then(|| Err(anyhow!(error).context("it breaks off before its end")));
                }
            }
            let Some(track) = self.tracks.iter_mut().find(|track| track.index == packet.stream())
            else {
                continue;
            };
            let millis = |ticks: i64| ticks.rescale(track.time_base, MILLISECONDS);
            let since_start = |ticks: i64| millis(ticks).saturating_sub(self.start_ms);
            let decode_ms = packet.dts().or(packet.pts()).map_or(track.next_ms, since_start);
            let shown_ms = packet.pts().map_or(decode_ms, since_start);
            track.next_ms = decode_ms.saturating_add(millis(packet.duration()));
            return Some(Ok(Coded {
                format: track.format.clone(),
                time: MediaTime::from_millis(shown_ms.max(0) as u64),
                decode_time: MediaTime::from_millis(decode_ms.max(0) as u64),
                keyframe: packet.is_key(),
                data: Bytes::copy_from_slice(packet.data().unwrap_or_default()),
            }));
        }
        None
    }
}

/// A picture file, or the first picture of a video.
pub fn read_picture(path: &Path) -> Result<Picture> {
    let mut decoder = VideoDecoder::new();
    for coded in File::open(path)? {
        let coded = coded?;
        if coded.is_video()
            && let Some(picture) = decoder.decode(&coded)?.into_iter().next()
        {
            return Ok(picture);
        }
    }
    decoder.flush().into_iter().next().context("it holds no picture")
}

/// All of a file's sound, as one channel at `rate`.
pub fn read_sound(path: &Path, rate: u32) -> Result<Vec<f32>> {
    let file = File::open(path)?;
    if !file.has_sound() {
        bail!("it holds no sound");
    }
    let (mut decoder, mut samples) = (AudioDecoder::new(rate), Vec::new());
    for coded in file {
        let coded = coded?;
        if !coded.is_video() {
            samples.extend(decoder.decode(&coded)?.samples);
        }
    }
    Ok(samples)
}
