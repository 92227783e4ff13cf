//! The last seconds of a sound, as a coarse spectrogram.

use std::collections::VecDeque;
use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use realfft::{RealFftPlanner, RealToComplex};

use super::RATE;

pub const BANDS: usize = 24;

/// The amplitude in each band, on which a full-scale tone comes to about 1.
pub type Frame = [f32; BANDS];

const WINDOW: usize = 2048;
const HOP: usize = WINDOW / 2;

/// What a small speaker plays and a phone's microphone hears, in hertz.
const LOWEST: f32 = 180.0;
const HIGHEST: f32 = 7000.0;

const KEPT: usize = frames(Duration::from_secs(16));

static FFT: LazyLock<Arc<dyn RealToComplex<f32>>> =
    LazyLock::new(|| RealFftPlanner::new().plan_fft_forward(WINDOW));

static HANN: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let weight = |index| (PI * index as f32 / WINDOW as f32).sin().powi(2) * 4.0 / WINDOW as f32;
    (0..WINDOW).map(weight).collect()
});

/// The first bin of each band, and the bin after the last.
static EDGES: LazyLock<[usize; BANDS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|band| {
        let hertz = LOWEST * (HIGHEST / LOWEST).powf(band as f32 / BANDS as f32);
        (hertz * WINDOW as f32 / RATE as f32).round() as usize
    })
});

pub const fn frames(time: Duration) -> usize {
    (time.as_millis() * RATE as u128 / 1000 / HOP as u128) as usize
}

#[derive(Default)]
pub struct Spectrogram {
    /// The newest comes first, so that an index is an age.
    frames: VecDeque<Frame>,
    waiting: Vec<f32>,
}

impl Spectrogram {
    pub fn push(&mut self, samples: &[f32]) {
        self.waiting.extend_from_slice(samples);
        let mut used = 0;
        while let Some(window) = self.waiting.get(used..used + WINDOW) {
            self.frames.push_front(frame(window));
            used += HOP;
        }
        self.waiting.drain(..used);
        self.frames.truncate(KEPT);
    }

    /// Up to `count` frames, going back from the one that is `age` frames old.
    pub fn back_from(&self, age: usize, count: usize) -> Vec<Frame> {
        self.frames.iter().skip(age).take(count).copied().collect()
    }
}

fn frame(window: &[f32]) -> Frame {
    if window.iter().all(|sample| *sample == 0.0) {
        return [0.0; BANDS];
    }
    let mut tapered: Vec<f32> = window.iter().zip(HANN.iter()).map(|(x, w)| x * w).collect();
    let mut bins = FFT.make_output_vec();
    FFT.process(&mut tapered, &mut bins).expect("the lengths are the plan's own");
    std::array::from_fn(|band| {
        bins[EDGES[band]..EDGES[band + 1]].iter().map(|bin| bin.norm_sqr()).sum::<f32>().sqrt()
    })
}
