//! A screen's thread: it mixes at a steady pace, encodes for players and listens for the echo.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::echo::{Echo, LONGEST_DELAY};
use super::{FPS, RATE, SIZE, Screen, Screens};
use crate::codec::{
    AudioDecoder, AudioEncoder, Picture, Sound, Unpacker, VideoEncoder, VideoSettings,
};
use crate::hub::{Hub, Publisher, Role, Start, StreamName, Subscription};
use crate::media::{AudioCodec, MediaTime};

/// Generous, since it only crosses the home's network and its pictures were encoded once already.
const VIDEO: VideoSettings = VideoSettings {
    size: SIZE,
    fps: FPS,
    bitrate: 1_200_000,
    keyframe_interval: Duration::from_secs(1),
    preset: "ultrafast",
};
const AUDIO_BITRATE: u32 = 64_000;

/// After a longer stall, such as a suspended machine, the missed frames are not made up.
const CATCH_UP: Duration = Duration::from_secs(2);

/// The wait before trying a broken encoder again, so that it does not flood the log.
const RETRY: Duration = Duration::from_secs(10);

/// Runs until the screen has neither a player nor a showing.
pub(super) fn run(screens: &Screens, screen: &Screen) {
    let hub = &screens.0.hub;
    let (mut encoder, mut listener) = (None, None::<Listener>);
    let mut samples = vec![0.0; (RATE / FPS) as usize];
    let mut due = Instant::now();
    while keeps_running(screens, screen, listener.is_some()) {
        let picture = screen.mixer.lock().advance(&mut samples);
        if !screens.has_player(&screen.camera) {
            encoder = None;
            samples.fill(0.0);
        } else if let Err(error) = send(&mut encoder, hub, screen, picture, &samples) {
            tracing::error!("the screen of {} failed: {error:#}", screen.camera);
            encoder = None;
            std::thread::sleep(RETRY);
        }

        if !screen.mixer.lock().is_empty() {
            let listener = listener.get_or_insert_with(|| Listener::new(hub, &screen.camera));
            listener.until = due + 2 * LONGEST_DELAY;
        }
        if listener.take_if(|listener| listener.until < due).is_some() {
            *screen.echo.lock() = Echo::default();
        }
        if let Some(listener) = &mut listener {
            listener.listen(&samples, &mut screen.echo.lock());
        }

        due += Duration::from_secs(1) / FPS;
        if due.elapsed() > CATCH_UP {
            due = Instant::now();
        }
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}

/// Decides under the lock that [`Screens::wake`] takes, so that a new player is never missed.
fn keeps_running(screens: &Screens, screen: &Screen, listening: bool) -> bool {
    let mut running = screen.running.lock();
    *running = screens.is_wanted(screen) || (listening && !screens.0.shutdown.is_cancelled());
    *running
}

fn send(
    slot: &mut Option<Encoder>,
    hub: &Hub,
    screen: &Screen,
    picture: Option<Picture>,
    samples: &[f32],
) -> Result<()> {
    let encoder = match slot {
        Some(encoder) => encoder,
        None => slot.insert(Encoder::new(hub, &screen.camera)?),
    };
    encoder.send(picture, samples)
}

struct Encoder {
    publisher: Publisher,
    video: VideoEncoder,
    audio: AudioEncoder,
    black: Picture,
    frames: u64,
}

impl Encoder {
    fn new(hub: &Hub, camera: &str) -> Result<Self> {
        let (width, height) = (SIZE.0 * 2, SIZE.1 * 2);
        let black = Picture::from_rgb(width, height, &vec![0; (width * height * 3) as usize]);
        Ok(Self {
            video: VideoEncoder::new(VIDEO)?,
            audio: AudioEncoder::new(AudioCodec::Aac, RATE, AUDIO_BITRATE)?,
            // Shrinking leaves it in the encoder's own format, which spares a conversion a frame.
            black: black.shrunk(SIZE)?,
            publisher: hub.publish(StreamName::Screen(camera.to_owned())),
            frames: 0,
        })
    }

    fn send(&mut self, picture: Option<Picture>, samples: &[f32]) -> Result<()> {
        let time = MediaTime::from_millis(self.frames * 1000 / u64::from(FPS));
        self.frames += 1;
        let audio = self.audio.encode(&Sound { time, samples: samples.to_vec() })?;
        let video = self.video.encode(picture.as_ref().unwrap_or(&self.black), time)?;
        let mut packets = [video, audio].concat();
        packets.sort_by_key(|packet| packet.time);
        Ok(packets.into_iter().try_for_each(|packet| self.publisher.send(packet))?)
    }
}

/// Hears the camera while something is shown, and for as long after as its echo may take.
struct Listener {
    camera: Subscription,
    unpacker: Unpacker,
    decoder: AudioDecoder,
    until: Instant,
}

impl Listener {
    fn new(hub: &Hub, camera: &str) -> Self {
        let name = StreamName::Camera(camera.to_owned());
        Self {
            camera: hub.subscribe(name, Role::Internal, Start::Now),
            unpacker: Unpacker::default(),
            decoder: AudioDecoder::new(RATE),
            until: Instant::now(),
        }
    }

    fn listen(&mut self, played: &[f32], echo: &mut Echo) {
        echo.play(played);
        while let Some(packet) = self.camera.try_recv() {
            let coded = self.unpacker.unpack(&packet).filter(|coded| !coded.is_video());
            // Analysis reports damaged sound. Here it is only sound that was not heard.
            if let Some(Ok(sound)) = coded.map(|coded| self.decoder.decode(&coded)) {
                echo.hear(&sound);
            }
        }
    }
}
