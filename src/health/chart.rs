//! Scoring a dog's days in order, each with its range, its reasons and what was not seen.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use jiff::civil::Date;
use serde::Serialize;

use super::baseline::{Departure, MIN_DAYS, Track};
use super::day::MIN_HOURS;
use super::memory::{self, MARKED, MILD, NONE};
use super::tables::{self, ramp};
use super::{Class, Day, Sign};
use crate::affect::spell_out;
use crate::store::health::CollarDay;

/// This score or less says "see a vet".
pub const SEE_VET: u8 = 5;

/// Fewer of the collar's four signs cannot vouch for a dog.
const ENOUGH_COUNTS: usize = 3;
/// One odd day grows into a mild concern between these numbers of spreads, and never into more.
const ODD_DAY: (f64, f64) = (2.5, 4.0);
/// The range allows for a count being off by this share, and a departure by this many spreads.
const COUNT_ERROR: f64 = 0.1;
const DEPARTURE_ERROR: f64 = 1.0;
/// It allows a lasting change this much more or less concern.
const CHANGE_ERROR: f64 = 0.3;
/// Less concern than this is not given as a reason.
const WORTH_SAYING: f64 = 0.2;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assessment {
    pub date: Date,
    /// This and the next two are `None` when there is too little to go on.
    pub score: Option<u8>,
    pub see_vet: Option<bool>,
    /// The lowest and highest score that the day's figures allow.
    pub range: Option<[u8; 2]>,
    /// Sentences, the weightiest first.
    pub reasons: Vec<String>,
    /// What could not be seen or judged, in sentences.
    pub unseen: Vec<String>,
    pub signs: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub sign: Sign,
    pub value: f64,
    /// The word of the paper's tables, for a collar's count.
    pub grade: Option<&'static str>,
    /// What this dog's baseline expected of the day.
    pub usual: Option<f64>,
    /// The first day of a lasting change from that.
    pub changed_since: Option<Date>,
    /// From 0 for none, through mild and marked, to 3 for severe.
    pub concern: f64,
    /// The least and most concern that the figure allows.
    #[serde(skip)]
    bounds: [f64; 2],
    /// It is far from the baseline, on this day at least.
    #[serde(skip)]
    odd: bool,
}

impl Finding {
    fn new(sign: Sign, value: f64, class: Class, departure: Option<Departure>) -> Self {
        let changed_since = departure.and_then(|departure| departure.since);
        // Sound alone never means that a dog is ill.
        let lasting = if sign == Sign::Vocalising { MILD } else { MARKED };
        let by_baseline = |error: f64| match departure {
            _ if changed_since.is_some() => lasting + error * CHANGE_ERROR,
            Some(Departure { spreads, .. }) if sign.worries(spreads > 0.0) => {
                MILD * ramp(spreads.abs() + error * DEPARTURE_ERROR, ODD_DAY.0, ODD_DAY.1)
            }
            _ => NONE,
        };
        let by_table = |error: f64| {
            let graded = tables::grade(sign, value * (1.0 + error * COUNT_ERROR), class);
            graded.map_or(NONE, |(_, concern)| concern)
        };
        let [under, exact, over] = [-1.0, 0.0, 1.0].map(by_table);
        Self {
            sign,
            value,
            grade: tables::grade(sign, value, class).map(|(word, _)| word),
            usual: departure.map(|departure| (departure.usual * 1e4).round() / 1e4),
            changed_since,
            concern: exact.max(by_baseline(0.0)),
            bounds: [
                under.min(exact).min(over).max(by_baseline(-1.0)),
                under.max(exact).max(over).max(by_baseline(1.0)),
            ],
            odd: by_baseline(0.0) > NONE,
        }
    }

    /// Whether it is a lasting change that is, by itself, a reason to see a vet.
    pub fn is_lasting_fall(&self) -> bool {
        self.changed_since.is_some() && self.sign != Sign::Vocalising
    }

    fn is_judged(&self) -> bool {
        self.grade.is_some() || self.usual.is_some()
    }

    /// Such as "Scratching: 130 an hour (often), above this dog's usual 31 since 3 March".
    pub fn describe(&self) -> String {
        let sign = self.sign;
        let mut text = format!("{}: {} {}", sign.title(), sign.figure(self.value), sign.unit());
        match self.grade {
            Some(grade @ ("average" | "deep sleep")) if !self.odd => {
                text += &format!(" (at the edge of {grade})");
            }
            Some(grade) => text += &format!(" ({grade})"),
            None => {}
        }
        if let Some(usual) = self.usual.filter(|_| self.odd) {
            let side = if self.value > usual { "above" } else { "below" };
            text += &format!(", {side} this dog's usual {}", sign.figure(usual));
        }
        if let Some(since) = self.changed_since {
            text += &format!(" since {}", since.strftime("%-d %B"));
        }
        text
    }
}

/// One dog's baselines.
#[derive(Default)]
pub struct Chart(BTreeMap<Sign, Track>);

impl Chart {
    /// Days must come in order. A date that comes again is scored afresh, and replaces the first.
    pub fn assess(&mut self, day: Day) -> Assessment {
        let Day { date, class, readings, collar_gaps } = day;
        let (mut signs, mut gaps) = (Vec::new(), Vec::new());
        for (sign, reading) in readings {
            if reading.hours() < MIN_HOURS {
                let observed = spell_out(Duration::from_secs_f64(reading.hours() * 3600.0));
                gaps.push((
                    sign,
                    format!("observed for only {observed}, of the {MIN_HOURS} hours needed"),
                ));
                continue;
            }
            let (track, value) = (self.0.entry(sign).or_default(), reading.value());
            let finding = Finding::new(sign, value, class, track.push(sign, date, reading));
            match track.learned() {
                _ if finding.is_judged() => {}
                days @ ..MIN_DAYS => {
                    gaps.push((
                        sign,
                        format!("still learning what is usual ({days} of {MIN_DAYS} days)"),
                    ));
                }
                _ => gaps.push((sign, "not yet known for these hours of the day".into())),
            }
            signs.push(finding);
        }
        let no_collar =
            "Scratching, licking, swallowing and sleep: there are no counts from a collar.";
        let mut unseen = collar_gaps.unwrap_or_else(|| vec![no_collar.into()]);
        unseen.extend(gaps.chunk_by(|a, b| a.1 == b.1).map(sentence));

        let scores = score(&signs);
        Assessment {
            date,
            score: scores.map(|(score, _)| score),
            see_vet: scores.map(|(score, _)| score <= SEE_VET),
            range: scores.map(|(_, range)| range),
            reasons: reasons(&signs, scores.is_some()),
            unseen,
            signs,
        }
    }
}

/// Scores each row against that dog's earlier rows, and keeps the order given.
pub fn assess_rows(rows: &[&CollarDay]) -> Vec<Assessment> {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|index| rows[*index].date);
    let mut charts: HashMap<String, Chart> = HashMap::new();
    let assess = |index: usize| {
        let mut day = Day::new(rows[index].date, Class::default());
        day.add_counts(rows[index]);
        (index, charts.entry(rows[index].dog.to_ascii_lowercase()).or_default().assess(day))
    };
    order.into_iter().map(assess).collect::<BTreeMap<_, _>>().into_values().collect()
}

fn score(signs: &[Finding]) -> Option<(u8, [u8; 2])> {
    let counts = signs.iter().filter(|finding| finding.grade.is_some()).count();
    let recall = |concern: fn(&Finding) -> f64, unseen: f64| {
        let concerns: Vec<_> = signs.iter().map(concern).chain([unseen]).collect();
        memory::recall(&concerns).round() as u8
    };
    let score = recall(|finding| finding.concern, NONE);
    let movement = signs.iter().any(|finding| {
        matches!(finding.sign, Sign::Motion | Sign::Activity) && finding.is_judged()
    });
    // More signs could only lower a score, so a little is enough to say "see a vet".
    (counts >= ENOUGH_COUNTS || movement || score <= SEE_VET).then(|| {
        let unseen = if counts < Sign::COLLAR.len() { MILD } else { NONE };
        let lowest = recall(|finding| finding.bounds[1], unseen);
        (score, [lowest, recall(|finding| finding.bounds[0], NONE)])
    })
}

fn reasons(signs: &[Finding], scored: bool) -> Vec<String> {
    let mut notable: Vec<_> = signs.iter().filter(|sign| sign.concern >= WORTH_SAYING).collect();
    notable.sort_by(|a, b| b.concern.total_cmp(&a.concern));
    let mut reasons: Vec<_> = notable.iter().map(|finding| finding.describe() + ".").collect();
    if !scored {
        reasons.insert(0, "There is too little to go on.".into());
    } else if reasons.is_empty() {
        reasons.push("Everything that was measured is in its usual range.".into());
    }
    reasons
}

/// One sentence for signs that share a gap.
fn sentence(gaps: &[(Sign, String)]) -> String {
    let others = gaps[1..].iter().map(|(sign, _)| format!(", {}", sign.title().to_lowercase()));
    format!("{}{}: {}.", gaps[0].0.title(), others.collect::<String>(), gaps[0].1)
}
