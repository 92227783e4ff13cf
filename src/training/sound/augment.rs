//! Makes a recording into many: another dog, another moment, another room, the television on.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::clips::{Clip, Kind};
use super::room::{self, MOMENT};
use crate::perception::Voice;
use crate::perception::hearing::{RATE, WINDOW};
use crate::training::fit::Seeded;

/// A moment this many times weaker than a clip's loudest (15 dB) may not be what its label names.
pub const FAINT: f32 = 32.0;

pub struct Variation<'a> {
    pub window: Vec<f32>,
    /// The second of the recording around which it was cut.
    pub at: f32,
    /// What was mixed in, and how many decibels below the recording.
    pub background: Option<(&'a Clip, f32)>,
}

/// A window around one of the clip's loud moments, perhaps over one of `backgrounds`.
pub fn vary<'a>(clip: &Clip, backgrounds: &[&'a Clip], rng: &mut Seeded) -> Variation<'a> {
    let (mut window, at) = excerpt(clip, rng);
    if clip.kind == Kind::Dog(Some(Voice::Howl)) {
        // Dogs howl in chorus, and in stairwells.
        if rng.random_bool(0.3) {
            let below = 20.0 * room::loudness(&window).log10() - rng.random_range(3.0..20.0);
            room::mix(&mut window, &excerpt(clip, rng).0, below);
        }
        if rng.random_bool(0.35) {
            room::echo(&mut window, rng.random_range(0.8..2.0), rng.random_range(-6.0..10.0), rng);
        }
    }
    if rng.random_bool(0.5) {
        room::echo(&mut window, rng.random_range(0.15..0.8), rng.random_range(-12.0..6.0), rng);
    }
    room::set_loudness(&mut window, 0.0);
    let background = backgrounds.choose(rng).filter(|_| rng.random_bool(0.35));
    let background = background.map(|&other| (other, rng.random_range(2.0..22.0)));
    if let Some((other, below)) = background {
        let from = rng.random_range(0..=other.samples.len().saturating_sub(WINDOW));
        room::mix(&mut window, &other.samples[from..], -below);
    }
    if rng.random_bool(0.6) {
        room::mix(&mut window, &room::noise(WINDOW, rng), -rng.random_range(6.0..50.0));
    }
    if rng.random_bool(0.7) {
        room::colour(&mut window, rng);
    }
    room::set_loudness(&mut window, rng.random_range(-30.0..-6.0));
    window.iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    // Most household clips were 8-bit and no dog clip was: without this, hiss would mean "no dog".
    if rng.random_bool(0.25) {
        window.iter_mut().for_each(|sample| *sample = (*sample * 128.0).round() / 128.0);
    }
    Variation { window, at, background }
}

/// Plays the recording a little faster or slower, with a loud moment anywhere in the window.
fn excerpt(Clip { samples, kind, .. }: &Clip, rng: &mut Seeded) -> (Vec<f32>, f32) {
    let loudest = room::loudness(samples).powi(2);
    let moments: Vec<_> = room::powers(samples).enumerate().collect();
    let odds =
        |&(_, power): &(usize, f32)| if power * FAINT > loudest { power.sqrt() } else { 0.0 };
    let anchor = moments.choose_weighted(rng, odds).map_or(0, |&(moment, _)| moment);
    let anchor = (anchor * MOMENT + MOMENT / 2) as f32;

    let octaves = match kind {
        // The recordings are of a few men, and homes have women and children.
        Kind::Speech => -0.2f32..0.7,
        Kind::Dog(Some(Voice::Howl)) => -0.45..0.45,
        _ => -0.3..0.3,
    };
    let speed = rng.random_range(octaves).exp2();
    let place = rng.random_range(0.1..0.93) * WINDOW as f32;
    // Sometimes the sound stands alone, as one bark or one word does in a quiet room.
    let reach = if rng.random_bool(0.25) { rng.random_range(0.25..0.7) } else { 4.0 } * RATE as f32;
    let sample = |at: usize| {
        let away = at as f32 - place;
        let fade = ((reach - away.abs()) / MOMENT as f32).clamp(0.0, 1.0);
        fade * between(samples, anchor + away * speed)
    };
    ((0..WINDOW).map(sample).collect(), anchor / RATE as f32)
}

/// The signal at a fractional position, by cubic interpolation, and silence beyond its ends.
fn between(samples: &[f32], position: f32) -> f32 {
    let four = (position >= 1.0).then(|| samples.get(position as usize - 1..)?.first_chunk());
    let Some(&[a, b, c, d]) = four.flatten() else { return 0.0 };
    let t = position - position as usize as f32;
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
