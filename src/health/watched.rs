//! Days from what was watched a quarter of an hour at a time: cameras, the bowl and raw motion.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::day::{Part, SETTINGS};
use super::{Class, Day, Sign};
use crate::store::dog::Dog;
use crate::store::health::{CollarDay, Quarter};

const HOUR: f64 = 3600.0;

/// Gathers one dog's days.
pub struct Diary {
    dog: Dog,
    zone: TimeZone,
    /// When the dog was alone, in order.
    absences: Vec<Range<Timestamp>>,
    days: BTreeMap<Date, Day>,
}

impl Diary {
    pub fn new(dog: Dog, zone: TimeZone, absences: Vec<Range<Timestamp>>) -> Self {
        Self { dog, zone, absences, days: BTreeMap::new() }
    }

    pub fn add_counts(&mut self, counts: &CollarDay) {
        self.day(counts.date).add_counts(counts);
    }

    pub fn add_camera(&mut self, Quarter { start, sums }: Quarter<4>) {
        let [resting, active, vocal, out_of_view] = sums.map(|seconds| seconds / HOUR);
        let seen = resting + active;
        self.add(Sign::Rest, start, resting, seen);
        self.add(Sign::Activity, start, active, seen);
        self.add(Sign::Vocalising, start, vocal, seen + vocal + out_of_view);
    }

    pub fn add_bowl(&mut self, Quarter { start, sums: [watched, visits] }: Quarter<2>) {
        self.add(Sign::Bowl, start, visits, watched / HOUR);
    }

    pub fn add_motion(&mut self, Quarter { start, sums: [resting, active] }: Quarter<2>) {
        self.add(Sign::Motion, start, active / HOUR, (resting + active) / HOUR);
    }

    /// The day of that date, which is begun if need be.
    pub fn day(&mut self, date: Date) -> &mut Day {
        self.days.entry(date).or_insert_with(|| Day::new(date, Class::of(&self.dog, date)))
    }

    /// Oldest first.
    pub fn into_days(self) -> impl Iterator<Item = Day> {
        self.days.into_values()
    }

    fn add(&mut self, sign: Sign, start: Timestamp, amount: f64, hours: f64) {
        if hours > 0.0 {
            let local = self.zone.to_datetime(start);
            let next = self.absences.partition_point(|absence| absence.end <= start);
            let alone = self.absences.get(next).is_some_and(|absence| absence.contains(&start));
            let setting = local.hour() as usize / 2 + usize::from(alone) * SETTINGS / 2;
            let reading = self.day(local.date()).readings.entry(sign).or_default();
            reading.add(Part { setting, amount, hours });
        }
    }
}
