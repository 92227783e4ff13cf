//! One day's signs, from whichever source.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{Class, Sign};
use crate::store::health::CollarDay;

/// A sign observed for fewer hours than this says too little about the day.
pub(super) const MIN_HOURS: f64 = 2.0;
/// A collar that was off for longer may have missed a good part of the dog's sleep.
const WORN_FOR_SLEEP: f64 = 22.0;

/// The settings that are told apart: twelve times of day, each with the dog alone or in company.
pub(super) const SETTINGS: usize = 24;

/// A sign as it was observed in one setting.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Part {
    pub setting: usize,
    /// The value times the hours.
    pub amount: f64,
    pub hours: f64,
}

/// A sign through a day. Its value is a rate or a share, so it does not shrink with the time observed.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading(pub Vec<Part>);

impl Reading {
    pub fn add(&mut self, part: Part) {
        match self.0.iter_mut().find(|known| known.setting == part.setting) {
            Some(known) => {
                known.amount += part.amount;
                known.hours += part.hours;
            }
            None => self.0.push(part),
        }
    }

    pub fn hours(&self) -> f64 {
        self.0.iter().map(|part| part.hours).sum()
    }

    pub fn value(&self) -> f64 {
        // Rounding keeps a count that is exactly on a table's boundary there.
        (self.0.iter().map(|part| part.amount).sum::<f64>() / self.hours() * 1e6).round() / 1e6
    }
}

#[derive(Clone, Debug)]
pub struct Day {
    pub date: Date,
    pub class: Class,
    pub(super) readings: BTreeMap<Sign, Reading>,
    /// What a collar left out, in sentences. `None` if none reported.
    pub(super) collar_gaps: Option<Vec<String>>,
}

impl Day {
    pub fn new(date: Date, class: Class) -> Self {
        Self { date, class, readings: BTreeMap::new(), collar_gaps: None }
    }

    pub fn add_counts(&mut self, counts: &CollarDay) {
        self.class = self.class.with(counts.weight_kg, counts.age_years);
        let hours = counts.hours_worn.unwrap_or(24.0);
        let values = [
            counts.scratches_per_hour,
            counts.licks_per_hour,
            counts.swallows_per_hour,
            counts.sleep_hours,
        ];
        let gaps = self.collar_gaps.insert(Vec::new());
        for (sign, value) in Sign::COLLAR.into_iter().zip(values) {
            match value {
                None => gaps.push(format!("{}: the collar gave no figure.", sign.title())),
                Some(_) if sign == Sign::Sleep && hours < WORN_FOR_SLEEP => {
                    gaps.push(format!("Sleep: the collar was worn for only {hours} hours."));
                }
                Some(value) => {
                    let whole = Part { setting: 0, amount: value * hours, hours };
                    self.readings.insert(sign, Reading(vec![whole]));
                }
            }
        }
    }
}
