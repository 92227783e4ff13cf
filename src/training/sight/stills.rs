//! Measuring sight on photos, through the code that `analyze` uses for them.

use anyhow::Result;
use rand::SeedableRng;

use super::photos::{Photo, Set};
use crate::media::Area;
use crate::perception::sight::{Eyes, SightModel};
use crate::perception::{Expression, Posture, Sight};
use crate::stage::{Canvas, Grain, Role};
use crate::training::Workshop;
use crate::training::fit::{Seeded, best, hash};
use crate::training::report::{Confusion, Report, Row};

/// The label that the three-way rows leave out.
const RELAXED: usize = 1;
/// A photo's longer side in the row for poor pictures: a little over the least that is read.
const POOR_SIDE: f32 = 128.0;
/// A person's box must cover this share of a photo for a miss to count.
const NOTICEABLE: f32 = 0.02;

type Seen<'a> = (&'a Photo, Sight);

/// Adds the rows, and returns the label and scores of each happy, angry or sad photo.
pub fn evaluate(
    workshop: &Workshop,
    model: &SightModel,
    photos: &[Photo],
    report: &mut Report,
) -> Result<Vec<(String, [f32; 4])>> {
    let sights =
        workshop.map("Looking at photos", photos, |photo| Eyes::see(model, &photo.read()?))?;
    let seen: Vec<Seen> = photos.iter().zip(sights).collect();
    let of = |set: Set| {
        seen.iter().filter(move |(photo, _)| photo.set == set && photo.expression().is_some())
    };

    let three = confusion(of(Set::Expression), false);
    report.add(
        share("expression-3", "happy / angry / sad", &three)
            .at_least(0.93)
            .reference("paper: 53.75%"),
    );
    let other = confusion(of(Set::ExpressionOther), false);
    report.add(
        share("expression-other", "the same on a set never trained on", &other).at_least(0.85),
    );
    let four = confusion(of(Set::Expression), true);
    let reference = "fine-tuned ResNet-34: 86.5%";
    report.add(
        share("expression-4", "with relaxed, four classes", &four)
            .at_least(0.87)
            .reference(reference),
    );
    report.matrix("Three expressions", three);
    report.matrix("Three expressions, on a set never trained on", other);
    report.matrix("Four expressions", four);

    let originals: Vec<_> = of(Set::Expression).map(|(photo, _)| *photo).collect();
    let poor = workshop.map("Looking at poor copies", &originals, |&photo| {
        Ok((photo, see_poorly(model, photo)?))
    })?;
    let read = poor.iter().filter(|(_, sight)| scores(sight).is_some());
    report.add(share(
        "expression-poor",
        "four classes at 128 px, dim and noisy, where read",
        &confusion(read, true),
    ));
    calibration(of(Set::Expression), report);
    presence(&seen, report);

    let paired = of(Set::Expression).filter(|(photo, _)| photo.expression() != Some(RELAXED));
    Ok(paired
        .map(|(photo, sight)| (photo.label.clone(), scores(sight).unwrap_or([0.25; 4])))
        .collect())
}

fn see_poorly(model: &SightModel, photo: &Photo) -> Result<Sight> {
    let (picture, rng) = (photo.read()?, &mut Seeded::seed_from_u64(hash(&photo.path)));
    let (width, height) = Area::WHOLE.pixels(picture.size());
    let size = [width, height].map(|side| (side * POOR_SIDE / width.max(height)) as u32).into();
    let mut canvas = Canvas::covered(&picture, Area::WHOLE, size)?;
    canvas.light(0.5);
    canvas.roughen(&Grain::new(size, 3.0, rng), rng);
    Eyes::see(model, &canvas.picture())
}

fn scores(sight: &Sight) -> Option<[f32; 4]> {
    sight.dogs.iter().find_map(|dog| dog.expression).map(Expression::scores)
}

/// A dog that was not found or not read is a wrong answer.
fn confusion<'a>(seen: impl Iterator<Item = &'a Seen<'a>>, with_relaxed: bool) -> Confusion {
    let classes: Vec<usize> =
        (0..Expression::NAMES.len()).filter(|&class| with_relaxed || class != RELAXED).collect();
    let names: Vec<_> =
        classes.iter().map(|&class| Expression::NAMES[class]).chain(["unread"]).collect();
    let mut confusion = Confusion::new(&names);
    for (photo, sight) in seen {
        if let Some(truth) = classes.iter().position(|&class| photo.expression() == Some(class)) {
            let guess =
                scores(sight).map(|scores| best(classes.iter().map(|&class| &scores[class])));
            confusion.add(truth, guess.unwrap_or(classes.len()));
        }
    }
    confusion
}

fn share(key: &str, title: &str, confusion: &Confusion) -> Row {
    Row::share(key, title, confusion.correct(), confusion.total())
}

/// How often sure and unsure readings are right, beside how often their scores say they will be.
fn calibration<'a>(seen: impl Iterator<Item = &'a Seen<'a>>, report: &mut Report) {
    let readings = seen.filter_map(|(photo, sight)| {
        let scores = scores(sight)?;
        Some((scores[best(&scores)], photo.expression() == Some(best(&scores))))
    });
    let (sure, unsure): (Vec<_>, Vec<_>) = readings.partition(|(score, _)| *score >= 0.8);
    for (key, title, readings) in [
        ("expression-sure", "readings scored 0.8 or more that are right", sure),
        ("expression-unsure", "the other readings", unsure),
    ] {
        let claimed =
            readings.iter().map(|(score, _)| score).sum::<f32>() / readings.len().max(1) as f32;
        let right = readings.iter().filter(|(_, right)| *right).count();
        report.add(
            Row::share(key, title, right, readings.len())
                .reference(&format!("their mean score: {:.1}%", 100.0 * claimed)),
        );
    }
}

/// The rows for dogs, people and postures.
fn presence(seen: &[Seen], report: &mut Report) {
    let row = |key, title, among: &dyn Fn(&Photo) -> bool, hit: &dyn Fn(&Seen) -> bool| {
        let among = seen.iter().filter(|(photo, _)| among(photo));
        Row::share(key, title, among.clone().filter(|seen| hit(seen)).count(), among.count())
    };
    let (dog, person) =
        (|(_, sight): &Seen| !sight.dogs.is_empty(), |(_, sight): &Seen| sight.person);
    let dogless = |photo: &Photo| {
        photo.is_miscellany()
            || matches!(photo.set, Set::Cats | Set::Rooms | Set::Scenes)
                && photo.boxes_of(Role::Dog).count() == 0
    };
    report.add(row(
        "photo-dog",
        "photos of dogs in which one is found",
        &|photo| !dogless(photo),
        &dog,
    ));
    report.add(
        row("photo-not-dog", "other photos in which one is", &dogless, &dog).lower_is_better(),
    );
    let peopled =
        |photo: &Photo| photo.boxes_of(Role::Person).any(|boxed| boxed.area.size() >= NOTICEABLE);
    report.add(row("photo-person", "photos of people in which one is noticed", &peopled, &person));
    let deserted = |photo: &Photo| {
        matches!(photo.set, Set::Rooms | Set::Scenes) && photo.boxes_of(Role::Person).count() == 0
    };
    report.add(
        row("photo-no-person", "scenes without people in which one is", &deserted, &person)
            .lower_is_better(),
    );
    let posture = |(photo, sight): &Seen| {
        let truth = if photo.label == "lying" { Posture::Lying } else { Posture::Up };
        sight.dogs.first().and_then(|dog| dog.posture) == Some(truth)
    };
    report.add(row(
        "posture",
        "lying or up, with unsure as wrong",
        &|photo| photo.set == Set::Posture,
        &posture,
    ));
}
