//! Teaching the face reader, and the expression and eyes heads that follow it.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use ndarray::{Array2, Array3, ArrayView1, Axis, s};
use rand::SeedableRng;

use super::photos::{Photo, Set};
use super::views::views;
use crate::media::Area;
use crate::perception::models::{Head, fingerprint};
use crate::perception::sight::faces::{Describer, Faces, likeness, pool};
use crate::perception::sight::model::{EXPRESSION, EYES, HeadSpec, reading_view};
use crate::perception::sight::{Finder, Map, Matter, SUMMARIES};
use crate::training::Workshop;
use crate::training::algebra::{directions, principal_subspace, solve};
use crate::training::fit::{
    Example, Recipe, Seeded, anchor, best, fit, fit_calibrated, fold_of, hash,
};

const PARTS: usize = 12;
/// Photos whose patches the parts are found in.
const PART_PHOTOS: usize = 300;
/// Directions kept of each part, and of each summary.
const PART_WIDTH: usize = 40;
const SUMMARY_WIDTH: usize = 80;
/// How much of the labels the kernel machine takes for noise.
const RIDGE: f32 = 0.1;
const FOLDS: usize = 5;
/// One in this many of the faces with open eyes is used: they outnumber the shut ones 27 to 1.
const OPEN_FACES: u64 = 10;

const CALIBRATION: Recipe =
    Recipe { hidden: 0, epochs: 60, rate: 2e-2, decay: 0.0, dropout: 0.0, balance: true, seed: 1 };
const EYES_RECIPE: Recipe =
    Recipe { hidden: 0, epochs: 40, rate: 1e-3, decay: 5.0, dropout: 0.3, balance: false, seed: 1 };

/// `dogs` tells where the dog is in each photo.
pub fn train(
    workshop: &Workshop,
    finder: &Finder,
    photos: &[Photo],
    dogs: &HashMap<String, Area>,
) -> Result<(Faces, Vec<(HeadSpec, Head)>)> {
    let rng = &mut Seeded::seed_from_u64(1);
    let (mut chosen, labels): (Vec<_>, Vec<_>) =
        photos.iter().filter_map(|photo| Some((photo, photo.expression()?))).unzip();
    ensure!(
        chosen.len() >= PART_PHOTOS,
        "the data folder must have at least {PART_PHOTOS} photos of expressions"
    );
    let dog = |photo: &Photo| dogs.get(&photo.path).copied().unwrap_or(Area::WHOLE);
    let key = |photo: &&Photo| format!("{} {:?}", photo.path, dog(photo));
    let view = |photo: &&Photo| reading_view(&finder.lens, &photo.read()?, dog(photo));

    let some: Vec<_> = chosen.iter().copied().step_by(chosen.len() / PART_PHOTOS).collect();
    let mut fur = Vec::new();
    for view in views(workshop, "Viewing dogs' parts", &finder.lens, &some, key, view)? {
        let map = Map::new(view, &finder.patch_head)?;
        let patches =
            map.view.grid.cells().filter(|&patch| map.score(patch, Matter::Dog) >= 0.8).step_by(3);
        fur.push(map.view.patches().select(Axis(0), &patches.collect::<Vec<_>>()));
    }
    let parts = directions(
        ndarray::concatenate(
            Axis(0),
            &fur.iter().map(|patches| patches.view()).collect::<Vec<_>>(),
        )?,
        PARTS,
        rng,
    );

    let is_shut = |photo: &Photo| photo.label == "eyes-shut" || photo.notes.contains(&"eyes-shut");
    let faces = photos.iter().filter(|photo| photo.set == Set::Faces);
    chosen.extend(
        faces.filter(|photo| is_shut(photo) || hash(&photo.path).is_multiple_of(OPEN_FACES)),
    );
    let version = fingerprint(&[format!("{:?}", parts.as_slice()).as_bytes()]);
    let pooled = workshop.features(
        "Viewing faces",
        finder.lens.backbone(),
        &chosen,
        |photo| format!("{version} {}", key(photo)),
        |photo| Ok(vec![pool(&view(photo)?, &parts).iter().copied().collect()]),
    )?;
    let pooled = Array3::from_shape_vec(
        (chosen.len(), SUMMARIES + PARTS, parts.ncols()),
        pooled.concat().concat(),
    )?;

    let describer = Describer { projections: projections(&pooled, labels.len(), rng)?, parts };
    let descriptions: Vec<_> =
        pooled.outer_iter().map(|pooled| describer.project(pooled)).collect();
    let rows: Vec<_> = descriptions[..labels.len()].iter().map(ArrayView1::from).collect();
    let examples = ndarray::stack(Axis(0), &rows)?;
    let kernel = likeness(examples.view(), examples.view());
    let expression = calibration(&kernel, &chosen, &labels);

    // Photos of relaxed and sad dogs hold many sleepers, which only the notes tell.
    let is_open = |photo: &Photo| {
        photo.set == Set::Faces
            || !photo.notes.is_empty()
            || photo.label == "angry"
            || photo.label == "happy"
    };
    let eyes =
        chosen.iter().zip(descriptions).filter(|(photo, _)| is_shut(photo) || is_open(photo));
    let eyes = eyes.map(|(photo, description)| Example {
        weight: if is_shut(photo) { 3.0 } else { 1.0 },
        ..Example::new(description, usize::from(!is_shut(photo)), &photo.path)
    });
    let eyes = fit_calibrated(
        EYES.labels,
        &eyes.collect::<Vec<_>>().iter().collect::<Vec<_>>(),
        &EYES_RECIPE,
    );
    Ok((
        Faces::new(describer, examples, votes(&kernel, &labels)),
        vec![(EXPRESSION, expression), (EYES, eyes)],
    ))
}

/// For each pooled row, its main directions among the first `count` photos, scaled so that the
/// summaries together and the parts together each give descriptions a variance of one half.
fn projections(pooled: &Array3<f32>, count: usize, rng: &mut Seeded) -> Result<Vec<Array2<f32>>> {
    let mut projections = Vec::new();
    for (rows, width) in [(0..SUMMARIES, SUMMARY_WIDTH), (SUMMARIES..SUMMARIES + PARTS, PART_WIDTH)]
    {
        let (mut group, mut variance) = (Vec::new(), 0.0);
        for row in rows {
            let points = pooled.slice(s![..count, row, ..]);
            let deviations = points.std_axis(Axis(0), 0.0) + f32::EPSILON;
            let standard =
                (&points - points.mean_axis(Axis(0)).context("there are no photos")?) / &deviations;
            let basis = principal_subspace(standard.view(), width, rng);
            variance += standard.dot(&basis.t()).pow2().sum() / count as f32;
            group.push(basis / deviations);
        }
        projections.extend(group.into_iter().map(|basis| basis / (2.0 * variance).sqrt()));
    }
    Ok(projections)
}

/// Kernel ridge regression onto each expression.
fn votes(kernel: &Array2<f32>, labels: &[usize]) -> Array2<f32> {
    let count = EXPRESSION.labels.len();
    let target = |(expression, photo): (usize, usize)| {
        f32::from(labels[photo] == expression) - 1.0 / count as f32
    };
    solve(kernel, RIDGE, Array2::from_shape_fn((count, labels.len()), target))
}

/// The head that turns votes into probabilities, fitted on the votes that each photo gets from a
/// machine made without it.
fn calibration(kernel: &Array2<f32>, photos: &[&Photo], labels: &[usize]) -> Head {
    let mut examples = Vec::new();
    for fold in 0..FOLDS {
        let (held, rest): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|&n| fold_of(hash(&photos[n].path), FOLDS) == fold);
        let known = kernel.select(Axis(0), &rest);
        let among = Array2::from_shape_fn((rest.len(), rest.len()), |(row, column)| {
            known[(row, rest[column])]
        });
        let votes = votes(&among, &rest.iter().map(|&n| labels[n]).collect::<Vec<_>>()).dot(&known);
        examples.extend(
            held.iter()
                .map(|&n| Example::new(votes.column(n).to_vec(), labels[n], &photos[n].path)),
        );
    }
    let right = examples.iter().filter(|example| best(&example.features) == example.label).count();
    tracing::info!(
        "cross-validated on the training photos, {right} of {} expressions are right",
        examples.len()
    );
    let examples: Vec<_> = examples.iter().collect();
    let mut head = fit(EXPRESSION.labels, &examples, &CALIBRATION);
    anchor(&mut head, &examples);
    head
}
