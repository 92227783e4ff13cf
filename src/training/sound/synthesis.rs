//! Synthetic sounds, for training only: the calls of which recordings are scarce, and the beeps and
//! hums of a home, which are as tonal as a howl and must not be taken for one.

use std::f32::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};

use super::clips::{Clip, Kind};
use super::room;
use crate::perception::Voice;
use crate::perception::hearing::RATE;
use crate::training::fit::{Seeded, hash};

const SECOND: f32 = RATE as f32;

type Maker = fn(&mut Seeded) -> Vec<f32>;

pub fn clips() -> Vec<Clip> {
    let makers: [(&str, Kind, usize, Maker); 5] = [
        ("growl", Kind::Dog(Some(Voice::Growl)), 200, growl),
        ("howl", Kind::Dog(Some(Voice::Howl)), 200, howl),
        ("whine", Kind::Dog(Some(Voice::Whine)), 200, whine),
        ("beeps", Kind::Other, 200, beeps),
        ("noise", Kind::Other, 60, |rng| room::noise(4 * RATE as usize, rng)),
    ];
    let made = makers.into_iter().flat_map(|(what, kind, count, make)| {
        (0..count).map(move |number| {
            let name = format!("synthetic {what} {number}");
            let samples = make(&mut Seeded::seed_from_u64(hash(&name)));
            Clip::synthetic(name, kind, samples)
        })
    });
    made.collect()
}

/// A long note that rises, holds and sags, with few overtones.
fn howl(rng: &mut Seeded) -> Vec<f32> {
    let (seconds, pitch) = (rng.random_range(1.0..4.0), between(280.0, 750.0, rng));
    let (rise, sag) = (rng.random_range(0.0..0.5), rng.random_range(0.0..0.35));
    let overtones = overtones(rng.random_range(4.0..16.0), rng);
    voice(seconds, &overtones, rng, |t| pitch * (-rise * (-t * 12.0).exp() - sag * t * t).exp2())
}

/// A few short, thin notes, each gliding up and over or down.
fn whine(rng: &mut Seeded) -> Vec<f32> {
    let (pitch, usual) = (between(550.0, 3600.0, rng), between(0.12, 0.7, rng));
    let overtones = overtones(rng.random_range(6.0..22.0), rng);
    let mut samples = Vec::new();
    for _ in 0..rng.random_range(1..6) {
        let pitch = pitch * between(0.85, 1.18, rng);
        let (arch, fall) = (rng.random_range(-0.05..0.3), rng.random_range(-0.15..0.45));
        let contour = |t: f32| pitch * (arch * (PI * t).sin() - fall * t).exp2();
        samples.extend(voice(usual * between(0.6, 1.6, rng), &overtones, rng, contour));
        samples.resize(samples.len() + (between(0.05, 0.6, rng) * SECOND) as usize, 0.0);
    }
    samples
}

/// Slow, uneven pulses of breath through a long throat.
fn growl(rng: &mut Seeded) -> Vec<f32> {
    let length = (rng.random_range(0.6..3.0) * SECOND) as usize;
    let (pitch, flutter) = (between(60.0, 220.0, rng), between(14.0, 40.0, rng));
    let (jitter, breath) = (rng.random_range(0.03..0.3), between(0.01, 0.2, rng));
    let (depth, sway) = (rng.random_range(0.3..1.0), Wander::new(3.0, rng));
    let (mut phase, mut stride, mut beat) = (0.0, 1.0, 0.0);
    let mut source = Vec::with_capacity(length);
    for at in 0..length {
        let drift = sway.at(at);
        phase += pitch * stride * (0.15 * drift).exp2() / SECOND;
        beat += flutter * stride / SECOND;
        let mut pulse = breath * rng.random_range(-1.0..1.0);
        if phase >= 1.0 {
            (phase, stride) = (0.0, 1.0 + jitter * rng.random_range(-1.0..1.0));
            pulse += rng.random_range(0.4..1.0);
        }
        let swell = fade(at as f32 / length as f32) * (1.0 + 0.4 * drift);
        source.push(pulse * swell * (1.0 - depth * (PI * beat).sin().abs()));
    }
    let (spacing, tilt) = (between(450.0, 1000.0, rng), rng.random_range(4.0..12.0));
    let mut samples = vec![0.0; length];
    for formant in 0..5u8 {
        let hertz = spacing * (f32::from(formant) + rng.random_range(0.3..0.7));
        let ringing = resonate(&source, hertz, between(80.0, 300.0, rng));
        room::mix(&mut samples, &ringing, -tilt * f32::from(formant));
    }
    samples
}

/// A machine's note: dead steady or evenly swept, held or switched on and off.
fn beeps(rng: &mut Seeded) -> Vec<f32> {
    let (pitch, period) = (between(90.0, 4500.0, rng), between(0.15, 2.0, rng));
    let duty = if rng.random_bool(0.4) { 1.0 } else { rng.random_range(0.15..0.8) };
    let sweep = if rng.random_bool(0.15) { rng.random_range(-1.0..1.0) } else { 0.0 };
    let ring = if rng.random_bool(0.25) { rng.random_range(2.0..6.0) } else { 0.0 };
    let overtones = overtones(between(6.0, 120.0, rng), rng);
    let mut phase = 0.0;
    let sample = |at: u32| {
        let t = (at as f32 / SECOND / period).fract();
        let hertz = pitch * (sweep * t).exp2();
        phase = (phase + hertz / SECOND).fract();
        f32::from(t < duty) * (-ring * t).exp() * wave(&overtones, phase, hertz)
    };
    (0..4 * RATE).map(sample).collect()
}

/// A living note: it follows `contour` from 0 to 1, never quite steady in pitch or strength.
fn voice(
    seconds: f32,
    overtones: &[f32],
    rng: &mut Seeded,
    contour: impl Fn(f32) -> f32,
) -> Vec<f32> {
    let length = (seconds * SECOND) as usize;
    let [drift, tremor, swell] = [2.5, 25.0, 5.0].map(|hertz| Wander::new(hertz, rng));
    let (loose, shaky) = (rng.random_range(0.015..0.08), rng.random_range(0.003..0.025));
    let mut phase = 0.0;
    let sample = |at: usize| {
        let t = at as f32 / length as f32;
        let hertz = contour(t) * (loose * drift.at(at) + shaky * tremor.at(at)).exp2();
        phase = (phase + hertz / SECOND).fract();
        fade(t) * (0.7 * swell.at(at)).exp2() * wave(overtones, phase, hertz)
    };
    (0..length).map(sample).collect()
}

/// Strengths that fall unevenly, by `slope` decibels an octave.
fn overtones(slope: f32, rng: &mut Seeded) -> [f32; 7] {
    std::array::from_fn(|n| {
        room::amplitude(rng.random_range(-8.0..8.0) - slope * (n as f32 + 1.0).log2())
    })
}

fn wave(overtones: &[f32], phase: f32, hertz: f32) -> f32 {
    // sin((n + 1)x) = 2 cos(x) sin(nx) - sin((n - 1)x), which spares a sine for each overtone.
    let (mut sine, cosine) = (TAU * phase).sin_cos();
    let (mut before, mut sum) = (0.0, 0.0);
    for strength in overtones.iter().take((SECOND / 2.0 / hertz) as usize) {
        sum += strength * sine;
        (before, sine) = (sine, 2.0 * cosine * sine - before);
    }
    sum
}

fn resonate(source: &[f32], hertz: f32, bandwidth: f32) -> Vec<f32> {
    let radius = (-PI * bandwidth / SECOND).exp();
    let (pull, drag) = (2.0 * radius * (TAU * hertz / SECOND).cos(), radius * radius);
    let ring = |(last, before): &mut (f32, f32), input: &f32| {
        (*last, *before) = (input + pull * *last - drag * *before, *last);
        Some(*last - 0.9 * *before)
    };
    source.iter().scan((0.0, 0.0), ring).collect()
}

/// In over the first tenth, and out over the last fifth.
fn fade(t: f32) -> f32 {
    (t * 10.0).min((1.0 - t) * 5.0).min(1.0)
}

/// A number whose logarithm is evenly spread.
fn between(low: f32, high: f32, rng: &mut Seeded) -> f32 {
    rng.random_range(low.ln()..high.ln()).exp()
}

/// A line that turns towards a new random value from -1 to 1, `hertz` times a second.
struct Wander {
    hertz: f32,
    points: [f32; 64],
}

impl Wander {
    fn new(hertz: f32, rng: &mut Seeded) -> Self {
        Self { hertz, points: std::array::from_fn(|_| rng.random_range(-1.0..1.0)) }
    }

    fn at(&self, sample: usize) -> f32 {
        let place = sample as f32 * self.hertz / SECOND;
        let [from, to] =
            [0, 1].map(|step| self.points[(place as usize + step) % self.points.len()]);
        from + (to - from) * place.fract()
    }
}
