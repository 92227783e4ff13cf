//! Ordering the library for a mood, and telling whether an item helps.
//!
//! An item starts from its mood, its weight and the owner's rating. It then moves by how this dog
//! did with it, and to a lesser degree with items like it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::features::{mean, similarity};
use crate::affect::Mood;
use crate::store::soothe::{Item, Kind, Try};

/// What an item's fit to the mood, from 0 to 1, and each star from three, are worth in settling.
const FIT: f32 = 0.2;
const STAR: f32 = 0.05;
/// The tune's fit, which puts it after whatever the owner chose until that has done badly.
const TUNE_FIT: f32 = -0.25;
/// An item rated this is never chosen.
const VETO: u8 = 1;
/// The starting guess counts as this many tries, so that one lucky day decides little.
const GUESS_WEIGHT: f32 = 3.0;
/// A try of an identical item counts this much, and less by a factor of e for each `REACH` of distance.
const NEIGHBOUR: f32 = 0.5;
const REACH: f32 = 0.05;
/// The bonus of an item that has never been tried. Without it the first to do well would be the last.
const CURIOSITY: f32 = 0.12;

/// Tries needed with an item, and with nothing, before they are compared.
const MIN_TRIES: usize = 5;
/// Standard errors by which they must differ. It is strict since the owner looks at many items, often.
const CONVINCING: f32 = 2.8;
/// A few tries can be alike by chance, so a standard deviation is never taken for less.
const MIN_DEVIATION: f32 = 0.15;

/// How settled the dog was after one try in one mood.
#[derive(Clone, Copy, Debug)]
pub struct Response {
    /// `None` if nothing reached the dog.
    pub item: Option<i64>,
    pub settled: f32,
}

impl Response {
    /// Those of `tries` that teach something about `mood`, in the same order.
    pub fn among(tries: &[Try], mood: Mood) -> Vec<Self> {
        let response = |tried: &Try| {
            Some(Self { item: tried.item.filter(|_| tried.heard), settled: tried.settled? })
        };
        tries.iter().filter(|tried| tried.mood == mood).filter_map(response).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// There are too few tries with it, or with nothing.
    Untested,
    /// It is no different from playing nothing, as far as the tries show.
    Unproven,
    Helps,
    Hinders,
}

/// The tries of one item, or of none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tries {
    pub tries: usize,
    /// The mean.
    pub settled: Option<f32>,
    #[serde(skip)]
    variance: f32,
}

impl Tries {
    pub fn of(item: Option<i64>, responses: &[Response]) -> Self {
        let values: Vec<_> =
            responses.iter().filter(|each| each.item == item).map(|each| each.settled).collect();
        let settled = mean(values.iter().copied());
        let squares: f32 =
            values.iter().map(|value| (value - settled.unwrap_or(0.0)).powi(2)).sum();
        Self { tries: values.len(), settled, variance: squares / (values.len().max(2) - 1) as f32 }
    }

    /// Welch's test.
    fn against(self, nothing: Self) -> Verdict {
        let Some((with, without)) = self
            .settled
            .zip(nothing.settled)
            .filter(|_| self.tries.min(nothing.tries) >= MIN_TRIES)
        else {
            return Verdict::Untested;
        };
        let doubt = |side: Self| side.variance.max(MIN_DEVIATION.powi(2)) / side.tries as f32;
        match (with - without) / (doubt(self) + doubt(nothing)).sqrt() {
            errors if errors >= CONVINCING => Verdict::Helps,
            errors if errors <= -CONVINCING => Verdict::Hinders,
            _ => Verdict::Unproven,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prospect {
    #[serde(skip)]
    pub item: i64,
    /// How settled the dog is expected to be, from 0 to 1.
    pub expected: f32,
    #[serde(flatten)]
    pub so_far: Tries,
    pub verdict: Verdict,
    /// Its place in the order of choice, from 1. `None` if it is never chosen.
    pub rank: Option<usize>,
}

/// Every item, in the order in which they would be chosen.
pub fn rank(items: &[Item], mood: Mood, responses: &[Response]) -> Vec<Prospect> {
    let nothing = Tries::of(None, responses);
    let tries: BTreeMap<_, _> =
        items.iter().map(|item| (item.id, Tries::of(Some(item.id), responses))).collect();
    // Each tried item, with its number of tries and its mean less what was guessed of it.
    let tried: Vec<_> = (items.iter())
        .filter_map(|item| {
            let Tries { tries, settled, .. } = tries[&item.id];
            Some((item, tries as f32, settled? - guess(item, mood)))
        })
        .collect();
    let level = weighted(
        nothing.settled.unwrap_or(0.5),
        1.0,
        tried.iter().map(|(_, tries, rest)| (*tries, *rest)),
    );

    let mut prospects: Vec<_> = (items.iter())
        .map(|item| {
            let evidence =
                tried.iter().map(|(other, tries, rest)| (tries * kinship(item, other), *rest));
            let expected =
                (guess(item, mood) + weighted(level, GUESS_WEIGHT, evidence)).clamp(0.0, 1.0);
            let so_far = tries[&item.id];
            let verdict = so_far.against(nothing);
            let allowed = item.rating != Some(VETO) && verdict != Verdict::Hinders;
            // The rating counts again here, so that tries never quite drown out the owner.
            let priority = expected + stars(item) + CURIOSITY / (1.0 + so_far.tries as f32).sqrt();
            (
                allowed.then_some(priority),
                Prospect { item: item.id, expected, so_far, verdict, rank: None },
            )
        })
        .collect();
    prospects.sort_by(|(a, _), (b, _)| b.unwrap_or(f32::MIN).total_cmp(&a.unwrap_or(f32::MIN)));
    let place = |(rank, (priority, prospect)): (usize, (Option<f32>, Prospect))| Prospect {
        rank: priority.map(|_| rank),
        ..prospect
    };
    (1..).zip(prospects).map(place).collect()
}

/// Whether it is the turn of playing nothing. `responses` are newest first.
pub fn is_time_to_compare(responses: &[Response], every: u16) -> bool {
    let played = responses.iter().take_while(|response| response.item.is_some()).count();
    every > 0 && played + 1 >= every.into()
}

/// How much better than the dog's usual an item should do, before any try.
fn guess(item: &Item, mood: Mood) -> f32 {
    let fit = match item.kind {
        Kind::Tune => TUNE_FIT,
        // Any other mood that the owner wants soothed is treated as distress.
        _ if (item.mood == Mood::Bored) == (mood == Mood::Bored) => item.weight,
        _ => 1.0 - item.weight,
    };
    FIT * (fit - 0.5) + stars(item)
}

fn stars(item: &Item) -> f32 {
    item.rating.map_or(0.0, |rating| STAR * (f32::from(rating) - 3.0))
}

/// How much a try of `other` says about `item`.
fn kinship(item: &Item, other: &Item) -> f32 {
    if item.id == other.id {
        return 1.0;
    }
    NEIGHBOUR * ((similarity(&item.analysis, &other.analysis) - 1.0) / REACH).exp()
}

/// The mean of `start` and of `values`, each of which comes after its weight.
fn weighted(start: f32, weight: f32, values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let add = |(sum, total), (weight, value): (f32, f32)| (sum + weight * value, total + weight);
    let (sum, total) = values.fold((start * weight, weight), add);
    sum / total
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::soothe::Analysis;

    fn item(id: i64, mood: Mood, sound: f32) -> Item {
        Item {
            id,
            name: String::new(),
            kind: if id == 0 { Kind::Tune } else { Kind::Music },
            bytes: 0,
            seconds: None,
            mood,
            weight: 0.9,
            rating: None,
            analysis: Analysis { sound: (id > 0).then(|| vec![sound]), ..Analysis::default() },
            path: None,
        }
    }

    fn library() -> Vec<Item> {
        let calm = |id, sound| item(id, Mood::Distressed, sound);
        vec![calm(0, 0.0), calm(1, 0.1), calm(2, 0.11), calm(3, 0.5), item(4, Mood::Bored, 0.9)]
    }

    fn times(count: usize, item: Option<i64>, settled: f32) -> Vec<Response> {
        vec![Response { item, settled }; count]
    }

    fn order(items: &[Item], mood: Mood, responses: &[Response]) -> Vec<i64> {
        let chosen = rank(items, mood, responses).into_iter().filter(|each| each.rank.is_some());
        chosen.map(|each| each.item).collect()
    }

    #[test]
    fn at_first_the_mood_and_the_rating_decide_and_the_tune_comes_last() {
        let mut items = library();
        assert_eq!(order(&items, Mood::Bored, &[]), [4, 1, 2, 3, 0]);
        (items[1].rating, items[3].rating) = (Some(1), Some(5));
        assert_eq!(order(&items, Mood::Distressed, &[]), [3, 2, 4, 0]);
    }

    #[test]
    fn what_went_badly_falls_and_takes_its_like_with_it() {
        let responses = [times(4, Some(1), 0.0), times(4, Some(3), 0.8)].concat();
        // Items 2 and 5 are both untried, and differ only in that 2 sounds like 1.
        let items = [library(), vec![item(5, Mood::Distressed, 0.7)]].concat();
        assert_eq!(order(&items, Mood::Distressed, &responses), [3, 5, 2, 4, 0, 1]);
    }

    #[test]
    fn an_item_helps_only_if_the_dog_does_better_than_with_nothing() {
        let verdict = |unaided: Vec<Response>| {
            let responses = [times(8, Some(1), 0.6), unaided].concat();
            let prospects = rank(&library(), Mood::Distressed, &responses);
            prospects
                .into_iter()
                .find(|each| each.item == 1)
                .map(|each| (each.verdict, each.rank.is_some()))
        };
        assert_eq!(verdict(Vec::new()), Some((Verdict::Untested, true)));
        assert_eq!(verdict(times(8, None, 0.55)), Some((Verdict::Unproven, true)));
        assert_eq!(verdict(times(8, None, 0.2)), Some((Verdict::Helps, true)));
        assert_eq!(verdict(times(8, None, 1.0)), Some((Verdict::Hinders, false)));
    }

    #[test]
    fn every_fifth_try_plays_nothing() {
        let mut responses = Vec::new();
        for _ in 0..10 {
            let item = (!is_time_to_compare(&responses, 5)).then_some(1);
            responses.insert(0, Response { item, settled: 0.5 });
        }
        let silent = responses.iter().rev().enumerate().filter(|(_, each)| each.item.is_none());
        assert_eq!(Vec::from_iter(silent.map(|(index, _)| index)), [4, 9]);
        assert!(!is_time_to_compare(&times(9, Some(1), 0.5), 0));
    }
}
