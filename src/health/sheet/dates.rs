//! Dates as spreadsheets write them, in whichever country.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use jiff::ToSpan;
use jiff::civil::{Date, date};
use serde::Deserialize;

use super::{plain, quoted};

/// A spreadsheet counts days from here.
const SERIAL_ZERO: Date = date(1899, 12, 30);
/// Outside these years it is some other number, or a slip.
const YEARS: RangeInclusive<i16> = 1990..=2100;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    /// The order that the dates show, each given with its line. It fails if that matters and they
    /// show neither, or both.
    pub(super) fn infer<'a>(cells: impl Iterator<Item = (u64, &'a str)>) -> Result<Self> {
        let (mut day_first, mut month_first, mut doubtful) = (false, false, None);
        for (line, cell) in cells {
            match (read(cell, Self::DayFirst), read(cell, Self::MonthFirst)) {
                (Some(_), None) => day_first = true,
                (None, Some(_)) => month_first = true,
                (Some(a), Some(b)) if a != b => doubtful = doubtful.or(Some((line, cell, a, b))),
                _ => {}
            }
        }
        match doubtful {
            Some((line, cell, a, b)) if day_first == month_first => bail!(
                "line {line}: the date {} could be {} or {}: write dates as {a}, or choose with \
                 `--dates day-first` or `--dates month-first`",
                quoted(cell),
                a.strftime("%-d %B"),
                b.strftime("%-d %B")
            ),
            _ if month_first && !day_first => Ok(Self::MonthFirst),
            _ => Ok(Self::DayFirst),
        }
    }
}

pub(super) fn parse(cell: &str, order: DateOrder) -> Result<Date> {
    read(cell, order).context("it is not a date such as 2026-03-31")
}

fn read(cell: &str, order: DateOrder) -> Option<Date> {
    let text = plain(cell);
    // A time of day, and any zone after it, is dropped: the date as written is the collar's day.
    let text = text.split_once(':').map_or(&*text, |(with_hour, _)| {
        with_hour.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['t', ' '])
    });
    let is_weekday = |part: &str| WEEKDAYS.iter().any(|day| part.starts_with(day));
    let parts = text.split([' ', '-', '/', '.', ',', '年', '月', '日']);
    let parts: Vec<_> = parts.filter(|part| !part.is_empty() && !is_weekday(part)).collect();
    let found = match parts[..] {
        [digits] if digits.len() == 8 => Date::strptime("%Y%m%d", digits).ok(),
        [serial] | [serial, _] if serial.len() == 5 => {
            SERIAL_ZERO.checked_add(i64::from(serial.parse::<u16>().ok()?).days()).ok()
        }
        [year, month, day] if is_year(year) => civil(year, month, day),
        [month, day, year] if named(month).is_some() => civil(year, month, day),
        // Nobody puts the month first with dots.
        [day, month, year] if named(month).is_some() || text.contains('.') => {
            civil(year, month, day)
        }
        [day, month, year] if order == DateOrder::DayFirst => civil(year, month, day),
        [month, day, year] => civil(year, month, day),
        _ => None,
    };
    found.filter(|date| YEARS.contains(&date.year()))
}

fn is_year(part: &str) -> bool {
    part.len() == 4 && part.parse::<u16>().is_ok()
}

fn named(part: &str) -> Option<i8> {
    let found = MONTHS.iter().position(|month| part.len() >= 3 && month.starts_with(part));
    found.map(|index| index as i8 + 1)
}

fn civil(year: &str, month: &str, day: &str) -> Option<Date> {
    let century = if year.len() == 2 { 2000 } else { 0 };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    let month = named(month).or_else(|| month.parse().ok())?;
    Date::new(year.parse::<i16>().ok()? + century, month, day.parse().ok()?).ok()
}
