//! Cut-outs pasted into rooms, small, dim and noisy: the data has close-up photos, and a pet camera
//! sees none.

use anyhow::{Result, ensure};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::photos::{Boxed, Photo, Set};
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::sight::{Finder, Kind};
use crate::stage::{Canvas, Cutout, Grain, Role, Sprite};
use crate::training::Workshop;
use crate::training::fit::Seeded;

/// A boxed subject with fewer pixels along its longer side makes a smudge of a cut-out.
const MIN_PIXELS: f32 = 90.0;
/// A cut-out more oblong than this is an arm or a strip of background.
const MAX_ASPECT: f32 = 4.0;

pub struct Figure<'a> {
    pub photo: &'a Photo,
    pub cutout: Cutout,
    /// `None` for an animal that is no dog, and may or may not be a cat.
    pub role: Option<Role>,
    /// A label of the posture head.
    pub posture: Option<usize>,
}

pub struct Wardrobe<'a> {
    pub rooms: Vec<(&'a Photo, Picture)>,
    pub figures: Vec<Figure<'a>>,
}

impl<'a> Wardrobe<'a> {
    pub fn cut(workshop: &Workshop, finder: &Finder, photos: &'a [Photo]) -> Result<Self> {
        let mut subjects: Vec<(&Photo, Option<&Boxed>, Option<Role>)> = Vec::new();
        for (number, photo) in photos.iter().enumerate() {
            let boxed = photo.boxes.iter().filter(|boxed| boxed.role.is_some());
            let largest = boxed.max_by(|a, b| a.area.size().total_cmp(&b.area.size()));
            match largest {
                Some(boxed) => subjects.push((photo, largest, boxed.role)),
                None if photo.set == Set::Cats => subjects.push((photo, None, Some(Role::Cat))),
                None if !photo.notes.is_empty() => subjects.push((photo, None, Some(Role::Dog))),
                None if photo.is_miscellany() && number % 2 == 0 => {
                    subjects.push((photo, None, None))
                }
                None => {}
            }
        }
        let figures = workshop.map("Cutting out figures", &subjects, |&(photo, boxed, role)| {
            let (picture, focus) = (photo.read()?, boxed.map_or(Area::WHOLE, |boxed| boxed.area));
            let (width, height) = focus.pixels(picture.size());
            let kind = role.map_or(Kind::Animal, Role::kind);
            // Many hold no animal at all.
            let cutout = (width.max(height) >= MIN_PIXELS)
                .then(|| Cutout::lift(finder, &picture, kind, focus).ok());
            let cutout = cutout
                .flatten()
                .filter(|cutout| cutout.aspect().max(cutout.aspect().recip()) < MAX_ASPECT);
            Ok(cutout.map(|cutout| Figure { photo, cutout, role, posture: photo.posture(boxed) }))
        })?;
        let rooms =
            photos.iter().filter(|photo| photo.is_empty()).map(|photo| Ok((photo, photo.read()?)));
        let wardrobe = Self {
            rooms: rooms.collect::<Result<_>>()?,
            figures: figures.into_iter().flatten().collect(),
        };
        let has = |role| wardrobe.figures.iter().any(|figure| figure.role == Some(role));
        ensure!(
            !wardrobe.rooms.is_empty() && [Role::Dog, Role::Cat, Role::Person].into_iter().all(has),
            "the data folder must have pictures of empty rooms, dogs, cats and people in each split"
        );
        Ok(wardrobe)
    }

    /// A part of some room.
    pub fn backdrop(&self, side: u32, rng: &mut Seeded) -> Result<Canvas> {
        let (_, room) = &self.rooms[rng.random_range(0..self.rooms.len())];
        Canvas::covered(room, somewhere(rng), (side, side))
    }

    /// Whole figures are favoured: most photos of cats are of the head alone, and a head would
    /// otherwise come to mean a cat.
    pub fn pick(&self, role: Option<Role>, rng: &mut Seeded) -> Result<&Figure<'a>> {
        let weight = |figure: &Figure| {
            u32::from(figure.role == role) * if figure.cutout.whole { 4 } else { 1 }
        };
        Ok(self.figures.choose_weighted(rng, weight)?)
    }
}

impl Figure<'_> {
    /// With its longer side that many pixels, and lit a little unlike its surroundings.
    pub fn sprite(&self, length: f32, rng: &mut Seeded) -> Result<Sprite> {
        Ok(self
            .cutout
            .sprite(length / self.cutout.aspect().max(1.0))?
            .lit(rng.random_range(0.6..1.1)))
    }
}

/// A random part of a picture.
pub fn somewhere(rng: &mut Seeded) -> Area {
    let side = rng.random_range(0.25..0.9);
    Area::around((rng.random(), rng.random()), side, side).slid_inside()
}

/// The canvas as a cheap camera might show it: soft, dim, noisy, and at times without colour.
pub fn filmed(mut canvas: Canvas, rng: &mut Seeded) -> Result<Picture> {
    if rng.random_bool(0.12) {
        canvas.drain_colour();
    }
    canvas.light(if rng.random_bool(0.3) {
        rng.random_range(0.2..0.6)
    } else {
        rng.random_range(0.6..1.1)
    });
    canvas.roughen(&Grain::new(canvas.size, rng.random_range(0.0..5.0), rng), rng);
    let (size, sharpness) = (canvas.size, rng.random_range(0.55..1.0));
    let soft = [size.0, size.1].map(|side| (side as f32 * sharpness) as u32 + 1);
    let soft = Canvas::covered(&canvas.picture(), Area::WHOLE, soft.into())?;
    Ok(Canvas::covered(&soft.picture(), Area::WHOLE, size)?.picture())
}

/// The canvas smeared along a random line of up to that many pixels, as by a quick movement.
pub fn smeared(canvas: &Canvas, reach: f32, rng: &mut Seeded) -> Canvas {
    const EXPOSURES: u8 = 5;
    let mut step = |side: u32| rng.random_range(-reach..reach) / f32::from(EXPOSURES) / side as f32;
    let (right, down) = (step(canvas.size.0), step(canvas.size.1) / 2.0);
    let (mut smeared, sharp) = (canvas.clone(), canvas.sprite());
    for exposure in 2..=EXPOSURES {
        // The nth exposure at an opacity of 1/n leaves them all weighing the same.
        let mut faint = sharp.lit(f32::from(exposure).recip());
        faint.pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX / exposure);
        let steps = f32::from(exposure - 1);
        smeared.stand(&faint, (0.5 + steps * right, 1.0 + steps * down), false);
    }
    smeared
}
