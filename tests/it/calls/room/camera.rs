//! A camera that encodes a staged room live, and whose scene and sounds a test changes as it goes.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use barkline::codec::{AudioEncoder, Picture, Sound, VideoEncoder, VideoSettings, read_sound};
use barkline::gateway::rtmp::push_to;
use barkline::media::{Area, AudioCodec, MediaTime, Packet};
use barkline::perception::models::Library;
use barkline::stage::{Script, Stage, stock};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio_util::sync::DropGuard;

use super::screen::Speaker;
use super::{RATE, in_background};

/// Cells in the strip that numbers a frame, and the strip's share of the height.
pub const BITS: usize = 16;
pub const STRIP: usize = 20;

/// Green for 0 and red for 1, equally bright, so that sight does not take the strip for movement.
const COLOURS: [[u8; 3]; 2] = [[70, 156, 156], [190, 104, 104]];

/// Each scene repeats after this long.
const LOOP_SECONDS: u32 = 2;
const HISS: f32 = 0.001;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::open(&Default::default()).unwrap());

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scene {
    Stirring,
    Resting,
    /// A person stands beside the dog.
    Company,
    Empty,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    pub size: (u32, u32),
    pub fps: u32,
    pub bitrate: u32,
}

impl Format {
    pub const SMALL: Self = Self { size: (320, 180), fps: 10, bitrate: 500_000 };
}

pub struct Camera {
    direction: Arc<Mutex<Direction>>,
    _publisher: DropGuard,
}

struct Direction {
    scene: Scene,
    /// What is yet to be heard in the room.
    sound: VecDeque<f32>,
    /// How loud the microphone hears the screen.
    echo: f32,
    /// When each frame was captured. The first is number 1.
    captured: Vec<Instant>,
}

impl Camera {
    pub fn publish(url: &str, format: Format, scene: Scene, speaker: Speaker) -> Self {
        pictures(scene, format);
        let direction = Direction { scene, sound: VecDeque::new(), echo: 0.0, captured: vec![] };
        let (direction, address) = (Arc::new(Mutex::new(direction)), url.parse().unwrap());
        let directed = direction.clone();
        let publisher = in_background(async move || {
            let (mut film, start) = (Film::new(format, directed, speaker), Instant::now());
            let frames = stream::iter(0..).then(|index| async move {
                let time = Duration::from_secs(index) / format.fps;
                tokio::time::sleep_until((start + time).into()).await;
                MediaTime::ZERO + time
            });
            push_to(&address, frames.flat_map(|time| stream::iter(film.shoot(time)))).await
        });
        Self { direction, _publisher: publisher }
    }

    /// The number of the latest frame.
    pub fn frame(&self) -> usize {
        self.direction.lock().captured.len()
    }

    #[allow(dead_code, reason = "only the benchmark times frames")]
    pub fn captured(&self, frame: usize) -> Instant {
        self.direction.lock().captured[frame - 1]
    }

    /// Returns the number of the last frame of the scene before.
    pub fn cut_to(&self, scene: Scene) -> usize {
        pictures(scene, Format::SMALL);
        let mut direction = self.direction.lock();
        direction.scene = scene;
        direction.captured.len()
    }

    /// Plays one of the stage's clips in the room, after any that is playing, and then a pause.
    pub fn sound(&self, clip: &str, pause_seconds: f32) {
        let file = stock::path(LIBRARY.cache_dir(), clip).unwrap().unwrap();
        let mut samples = read_sound(&file, RATE).unwrap();
        samples.resize(samples.len() + (pause_seconds * RATE as f32) as usize, 0.0);
        self.play(samples);
    }

    pub fn play(&self, samples: Vec<f32>) {
        self.direction.lock().sound.extend(samples);
    }

    pub fn until_quiet(&self) {
        crate::rig::eventually("the room is quiet", || self.direction.lock().sound.is_empty());
    }

    /// Mixes the screen's speaker into the microphone.
    pub fn hear_the_screen(&self, gain: f32) {
        self.direction.lock().echo = gain;
    }
}

struct Film {
    format: Format,
    direction: Arc<Mutex<Direction>>,
    speaker: Speaker,
    video: VideoEncoder,
    audio: AudioEncoder,
    samples_made: u64,
}

impl Film {
    fn new(format: Format, direction: Arc<Mutex<Direction>>, speaker: Speaker) -> Self {
        let Format { size, fps, bitrate } = format;
        let keyframe_interval = Duration::from_secs(2);
        let settings = VideoSettings { size, fps, bitrate, keyframe_interval, preset: "ultrafast" };
        let video = VideoEncoder::new(settings).unwrap();
        let audio = AudioEncoder::new(AudioCodec::Aac, RATE, 64_000).unwrap();
        Self { format, direction, speaker, video, audio, samples_made: 0 }
    }

    fn shoot(&mut self, time: MediaTime) -> Vec<Packet> {
        let mut direction = self.direction.lock();
        direction.captured.push(Instant::now());
        let (scene, number, echo) = (direction.scene, direction.captured.len(), direction.echo);
        let due = number as u64 * u64::from(RATE) / u64::from(self.format.fps);
        let played = self.speaker.take((due - self.samples_made) as usize);
        self.samples_made = due;
        let hear = |played: f32| {
            let hiss = HISS * (rand::random::<f32>() - 0.5);
            direction.sound.pop_front().unwrap_or(0.0) + echo * played + hiss
        };
        let samples = played.into_iter().map(hear).collect();
        drop(direction);

        let (pictures, (width, height)) = (pictures(scene, self.format), self.format.size);
        let mut rgb = pictures[number % pictures.len()].clone();
        for row in rgb.chunks_mut(3 * width as usize).take(height as usize / STRIP) {
            for (bit, cell) in row.chunks_mut(3 * width as usize / BITS).enumerate() {
                cell.as_chunks_mut().0.fill(COLOURS[number >> bit & 1]);
            }
        }
        let video = self.video.encode(&Picture::from_rgb(width, height, &rgb), time).unwrap();
        [video, self.audio.encode(&Sound { time, samples }).unwrap()].concat()
    }
}

/// One loop of a scene as RGB, drawn once for all tests.
fn pictures(scene: Scene, format: Format) -> Arc<[Vec<u8>]> {
    type Drawn = HashMap<(Scene, Format), Arc<[Vec<u8>]>>;
    static DRAWN: LazyLock<Mutex<Drawn>> = LazyLock::new(Mutex::default);
    if let Some(drawn) = DRAWN.lock().get(&(scene, format)) {
        return drawn.clone();
    }
    let dog = |does| format!("{{ height = 0.45, acts = [{{ at = 0, does = '{does}' }}] }}");
    let actors = match scene {
        Scene::Stirring => dog("fidget"),
        Scene::Resting => dog("rest"),
        Scene::Company => {
            format!("{}, {{ picture = 'man', height = 0.8, x = 0.75 }}", dog("rest"))
        }
        Scene::Empty => String::new(),
    };
    let Format { size: (width, height), fps, .. } = format;
    let script = format!("size = [{width}, {height}]\nfps = {fps}\nactors = [{actors}]");
    let stage = Stage::load(Script::parse(&script).unwrap(), &LIBRARY, Path::new("")).unwrap();
    let draw = |index| {
        let picture = stage.picture(MediaTime::ZERO + Duration::from_secs(1) * index / fps);
        picture.unwrap().rgb(Area::WHOLE, width, height).unwrap()
    };
    let drawn: Arc<[_]> = (0..LOOP_SECONDS * fps).map(draw).collect();
    DRAWN.lock().entry((scene, format)).or_insert(drawn).clone()
}
