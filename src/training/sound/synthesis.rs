//! Long notes made up for training only: howls, and the beeps, chimes and hums of a home that must
//! not be taken for one. The recordings have few of either.

use std::f32::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};

use super::clips::{Clip, Kind};
use super::room;
use crate::perception::Voice;
use crate::perception::hearing::RATE;
use crate::training::fit::{Seeded, hash};

const SECOND: f32 = RATE as f32;
const LENGTH: usize = 3 * RATE as usize;

type Maker = fn(&mut Seeded) -> Vec<f32>;

pub fn clips() -> Vec<Clip> {
    let makers: [(&str, Kind, usize, Maker); 4] = [
        ("howl", Kind::Dog(Some(Voice::Howl)), 150, howl),
        ("beeps", Kind::Other, 160, beeps),
        ("chime", Kind::Other, 80, chime),
        ("noise", Kind::Other, 40, |rng| room::noise(LENGTH, rng)),
    ];
    let made = makers.into_iter().flat_map(|(what, kind, count, make)| {
        (0..count).map(move |number| {
            let name = format!("synthetic {what} {number}");
            let mut samples = make(&mut Seeded::seed_from_u64(hash(&name)));
            room::set_loudness(&mut samples, -20.0);
            Clip::synthetic(name, kind, samples)
        })
    });
    made.collect()
}

/// A living note that rises, holds and sags, never quite steady in pitch or strength. Unlike a
/// siren's, it is often rough, or breaks into the octave below.
fn howl(rng: &mut Seeded) -> Vec<f32> {
    let (length, pitch) = (rng.random_range(LENGTH / 3..LENGTH), between(280.0, 700.0, rng));
    let (rise, sag) = (rng.random_range(0.0..0.5), rng.random_range(0.0..0.3));
    let (loose, shaky) = (between(0.008, 0.06, rng), between(0.002, 0.015, rng));
    let [drift, tremor, swell] = [2.5, 20.0, 4.0].map(|hertz| wander(hertz, rng));
    let (overtones, ending) = (overtones(rng.random_range(2.0..14.0), rng), between(1.0, 6.0, rng));
    let mut at_times = |low, high| f32::from(rng.random_bool(0.5)) * between(low, high, rng);
    let (undertone, roughness) = (at_times(0.05, 0.5), at_times(0.1, 0.8));
    let rasp = wander(between(60.0, 400.0, rng), rng);
    // Over two periods, so that the undertone joins up.
    let mut phase = 0.0;
    let sample = |at: usize| {
        let t = at as f32 / length as f32;
        let contour = -rise * (-t * 12.0).exp() - sag * t * t;
        let hertz = pitch * (contour + loose * drift(at) + shaky * tremor(at)).exp2();
        phase = (phase + hertz / SECOND) % 2.0;
        let grain = 1.0 + undertone * (PI * phase).sin() + roughness * rasp(at);
        let envelope = (t * 12.0).min((1.0 - t) * ending).min(1.0) * (0.6 * swell(at)).exp2();
        envelope * grain * wave(&overtones, phase, hertz)
    };
    (0..length).map(sample).collect()
}

/// A machine's note: dead steady or evenly swept, held or switched on and off.
fn beeps(rng: &mut Seeded) -> Vec<f32> {
    let (pitch, period) = (between(90.0, 4500.0, rng), between(0.15, 2.0, rng));
    let duty = if rng.random_bool(0.4) { 1.0 } else { rng.random_range(0.15..0.8) };
    let sweep = if rng.random_bool(0.1) { rng.random_range(-1.0..1.0) } else { 0.0 };
    let overtones = overtones(between(6.0, 200.0, rng), rng);
    let mut phase = 0.0;
    let sample = |at: usize| {
        let t = (at as f32 / SECOND / period).fract();
        let hertz = pitch * (sweep * t).exp2();
        phase = (phase + hertz / SECOND).fract();
        if t < duty { wave(&overtones, phase, hertz) } else { 0.0 }
    };
    (0..LENGTH).map(sample).collect()
}

/// A doorbell or a telephone: struck notes that ring on, with overtones out of tune.
fn chime(rng: &mut Seeded) -> Vec<f32> {
    let (pitch, gap) = (between(300.0, 1500.0, rng), between(0.2, 0.8, rng));
    let ring = between(0.7, 6.0, rng);
    let ratios = [1.0, between(1.9, 3.0, rng), between(3.0, 4.5, rng), between(4.5, 7.0, rng)];
    let partials = ratios.map(|ratio| (ratio, between(0.1, 1.0, rng) / ratio));
    let mut samples = vec![0.0; LENGTH];
    for note in 0..rng.random_range(1..4u8) {
        let (start, pitch) = (f32::from(note) * gap * SECOND, pitch * between(0.7, 1.3, rng));
        for (at, sample) in samples[start as usize..].iter_mut().enumerate() {
            let t = at as f32 / SECOND;
            let audible = partials.iter().filter(|(ratio, _)| ratio * pitch < SECOND / 2.0);
            let wave = audible.map(|(ratio, strength)| strength * (TAU * ratio * pitch * t).sin());
            *sample += (-ring * t).exp() * wave.sum::<f32>();
        }
    }
    samples
}

/// Each overtone's number and strength, falling unevenly by `slope` decibels an octave.
fn overtones(slope: f32, rng: &mut Seeded) -> [(f32, f32); 6] {
    [1f32, 2.0, 3.0, 4.0, 5.0, 6.0]
        .map(|n| (n, room::amplitude(rng.random_range(-8.0..8.0) - slope * n.log2())))
}

fn wave(overtones: &[(f32, f32)], phase: f32, hertz: f32) -> f32 {
    let audible = overtones.iter().filter(|(n, _)| n * hertz < SECOND / 2.0);
    audible.map(|(n, strength)| strength * (TAU * n * phase).sin()).sum()
}

/// A line that turns towards a new random value from -1 to 1, `hertz` times a second.
fn wander(hertz: f32, rng: &mut Seeded) -> impl Fn(usize) -> f32 + use<> {
    let count = (hertz * LENGTH as f32 / SECOND) as usize + 2;
    let points: Vec<f32> = (0..count).map(|_| rng.random_range(-1.0..1.0)).collect();
    move |sample| {
        let place = sample as f32 * hertz / SECOND;
        let [from, to] = [0, 1].map(|step| points[place as usize + step]);
        from + (to - from) * place.fract()
    }
}

/// A number whose logarithm is evenly spread.
fn between(low: f32, high: f32, rng: &mut Seeded) -> f32 {
    rng.random_range(low.ln()..high.ln()).exp()
}
