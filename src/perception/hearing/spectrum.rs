//! Short spectra of a stream, from which the gate, the call counter and the smoke alarm work.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use super::RATE;

/// Samples between spectra.
pub const FRAME: usize = 250;
pub const FRAMES_A_SECOND: usize = RATE as usize / FRAME;

/// Each spectrum covers its own frame and the one before, so no click falls between two.
const SIZE: usize = 2 * FRAME;
pub const BINS: usize = SIZE / 2 + 1;
pub const BIN_HZ: f32 = RATE as f32 / SIZE as f32;

/// The power in each bin, scaled so that the bins sum to the mean square of the samples.
pub type Spectrum = [f32; BINS];

pub struct Analyser {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
    input: Vec<f32>,
    output: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Default for Analyser {
    fn default() -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(SIZE);
        // Hann's window has a mean square of 3/8, and half of the power is in negative frequencies.
        let gain = (2.0 * 8.0 / 3f32).sqrt() / SIZE as f32;
        let hann = |at: usize| gain * (1.0 - (TAU * at as f32 / SIZE as f32).cos()) / 2.0;
        Self {
            taper: (0..SIZE).map(hann).collect(),
            input: fft.make_input_vec(),
            output: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }
}

impl Analyser {
    /// The spectrum at the end of `samples`, which holds two frames or more.
    pub fn latest(&mut self, samples: &[f32]) -> Spectrum {
        let samples = &samples[samples.len() - SIZE..];
        for ((input, sample), taper) in self.input.iter_mut().zip(samples).zip(&self.taper) {
            *input = sample * taper;
        }
        (self.fft.process_with_scratch(&mut self.input, &mut self.output, &mut self.scratch))
            .expect("the plan made these buffers");
        std::array::from_fn(|bin| self.output[bin].norm_sqr())
    }
}
