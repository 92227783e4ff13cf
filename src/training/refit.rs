//! Teaches one head an owner's corrections, unless that would make it worse.
//!
//! The head goes on learning from where it shipped, on the corrections and on its own anchors. Two
//! trial fits come first, each on half of both and scored on the other half.

use serde::{Deserialize, Serialize};

use super::fit::{self, Example, Recipe};
use crate::perception::models::Head;

/// Learning rates, from cautious to bold, for a head with one feature. Each feature's weight moves
/// as far as any other's, so the rate is divided by their number.
const RATES: [f32; 3] = [0.04, 0.12, 0.4];
const EPOCHS: usize = 16;

/// The least share of its disagreements with the owner that a head must mend. Corrections that it
/// can hardly learn contradict what it knows, and the few that it does learn only cost it margin.
const WORTHWHILE: f32 = 0.25;

/// Once a head agrees with this share of the corrections, a bolder rate would only forget more.
const ENOUGH: f32 = 0.8;

/// The share of its anchors that a head may newly get wrong, and then only if it gains as many
/// corrections. Without a limit, many corrections of one kind could buy a head that hears no dog.
const FORGETTING: f32 = 0.02;

/// What came of refitting one head.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scores {
    /// Of the corrections' samples, by the head in use and by the refitted one.
    pub taught: Tally,
    /// Of the anchors held out of the trial fits, by the shipped head and by the trials.
    pub known: Tally,
}

/// How many of `of` examples were judged right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub before: usize,
    pub after: usize,
    pub of: usize,
}

/// Returns the head to use in place of `current`, if there is a better one.
pub fn refit(shipped: &Head, current: &Head, taught: &[Example]) -> (Option<Head>, Scores) {
    let mut start = shipped.clone();
    let anchor = |(group, (label, features))| Example { features, label, weight: 1.0, group };
    let anchors: Vec<Example> = (0..).zip(start.take_anchors()).map(anchor).collect();
    let taught = numbered(taught, anchors.len());
    let (anchors, taught): (Vec<_>, Vec<_>) = (anchors.iter().collect(), taught.iter().collect());

    let before = right(current, &taught);
    let unchanged = Tally { before, after: before, of: taught.len() };
    let mut scores = Scores { taught: unchanged, known: Tally::default() };
    if anchors.is_empty() || before == taught.len() {
        return (None, scores);
    }
    let mut better = None;
    for rate in RATES {
        let rate = rate / start.inputs() as f32;
        let recipe = Recipe {
            epochs: EPOCHS,
            rate,
            decay: 0.0,
            dropout: 0.0,
            balance: false,
            ..Recipe::default()
        };
        let learn = |examples: &[&Example]| fit::resume(start.clone(), examples, &recipe);
        let (known, unseen) = trials(&start, &anchors, &taught, learn);
        let lost = known.before.saturating_sub(known.after);
        if lost as f32 > FORGETTING * known.of as f32 || unseen.after < unseen.before {
            continue;
        }
        // Judged as it will be loaded, rounded by its file.
        let head = Head::from_bytes(&learn(&[&anchors[..], &taught].concat()).to_bytes()).ok();
        let after = head.as_ref().map_or(0, |head| right(head, &taught));
        let gained = after.saturating_sub(before);
        let worthwhile =
            gained >= lost && gained as f32 >= WORTHWHILE * (taught.len() - before) as f32;
        if worthwhile && after > scores.taught.after {
            (better, scores) = (head, Scores { taught: Tally { after, ..unchanged }, known });
            if after as f32 >= ENOUGH * taught.len() as f32 {
                break;
            }
        }
    }
    (better, scores)
}

/// Numbers the groups from 0, so that they fall evenly into the halves, and weighs the examples so
/// that a handful is not lost among the anchors.
fn numbered(taught: &[Example], anchors: usize) -> Vec<Example> {
    let weight = (anchors as f32 / 4.0 / taught.len() as f32).min(8.0);
    let groups = (0..).zip(taught.chunk_by(|a, b| a.group == b.group));
    groups
        .flat_map(|(group, all)| all.iter().map(move |e| Example { group, weight, ..e.clone() }))
        .collect()
}

/// How the shipped head and heads that `learn` from one half do on the other half's anchors, and on
/// its corrections.
fn trials(
    shipped: &Head,
    anchors: &[&Example],
    taught: &[&Example],
    learn: impl Fn(&[&Example]) -> Head,
) -> (Tally, Tally) {
    let (mut known, mut unseen) = (Tally::default(), Tally::default());
    for half in 0..2 {
        let held = |example: &&Example| fit::fold_of(example.group, 2) == half;
        let (held_anchors, mut examples): (Vec<_>, Vec<_>) =
            anchors.iter().copied().partition(held);
        let (mut held_taught, mut lessons): (Vec<_>, Vec<_>) =
            taught.iter().copied().partition(held);
        // A lone correction cannot be held out: the trial would then try nothing.
        if lessons.is_empty() {
            lessons.append(&mut held_taught);
        }
        examples.extend(lessons);
        let trial = learn(&examples);
        for (tally, held) in [(&mut known, held_anchors), (&mut unseen, held_taught)] {
            tally.before += right(shipped, &held);
            tally.after += right(&trial, &held);
            tally.of += held.len();
        }
    }
    (known, unseen)
}

fn right(head: &Head, examples: &[&Example]) -> usize {
    let guesses = fit::logits(head, examples).into_iter().map(|logits| fit::best(&logits));
    guesses.zip(examples).filter(|(guess, example)| *guess == example.label).count()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::training::fit::Seeded;

    const OTHER: usize = 0;
    const DOG: usize = 1;

    /// Points around `centre`, four to a group.
    fn cloud(centre: [f32; 2], label: usize, count: u64, seed: u64) -> Vec<Example> {
        let mut rng = Seeded::seed_from_u64(seed);
        let mut point = || centre.map(|x| x + rng.random_range(-0.5..0.5)).into();
        (0..count)
            .map(|n| Example { features: point(), label, weight: 1.0, group: n / 4 })
            .collect()
    }

    fn shipped() -> Head {
        let examples = [cloud([-1.0, 0.0], OTHER, 150, 1), cloud([1.0, 0.0], DOG, 150, 2)].concat();
        let examples: Vec<_> = examples.iter().collect();
        let mut head = fit::fit(
            &["other", "dog"],
            &examples,
            &Recipe { rate: 0.05, decay: 0.0, ..Recipe::default() },
        );
        fit::anchor(&mut head, &examples);
        head
    }

    #[test]
    fn a_homes_own_sound_is_learnt() {
        let (shipped, [squeaks, later]) =
            (shipped(), [3, 4].map(|seed| cloud([1.0, 4.0], OTHER, 12, seed)));
        let later: Vec<_> = later.iter().collect();
        assert!(right(&shipped, &later) < 3);

        let (head, scores) = refit(&shipped, &shipped, &squeaks);
        let head = head.unwrap();
        assert_eq!(scores.known.after, scores.known.before);
        assert!(right(&head, &later) > 8);
        assert_eq!(scores.taught.before, 0);
    }

    #[test]
    fn corrections_that_deny_every_dog_are_not_kept() {
        let shipped = shipped();
        let denials = cloud([1.0, 0.0], OTHER, 200, 3);
        assert!(refit(&shipped, &shipped, &denials).0.is_none());
    }
}
