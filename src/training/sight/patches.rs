//! Teaching the patch head. No picture has an outline, so it starts from the middles of the boxes
//! and labels the rest for itself, round by round. Last it learns from collages, where every
//! outline is known.

use std::sync::Arc;

use anyhow::Result;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::collage::{Wardrobe, filmed};
use super::photos::{Photo, Set};
use super::views::views;
use crate::media::Area;
use crate::perception::models::{Head, fingerprint};
use crate::perception::sight::model::PATCHES;
use crate::perception::sight::{Detail, Finder, Grid, Lens, Map, Matter, View};
use crate::stage::{Canvas, Role};
use crate::training::Workshop;
use crate::training::fit::{Example, Recipe, Seeded, fit, hash};

const ROUNDS: usize = 3;
const COLLAGES: usize = 600;
/// About a tile of a 720p picture.
const COLLAGE_SIDE: u32 = 420;
/// Patches taken from one view for each [`Matter`]: neighbours are much alike.
const TAKEN: [usize; 4] = [28, 16, 20, 36];

const RECIPE: Recipe =
    Recipe { hidden: 0, epochs: 6, rate: 2e-3, decay: 1.0, dropout: 0.2, balance: false, seed: 1 };

/// The patch head, and the figures that an earlier round of it cut out.
pub fn train<'a>(
    workshop: &Workshop,
    lens: &Arc<Lens>,
    photos: &'a [Photo],
) -> Result<(Head, Wardrobe<'a>)> {
    let every = |photo: &Photo| match photo.set {
        Set::Scenes | Set::Posture | Set::Rooms => 1,
        Set::Cats => 3,
        _ if photo.is_miscellany() => 3,
        _ => 12,
    };
    let chosen = photos
        .iter()
        .filter(|photo| photo.set != Set::Faces && hash(&photo.path).is_multiple_of(every(photo)));
    let chosen: Vec<_> = chosen.collect();
    let mut seen = views(
        workshop,
        "Viewing photos",
        lens,
        &chosen,
        |photo| photo.path.clone(),
        |photo| {
            lens.view(
                &photo.read()?,
                Area::WHOLE,
                if photo.boxes.is_empty() { Detail::Glance } else { Detail::Fine },
            )
        },
    )?;

    let fit_on =
        |examples: &[Example]| fit(PATCHES.labels, &examples.iter().collect::<Vec<_>>(), &RECIPE);
    let mut examples = Vec::new();
    for (photo, view) in chosen.iter().zip(&seen) {
        examples.extend(sample(view, &photo.path, |patch| from_boxes(photo, view.grid, patch)));
    }
    for _ in 1..ROUNDS {
        let head = fit_on(&std::mem::take(&mut examples));
        for (photo, view) in chosen.iter().zip(std::mem::take(&mut seen)) {
            let map = Map::new(view, &head)?;
            examples.extend(sample(&map.view, &photo.path, |patch| from_map(photo, &map, patch)));
            seen.push(map.view);
        }
    }
    drop(seen);

    let teacher = Finder { lens: lens.clone(), patch_head: Arc::new(fit_on(&examples)) };
    let wardrobe = Wardrobe::cut(workshop, &teacher, photos)?;
    let version = fingerprint(&[&teacher.patch_head.to_bytes()]);
    let seeds: Vec<u64> = (0..COLLAGES as u64).collect();
    let key = |seed: &u64| format!("{version} {seed}");
    let collages =
        workshop.features("Viewing collages", lens.backbone(), &seeds, key, |&seed| {
            let examples = collage(lens, &wardrobe, seed)?.into_iter();
            Ok(examples
                .map(|example| [example.features, vec![example.label as f32]].concat())
                .collect())
        })?;
    for mut features in collages.into_iter().flatten() {
        let label = features.pop().unwrap_or_default() as usize;
        examples.push(Example::new(features, label, "collage"));
    }
    Ok((fit_on(&examples), wardrobe))
}

fn matter(role: Role) -> Matter {
    match role {
        Role::Dog => Matter::Dog,
        Role::Cat => Matter::Cat,
        Role::Person => Matter::Person,
    }
}

/// The middle of a box is its subject, and what is well outside every box is background.
fn from_boxes(photo: &Photo, grid: Grid, patch: usize) -> Option<Matter> {
    let cell = grid.cell(patch);
    let mut near = photo.boxes.iter().filter(|boxed| cell.share_in(boxed.area) > 0.0);
    match (near.next(), near.next()) {
        (None, _) => matches!(photo.set, Set::Scenes | Set::Posture | Set::Rooms)
            .then_some(Matter::Background),
        (Some(only), None) => {
            only.role.filter(|_| only.area.scaled(0.5).holds(cell.centre())).map(matter)
        }
        _ => None,
    }
}

/// What the last round's head is sure of, as far as the photo's label and boxes allow.
fn from_map(photo: &Photo, map: &Map, patch: usize) -> Option<Matter> {
    let score = |matter: Matter| map.score(patch, matter);
    let (animal, background) = (score(Matter::Dog) + score(Matter::Cat), score(Matter::Background));
    let sure = |matter: Matter, least: f32| (score(matter) >= least).then_some(matter);
    match photo.set {
        Set::Scenes | Set::Posture | Set::Rooms => {
            let grid = map.view.grid;
            let given = from_boxes(photo, grid, patch);
            let fits = |role: Role| {
                if role == Role::Person { score(Matter::Person) >= 0.5 } else { animal >= 0.5 }
            };
            let around =
                photo.boxes.iter().filter(|boxed| boxed.area.holds(grid.cell(patch).centre()));
            let subject =
                around.filter_map(|boxed| boxed.role).find(|&role| fits(role)).map(matter);
            match given {
                // The people in the posture set have no boxes.
                Some(Matter::Background) if photo.set == Set::Posture => {
                    given.filter(|_| score(Matter::Person) < 0.3)
                }
                Some(Matter::Background) => given,
                Some(_) => subject.or(given.filter(|_| background < 0.8)),
                None => subject.or(sure(Matter::Background, 0.9)),
            }
        }
        _ if photo.is_miscellany() => {
            sure(Matter::Person, 0.9).or(sure(Matter::Cat, 0.9)).or(sure(Matter::Background, 0.7))
        }
        Set::Cats => (animal >= 0.6).then_some(Matter::Cat).or(sure(Matter::Background, 0.97)),
        _ => (animal >= 0.6).then_some(Matter::Dog).or(sure(Matter::Background, 0.97)),
    }
}

/// Patches of a tile with a few small figures in it.
fn collage(lens: &Lens, wardrobe: &Wardrobe, seed: u64) -> Result<Vec<Example>> {
    let rng = &mut Seeded::seed_from_u64(seed);
    let mut canvas = wardrobe.backdrop(COLLAGE_SIDE, rng)?;
    // The same figures, each in the colour channel of its role.
    let mut key = canvas.clone();
    key.fill(Area::WHOLE, [0; 3]);
    for _ in 0..rng.random_range(0..=3) {
        let role = [Role::Dog, Role::Dog, Role::Cat, Role::Person][rng.random_range(0..4)];
        let longest = if role == Role::Person { 380.0 } else { 170.0 };
        let mut sprite = wardrobe
            .pick(Some(role), rng)?
            .sprite(rng.random_range(longest / 3.0..longest), rng)?;
        let (feet, mirrored) =
            ((rng.random_range(0.05..0.95), rng.random_range(0.3..1.05)), rng.random());
        canvas.stand(&sprite, feet, mirrored);
        for pixel in &mut sprite.pixels {
            *pixel = [0, 0, 0, pixel[3]];
            pixel[matter(role) as usize - 1] = pixel[3];
        }
        key.stand(&sprite, feet, mirrored);
    }
    let view = lens.view(&filmed(canvas, rng)?, Area::WHOLE, Detail::Fine)?;
    let labels = labels(&key, view.grid)?;
    Ok(sample(&view, &seed.to_string(), |patch| labels[patch]))
}

/// The matter that fills each patch of `key`, whose channels are dog, cat and person.
fn labels(key: &Canvas, grid: Grid) -> Result<Vec<Option<Matter>>> {
    let shares = key.picture().rgb(Area::WHOLE, grid.columns as u32, grid.rows as u32)?;
    let label = |shares: &[u8; 3]| {
        let filled = [Matter::Dog, Matter::Cat, Matter::Person]
            .into_iter()
            .zip(shares)
            .find(|(_, share)| **share >= 115);
        filled
            .map(|(matter, _)| matter)
            .or(shares.iter().all(|&share| share < 20).then_some(Matter::Background))
    };
    Ok(shares.as_chunks().0.iter().map(label).collect())
}

fn sample(view: &View, name: &str, label: impl Fn(usize) -> Option<Matter>) -> Vec<Example> {
    let mut patches: Vec<_> = view.grid.cells().collect();
    patches.shuffle(&mut Seeded::seed_from_u64(hash(name)));
    let mut left = TAKEN;
    let example = |patch: usize| {
        let label = label(patch)? as usize;
        left[label] = left[label].checked_sub(1)?;
        Some(Example::new(view.patches().row(patch).to_vec(), label, name))
    };
    patches.into_iter().filter_map(example).collect()
}
