//! What changed between two pictures, from thumbnails of their brightness.

use anyhow::Result;

use super::Grid;
use super::lens::level_above;
use crate::codec::Picture;
use crate::media::Area;

/// As in 160 by 90: shrinking averages sensor noise away, and a small dog is still ten pixels high.
const THUMBNAIL_PIXELS: usize = 160 * 90;
/// Changed pixels are gathered into regions on a grid of about this many cells.
const REGION_CELLS: usize = THUMBNAIL_PIXELS / 16;
/// A cell with fewer changed pixels holds noise or an edge that the encoder redrew.
const MIN_CHANGED: usize = 3;

/// A pixel has changed if it differs by this many times the picture's median difference, its noise.
const NOISE_FACTOR: f32 = 5.0;
/// Bounds on that, in levels: an encoder's keyframes differ by a few where nothing moved, and when
/// the camera itself moves the median is no longer noise.
const THRESHOLDS: (f32, f32) = (5.0, 20.0);
/// Share of the contrast with its neighbours that a pixel may change by: edges shimmer.
const EDGE_ALLOWANCE: f32 = 0.12;

pub(super) struct Thumbnail {
    pub grid: Grid,
    pub levels: Vec<u8>,
}

pub(super) struct Change {
    grid: Grid,
    changed: Vec<bool>,
    /// Where the changed pixels gather, the largest first.
    pub regions: Vec<Area>,
}

impl Thumbnail {
    pub fn of(picture: &Picture) -> Result<Self> {
        let grid = Grid::over(Area::WHOLE, picture.size(), THUMBNAIL_PIXELS);
        Ok(Self { grid, levels: picture.luma(grid.columns as u32, grid.rows as u32)? })
    }

    /// The level of the brightest parts of `area`, outside `ignored`. A lone lamp does not count.
    pub fn highlights(&self, area: Area, ignored: &[Area]) -> u8 {
        let counted = self.counted(ignored);
        level_above(
            self.grid.within(area).filter(|&at| counted[at]).map(|at| self.levels[at]),
            0.97,
        )
    }

    /// What differs from `earlier` outside `ignored`, beyond noise and a change in overall light.
    pub fn since(&self, earlier: &Self, ignored: &[Area]) -> Change {
        const STEP: usize = 7;
        const UNIT_GAIN: f32 = 64.0;
        let (grid, counted) = (self.grid, self.counted(ignored));
        let pair = |at: usize| (f32::from(self.levels[at]), f32::from(earlier.levels[at]));
        let sample = || grid.cells().step_by(STEP).filter(|&at| counted[at]).map(pair);
        let ratios =
            sample().map(|(now, then)| (UNIT_GAIN * (now + 1.0) / (then + 1.0)).round() as u8);
        let gain = f32::from(level_above(ratios, 0.5)) / UNIT_GAIN;
        let difference = |(now, then): (f32, f32)| (now - (then * gain).min(255.0)).abs();
        let noise =
            f32::from(level_above(sample().map(|pair| difference(pair).round() as u8), 0.5));
        let threshold = (NOISE_FACTOR * noise).clamp(THRESHOLDS.0, THRESHOLDS.1);
        let has_changed = |at: usize| {
            let excess = difference(pair(at)) - threshold;
            let contrast = |next: usize| f32::from(self.levels[at].abs_diff(self.levels[next]));
            counted[at]
                && excess > 0.0
                && grid.neighbours(at).all(|next| excess > EDGE_ALLOWANCE * contrast(next))
        };
        Change::new(grid, grid.cells().map(has_changed).collect())
    }

    fn counted(&self, ignored: &[Area]) -> Vec<bool> {
        let mut counted = vec![true; self.levels.len()];
        ignored.iter().flat_map(|&area| self.grid.within(area)).for_each(|at| counted[at] = false);
        counted
    }
}

impl Change {
    fn new(grid: Grid, mut changed: Vec<bool>) -> Self {
        let coarse = Grid::over(Area::WHOLE, (grid.columns as u32, grid.rows as u32), REGION_CELLS);
        let mut members = vec![Vec::new(); coarse.cells().len()];
        for at in grid.cells().filter(|&at| changed[at]) {
            let (column, row) = (at % grid.columns, at / grid.columns);
            let cell = row * coarse.rows / grid.rows * coarse.columns
                + column * coarse.columns / grid.columns;
            members[cell].push(at);
        }
        let strays = members.iter().filter(|pixels| pixels.len() < MIN_CHANGED).flatten();
        strays.for_each(|&at| changed[at] = false);
        let islands =
            coarse.islands(members.iter().map(|pixels| pixels.len() >= MIN_CHANGED).collect());
        let bounds = |cells: &Vec<usize>| {
            grid.bounds(cells.iter().flat_map(|&cell| &members[cell]).copied())
        };
        let mut regions: Vec<_> = islands.iter().filter_map(bounds).collect();
        regions.sort_by(|a, b| b.size().total_cmp(&a.size()));
        Self { grid, changed, regions }
    }

    /// The share of `area` that changed.
    pub fn share(&self, area: Area) -> f32 {
        let count = |(changed, all), at: usize| (changed + u32::from(self.changed[at]), all + 1);
        let (changed, all) = self.grid.within(area).fold((0, 0_u32), count);
        changed as f32 / all.max(1) as f32
    }

    /// The share of the picture outside `area` that changed.
    pub fn share_outside(&self, area: Area) -> f32 {
        // Around a close-up too little is left to tell the camera's movement from the dog's.
        const MIN_OUTSIDE: f32 = 0.3;
        let inside = area.intersection(Area::WHOLE).size();
        (self.share(Area::WHOLE) - self.share(area) * inside).max(0.0)
            / (1.0 - inside).max(MIN_OUTSIDE)
    }

    /// The bounds of the regions that meet `area`.
    pub fn around(&self, area: Area) -> Option<Area> {
        self.regions
            .iter()
            .copied()
            .filter(|region| region.share_in(area) > 0.0)
            .reduce(|a, b| a.union(b))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// A textured, noisy room at `light`, with the pixels for which `thing` holds at that level.
    pub fn room(seed: u64, light: f32, thing: impl Fn((f32, f32)) -> Option<u8>) -> Thumbnail {
        let grid = Grid { area: Area::WHOLE, columns: 160, rows: 90 };
        let mut rng = SmallRng::seed_from_u64(seed);
        let level = |at: usize| {
            let own = thing(grid.cell(at).centre()).unwrap_or(90 + (at * 37 % 60) as u8);
            (f32::from(own) * light + rng.random_range(-2.0..2.0)) as u8
        };
        Thumbnail { grid, levels: grid.cells().map(level).collect() }
    }

    const DOG: Area = Area { x0: 0.4, y0: 0.6, x1: 0.5, y1: 0.72 };

    #[test]
    fn noise_and_a_lamp_switched_on_are_no_change() {
        let dim = room(1, 0.6, |_| None);
        assert_eq!(room(2, 0.6, |_| None).since(&dim, &[]).regions, []);
        assert_eq!(room(2, 1.2, |_| None).since(&dim, &[]).regions, []);
    }

    #[test]
    fn a_small_thing_is_one_region_unless_masked() {
        let (before, after) =
            (room(1, 1.0, |_| None), room(2, 0.8, |at| DOG.holds(at).then_some(30)));
        let change = after.since(&before, &[]);
        assert!(
            matches!(change.regions[..], [region] if region.likeness(DOG) > 0.7),
            "{:?}",
            change.regions
        );
        assert!(change.share(DOG) > 0.8 && change.share_outside(DOG) < 0.01);
        assert_eq!(after.since(&before, &[DOG.scaled(1.1)]).regions, []);
    }
}
