//! A player that notes which numbered frames it is shown, and keeps the sound.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use barkline::codec::{AudioDecoder, Picture, Unpacker, VideoDecoder};
use barkline::gateway::rtmp::play;
use barkline::media::Area;
use parking_lot::Mutex;
use tokio_util::sync::DropGuard;

use super::camera::{BITS, STRIP};
use super::{RATE, in_background};

pub struct Screen {
    played: Arc<Mutex<Played>>,
    _player: DropGuard,
}

#[derive(Default)]
struct Played {
    /// Each frame's number, and when it was first shown.
    frames: Vec<(usize, Instant)>,
    /// The number now shown, which is 0 for black.
    showing: usize,
    sound: Vec<f32>,
    /// The same sound, on its way to the microphone.
    in_the_air: VecDeque<f32>,
}

pub struct Speaker(Arc<Mutex<Played>>);

impl Speaker {
    /// The next `count` samples. If they have not come, the speaker buffers as a real one would.
    pub fn take(&self, count: usize) -> Vec<f32> {
        let air = &mut self.0.lock().in_the_air;
        if air.len() < count {
            (0..RATE / 2).for_each(|_| air.push_front(0.0));
        }
        air.drain(..count).collect()
    }
}

impl Screen {
    pub fn play(url: &str) -> Self {
        let (played, address) = (Arc::<Mutex<Played>>::default(), url.parse().unwrap());
        let noted = played.clone();
        let player = in_background(async move || {
            let (mut stream, mut unpacker) = (play(&address).await.unwrap(), Unpacker::default());
            let (mut video, mut audio) = (VideoDecoder::new(), AudioDecoder::new(RATE));
            while let Ok(Some(packet)) = stream.next().await {
                match unpacker.unpack(&packet) {
                    Some(coded) if coded.is_video() => {
                        video.decode(&coded).unwrap().iter().for_each(|p| noted.lock().show(p));
                    }
                    Some(coded) => noted.lock().play(&audio.decode(&coded).unwrap().samples),
                    None => {}
                }
            }
        });
        Self { played, _player: player }
    }

    pub fn speaker(&self) -> Speaker {
        Speaker(self.played.clone())
    }

    pub fn frames(&self) -> Vec<(usize, Instant)> {
        self.played.lock().frames.clone()
    }

    pub fn is_black(&self) -> bool {
        self.played.lock().showing == 0
    }

    /// What was played since this was last asked.
    pub fn take_sound(&self) -> Vec<f32> {
        std::mem::take(&mut self.played.lock().sound)
    }
}

impl Played {
    fn show(&mut self, picture: &Picture) {
        let strip = Area { y1: 0.5 / STRIP as f32, ..Area::WHOLE };
        let pixels = picture.rgb(strip, BITS as u32 * 8, 2).unwrap();
        let middles = pixels.as_chunks::<3>().0[..BITS * 8].iter().skip(4).step_by(8);
        let is_red = |[red, green, _]: &[u8; 3]| *red > green.saturating_add(20);
        let number =
            middles.rev().fold(0, |number, pixel| number << 1 | usize::from(is_red(pixel)));
        if std::mem::replace(&mut self.showing, number) != number && number > 0 {
            self.frames.push((number, Instant::now()));
        }
    }

    fn play(&mut self, samples: &[f32]) {
        self.sound.extend(samples);
        self.in_the_air.extend(samples);
    }
}
