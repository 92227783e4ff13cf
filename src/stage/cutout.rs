//! Animals and people freed from their backgrounds.

use anyhow::{Context, Result};

use super::canvas::multiply;
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::sight::{Blob, Detail, Finder, Grid, Kind, Map, framing};

/// The longer side that a cut-out is kept at, at most.
const MAX_SIDE: f32 = 640.0;
/// Rounds of learning the subject's colours from its outline, and its outline from its colours.
const ROUNDS: usize = 3;
/// Steps along each of red, green and blue in which colours are counted.
const SHADES: usize = 12;

#[derive(Clone)]
pub struct Cutout {
    /// Already multiplied by `cover`, so that scaling leaves no fringe of the old background.
    colour: Picture,
    /// Grey: white where the subject is.
    cover: Picture,
    /// The photo's edge does not cut through it.
    pub whole: bool,
}

/// A cut-out at the size it is drawn.
pub struct Sprite {
    pub size: (u32, u32),
    /// Red, green and blue multiplied by alpha, then alpha.
    pub pixels: Vec<[u8; 4]>,
}

impl Cutout {
    /// From a picture with transparency; `None` if it has none, or nothing else.
    pub fn from_transparent(picture: &Picture) -> Result<Option<Self>> {
        let size = kept_size(picture, Area::WHOLE);
        let rgba = picture.rgba(Area::WHOLE, size.0, size.1)?;
        let pixels = rgba.as_chunks::<4>().0;
        let transparent = pixels.iter().any(|pixel| pixel[3] < 128);
        Ok(Self::trimmed(size, pixels, true).filter(|_| transparent))
    }

    /// Cuts the subject at `focus` out of a photo. The patch head gives its rough shape, and its
    /// colours the outline, so the result is model-made, and sometimes takes a bit of floor along.
    pub fn lift(finder: &Finder, picture: &Picture, kind: Kind, focus: Area) -> Result<Self> {
        let area = framing(focus, picture.size());
        let map = finder.map(picture, area, Detail::Fine)?;
        let blob = map
            .likeliest(kind, focus)
            .filter(Blob::is_likely)
            .context("it shows nothing to cut out")?;
        let size = kept_size(picture, area);
        let rgba = picture.rgba(area, size.0, size.1)?;
        let mut pixels = rgba.as_chunks::<4>().0.to_vec();
        let cover = outline(&pixels, &rough_shape(&map, &blob, size)?, size)?;
        pixels.iter_mut().zip(cover).for_each(|(pixel, cover)| pixel[3] = cover);
        let grid = map.view.grid;
        let at_edge =
            blob.patches.iter().filter(|&&patch| grid.neighbours(patch).count() < 4).count();
        Self::trimmed(size, &pixels, at_edge * 16 <= blob.patches.len())
            .context("it shows nothing to cut out")
    }

    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.colour.size().0 as f32 / self.colour.size().1 as f32
    }

    pub fn sprite(&self, height: f32) -> Result<Sprite> {
        let size =
            ((height * self.aspect()).round().max(2.0) as u32, height.round().max(2.0) as u32);
        let [colour, cover] =
            [&self.colour, &self.cover].map(|layer| layer.rgb(Area::WHOLE, size.0, size.1));
        let (colour, cover) = (colour?, cover?);
        let pairs = colour.as_chunks().0.iter().zip(cover.as_chunks().0);
        Ok(Sprite {
            size,
            pixels: pairs.map(|(&[r, g, b], &[alpha, _, _])| [r, g, b, alpha]).collect(),
        })
    }

    fn trimmed(size: (u32, u32), pixels: &[[u8; 4]], whole: bool) -> Option<Self> {
        let grid = Grid { area: Area::WHOLE, columns: size.0 as usize, rows: size.1 as usize };
        let bounds = grid.bounds(grid.cells().filter(|&at| pixels[at][3] >= 128))?;
        let (width, height) = bounds.pixels(size);
        let layer = |rgb: fn([u8; 4]) -> [u8; 3]| {
            let rgb: Vec<u8> = grid.within(bounds).flat_map(|at| rgb(pixels[at])).collect();
            Picture::from_rgb(width.round() as u32, height.round() as u32, &rgb)
        };
        Some(Self {
            colour: layer(|[r, g, b, alpha]| [r, g, b].map(|level| multiply(level, alpha))),
            cover: layer(|[.., alpha]| [alpha; 3]),
            whole,
        })
    }
}

impl Sprite {
    /// With every level multiplied by `light`.
    pub fn lit(&self, light: f32) -> Self {
        let lit = |level: u8| (f32::from(level) * light) as u8;
        let pixels = self.pixels.iter().map(|&[r, g, b, alpha]| [lit(r), lit(g), lit(b), alpha]);
        Self { size: self.size, pixels: pixels.collect() }
    }
}

fn kept_size(picture: &Picture, area: Area) -> (u32, u32) {
    let (width, height) = area.pixels(picture.size());
    let scale = (MAX_SIDE / width.max(height)).min(1.0);
    ((width * scale).round().max(8.0) as u32, (height * scale).round().max(8.0) as u32)
}

/// For each pixel, how likely the patch head finds it to be part of `blob`.
fn rough_shape(map: &Map, blob: &Blob, size: (u32, u32)) -> Result<Vec<f32>> {
    let grid = map.view.grid;
    let mut shape = vec![0.0; grid.cells().len()];
    blob.patches.iter().for_each(|&patch| shape[patch] = map.likelihood(patch, blob.kind));
    // A patch that holds only a sliver of the subject scores high too, so the rim is in doubt.
    let doubted = |patch: usize| {
        let rim = grid.neighbours(patch).any(|next| shape[next] == 0.0);
        shape[patch] * if rim { 0.55 } else { 1.0 }
    };
    let shape: Vec<_> = grid.cells().map(doubted).collect();
    resized(&shape, (grid.columns as u32, grid.rows as u32), size)
}

/// Each pixel's alpha, from `shape` and from how much likelier its colour is inside than outside.
fn outline(pixels: &[[u8; 4]], shape: &[f32], size: (u32, u32)) -> Result<Vec<u8>> {
    let shade = |pixel: &[u8; 4]| {
        pixel[..3].iter().fold(0, |at, &level| at * SHADES + usize::from(level) * SHADES / 256)
    };
    let shades: Vec<usize> = pixels.iter().map(shade).collect();
    let mut inside = shape.to_vec();
    for _ in 0..ROUNDS {
        let mut counts = vec![(0.5, 0.5); SHADES.pow(3)];
        for (&shade, &share) in shades.iter().zip(&inside) {
            counts[shade] = (counts[shade].0 + share, counts[shade].1 + 1.0 - share);
        }
        let belief = |(&shade, &prior): (&usize, &f32)| {
            let (within, without) =
                (counts[shade].0 * prior.powi(2), counts[shade].1 * (1.0 - prior).powi(2));
            within / (within + without)
        };
        let speckled: Vec<f32> = shades.iter().zip(shape).map(belief).collect();
        let coarse = (size.0 / 3, size.1 / 3);
        inside = resized(&resized(&speckled, size, coarse)?, coarse, size)?;
    }
    // Steepened, which leaves an edge about a pixel wide.
    Ok(inside.iter().map(|share| ((share - 0.35) / 0.3 * 255.0) as u8).collect())
}

/// Shares from 0 to 1, scaled smoothly from one size to another.
fn resized(shares: &[f32], from: (u32, u32), to: (u32, u32)) -> Result<Vec<f32>> {
    let grey: Vec<u8> =
        shares.iter().flat_map(|share| [(share * 255.0).round() as u8; 3]).collect();
    let scaled = Picture::from_rgb(from.0, from.1, &grey).rgb(Area::WHOLE, to.0, to.1)?;
    Ok(scaled.iter().step_by(3).map(|&level| f32::from(level) / 255.0).collect())
}
