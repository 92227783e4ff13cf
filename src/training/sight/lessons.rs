//! Measuring what an owner's corrections gain, on simulated households. Each has one thing that
//! is taken for a dog, and its owner says so a few times.

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};

use super::collage::{Figure, Wardrobe, filmed};
use crate::perception::models::Head;
use crate::perception::sight::model::DOG;
use crate::perception::sight::{Eyes, SightModel, head_input};
use crate::stage::Role;
use crate::training::Workshop;
use crate::training::fit::{Example, Seeded, hash};
use crate::training::refit::refit;
use crate::training::report::{Report, Row};

/// Views of a thing in which the owner corrects any mistake, and fresh ones that are scored.
const TAUGHT_VIEWS: u64 = 4;
const FRESH_VIEWS: u64 = 10;
const SIDE: u32 = 256;
/// The dog head's label for a correction.
const OTHER: usize = 2;

pub fn evaluate(
    workshop: &Workshop,
    model: &SightModel,
    wardrobe: &Wardrobe,
    report: &mut Report,
) -> Result<()> {
    let shipped = workshop.library.slot(DOG.name).context("the dog head is not loaded")?.shipped();
    // What the dog head read in each of those views in which a dog was reported.
    let sightings = |figure: &Figure, views: std::ops::Range<u64>| -> Result<Vec<Vec<f32>>> {
        views.filter_map(|view| sighting(model, wardrobe, figure, view).transpose()).collect()
    };
    let (dogs, things): (Vec<_>, Vec<_>) =
        wardrobe.figures.iter().partition(|figure| figure.role == Some(Role::Dog));
    let dogs =
        workshop.map("Looking at households' dogs", &dogs, |dog| sightings(dog, 0..1))?.concat();
    let households = workshop.map("Correcting mistakes", &things, |thing| {
        let mut mistakes = sightings(thing, 0..1)?;
        if mistakes.is_empty() {
            return Ok(None);
        }
        mistakes.extend(sightings(thing, 1..TAUGHT_VIEWS)?);
        let lesson =
            |(number, features): (usize, _)| Example::new(features, OTHER, &number.to_string());
        let lessons: Vec<_> = mistakes.into_iter().enumerate().map(lesson).collect();
        let head = refit(&shipped, &shipped, &lessons).0.unwrap_or_else(|| Head::clone(&shipped));
        let fresh = sightings(thing, TAUGHT_VIEWS..TAUGHT_VIEWS + FRESH_VIEWS)?;
        Ok(Some([fresh.len(), still_dogs(&head, &fresh)?, still_dogs(&head, &dogs)?]))
    })?;

    let households: Vec<_> = households.into_iter().flatten().collect();
    let total = |column: usize| households.iter().map(|counts| counts[column]).sum();
    let views = households.len() * FRESH_VIEWS as usize;
    let before = format!("before: {} of {views}", total(0));
    let title = "simulated households: a corrected thing still taken for a dog";
    report.add(
        Row::share("taught-not-dog", title, total(1), views).lower_is_better().reference(&before),
    );
    let title = "simulated households: dogs still found after that";
    report.add(Row::share("taught-dogs-kept", title, total(2), households.len() * dogs.len()));
    Ok(())
}

fn sighting(
    model: &SightModel,
    wardrobe: &Wardrobe,
    figure: &Figure,
    view: u64,
) -> Result<Option<Vec<f32>>> {
    let rng = &mut Seeded::seed_from_u64(hash(&figure.photo.path) ^ view);
    let mut canvas = wardrobe.backdrop(SIDE, rng)?;
    let sprite = figure.sprite(rng.random_range(50.0..75.0), rng)?;
    canvas.stand(&sprite, (rng.random_range(0.2..0.8), rng.random_range(0.5..0.95)), rng.random());
    let sight = Eyes::see(model, &filmed(canvas, rng)?)?;
    Ok(sight
        .dogs
        .first()
        .and_then(|dog| Some(head_input(DOG.name, dog.features.as_ref()?)?.to_vec())))
}

fn still_dogs(head: &Head, sightings: &[Vec<f32>]) -> Result<usize> {
    sightings.iter().map(|features| Ok(usize::from(head.scores(features)?[0] >= 0.5))).sum()
}
