//! Measuring the ranking of soothing items on simulated dogs. How they respond is assumed: there is
//! no public record of real ones.
//!
//! The items are generated pictures and sounds, described by the product's own features. A dog's
//! taste is about how they were generated, which the ranking never sees.

use std::f32::consts::TAU;

use anyhow::Result;
use rand::RngExt;

use super::chance::{normal, seeded};
use super::fit::Seeded;
use super::report::{Report, Row};
use crate::affect::Mood;
use crate::codec::Picture;
use crate::screen::RATE;
use crate::soothe::features::{self, Listener};
use crate::soothe::ranking::{self, Response, Verdict};
use crate::store::soothe::{Analysis, Item, Kind};

const ITEMS: usize = 20;
/// For each dog and mood: a few months of them. The last fifth is held out.
const RESPONSES: usize = 60;
const HELD_OUT: usize = RESPONSES / 5;
/// The standard deviation of a response about what is to be expected of that dog and item.
const NOISE: f32 = 0.12;
const METHODS: [&str; 4] = ["barkline", "the dog's own mean", "most popular", "random"];

/// An item, and how it was made.
struct Made {
    item: Item,
    /// Each from 0 to 1: how busy it is, and its hue or pitch.
    busy: f32,
    tone: f32,
    /// How much more than others all dogs like it, for no reason that shows.
    appeal: f32,
}

/// One dog in one mood.
struct Case {
    mood: Mood,
    /// What is to be expected of each item.
    truth: Vec<f32>,
    known: Vec<Response>,
    held_out: Vec<Response>,
}

pub fn evaluate(dogs: usize) -> Result<Report> {
    let chance = &mut seeded("soothing");
    let made = (0..ITEMS).map(|index| make(index, chance)).collect::<Result<Vec<_>>>()?;
    let items: Vec<_> = made.iter().map(|made| made.item.clone()).collect();
    let moods = [Mood::Bored, Mood::Distressed].repeat(dogs);
    let cases: Vec<_> = moods.into_iter().map(|mood| Case::new(&made, mood, chance)).collect();
    let popular = [Mood::Bored, Mood::Distressed].map(|mood| popularity(&cases, mood));

    let (mut errors, mut choices) = ([(); 4].map(|()| Vec::new()), [(); 4].map(|()| Vec::new()));
    for case in &cases {
        let mut ours = vec![0.0; ITEMS];
        for prospect in ranking::rank(&items, case.mood, &case.known) {
            ours[prospect.item as usize] = prospect.expected;
        }
        let predictions = [
            ours,
            vec![mean(case.known.iter().map(|response| response.settled)); ITEMS],
            popular[usize::from(case.mood != Mood::Bored)].clone(),
            (0..ITEMS).map(|_| chance.random()).collect(),
        ];
        for (method, predicted) in predictions.iter().enumerate() {
            let error = |response: &Response| {
                response.settled - predicted[response.item.unwrap_or_default() as usize]
            };
            errors[method].extend(case.held_out.iter().map(error));
            let best = (0..ITEMS).max_by(|a, b| predicted[*a].total_cmp(&predicted[*b]));
            choices[method].push(case.truth[best.unwrap_or_default()]);
        }
    }

    let mut report = Report::default();
    for (method, errors) in METHODS.iter().zip(&errors) {
        let accuracies: Vec<_> = errors.iter().map(|error| 1.0 - error.abs()).collect();
        let row = averaged(&format!("Simulated: normalised MAE accuracy, {method}"), &accuracies);
        report.add(if *method == METHODS[0] {
            row.reference("the paper, with people: 87%")
        } else {
            row
        });
    }
    // The dog's own mean is the same for every item, and so chooses none.
    for method in [0, 2, 3] {
        report.add(averaged(
            &format!("Simulated: calm with the first choice of {}", METHODS[method]),
            &choices[method],
        ));
    }
    report.add(called_helpful(&items, 0.0, dogs, chance).lower_is_better());
    report.add(called_helpful(&items, 0.3, dogs, chance));
    Ok(report)
}

impl Case {
    fn new(made: &[Made], mood: Mood, chance: &mut Seeded) -> Self {
        let anyway = chance.random_range(0.2..0.6);
        // Most dogs want more going on when bored than when distressed, but not all.
        let busy = if mood == Mood::Bored { 0.7 } else { 0.2 } + spread(0.25, chance);
        let (tone, for_sound) = (chance.random::<f32>(), spread(0.08, chance));
        let expect = |made: &Made| {
            let fit =
                0.25 - 0.45 * (made.busy - busy).abs() + 0.08 * (TAU * (made.tone - tone)).cos();
            let sense = if made.item.kind == Kind::Music { for_sound } else { -for_sound };
            (anyway + fit + sense + made.appeal + spread(0.06, chance)).clamp(0.0, 1.0)
        };
        let truth: Vec<_> = made.iter().map(expect).collect();
        let mut known: Vec<_> = (0..RESPONSES)
            .map(|_| {
                let index = chance.random_range(0..ITEMS);
                respond(Some(index as i64), truth[index], chance)
            })
            .collect();
        let held_out = known.split_off(RESPONSES - HELD_OUT);
        Self { mood, truth, known, held_out }
    }
}

/// Each item's mean over all dogs.
fn popularity(cases: &[Case], mood: Mood) -> Vec<f32> {
    let known = || cases.iter().filter(|case| case.mood == mood).flat_map(|case| &case.known);
    let of = |id| {
        mean(known().filter(|response| response.item == Some(id)).map(|response| response.settled))
    };
    (0..ITEMS as i64).map(of).collect()
}

/// How often an item that adds `effect` for a dog that mostly settles anyway is said to help, at
/// any time in fifty tries.
fn called_helpful(items: &[Item], effect: f32, dogs: usize, chance: &mut Seeded) -> Row {
    let is_called = |_: &usize| {
        let (anyway, mut responses) = (chance.random_range(0.3..0.7), Vec::new());
        (0..50).any(|_| {
            let item = (!ranking::is_time_to_compare(&responses, 5)).then_some(0);
            let day = anyway + spread(NOISE, chance) + item.map_or(0.0, |_| effect);
            responses.insert(0, respond(item, day, chance));
            ranking::rank(&items[..1], Mood::Distressed, &responses)[0].verdict == Verdict::Helps
        })
    };
    let title =
        format!("Simulated: an item that adds {:.0} points is said to help", effect * 100.0);
    Row::share(&key(&title), &title, (0..dogs).filter(is_called).count(), dogs)
}

fn respond(item: Option<i64>, expected: f32, chance: &mut Seeded) -> Response {
    Response { item, settled: (expected + spread(NOISE, chance)).clamp(0.0, 1.0) }
}

fn make(index: usize, chance: &mut Seeded) -> Result<Made> {
    let (busy, tone) = (chance.random::<f32>(), chance.random::<f32>());
    let (kind, analysis) = match index % 2 {
        0 => (
            Kind::Picture,
            Analysis { look: Some(features::look(&stripes(busy, tone))?), ..Analysis::default() },
        ),
        _ => (Kind::Music, Analysis { sound: beats(busy, tone).features(), ..Analysis::default() }),
    };
    let (mood, weight) = features::suits(kind, &analysis);
    let (id, name) = (index as i64, String::new());
    let item = Item {
        id,
        name,
        kind,
        bytes: 0,
        seconds: None,
        mood,
        weight,
        rating: None,
        analysis,
        path: None,
    };
    Ok(Made { item, busy, tone, appeal: spread(0.04, chance) })
}

fn stripes(busy: f32, tone: f32) -> Picture {
    let pixel = |at: u32| {
        let dark = (((at % 180) as f32 * busy * 0.15) as u32).is_multiple_of(2);
        [0.0, 1.0, 2.0].map(|part: f32| {
            let colour = 0.6 + (0.1 + 0.3 * busy) * (TAU * (tone - part / 3.0)).cos();
            (colour * if dark { 160.0 } else { 255.0 }) as u8
        })
    };
    Picture::from_rgb(180, 100, &Vec::from_iter((0..180 * 100).flat_map(pixel)))
}

fn beats(busy: f32, tone: f32) -> Listener {
    let sample = |at: u32| {
        let time = at as f32 / RATE as f32;
        (-(time * (1.0 + 4.0 * busy)).fract() * 5.0 * busy).exp()
            * (TAU * 150.0 * (3.0 * tone).exp2() * time).sin()
    };
    let mut listener = Listener::default();
    listener.push(&Vec::from_iter((0..3 * RATE).map(sample)));
    listener
}

fn spread(deviation: f32, chance: &mut Seeded) -> f32 {
    deviation * normal(chance) as f32
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    features::mean(values).unwrap_or(0.5)
}

fn averaged(title: &str, values: &[f32]) -> Row {
    let centre = mean(values.iter().copied());
    let variance = mean(values.iter().map(|value| (value - centre).powi(2)));
    let (centre, reach) =
        (f64::from(centre), 1.96 * f64::from(variance / values.len() as f32).sqrt());
    Row::new(
        &key(title),
        title,
        centre,
        (centre - reach, centre + reach),
        format!("mean of {}", values.len()),
    )
}

fn key(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).skip(1);
    format!("soothe.{}", words.collect::<Vec<_>>().join("-").to_lowercase())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_ranking_beats_every_baseline_and_does_not_take_settling_anyway_for_help() {
        let values: Vec<_> =
            super::evaluate(30).unwrap().rows.iter().map(|row| row.value).collect();
        let [ours, own_mean, popular, random, chosen, popular_choice, _, useless, useful] =
            values[..]
        else {
            panic!("{values:?}");
        };
        assert!(ours > own_mean && ours > popular && popular > random, "{values:?}");
        assert!(chosen > popular_choice && useless < 0.1 && useful > 0.8, "{values:?}");
    }
}
