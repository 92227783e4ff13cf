//! The rules for a day of collar counts, by whichever way it arrives.

use anyhow::{Context, Result, ensure};
use icu_normalizer::ComposingNormalizerBorrowed;
use jiff::civil::Date;

use super::baseline::days_between;
use crate::store::health::CollarDay;

/// Keeps a name to a line on a phone, and to a sane label in the metrics.
const MAX_NAME_CHARS: usize = 60;
/// Once a second, all day. More is a daily total, or a fault.
const MAX_RATE: f64 = 3600.0;

pub(super) struct Figure {
    pub name: &'static str,
    pub most: f64,
    pub of: fn(&mut CollarDay) -> &mut Option<f64>,
}

/// The first four are the counts, which a sheet must have columns for.
pub(super) const FIGURES: [Figure; 7] = [
    Figure { name: "scratches_per_hour", most: MAX_RATE, of: |day| &mut day.scratches_per_hour },
    Figure { name: "licks_per_hour", most: MAX_RATE, of: |day| &mut day.licks_per_hour },
    Figure { name: "swallows_per_hour", most: MAX_RATE, of: |day| &mut day.swallows_per_hour },
    Figure { name: "sleep_hours", most: 24.0, of: |day| &mut day.sleep_hours },
    Figure { name: "hours_worn", most: 24.0, of: |day| &mut day.hours_worn },
    Figure { name: "weight_kg", most: 150.0, of: |day| &mut day.weight_kg },
    Figure { name: "age_years", most: 35.0, of: |day| &mut day.age_years },
];

/// On one line, with accents composed, so that a name is the same dog whichever system saved it.
pub fn name(typed: &str) -> Result<String> {
    let words = typed.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    ensure!(!line.is_empty(), "the dog has no name");
    ensure!(
        line.chars().count() <= MAX_NAME_CHARS,
        "the dog's name is over {MAX_NAME_CHARS} characters long"
    );
    Ok(ComposingNormalizerBorrowed::new_nfc().normalize(&line).into_owned())
}

/// The day with its name tidied, if every figure is possible.
pub fn checked(mut day: CollarDay) -> Result<CollarDay> {
    day.dog = name(&day.dog)?;
    for Figure { name, most, of } in FIGURES {
        if let Some(value) = *of(&mut day) {
            ensure!(
                (0.0..=most).contains(&value),
                "{name} is {value}, but must be from 0 to {most}"
            );
        }
    }
    Ok(day)
}

/// A collar in another time zone may be a day ahead.
pub fn check_past(date: Date, today: Date) -> Result<()> {
    ensure!(days_between(today, date) <= 1, "{date} is in the future");
    Ok(())
}

/// Reads one day, or a list of them. Those that name no dog are `own`'s.
pub fn from_json(json: &[u8], own: &str, today: Date) -> Result<Vec<CollarDay>> {
    let days = match json.trim_ascii_start().first() {
        Some(b'[') => serde_json::from_slice(json)?,
        _ => vec![serde_json::from_slice(json)?],
    };
    let check = |(number, mut day): (usize, CollarDay)| {
        if day.dog.is_empty() {
            day.dog = own.into();
        }
        check_past(day.date, today).and(checked(day)).with_context(|| format!("day {number}"))
    };
    (1..).zip(days).map(check).collect()
}
