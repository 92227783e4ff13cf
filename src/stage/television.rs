//! A television in the room, with a programme of cuts and slow pans.

use anyhow::Result;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Canvas, Props, Sprite, Television};
use crate::codec::Picture;
use crate::media::Area;

const BEZEL: [u8; 3] = [18, 18, 20];

pub(super) struct Programme {
    set: Television,
    size: (u32, u32),
    backdrop: Picture,
    cast: Vec<Sprite>,
    seed: u64,
}

impl Programme {
    pub fn new(set: &Television, props: &Props, room: (u32, u32), seed: u64) -> Result<Self> {
        let (width, height) = set.area.pixels(room);
        let cast = set.shows.iter().map(|name| props.cutout(name)?.sprite(0.7 * height));
        Ok(Self {
            size: (width.max(2.0) as u32, height.max(2.0) as u32),
            backdrop: props.picture(&set.backdrop)?.clone(),
            cast: cast.collect::<Result<_>>()?,
            set: set.clone(),
            seed,
        })
    }

    pub fn is_on(&self, time: f32) -> bool {
        (self.set.on..self.set.off).contains(&time)
    }

    /// The set, switched off.
    pub fn furnish(&self, room: &mut Canvas) {
        room.fill(self.set.area.scaled(1.07), BEZEL);
    }

    pub fn draw(&self, room: &mut Canvas, time: f32) -> Result<()> {
        if !self.is_on(time) {
            return Ok(());
        }
        let shots = time / self.set.shot_seconds;
        let (shot, progress) = (shots as usize, shots.fract());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed.wrapping_add(shot as u64));
        let (x, y, zoom) =
            (rng.random_range(0.3..0.7), rng.random_range(0.3..0.7), rng.random_range(0.35..0.6));
        let pan = rng.random_range(-0.1..0.1) * progress;
        let shown = Area::around((x + pan, y), zoom, zoom).slid_inside();
        let mut screen = Canvas::covered(&self.backdrop, shown, self.size)?;
        if !self.cast.is_empty() {
            screen.stand(&self.cast[shot % self.cast.len()], (0.3 + 0.4 * progress, 0.92), false);
        }
        room.stand(&screen.sprite(), (self.set.area.centre().0, self.set.area.y1), false);
        Ok(())
    }
}
