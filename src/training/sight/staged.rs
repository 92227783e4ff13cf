//! Measuring how well small figures are found in staged 720p streams, through encoder, decoder
//! and [`Eyes`]. Figures and rooms are from the dev split.

use std::sync::Arc;

use anyhow::Result;
use rand::{RngExt, SeedableRng};

use super::collage::{Figure, Wardrobe};
use crate::codec::Unpacker;
use crate::perception::Sight;
use crate::perception::sight::{Eyes, SightModel};
use crate::stage::{Act, Actor, Doing, Light, Props, Role, Script, Stage};
use crate::training::Workshop;
use crate::training::fit::Seeded;
use crate::training::report::{Confusion, Report, Row};

const SECONDS: f32 = 10.0;
/// The models look once a second at most, and encoding more pictures would only cost time.
const FPS: u32 = 2;
/// The hardest size that is promised, as a share of the picture's height.
const PET_HEIGHT: f32 = 0.12;
const PERSON_HEIGHT: f32 = 0.4;

/// What was reported in a scene, which ends early if its figure is reported as a dog.
#[derive(Clone, Copy, Default)]
struct Outcome {
    dog: bool,
    /// A dog was reported where the figure is.
    found: bool,
    person: bool,
}

pub fn evaluate(
    workshop: &Workshop,
    model: &Arc<SightModel>,
    wardrobe: &Wardrobe,
    report: &mut Report,
) -> Result<()> {
    let mut scenes: Vec<(Option<&Figure>, Doing)> = Vec::new();
    for (number, figure) in wardrobe.figures.iter().enumerate() {
        match figure.role {
            Some(Role::Dog) => {
                scenes.extend([Doing::Rest, Doing::Pace].map(|doing| (Some(figure), doing)))
            }
            Some(_) => scenes.push((Some(figure), [Doing::Rest, Doing::Pace][number % 2])),
            None => {}
        }
    }
    scenes.extend(wardrobe.rooms.iter().map(|_| (None, Doing::Rest)));
    let scenes: Vec<_> = scenes.into_iter().enumerate().collect();
    let outcomes =
        workshop.map("Watching staged scenes", &scenes, |&(number, (figure, doing))| {
            watch(model, &stage(wardrobe, number, figure, doing)?)
        })?;

    let roles = scenes.iter().map(|(_, (figure, _))| figure.and_then(|figure| figure.role));
    let outcomes: Vec<_> = roles.zip(outcomes).collect();
    let row = |key, title, among: &[Option<Role>], hit: fn(&Outcome) -> bool| {
        let among = outcomes.iter().filter(|(role, _)| among.contains(role));
        Row::share(
            key,
            title,
            among.clone().filter(|(_, outcome)| hit(outcome)).count(),
            among.count(),
        )
    };
    let [dog, cat, person] = [Role::Dog, Role::Cat, Role::Person].map(Some);
    report.add(
        row("dog-found", "staged: dog found within 10 s, at 12% of the height", &[dog], |seen| {
            seen.found
        })
        .at_least(0.95),
    );
    report.add(
        row("dog-mistaken", "staged: cat or person taken for a dog", &[cat, person], |seen| {
            seen.dog
        })
        .at_most(0.02),
    );
    report.add(row("person-found", "staged: person noticed", &[person], |seen| seen.person));
    report.add(
        row(
            "person-mistaken",
            "staged: pet or room taken for a person",
            &[dog, cat, None],
            |seen| seen.person,
        )
        .lower_is_better(),
    );
    let mut confusion = Confusion::new(&["dog", "person", "cat or empty room"]);
    for (role, outcome) in outcomes {
        let class =
            |is_dog: bool, is_person: bool| if is_dog { 0 } else { 2 - usize::from(is_person) };
        confusion.add(class(role == dog, role == person), class(outcome.dog, outcome.person));
    }
    report.matrix("Staged scenes", confusion);
    Ok(())
}

fn stage(
    wardrobe: &Wardrobe,
    number: usize,
    figure: Option<&Figure>,
    does: Doing,
) -> Result<Stage> {
    let rng = &mut Seeded::seed_from_u64(number as u64);
    let mut props = Props::default();
    props.pictures.insert("room".into(), wardrobe.rooms[number % wardrobe.rooms.len()].1.clone());
    props.cutouts.extend(figure.map(|figure| ("figure".into(), figure.cutout.clone())));
    let actor = figure.map(|figure| Actor {
        picture: "figure".into(),
        height: if figure.role == Some(Role::Person) { PERSON_HEIGHT } else { PET_HEIGHT },
        x: rng.random_range(0.1..0.9),
        y: rng.random_range(0.55..0.98),
        acts: vec![Act { at: 0.0, does }],
        ..Actor::default()
    });
    let script = Script {
        seconds: SECONDS,
        seed: number as u64,
        fps: FPS,
        // As many bits for each picture as a phone spends at 30 a second, and then some for the
        // larger steps between them.
        bitrate: Some(400),
        room: "room".into(),
        actors: actor.into_iter().collect(),
        lights: vec![Light { at: 0.0, level: rng.random_range(0.4..1.0), over: 0.0 }],
        ..Script::default()
    };
    Stage::new(script, &props)
}

fn watch(model: &Arc<SightModel>, stage: &Stage) -> Result<Outcome> {
    let (mut eyes, mut unpacker, mut outcome) =
        (Eyes::new(model.clone()), Unpacker::default(), Outcome::default());
    let mut note = |sights: Vec<Sight>| {
        for sight in sights {
            let truth = stage.truth(sight.at);
            let placed =
                |centre| truth.actors.iter().any(|actor| actor.area.scaled(1.5).holds(centre));
            outcome.dog |= !sight.dogs.is_empty();
            outcome.found |= sight.dogs.iter().any(|dog| placed(dog.area.centre()));
            outcome.person |= sight.person;
        }
        outcome.found
    };
    for packet in stage.packets()? {
        if let Some(coded) = unpacker.unpack(&packet?).filter(|coded| coded.is_video())
            && note(eyes.push(&coded)?)
        {
            break;
        }
    }
    note(eyes.finish()?);
    Ok(outcome)
}
