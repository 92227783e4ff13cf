//! Stands in for the phone: publishes a staged scene or a looped video over RTMP, in real time.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tokio::sync::mpsc;

use crate::codec::{
    self, AudioDecoder, AudioEncoder, Picture, VideoDecoder, VideoEncoder, VideoSettings,
};
use crate::gateway::rtmp::push_to;
use crate::media::{AudioCodec, MediaTime, Packet};
use crate::stage::Stage;

const FPS: u32 = 15;
const FRAME: Duration = Duration::from_millis(1000 / FPS as u64);
const RATE: u32 = 32_000;
/// A larger video is scaled down, so that a small computer keeps up.
const MAX_SIDE: u32 = 960;

pub enum Subject {
    Staged(Box<Stage>),
    Clip { path: PathBuf, size: (u32, u32) },
}

impl Subject {
    pub fn clip(path: &Path) -> Result<Self> {
        let picture =
            codec::read_picture(path).with_context(|| format!("cannot play {}", path.display()))?;
        let (width, height) = picture.shrunk((MAX_SIDE, MAX_SIDE))?.size();
        Ok(Self::Clip {
            path: path.to_owned(),
            size: (width.next_multiple_of(2), height.next_multiple_of(2)),
        })
    }
}

pub struct Phone(Option<JoinHandle<Result<()>>>);

impl Phone {
    pub fn start(url: &str, subject: Subject, runtime: &tokio::runtime::Runtime) -> Result<Self> {
        let (address, (packets, mut queued)) = (url.parse()?, mpsc::channel(256));
        let stream = futures_util::stream::poll_fn(move |context| queued.poll_recv(context));
        runtime.spawn(async move { push_to(&address, stream).await });
        let started = Instant::now();
        let send = move |packet: Packet| {
            std::thread::sleep(
                packet.time.since(MediaTime::ZERO).saturating_sub(started.elapsed()),
            );
            packets.blocking_send(packet).ok().context("the server hung up")
        };
        Ok(Self(Some(std::thread::spawn(move || match subject {
            Subject::Staged(stage) => stage.packets()?.try_for_each(|packet| send(packet?)),
            Subject::Clip { path, size } => repeat(&path, size, send),
        }))))
    }

    /// Fails if the stream has broken.
    pub fn check(&mut self) -> Result<()> {
        let Some(filming) = self.0.take_if(|filming| filming.is_finished()) else { return Ok(()) };
        filming
            .join()
            .map_err(|_| anyhow!("it panicked"))
            .flatten()
            .context("the demo's camera stopped")
    }
}

/// Encodes the video over and over as one unbroken stream, whatever its own codecs.
fn repeat(path: &Path, size: (u32, u32), send: impl Fn(Packet) -> Result<()>) -> Result<()> {
    let keyframe_interval = Duration::from_secs(2);
    let mut video = VideoEncoder::new(VideoSettings {
        size,
        fps: FPS,
        bitrate: 2_000_000,
        keyframe_interval,
        preset: "ultrafast",
    })?;
    let mut audio = AudioEncoder::new(AudioCodec::Aac, RATE, 64_000)?;
    let (mut next_picture, mut next_sound) = (MediaTime::ZERO, MediaTime::ZERO);
    loop {
        let offset = next_picture.max(next_sound).since(MediaTime::ZERO);
        let mut show = |picture: Picture| {
            let time = picture.time + offset;
            if time + FRAME / 4 < next_picture {
                return Ok(());
            }
            next_picture = time + FRAME;
            video.encode(&picture, time)?.into_iter().try_for_each(&send)
        };
        let (mut pictures, mut sounds) = (VideoDecoder::new(), AudioDecoder::new(RATE));
        // What is damaged is left out, as a phone would never have sent it.
        for coded in codec::File::open(path)?.map_while(Result::ok) {
            if coded.is_video() {
                pictures.decode(&coded).unwrap_or_default().into_iter().try_for_each(&mut show)?;
            } else if let Ok(mut sound) = sounds.decode(&coded) {
                sound.time += offset;
                next_sound = sound.time + sound.duration(RATE);
                audio.encode(&sound)?.into_iter().try_for_each(&send)?;
            }
        }
        pictures.flush().into_iter().try_for_each(show)?;
    }
}
