//! Stands in for the dog's screen: plays the screen stream over RTMP, and decodes what arrives.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use crate::codec::{AudioDecoder, Unpacker, VideoDecoder};
use crate::gateway::rtmp::play;
use crate::media::Packet;

/// An idle screen is black and silent. These are well above both.
const LIT: u8 = 48;
const AUDIBLE: f32 = 0.02;
/// The ends of a call prove nothing about the friend: it opens with barkline's own chime, and
/// soothing may follow it before the demo has noticed that it is over.
const CHIME: Duration = Duration::from_millis(2500);
const AFTERMATH: Duration = Duration::from_millis(700);
/// Some minutes' worth, so that a demo left running does not grow.
const MAX_ARRIVALS: usize = 20_000;
const RATE: u32 = 8000;

#[derive(Clone, Copy, Default)]
pub struct Received {
    pub pictures: u32,
    pub sound: Duration,
}

pub struct Viewer(Arc<Mutex<Vec<(Instant, Received)>>>);

impl Viewer {
    pub fn start(url: &str, runtime: &tokio::runtime::Runtime) -> Result<Self> {
        let mut player = runtime.block_on(play(&url.parse()?))?;
        let (viewer, handle) = (Self(Arc::default()), runtime.handle().clone());
        let arrivals = viewer.0.clone();
        std::thread::spawn(move || {
            let mut decoders = Decoders {
                unpacker: Unpacker::default(),
                video: VideoDecoder::new(),
                audio: AudioDecoder::new(RATE),
            };
            while let Ok(Some(packet)) = handle.block_on(player.next()) {
                match decoders.measure(&packet) {
                    Ok(received) => {
                        let mut arrivals = arrivals.lock();
                        if arrivals.len() == MAX_ARRIVALS {
                            arrivals.drain(..MAX_ARRIVALS / 2);
                        }
                        arrivals.push((Instant::now(), received));
                    }
                    Err(error) => tracing::warn!("the screen stream does not decode: {error:#}"),
                }
            }
        });
        Ok(viewer)
    }

    /// What came from the friend in a call that lasted this long.
    pub fn received(&self, call: Range<Instant>) -> Received {
        let middle = call.start + CHIME..call.end - AFTERMATH;
        let arrivals = self.0.lock();
        let during = || arrivals.iter().filter(|(at, _)| middle.contains(at)).map(|(_, it)| it);
        Received {
            pictures: during().map(|it| it.pictures).sum(),
            sound: during().map(|it| it.sound).sum(),
        }
    }
}

struct Decoders {
    unpacker: Unpacker,
    video: VideoDecoder,
    audio: AudioDecoder,
}

impl Decoders {
    /// The packet's pictures that are not black, or its sound if that is not silence.
    fn measure(&mut self, packet: &Packet) -> Result<Received> {
        let mut received = Received::default();
        match self.unpacker.unpack(packet) {
            Some(coded) if coded.is_video() => {
                for picture in self.video.decode(&coded)? {
                    received.pictures +=
                        u32::from(picture.luma(16, 9)?.iter().any(|luma| *luma > LIT));
                }
            }
            Some(coded) => {
                let sound = self.audio.decode(&coded)?;
                if sound.samples.iter().any(|sample| sample.abs() > AUDIBLE) {
                    received.sound = sound.duration(RATE);
                }
            }
            None => {}
        }
        Ok(received)
    }
}
