//! Measures a window's pitch, roughness and rhythm.
//!
//! A speech model is made to ignore these, and they are most of what tells a howl from a whine or a
//! growl from a bark. Each measure is a soft histogram over the frames, the louder counting more.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::RATE;
use super::spectrum::{Analyser, BINS, FRAME};

/// Periods looked for, in samples: down to a pitch of 100 Hz.
const LAGS: usize = 160;

/// Bins of mains hum and rumble, which are left out.
const RUMBLE: usize = 3;

/// Distances in frames at which the window is compared with itself: from 30 ms to half a second.
const SPANS: [usize; 5] = [2, 4, 8, 16, 32];

/// Turns a power spectrum into its autocorrelation, less the fall that the taper alone causes.
static TO_LAGS: LazyLock<Array2<f32>> = LazyLock::new(|| {
    Array2::from_shape_fn((BINS, LAGS), |(bin, lag)| {
        let shift = lag as f32 / (2 * FRAME) as f32;
        let taper = (2.0 + (TAU * shift).cos()) / 3.0;
        (TAU * bin as f32 * shift).cos() / taper
    })
});

struct Frame {
    /// The frames' weights sum to 1.
    weight: f32,
    /// In decades below the loudest frame.
    level: f32,
    /// This and `centre` are in octaves above 1 Hz.
    pitch: f32,
    centre: f32,
    /// From 0 for noise to 1 for a pure voice.
    clarity: f32,
}

pub fn measure(window: &[f32]) -> Vec<f32> {
    let mut shapes = foreground(window);
    let powers = shapes.sum_axis(Axis(1));
    shapes /= &powers.view().insert_axis(Axis(1));
    let frames = describe(&shapes, &powers);
    let voiced = |frame: &Frame| frame.weight * frame.clarity.powi(2);
    let steps = || frames.iter().zip(&frames[2..]);

    let mut measures = Vec::new();
    measures.extend(histogram(6.5..12.0, 18, frames.iter().map(|f| (f.pitch, voiced(f)))));
    measures.extend(histogram(0.0..1.0, 8, frames.iter().map(|f| (f.clarity, f.weight))));
    measures.extend(histogram(7.0..12.5, 12, frames.iter().map(|f| (f.centre, f.weight))));
    let each = (frames.len() as f32).recip();
    measures.extend(histogram(-4.0..0.0, 9, frames.iter().map(|f| (f.level, each))));
    let glides = steps().map(|(a, b)| (b.pitch - a.pitch, voiced(a).min(voiced(b))));
    measures.extend(histogram(-0.2..0.2, 9, glides));
    let swells = steps().map(|(a, b)| (b.level - a.level, a.weight.max(b.weight)));
    measures.extend(histogram(-2.4..2.4, 13, swells));

    shapes.mapv_inplace(f32::sqrt);
    for span in SPANS {
        let (mut overlap, mut likeness) = (0.0, 0.0);
        for (at, (a, b)) in frames.iter().zip(&frames[span..]).enumerate() {
            let both = a.weight.min(b.weight);
            overlap += both;
            likeness += both * shapes.row(at).dot(&shapes.row(at + span));
        }
        measures.extend([overlap, likeness, likeness / overlap]);
    }
    measures
}

/// A power spectrum for each frame, less the room's steady noise.
fn foreground(window: &[f32]) -> Array2<f32> {
    let mut analyser = Analyser::default();
    let spectra: Vec<_> =
        window.windows(2 * FRAME).step_by(FRAME).map(|w| analyser.latest(w)).collect();
    let mut spectra = Array2::from(spectra);
    for (bin, mut powers) in spectra.columns_mut().into_iter().enumerate() {
        let mut sorted = powers.to_vec();
        let (_, &mut low, _) = sorted.select_nth_unstable_by(powers.len() / 10, f32::total_cmp);
        // The mean of noise is ten times its lowest tenth. A howl that fills the window is steady
        // too, so a part of everything is left.
        let kept = if bin < RUMBLE { 0.0 } else { 1.0 };
        powers.mapv_inplace(|power| kept * (power - 15.0 * low).max(power * 0.1) + 1e-20);
    }
    spectra
}

/// Each row of `shapes` is a spectrum that sums to 1.
fn describe(shapes: &Array2<f32>, powers: &Array1<f32>) -> Vec<Frame> {
    let hertz = Array1::linspace(0.0, RATE as f32 / 2.0, BINS);
    let (centres, correlations) = (shapes.dot(&hertz), shapes.dot(&*TO_LAGS));
    let (total, loudest) = (powers.sqrt().sum(), powers.fold(0.0, |a: f32, &b| a.max(b)));
    let frame = |at: usize| {
        let (period, clarity) = period(correlations.row(at));
        Frame {
            weight: powers[at].sqrt() / total,
            level: (powers[at] / loudest + 1e-4).log10(),
            pitch: (RATE as f32 / period).log2(),
            centre: centres[at].log2(),
            clarity,
        }
    };
    (0..powers.len()).map(frame).collect()
}

/// The period in samples, and how well the sound repeats after it.
fn period(correlation: ArrayView1<f32>) -> (f32, f32) {
    // Every multiple of the period fits about as well, so a longer one must fit clearly better.
    const BETTER: f32 = 1.1;
    let mut best = (LAGS as f32, 0.0);
    for lag in 3..LAGS - 1 {
        let (before, here, after) = (correlation[lag - 1], correlation[lag], correlation[lag + 1]);
        if here > before && here >= after {
            // The top of the parabola through the three: a whine's period is only a few samples.
            let offset = (after - before) / (2.0 * ((here - before) + (here - after)));
            let height = here + (after - before) * offset / 4.0;
            if height > best.1 * BETTER {
                best = (lag as f32 + offset, height.min(1.0));
            }
        }
    }
    best
}

/// Shares each weighted value between its two nearest bins. The root keeps rare values in sight.
fn histogram(range: Range<f32>, bins: usize, values: impl Iterator<Item = (f32, f32)>) -> Vec<f32> {
    let mut counts = vec![0.0; bins];
    for (value, weight) in values {
        let share = ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0);
        let place = share * (bins - 1) as f32;
        let lower = (place as usize).min(bins - 2);
        counts[lower] += weight * (lower as f32 + 1.0 - place);
        counts[lower + 1] += weight * (place - lower as f32);
    }
    counts.into_iter().map(f32::sqrt).collect()
}
