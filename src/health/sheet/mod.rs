//! Collar counts from CSV, as spreadsheets and people save it.
//!
//! What can be read in one way only is read. What could mean two things is refused, with the fix.

mod dates;
mod layout;
mod numbers;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use icu_normalizer::ComposingNormalizerBorrowed;
use jiff::civil::Date;
use serde::Serialize;

pub use self::dates::DateOrder;
use self::layout::{Cells, Table};
use super::collar::{self, FIGURES};
use crate::store::health::CollarDay;

/// Centuries of one dog's days. The whole file is held in memory, several times over.
pub const MAX_BYTES: usize = 8 << 20;
/// Keeps a message about a runaway cell to a line.
const QUOTED_CHARS: usize = 40;

#[derive(Debug)]
pub struct Row {
    /// Counting from 1, as an editor does.
    pub line: u64,
    pub day: Result<CollarDay>,
}

#[derive(Debug, Serialize)]
pub struct BadRow {
    pub line: u64,
    pub error: String,
}

impl BadRow {
    pub fn new(line: u64, error: &anyhow::Error) -> Self {
        Self { line, error: format!("line {line}: {error:#}") }
    }
}

/// Fails only if the file as a whole cannot be read. `order` settles dates such as 01/02/2026.
pub fn read(file: impl Read, order: Option<DateOrder>) -> Result<Vec<Row>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read the file")?;
    ensure!(bytes.len() <= MAX_BYTES, "the file is over {} MB: split it", MAX_BYTES >> 20);
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed,
        "line {} is not UTF-8 text: in the spreadsheet, save the file as \"CSV UTF-8\"",
        text.split('\u{fffd}').next().unwrap_or_default().split('\n').count()
    );
    let table = Table::find(&text)?;
    let dates = table.rows.iter().map(|row| (row.line, table.date(row)));
    let order = order.map_or_else(|| DateOrder::infer(dates), Ok)?;
    let figures = table.rows.iter().flat_map(|row| table.figures(row).map(|(_, cell)| cell));
    let mark = numbers::decimal_mark(figures);

    let day = |row: &Cells| {
        table.check_width(row)?;
        let (dog, date) = (table.dog(row).into(), table.date(row));
        let date = dates::parse(date, order).with_context(|| format!("date {}", quoted(date)))?;
        let mut day = CollarDay { dog, date, ..CollarDay::default() };
        for (index, cell) in table.figures(row) {
            let figure = &FIGURES[index];
            *(figure.of)(&mut day) = numbers::parse(cell, mark, figure.most)
                .with_context(|| format!("{} {}", figure.name, quoted(cell)))?;
        }
        collar::checked(day)
    };
    Ok(table.rows.iter().map(|row| Row { line: row.line, day: day(row) }).collect())
}

/// Parts the rows that can be stored from those that cannot. Of rows that disagree about one day,
/// the first stands.
pub fn for_import(rows: Vec<Row>, today: Date) -> (Vec<CollarDay>, Vec<BadRow>) {
    let (mut days, mut bad) = (Vec::<CollarDay>::new(), Vec::new());
    let mut seen = HashMap::new();
    for Row { line, day } in rows {
        let taken = day.and_then(|day| {
            collar::check_past(day.date, today)?;
            let key = (day.dog.to_ascii_lowercase(), day.date);
            let (first, index) = *seen.entry(key).or_insert((line, days.len()));
            match days.get(index) {
                None => days.push(day),
                Some(same) if *same == day => {}
                Some(_) => {
                    return Err(anyhow!("line {first} has other figures for that dog and date"));
                }
            }
            Ok(())
        });
        bad.extend(taken.err().map(|error| BadRow::new(line, &error)));
    }
    (days, bad)
}

/// In lower case, with full-width digits and fixed spaces made ordinary.
fn plain(cell: &str) -> String {
    ComposingNormalizerBorrowed::new_nfkc().normalize(cell).trim().to_lowercase()
}

fn quoted(cell: &str) -> String {
    format!("{:?}", cell.chars().take(QUOTED_CHARS).collect::<String>())
}
