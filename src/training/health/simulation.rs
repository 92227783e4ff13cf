//! Simulated dogs. How they vary is assumed, not measured: there is no public record of this kind.
//!
//! Each has levels and a steadiness of its own, days that resemble the day before, livelier
//! weekends, an odd day now and then, and days that are missed or half observed.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use rand::RngExt;

use crate::health::{Assessment, Chart, Diary, Sign};
use crate::store::dog::Dog;
use crate::store::health::{CollarDay, Quarter};
use crate::training::chance::{normal, seeded};
use crate::training::fit::Seeded;
use crate::training::report::Row;

/// A Monday.
const FIRST_DAY: Date = date(2026, 1, 5);
const YEAR: usize = 365;
const FLAG_WITHIN: usize = 3;
/// How much of a day's deviation carries over to the next.
const CARRY_OVER: f64 = 0.3;
/// The shares of days that are odd (three times the deviation), missed, and half observed.
const ODD: f64 = 0.02;
const MISSED: f64 = 0.03;
const HALF: f64 = 0.15;

/// The factors by which a sign is changed for good. The last two are near the daily variation.
const CHANGES: [(Sign, f64); 9] = [
    (Sign::Scratching, 2.5),
    (Sign::Licking, 3.0),
    (Sign::Swallowing, 0.5),
    (Sign::Swallowing, 1.8),
    (Sign::Sleep, 0.7),
    (Sign::Activity, 0.3),
    (Sign::Activity, 3.0),
    (Sign::Scratching, 1.5),
    (Sign::Activity, 0.6),
];

pub fn evaluate(dogs: usize) -> Vec<Row> {
    let mut rows = Vec::from([true, false].map(|collar| false_flags(collar, dogs)));
    rows.extend(CHANGES.map(|(sign, factor)| caught(sign, factor, dogs)));
    rows
}

fn false_flags(collar: bool, dogs: usize) -> Row {
    let source = if collar { "collar" } else { "camera" };
    let mut chance = seeded(source);
    let flags = (0..dogs).map(|_| {
        let days = live(collar, YEAR, None, &mut chance);
        let verdicts: Vec<_> = days.iter().filter_map(|day| day.see_vet).collect();
        verdicts.chunk_by(bool::eq).filter(|run| run[0]).count()
    });
    let title = format!("Simulated, {source}: healthy dog told to see a vet");
    Row::per_year(&format!("health.false-{source}"), &title, flags.sum(), dogs as f64).at_most(1.0)
}

fn caught(sign: Sign, factor: f64, dogs: usize) -> Row {
    let key = format!("health.{}-{factor}", sign.name());
    let mut chance = seeded(&key);
    let is_caught = |_: &usize| {
        // Monday to Wednesday, so that the camera has three working days to see it on.
        let from = 7 * chance.random_range(4..13) + chance.random_range(0..3);
        let change = Change { sign, factor, from };
        let days = live(sign != Sign::Activity, from + FLAG_WITHIN, Some(change), &mut chance);
        days.iter().any(|day| day.date >= nth(from) && day.see_vet == Some(true))
    };
    let title = format!("Simulated, {} x{factor}: flagged within {FLAG_WITHIN} days", sign.name());
    Row::share(&key, &title, (0..dogs).filter(is_caught).count(), dogs)
}

#[derive(Clone, Copy)]
struct Change {
    sign: Sign,
    factor: f64,
    from: usize,
}

fn nth(day: usize) -> Date {
    FIRST_DAY + (day as i64).days()
}

fn live(collar: bool, days: usize, change: Option<Change>, chance: &mut Seeded) -> Vec<Assessment> {
    let mut habit = |sign, level, deviation| Habit::new(sign, level, deviation, change, chance);
    let mut counts = [
        habit(Sign::Scratching, 10.0..45.0, 0.1..0.25),
        habit(Sign::Licking, 2.0..6.5, 0.1..0.25),
        habit(Sign::Swallowing, 36.0..54.0, 0.06..0.15),
        habit(Sign::Sleep, 12.5..15.0, 0.03..0.07),
    ];
    let mut activity = habit(Sign::Activity, 0.06..0.2, 0.12..0.25);
    let mut diary = Diary::new(Dog::default(), TimeZone::UTC, Vec::new());
    for day in 0..days {
        let (missed, half) = (chance.random_bool(MISSED), chance.random_bool(HALF));
        if collar {
            let values = counts.each_mut().map(|habit| habit.next(day, chance));
            if !missed {
                diary.add_counts(&collar_day(day, values, half));
            }
        } else {
            let active = activity.next(day, chance);
            let hours =
                if half { [8..12, 13..17][chance.random_range(0..2)].clone() } else { 8..17 };
            if !missed && day % 7 < 5 {
                hours.for_each(|hour| watch_hour(&mut diary, day, hour, active, chance));
            }
        }
    }
    let mut chart = Chart::default();
    diary.into_days().map(|day| chart.assess(day)).collect()
}

fn collar_day(day: usize, [scratches, licks, swallows, sleep]: [f64; 4], half: bool) -> CollarDay {
    CollarDay {
        date: nth(day),
        scratches_per_hour: Some(scratches.round()),
        licks_per_hour: Some(licks.round()),
        swallows_per_hour: Some(swallows.round()),
        sleep_hours: Some(if half { sleep / 2.0 } else { sleep }),
        hours_worn: half.then_some(12.0),
        ..CollarDay::default()
    }
}

/// The dog is liveliest after it is left, sleeps through midday, and is out of view for a part.
fn watch_hour(diary: &mut Diary, day: usize, hour: i8, active: f64, chance: &mut Seeded) {
    let rhythm = [2.2, 1.4, 0.8, 0.5, 0.4, 0.5, 0.7, 1.0, 1.5][hour as usize - 8];
    let share = (active * rhythm * (0.3 * normal(chance)).exp()).min(1.0);
    let (seen, vocal) = (chance.random_range(2000.0..3500.0), 5.0 * normal(chance).exp());
    let start =
        TimeZone::UTC.to_timestamp(nth(day).at(hour, 0, 0, 0)).expect("the year is in range");
    diary.add_camera(Quarter {
        start,
        sums: [seen * (1.0 - share), seen * share, vocal, 3500.0 - seen],
    });
    let visits = (0..6).filter(|_| chance.random_bool(0.08)).count();
    diary.add_bowl(Quarter { start, sums: [3600.0, visits as f64] });
}

struct Habit {
    level: f64,
    /// The standard deviation of the value's logarithm.
    deviation: f64,
    yesterday: f64,
    change: Option<Change>,
}

impl Habit {
    fn new(
        sign: Sign,
        level: Range<f64>,
        deviation: Range<f64>,
        change: Option<Change>,
        chance: &mut Seeded,
    ) -> Self {
        Self {
            level: chance.random_range(level),
            deviation: chance.random_range(deviation),
            yesterday: normal(chance),
            change: change.filter(|change| change.sign == sign),
        }
    }

    fn next(&mut self, day: usize, chance: &mut Seeded) -> f64 {
        self.yesterday =
            CARRY_OVER * self.yesterday + (1.0 - CARRY_OVER.powi(2)).sqrt() * normal(chance);
        let odd = if chance.random_bool(ODD) { 3.0 } else { 1.0 };
        let weekend = if day % 7 >= 5 { 0.5 } else { 0.0 };
        let factor =
            self.change.filter(|change| day >= change.from).map_or(1.0, |change| change.factor);
        self.level * factor * (self.deviation * (odd * self.yesterday + weekend)).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn healthy_dogs_are_flagged_less_than_once_a_year() {
        for collar in [true, false] {
            let row = false_flags(collar, 40);
            assert!(row.value < 1.0, "{row:?}");
        }
    }

    #[test]
    fn a_lasting_change_is_flagged_within_three_days() {
        for (sign, factor) in
            [(Sign::Scratching, 2.5), (Sign::Swallowing, 0.5), (Sign::Activity, 0.3)]
        {
            let row = caught(sign, factor, 15);
            assert!(row.value >= 0.8, "{row:?}");
        }
    }
}
