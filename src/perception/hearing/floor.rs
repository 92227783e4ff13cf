//! The room's own noise floor, band by band, and how far a sound stands above it.
//!
//! A whine may be far quieter than the refrigerator and still be plain in its own band, so no fixed
//! level and no single broad band would do.

use std::collections::VecDeque;

use super::spectrum::{FRAMES_A_SECOND, Spectrum};

/// In bins of 32 Hz. Mains hum and rumble lie below the first, and no call lies only above the last.
const EDGES: [usize; 15] = [3, 8, 14, 20, 27, 35, 44, 54, 66, 80, 96, 116, 140, 170, 210];
const BANDS: usize = EDGES.len() - 1;

/// The floor is the quietest of the recent quarter-seconds.
const BLOCK: usize = FRAMES_A_SECOND / 4;

/// Blocks remembered: 20 s, so that a long howl is not taken for the room.
const MEMORY: usize = 80;

/// Blocks before the floor is trusted: 6 s. A stream or file may well begin in mid-howl.
const SETTLING: usize = 24;

/// A band this many times its floor is a sound. Steady noise, smoothed, rarely strays so far, and
/// each time that it does costs one needless run of the model.
const MARGIN: f32 = 5.0;

/// The weight of the newest frame in a band's power: low enough to steady noise, and high enough
/// that a yip of 50 ms shows.
const SMOOTHING: f32 = 0.25;

/// About the rounding noise of 16-bit sound, so that dither after digital silence is no sound.
const LOWEST_FLOOR: f32 = 1e-10;

type Bands = [f32; BANDS];

#[derive(Default)]
pub struct Floor {
    smoothed: Bands,
    block: Bands,
    frames: usize,
    blocks: VecDeque<Bands>,
    floor: Bands,
}

impl Floor {
    /// Takes in a frame, and returns its power in the bands that stand clear of the floor.
    pub fn excess(&mut self, spectrum: &Spectrum) -> f32 {
        let mut excess = 0.0;
        for band in 0..BANDS {
            let power: f32 = spectrum[EDGES[band]..EDGES[band + 1]].iter().sum();
            self.block[band] += power / BLOCK as f32;
            // Never quite zero, or it would fade through subnormal numbers, which are very slow.
            self.smoothed[band] += SMOOTHING * (power.max(LOWEST_FLOOR) - self.smoothed[band]);
            if self.smoothed[band] > MARGIN * self.floor[band].max(LOWEST_FLOOR) {
                excess += power;
            }
        }
        self.frames += 1;
        if self.frames == BLOCK {
            self.close_block();
        }
        excess
    }

    fn close_block(&mut self) {
        self.frames = 0;
        if self.blocks.len() == MEMORY {
            self.blocks.pop_front();
        }
        self.blocks.push_back(std::mem::take(&mut self.block));
        if self.blocks.len() >= SETTLING {
            let lowest =
                |band| self.blocks.iter().map(|b: &Bands| b[band]).fold(f32::MAX, f32::min);
            self.floor = std::array::from_fn(lowest);
        }
    }
}
