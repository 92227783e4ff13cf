//! Stands in for the dog's screen: plays the screen stream over RTMP, and decodes what arrives.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use crate::codec::{AudioDecoder, Unpacker, VideoDecoder};
use crate::gateway::rtmp::play;
use crate::media::{MediaTime, Packet};

/// Between calls the screen is black and silent. These are well above both.
const LIT: u8 = 48;
const AUDIBLE: f32 = 0.02;
/// A call opens with a chime of barkline's own, which proves nothing about the friend's sound.
const CHIME: Duration = Duration::from_millis(2500);
const RATE: u32 = 8000;

#[derive(Clone, Copy, Default)]
pub struct Received {
    pub pictures: u32,
    pub sound: Duration,
    first_sound: Option<MediaTime>,
}

pub struct Viewer(Arc<Mutex<Received>>);

impl Viewer {
    pub fn start(url: &str, runtime: &tokio::runtime::Runtime) -> Result<Self> {
        let mut player = runtime.block_on(play(&url.parse()?))?;
        let (received, handle) = (Arc::<Mutex<Received>>::default(), runtime.handle().clone());
        let tally = received.clone();
        std::thread::spawn(move || {
            let mut decoders = Decoders {
                unpacker: Unpacker::default(),
                video: VideoDecoder::new(),
                audio: AudioDecoder::new(RATE),
            };
            while let Ok(Some(packet)) = handle.block_on(player.next()) {
                if let Err(error) = decoders.count(&packet, &mut tally.lock()) {
                    tracing::warn!("the screen stream does not decode: {error:#}");
                }
            }
        });
        Ok(Self(received))
    }

    pub fn received(&self) -> Received {
        *self.0.lock()
    }
}

struct Decoders {
    unpacker: Unpacker,
    video: VideoDecoder,
    audio: AudioDecoder,
}

impl Decoders {
    fn count(&mut self, packet: &Packet, received: &mut Received) -> Result<()> {
        let Some(coded) = self.unpacker.unpack(packet) else { return Ok(()) };
        if coded.is_video() {
            for picture in self.video.decode(&coded)? {
                received.pictures += u32::from(picture.luma(16, 9)?.iter().any(|luma| *luma > LIT));
            }
            return Ok(());
        }
        let sound = self.audio.decode(&coded)?;
        if sound.samples.iter().any(|sample| sample.abs() > AUDIBLE)
            && sound.time.since(*received.first_sound.get_or_insert(sound.time)) > CHIME
        {
            received.sound += sound.duration(RATE);
        }
        Ok(())
    }
}
