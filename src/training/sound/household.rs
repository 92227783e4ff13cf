//! A simulated household, to show what corrections gain.
//!
//! Its own noises are the dev sounds most like a dog. On the first day the owner corrects each false
//! alarm. On the second the same noises come again, in other variations, and so do the dev dogs.

use anyhow::Result;
use rand::SeedableRng;

use super::augment::vary;
use super::clips::Clip;
use super::heard::Heard;
use crate::perception::hearing::HearingModel;
use crate::perception::models::Head;
use crate::training::Workshop;
use crate::training::fit::{Example, Seeded, best, hash};
use crate::training::refit::refit;
use crate::training::report::{Report, Row};

const NOISES: usize = 12;
const TIMES_A_DAY: usize = 12;
const TIMES_FOR_EACH_DOG: usize = 4;

/// The label `other` of the dog head.
const NO_DOG: usize = 0;

pub fn evaluate(
    workshop: &Workshop,
    model: &HearingModel,
    mut dev: Vec<(&Clip, Heard)>,
    report: &mut Report,
) -> Result<()> {
    dev.sort_by(|(_, a), (_, b)| b.calls().dog.total_cmp(&a.calls().dog));
    let (dogs, mut noises): (Vec<_>, Vec<_>) =
        dev.iter().map(|(clip, _)| *clip).partition(|clip| clip.is_dog());
    noises.truncate(NOISES);
    let day = |title: &str, clips: &[&Clip], times: usize| {
        let windows = workshop.map(title, clips, |clip| {
            let mut rng = Seeded::seed_from_u64(hash(title) ^ hash(&clip.name));
            let example = |_| {
                let features = model.extractor.features(&vary(clip, &[], &mut rng).window)?;
                Ok(Example::new(features, clip.is_dog().into(), &clip.name))
            };
            (0..times).map(example).collect::<Result<Vec<_>>>()
        });
        windows.map(|windows| windows.concat())
    };
    let is_dog =
        |head: &Head, it: &Example| head.scores(&it.features).is_ok_and(|it| best(&it) != NO_DOG);

    let shipped = model.heads().dog;
    let mut corrections = day("simulating a household's first day", &noises, TIMES_A_DAY)?;
    corrections.retain(|noise| is_dog(&shipped, noise));
    let (refitted, _) = refit(&shipped, &shipped, &corrections);
    let noises = day("simulating its second day", &noises, TIMES_A_DAY)?;
    let dogs = day("simulating its dogs", &dogs, TIMES_FOR_EACH_DOG)?;

    let after = format!("after {} corrections", corrections.len());
    for (key, when, head) in [
        ("before", "as shipped", &*shipped),
        ("after", &after, refitted.as_ref().unwrap_or(&shipped)),
    ] {
        let row = |what: &str, title: &str, windows: &[Example]| {
            let title = format!("simulated household, {when}: {title}");
            Row::tally(
                &format!("household-{what}-{key}"),
                &title,
                windows.iter().map(|it| is_dog(head, it)),
            )
        };
        report.add(row("noises", "its noises taken for a dog", &noises).lower_is_better());
        report.add(row("dogs", "dog sounds caught", &dogs));
    }
    Ok(())
}
