//! Absences added up by day or by week.

use anyhow::Result;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Spent, Summarised, Summary};

/// Up to this many weeks are shown day by day, so that a new household sees a trend at once.
const MAX_DAILY_WEEKS: u16 = 4;

/// The absences that began in some days. A figure is `None` where nothing was observed to give it.
#[derive(Debug, Serialize)]
pub struct Period {
    pub start: Date,
    pub days: u16,
    pub absences: usize,
    pub spent: Spent,
    pub vocal_seconds_per_hour: Option<f64>,
    /// The absences in which the dog was seen to settle, and the median time that it took in those.
    pub settled: usize,
    pub settled_after: Option<u32>,
    /// The median, over the absences that had a whine, bark or howl.
    pub first_call: Option<u32>,
}

/// The first day of the `weeks` that end with `today`.
pub fn first_day(today: Date, weeks: u16) -> Result<Date> {
    Ok(today.checked_sub((i64::from(weeks) * 7 - 1).days())?)
}

/// The `weeks` that end with `today`, oldest first.
pub fn periods(
    absences: &[Summarised],
    zone: &TimeZone,
    today: Date,
    weeks: u16,
) -> Result<Vec<Period>> {
    by_days(absences, zone, today, weeks, if weeks <= MAX_DAILY_WEEKS { 1 } else { 7 })
}

/// The same, in periods of `days` each.
pub fn by_days(
    absences: &[Summarised],
    zone: &TimeZone,
    today: Date,
    weeks: u16,
    days: u16,
) -> Result<Vec<Period>> {
    let first = first_day(today, weeks)?;
    let starts: Vec<_> =
        first.series(i64::from(days).days()).take_while(|day| *day <= today).collect();
    let mut groups = vec![Vec::new(); starts.len()];
    for Summarised { absence, summary } in absences {
        let day = zone.to_datetime(absence.start).date();
        if (first..=today).contains(&day) {
            groups[starts.partition_point(|start| *start <= day) - 1].push(summary);
        }
    }
    Ok(starts
        .into_iter()
        .zip(groups)
        .map(|(start, group)| Period::new(start, days, &group))
        .collect())
}

impl Period {
    fn new(start: Date, days: u16, summaries: &[&Summary]) -> Self {
        let mut spent = Spent::default();
        summaries.iter().for_each(|summary| spent += summary.spent);
        let settlings: Vec<_> =
            summaries.iter().filter_map(|summary| summary.settled_after).collect();
        let hours = f64::from(spent.observed()) / 3600.0;
        Self {
            start,
            days,
            absences: summaries.len(),
            spent,
            vocal_seconds_per_hour: (hours > 0.0).then(|| f64::from(spent.vocal) / hours),
            settled: settlings.len(),
            settled_after: median(settlings),
            first_call: median(
                summaries.iter().filter_map(|summary| summary.first_call()).collect(),
            ),
        }
    }
}

fn median(mut values: Vec<u32>) -> Option<u32> {
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}
