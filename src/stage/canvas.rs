//! A picture under construction, and the camera's flaws.

use anyhow::Result;
use rand::{Rng, RngExt};

use super::Sprite;
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::sight::Grid;

#[derive(Clone)]
pub struct Canvas {
    pub size: (u32, u32),
    rgb: Vec<u8>,
}

/// Sensor noise, drawn once: each picture takes its own from a random place in it.
pub struct Grain(Vec<i16>);

/// How many places there are to start from.
const GRAIN_STARTS: usize = 1 << 14;

impl Grain {
    /// For pictures of that size, with that standard deviation in levels.
    pub fn new((width, height): (u32, u32), deviation: f32, rng: &mut impl Rng) -> Self {
        // The sum of three even draws from -1 to 1 is near enough normal, with a deviation of 1.
        let mut draw = || (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f32>() * deviation;
        let pixels = (width * height) as usize + GRAIN_STARTS;
        Self((0..pixels).map(|_| draw().round() as i16).collect())
    }
}

impl Canvas {
    /// As much of the middle of `area` as has the shape of `size`.
    pub fn covered(picture: &Picture, area: Area, size: (u32, u32)) -> Result<Self> {
        let (width, height) = area.pixels(picture.size());
        let excess = (width / height) / (size.0 as f32 / size.1 as f32);
        let shown = Area::around(
            area.centre(),
            area.width() / excess.max(1.0),
            area.height() * excess.min(1.0),
        );
        Ok(Self { size, rgb: picture.rgb(shown.slid_inside(), size.0, size.1)? })
    }

    /// Draws `sprite` standing on `feet`, as far as it is in the picture, and returns its area.
    pub fn stand(&mut self, sprite: &Sprite, feet: (f32, f32), mirrored: bool) -> Area {
        let (width, height) = (self.size.0 as i64, self.size.1 as i64);
        let (columns, rows) = (i64::from(sprite.size.0), i64::from(sprite.size.1));
        let left = (feet.0 * width as f32).round() as i64 - columns / 2;
        let top = (feet.1 * height as f32).round() as i64 - rows;
        let pixels = self.rgb.as_chunks_mut::<3>().0;
        for y in top.max(0)..(top + rows).min(height) {
            for x in left.max(0)..(left + columns).min(width) {
                let column = if mirrored { left + columns - 1 - x } else { x - left };
                let [red, green, blue, alpha] =
                    sprite.pixels[((y - top) * columns + column) as usize];
                if alpha > 0 {
                    let pixel = &mut pixels[(y * width + x) as usize];
                    let over =
                        |own: u8, under: u8| own.saturating_add(multiply(under, 255 - alpha));
                    *pixel = [over(red, pixel[0]), over(green, pixel[1]), over(blue, pixel[2])];
                }
            }
        }
        let (x, y) = (|x: i64| x as f32 / width as f32, |y: i64| y as f32 / height as f32);
        Area { x0: x(left), y0: y(top), x1: x(left + columns), y1: y(top + rows) }
    }

    pub fn fill(&mut self, area: Area, colour: [u8; 3]) {
        let grid =
            Grid { area: Area::WHOLE, columns: self.size.0 as usize, rows: self.size.1 as usize };
        let pixels = self.rgb.as_chunks_mut().0;
        grid.within(area).for_each(|at| pixels[at] = colour);
    }

    /// As an infrared camera sees it, more or less.
    pub fn drain_colour(&mut self) {
        for pixel in self.rgb.as_chunks_mut::<3>().0 {
            *pixel = [multiply(pixel[0], 76) + multiply(pixel[1], 150) + multiply(pixel[2], 28); 3];
        }
    }

    /// Multiplies every level by `light`.
    pub fn light(&mut self, light: f32) {
        if light != 1.0 {
            let levels: [u8; 256] = std::array::from_fn(|level| (level as f32 * light) as u8);
            self.rgb.iter_mut().for_each(|level| *level = levels[usize::from(*level)]);
        }
    }

    pub fn roughen(&mut self, grain: &Grain, rng: &mut impl Rng) {
        let grain = &grain.0[rng.random_range(0..GRAIN_STARTS)..];
        for (pixel, &noise) in self.rgb.as_chunks_mut::<3>().0.iter_mut().zip(grain) {
            let add = |level: u8| (i16::from(level) + noise).clamp(0, 255) as u8;
            *pixel = [add(pixel[0]), add(pixel[1]), add(pixel[2])];
        }
    }

    /// For drawing on another canvas.
    pub fn sprite(&self) -> Sprite {
        let pixels =
            self.rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]);
        Sprite { size: self.size, pixels: pixels.collect() }
    }

    pub fn picture(&self) -> Picture {
        Picture::from_rgb(self.size.0, self.size.1, &self.rgb)
    }
}

/// The product of two levels, with 255 for one.
pub(super) fn multiply(a: u8, b: u8) -> u8 {
    (u16::from(a) * u16::from(b) / 255) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sprite_is_mirrored_blended_and_cut_off_at_the_edge() {
        let mut canvas = Canvas { size: (2, 1), rgb: vec![200; 6] };
        let sprite = Sprite { size: (2, 1), pixels: vec![[10, 10, 10, 128], [9, 9, 9, 255]] };
        let area = canvas.stand(&sprite, (0.0, 1.0), true);
        assert_eq!(canvas.rgb, [109, 109, 109, 200, 200, 200]);
        assert_eq!(area, Area { x0: -0.5, y0: 0.0, x1: 0.5, y1: 1.0 });
    }
}
