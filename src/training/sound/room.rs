//! What a room and a cheap microphone do to a sound.

use std::cell::RefCell;

use rand::RngExt;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::perception::hearing::RATE;
use crate::training::fit::Seeded;

/// Samples over which loudness is measured: 50 ms, about the shortest call.
pub const MOMENT: usize = RATE as usize / 20;

/// The mean square of each [`MOMENT`].
pub fn powers(samples: &[f32]) -> impl Iterator<Item = f32> {
    samples.chunks(MOMENT).map(|moment| moment.iter().map(|x| x * x).sum::<f32>() / MOMENT as f32)
}

/// The amplitude of the loudest [`MOMENT`].
pub fn loudness(samples: &[f32]) -> f32 {
    powers(samples).fold(1e-12, f32::max).sqrt()
}

pub fn amplitude(decibels: f32) -> f32 {
    10f32.powf(decibels / 20.0)
}

pub fn set_loudness(samples: &mut [f32], decibels: f32) {
    let gain = amplitude(decibels) / loudness(samples);
    samples.iter_mut().for_each(|sample| *sample *= gain);
}

/// Adds `other`, repeated as need be, at a loudness of `decibels`.
pub fn mix(samples: &mut [f32], other: &[f32], decibels: f32) {
    let gain = amplitude(decibels) / loudness(other);
    samples.iter_mut().zip(other.iter().cycle()).for_each(|(sample, x)| *sample += gain * x);
}

/// Steady noise, anywhere from hiss to rumble.
pub fn noise(length: usize, rng: &mut Seeded) -> Vec<f32> {
    let (follow, hiss) = (amplitude(rng.random_range(-40.0..0.0)), rng.random_range(0.0..0.05));
    let mut low = 0.0;
    let sample = |_| {
        let white = rng.random_range(-1f32..1.0);
        low += follow * (white - low);
        low + hiss * follow.sqrt() * white
    };
    (0..length).map(sample).collect()
}

/// Adds the echo of a room in which sound takes `seconds` to die away by 60 dB. The echo has
/// `decibels` more energy than the direct sound: above 0, the source is across the room.
pub fn echo(samples: &mut [f32], seconds: f32, decibels: f32, rng: &mut Seeded) {
    let length = (seconds * RATE as f32) as usize;
    let fade = amplitude(-60.0 / length as f32);
    let envelope = std::iter::successors(Some(1.0), |level| Some(level * fade));
    let mut response: Vec<f32> =
        envelope.take(length).map(|level| level * rng.random_range(-1f32..1.0)).collect();
    let gain = amplitude(decibels) / response.iter().map(|x| x * x).sum::<f32>().sqrt();
    response.iter_mut().for_each(|x| *x *= gain);
    response[0] = 1.0;
    let size = (samples.len() + length).next_power_of_two();
    let response = spectrum(&response, size);
    filter(samples, size, |bin| response[bin]);
}

/// Passes the sound through a microphone with an uneven response, and sometimes a narrow one.
pub fn colour(samples: &mut [f32], rng: &mut Seeded) {
    let octaves: [f32; 14] = std::array::from_fn(|_| amplitude(rng.random_range(-6.0..6.0)));
    let low = rng.random_range(20f32..220.0);
    let high = if rng.random_bool(0.25) { rng.random_range(3000.0..7000.0) } else { 16_000.0 };
    let size = samples.len().next_power_of_two();
    filter(samples, size, |bin| {
        let hertz = (bin as f32 * RATE as f32 / size as f32).max(1.0);
        let (octave, part) = (hertz.log2() as usize, hertz.log2().fract());
        let uneven = octaves[octave] * (1.0 - part) + octaves[octave + 1] * part;
        (uneven / (1.0 + (low / hertz).powi(2) + (hertz / high).powi(16))).into()
    });
}

fn filter(samples: &mut [f32], size: usize, gain: impl Fn(usize) -> Complex32) {
    let mut bins = spectrum(samples, size);
    bins.iter_mut().enumerate().for_each(|(bin, value)| *value *= gain(bin) / size as f32);
    let mut filtered = vec![0.0; size];
    (PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(size)))
        .process(&mut bins, &mut filtered)
        .expect("the spectrum is that of a real signal");
    samples.copy_from_slice(&filtered[..samples.len()]);
}

fn spectrum(samples: &[f32], size: usize) -> Vec<Complex32> {
    let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(size));
    let (mut padded, mut bins) = (samples.to_vec(), fft.make_output_vec());
    padded.resize(size, 0.0);
    fft.process(&mut padded, &mut bins).expect("the buffers are of the plan's size");
    bins
}

thread_local! {
    /// Planning a long FFT costs far more than running it.
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}
