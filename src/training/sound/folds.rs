//! Cross-validation over train and dev, for the figures that dev alone has too few cases of. Each
//! clip is heard by heads that were fitted without its group.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::clips::{Clip, FOLDS, Kind};
use super::heard::Heard;
use super::lessons::{Course, DOG_OR_NOT, WHICH_VOICE};
use crate::perception::hearing::{Heads, HearingModel, VOICE};
use crate::perception::{Calls, Voice};
use crate::training::Workshop;
use crate::training::fit::{Seeded, best};
use crate::training::report::{Confusion, Report, Row};

const RESAMPLES: usize = 1000;

/// Nearly all that this source labels a growl is barking, to YAMNet as well as to these heads.
const BARKING_GROWLS: &str = "dog_growl";

struct Call<'a> {
    clip: &'a Clip,
    voice: Voice,
    scores: Calls,
}

/// Adds the rows, and returns the voice and scores of each clip of a known voice.
pub fn evaluate(
    workshop: &Workshop,
    model: &HearingModel,
    clips: &[Clip],
    course: &Course,
    report: &mut Report,
) -> Result<Vec<(Voice, Calls)>> {
    let folds = workshop.map("cross-validating", &Vec::from_iter(0..FOLDS), |&fold| {
        let held_out = |clip: &Clip| clip.scored && clip.fold() == fold;
        let [dog, voice] =
            [DOG_OR_NOT, WHICH_VOICE].map(|it| Arc::new(course.fit(&it, |clip| !held_out(clip))));
        let heads = Heads { dog, voice, ..model.heads() };
        let (mut household, mut calls) = (Vec::new(), Vec::new());
        for clip in clips.iter().filter(|clip| held_out(clip)) {
            if let Kind::Dog(Some(voice)) = clip.kind {
                let scores = Heard::of([&clip.samples[..]], &model.extractor, &heads)?.calls();
                calls.push(Call { clip, voice, scores });
            } else if !clip.is_dog() {
                household.push(&clip.samples[..]);
            }
        }
        Ok((Heard::of(household, &model.extractor, &heads)?, calls))
    })?;
    let (streams, calls): (Vec<_>, Vec<_>) = folds.into_iter().unzip();
    let calls: Vec<Call> = calls.into_iter().flatten().collect();

    let (bouts, hours) =
        (streams.iter().map(Heard::bouts).sum(), streams.iter().map(Heard::hours).sum());
    let title = "false dog bouts in household clips played as a stream, cross-validated";
    report.add(Row::per_hour("false-bouts", title, bouts, hours).at_most(2.0));

    let all = Vec::from_iter(&calls);
    let title = "bark / growl / howl / whine, mean recall, cross-validated";
    report.add(mean_recall("voices", title, &all).at_least(0.8).reference("YAMNet: 59%"));
    let sound: Vec<_> =
        calls.iter().filter(|call| call.clip.source_label != BARKING_GROWLS).collect();
    let title = "the same without the one source whose growls are barks";
    report.add(mean_recall("voices-sound-labels", title, &sound));
    report.matrix("Voices, cross-validated", confusion(all));
    Ok(calls.iter().map(|call| (call.voice, call.scores)).collect())
}

fn confusion<'a>(calls: impl IntoIterator<Item = &'a Call<'a>>) -> Confusion {
    let mut confusion = Confusion::new(VOICE.labels);
    for call in calls {
        confusion.add(call.voice as usize, best(&Voice::ALL.map(|voice| call.scores.score(voice))));
    }
    confusion
}

/// The interval comes from resampling whole groups: clips of one recording stand or fall together.
fn mean_recall(key: &str, title: &str, calls: &[&Call]) -> Row {
    let mut groups: BTreeMap<u64, Vec<&Call>> = BTreeMap::new();
    calls.iter().for_each(|call| groups.entry(call.clip.group).or_default().push(call));
    let groups = Vec::from_iter(groups.into_values());
    let mut rng = Seeded::seed_from_u64(1);
    let resample = |_| {
        let drawn = (0..groups.len()).filter_map(|_| groups.choose(&mut rng));
        confusion(drawn.flatten().copied()).mean_recall()
    };
    let mut recalls: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    recalls.sort_by(f64::total_cmp);
    let interval = (recalls[RESAMPLES / 40], recalls[RESAMPLES - 1 - RESAMPLES / 40]);
    let counts = format!("{} clips in {} groups", calls.len(), groups.len());
    Row::new(key, title, confusion(calls.iter().copied()).mean_recall(), interval, counts)
}
