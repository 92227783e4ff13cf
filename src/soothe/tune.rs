//! A slow, soft tune from a picture, by the paper's mapping: hue gives one of twelve pitches,
//! intensity the octave, and saturation the harmonics.

use std::f32::consts::TAU;

use anyhow::Result;

use super::colour::{self, Palette, Rgb};
use crate::codec::Picture;
use crate::media::Area;
use crate::screen::RATE;

/// Each cell of this grid is a note, in reading order.
const GRID: usize = 4;
const SIZE: usize = 16 * GRID;
/// The C below middle C, which is red in a dark cell.
const LOWEST: f32 = 130.81;
const OCTAVES: f32 = 3.0;
const MAX_HARMONICS: f32 = 4.0;

/// Thirty notes a minute, which is slower than a resting dog's pulse.
const NOTE_SECONDS: f32 = 2.0;
/// Each tone swells and dies away like a soft chime.
const SWELL_SECONDS: f32 = 0.02;
const DECAY_SECONDS: f32 = 0.9;
const RELEASE_SECONDS: f32 = 0.08;
const LEVEL: f32 = 0.9;
/// A note and the major chord under it, which is struck again halfway: each tone's start in
/// seconds, its pitch against the note's, and its strength. The sound model takes a lone tone for a
/// howl, and so might a dog.
const CHORD: [(f32, f32, f32); 6] = [
    (0.0, 1.0, 1.0),
    (0.0, 0.5, 0.8),
    (0.0, 0.75, 0.8),
    (1.0, 0.63, 0.7),
    (1.0, 0.5, 0.5),
    (1.0, 0.75, 0.5),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    pub hertz: f32,
    /// The fundamental counts as one.
    pub harmonics: u8,
}

pub fn compose(picture: &Picture) -> Result<Vec<Note>> {
    let rgb = picture.rgb(Area::WHOLE, SIZE as u32, SIZE as u32)?;
    let pixels: &[Rgb] = rgb.as_chunks().0;
    let mut last = None;
    let note = |cell: Vec<usize>| {
        let Palette { hues: [first, second, ..], saturation, intensity } =
            Palette::of(cell.into_iter().map(|at| pixels[at]));
        // Most rooms are of one hue, and one note over and over is a nag.
        let pitch = *last.insert(if last == Some(first) { second } else { first });
        let step = |share: f32, steps: f32| (share * steps).floor().min(steps - 1.0);
        Note {
            hertz: LOWEST * (step(intensity, OCTAVES) + pitch as f32 / 12.0).exp2(),
            harmonics: 1 + step(saturation, MAX_HARMONICS) as u8,
        }
    };
    Ok(colour::cells((SIZE, SIZE), GRID).map(note).collect())
}

impl Note {
    /// At [`RATE`]. It starts and ends in silence.
    pub fn samples(self) -> Vec<f32> {
        let strength = |harmonic: u8| f32::from(harmonic).powi(-2);
        let tone = |age: f32, hertz: f32| {
            let phase = TAU * (hertz * age).fract();
            let wave: f32 =
                (1..=self.harmonics).map(|n| strength(n) * (f32::from(n) * phase).sin()).sum();
            (age / SWELL_SECONDS).min(1.0) * (-age / DECAY_SECONDS).exp() * wave
        };
        let whole = (1..=self.harmonics).map(strength).sum::<f32>()
            * CHORD.iter().map(|(.., strength)| strength).sum::<f32>();
        let sample = |index: usize| {
            let time = index as f32 / RATE as f32;
            let struck = CHORD.iter().filter(|(start, ..)| *start < time);
            let chord: f32 = struck
                .map(|(start, pitch, strength)| strength * tone(time - start, self.hertz * pitch))
                .sum();
            LEVEL * ((NOTE_SECONDS - time) / RELEASE_SECONDS).min(1.0) * chord / whole
        };
        (0..(NOTE_SECONDS * RATE as f32) as usize).map(sample).collect()
    }
}

/// An evening sky in blue and yellow, the colours that dogs see. It is shown with the tune, and
/// makes it when no camera has a picture.
pub fn dusk() -> Picture {
    const SIZE: (u32, u32) = (320, 180);
    const HIGH: [f32; 3] = [24.0, 44.0, 110.0];
    const LOW: [f32; 3] = [190.0, 170.0, 90.0];
    let pixel = |at: u32| -> Rgb {
        let (x, y) = ((at % SIZE.0) as f32 / SIZE.0 as f32, (at / SIZE.0) as f32 / SIZE.1 as f32);
        let glow = (1.0 - (x - 0.65).hypot(1.0 - y) / 1.2).powi(2);
        std::array::from_fn(|part| (HIGH[part] + (LOW[part] - HIGH[part]) * glow) as u8)
    };
    Picture::from_rgb(SIZE.0, SIZE.1, &Vec::from_iter((0..SIZE.0 * SIZE.1).flat_map(pixel)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_note(rgb: Rgb) -> Note {
        compose(&Picture::from_rgb(64, 64, &rgb.repeat(64 * 64))).unwrap()[0]
    }

    #[test]
    fn hue_is_pitch_intensity_is_octave_and_saturation_is_harmonics() {
        let [red, green, blue] = [[200, 0, 0], [0, 200, 0], [0, 0, 200]].map(first_note);
        let semitones = |note: Note| (12.0 * (note.hertz / LOWEST).log2()).round();
        assert_eq!([red, green, blue].map(semitones), [0.0, 4.0, 8.0]);
        let pink = first_note([255, 200, 200]);
        assert_eq!((semitones(pink), pink.harmonics, red.harmonics), (24.0, 1, 4));
    }

    #[test]
    fn the_tune_varies_and_has_no_click() {
        let notes = compose(&dusk()).unwrap();
        assert!(notes.windows(2).all(|pair| pair[0] != pair[1]), "{notes:?}");
        let samples: Vec<_> = notes[..2].iter().flat_map(|note| note.samples()).collect();
        assert!(samples.iter().any(|sample| *sample > 0.15));
        assert!(
            samples
                .windows(2)
                .all(|pair| pair[0].abs() <= LEVEL && (pair[1] - pair[0]).abs() < 0.1)
        );
    }
}
