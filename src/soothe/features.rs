//! What an item looks and sounds like, how alike two are, and which mood one suits.
//!
//! A picture is nine regions, each with its colours and edges, as in the paper. A sound is nine
//! too: three stretches of time by three bands, each with its share of the level and its onsets.

use std::f32::consts::TAU;

use anyhow::Result;

use super::colour::{self, HUES, Palette, Rgb};
use crate::affect::Mood;
use crate::codec::Picture;
use crate::media::Area;
use crate::screen::RATE;
use crate::store::soothe::{Analysis, Kind};

/// The paper's size for a picture's longer side, and its grid.
const SIDE: u32 = 180;
const GRID: usize = 3;
/// A Laplacian of the brightness under this, out of 255, is noise and no contour.
const EDGE: i32 = 24;
/// A region's hue as a point on a circle, its commonest of 64 colours, and its share of edges.
const LOOK_VALUES: usize = 6;

/// Hertz between the low, middle and high bands.
const CROSSOVERS: [f32; 2] = [400.0, 2500.0];
/// A twentieth of a second, which is short enough to show a beat.
const FRAME: usize = RATE as usize / 20;
/// The library's one loudness, as an RMS level before the volume cap.
const LOUDNESS: f32 = 0.2;
/// More would only turn a quiet recording's hiss up.
const MAX_GAIN: f32 = 8.0;

/// How lively the ideal item is for a distressed dog, and for a bored one: a rule of thumb.
const CALMING: f32 = 0.15;
const ENGAGING: f32 = 0.7;
/// What movement adds to a video's liveliness.
const MOVEMENT: f32 = 0.35;
const VOICE_WEIGHT: f32 = 0.9;

pub fn look(picture: &Picture) -> Result<Vec<f32>> {
    let (width, height) = picture.size();
    let [width, height] =
        [width, height].map(|side| (side * SIDE / width.max(height)).max(2 * GRID as u32));
    let rgb = picture.rgb(Area::WHOLE, width, height)?;
    let (pixels, width): (&[Rgb], _) = (rgb.as_chunks().0, width as usize);
    let brightness: Vec<i32> =
        pixels.iter().map(|rgb| rgb.iter().copied().map(i32::from).sum::<i32>() / 3).collect();
    let is_edge = |at: usize| {
        let inside =
            (1..width - 1).contains(&(at % width)) && (width..pixels.len() - width).contains(&at);
        inside && {
            let around: i32 =
                [at - 1, at + 1, at - width, at + width].iter().map(|next| brightness[*next]).sum();
            (around - 4 * brightness[at]).abs() >= EDGE
        }
    };
    let region = |cell: Vec<usize>| -> [f32; LOOK_VALUES] {
        let palette = Palette::of(cell.iter().map(|at| pixels[*at]));
        // On a circle, red is as near to purple as to orange, and grey is at the centre.
        let (sine, cosine) = (TAU * palette.hues[0] as f32 / HUES as f32).sin_cos();
        let [x, y] = [cosine, sine].map(|part| 0.5 + part * palette.saturation / 2.0);
        let [red, green, blue] = commonest(cell.iter().map(|at| pixels[*at]));
        let edges = cell.iter().filter(|at| is_edge(**at)).count();
        [x, y, red, green, blue, edges as f32 / cell.len() as f32]
    };
    Ok(colour::cells((width, height as usize), GRID).flat_map(region).collect())
}

/// Of 64 colours, with each part from 0 to 1.
fn commonest(pixels: impl Iterator<Item = Rgb>) -> [f32; 3] {
    let mut counts = [0u32; 64];
    for [red, green, blue] in pixels {
        counts[usize::from(red >> 6 << 4 | green >> 6 << 2 | blue >> 6)] += 1;
    }
    let index = (0..counts.len()).max_by_key(|index| counts[*index]).unwrap_or_default();
    [index >> 4, index >> 2 & 3, index & 3].map(|level| level as f32 / 3.0)
}

/// Takes in a sound at [`RATE`], piece by piece.
#[derive(Default)]
pub struct Listener {
    /// The two low-pass filters' outputs.
    below: [f32; 2],
    /// Each band's energy, in each frame.
    frames: Vec<[f32; 3]>,
    samples: usize,
    energy: f64,
    peak: f32,
}

impl Listener {
    pub fn push(&mut self, samples: &[f32]) {
        let [slow, fast] = CROSSOVERS.map(|hertz| 1.0 - (-TAU * hertz / RATE as f32).exp());
        for &sample in samples {
            if self.samples.is_multiple_of(FRAME) {
                self.frames.push([0.0; 3]);
            }
            let [low, upper] = &mut self.below;
            *low += slow * (sample - *low);
            *upper += fast * (sample - *upper);
            let frame = &mut self.frames[self.samples / FRAME];
            frame[0] += low.powi(2);
            frame[1] += (*upper - *low).powi(2);
            frame[2] += (sample - *upper).powi(2);
            self.samples += 1;
            self.energy += f64::from(sample * sample);
            self.peak = self.peak.max(sample.abs());
        }
    }

    pub fn seconds(&self) -> f32 {
        self.samples as f32 / RATE as f32
    }

    /// What brings it to the library's loudness, or as near as its peaks allow.
    pub fn gain(&self) -> f32 {
        let level = (self.energy / self.samples.max(1) as f64).sqrt() as f32;
        (LOUDNESS / level).min(1.0 / self.peak).min(MAX_GAIN)
    }

    /// `None` for silence, or a mere click.
    pub fn features(&self) -> Option<Vec<f32>> {
        let count = self.frames.len();
        if self.peak < 1e-3 || count < 2 * GRID {
            return None;
        }
        let levels: Vec<[f32; 3]> = self.frames.iter().map(|frame| frame.map(f32::sqrt)).collect();
        let mut features = Vec::new();
        for third in 0..GRID {
            let stretch = &levels[third * count / GRID..(third + 1) * count / GRID];
            let whole = stretch.as_flattened().iter().sum::<f32>().max(f32::EPSILON);
            for band in 0..3 {
                let level: f32 = stretch.iter().map(|frame| frame[band]).sum();
                let rises: f32 =
                    stretch.windows(2).map(|pair| (pair[1][band] - pair[0][band]).max(0.0)).sum();
                features.extend([level / whole, (2.0 * rises / level.max(whole / 10.0)).min(1.0)]);
            }
        }
        Some(features)
    }
}

/// From 0 to 1: one less the mean city-block distance, over the senses that both have.
pub fn similarity(a: &Analysis, b: &Analysis) -> f32 {
    let distance = |(a, b): (&Option<Vec<f32>>, &Option<Vec<f32>>)| {
        let (a, b) = a.as_ref().zip(b.as_ref())?;
        Some(a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32)
    };
    let distances = [(&a.look, &b.look), (&a.sound, &b.sound)].into_iter().filter_map(distance);
    mean(distances).map_or(0.0, |distance| 1.0 - distance)
}

/// The nearer mood, weighted by inverse distance as in the paper's equation 6.
pub fn suits(kind: Kind, analysis: &Analysis) -> (Mood, f32) {
    if kind == Kind::Voice {
        return (Mood::Distressed, VOICE_WEIGHT);
    }
    let liveliness = liveliness(analysis) + if kind == Kind::Video { MOVEMENT } else { 0.0 };
    let engaging = ((liveliness - CALMING) / (ENGAGING - CALMING)).clamp(0.0, 1.0);
    let weight = (engaging.max(1.0 - engaging) * 100.0).round() / 100.0;
    (if engaging > 0.5 { Mood::Bored } else { Mood::Distressed }, weight)
}

/// Strong colours and many edges are lively, and so are onsets and high notes.
fn liveliness(analysis: &Analysis) -> f32 {
    let look = analysis.look.as_ref().and_then(|look| {
        let region =
            |[x, y, .., edges]: &[f32; LOOK_VALUES]| (x - 0.5).hypot(y - 0.5) + 1.5 * edges;
        mean(look.as_chunks().0.iter().map(region))
    });
    let sound = analysis.sound.as_ref().and_then(|sound| {
        let stretch = |[_, low, _, middle, high_share, high]: &[f32; 6]| {
            (low + middle + high) / 3.0 + high_share
        };
        mean(sound.as_chunks().0.iter().map(stretch))
    });
    mean(look.into_iter().chain(sound)).unwrap_or(0.0)
}

pub fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(paint: impl Fn(u32, u32) -> Rgb) -> Analysis {
        let pixels: Vec<_> = (0..90 * 60).flat_map(|at| paint(at % 90, at / 90)).collect();
        Analysis { look: look(&Picture::from_rgb(90, 60, &pixels)).ok(), ..Analysis::default() }
    }

    fn heard(sample: impl Fn(f32) -> f32) -> Analysis {
        let mut listener = Listener::default();
        listener.push(&Vec::from_iter((0..2 * RATE).map(|at| sample(at as f32 / RATE as f32))));
        Analysis { look: None, sound: listener.features(), gain: listener.gain() }
    }

    #[test]
    fn pictures_are_alike_by_their_colours_and_by_where_those_are() {
        let scene = |top: Rgb, bottom: Rgb| painted(|_, y| if y < 30 { top } else { bottom });
        let meadow = scene([110, 160, 230], [60, 150, 60]);
        let (another, upturned) =
            (scene([100, 150, 240], [50, 160, 50]), scene([60, 150, 60], [110, 160, 230]));
        assert_eq!(similarity(&meadow, &meadow), 1.0);
        assert!(similarity(&meadow, &another) > 0.95 && similarity(&meadow, &upturned) < 0.85);
    }

    #[test]
    fn plain_and_slow_things_suit_distress_and_busy_ones_boredom() {
        let fog = painted(|_, y| [150, 160, 170 + y as u8 / 4]);
        let checks =
            painted(|x, y| if (x / 3 + y / 3) % 2 == 0 { [255, 220, 0] } else { [0, 0, 200] });
        let drone = heard(|time| 0.1 * (TAU * 150.0 * time).sin());
        let beat = heard(|time| (-(time * 4.0).fract() * 8.0).exp() * (TAU * 2000.0 * time).sin());
        let moods = [
            (Kind::Picture, &fog),
            (Kind::Picture, &checks),
            (Kind::Music, &drone),
            (Kind::Music, &beat),
        ]
        .map(|(kind, analysis)| suits(kind, analysis).0);
        assert_eq!(moods, [Mood::Distressed, Mood::Bored, Mood::Distressed, Mood::Bored]);
        assert_eq!(similarity(&fog, &drone), 0.0);
    }

    #[test]
    fn loudness_changes_the_gain_and_not_the_features() {
        let [quiet, loud] =
            [0.1, 1.0].map(|level| heard(|time| level * (TAU * 300.0 * time).sin()));
        assert!(similarity(&quiet, &loud) > 0.999);
        assert!((quiet.gain / loud.gain - 10.0).abs() < 0.01 && loud.gain < 0.3);
        assert_eq!(heard(|_| 0.0).sound, None);
    }
}
