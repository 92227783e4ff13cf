//! What an absence came to, and how absences change over weeks. Pure: no socket, file or clock.

pub mod csv;
mod record;
mod summary;
#[cfg(test)]
mod tests;
mod timeline;
pub mod trends;

use jiff::Timestamp;
use serde::Serialize;

pub use self::record::Record;
pub use self::summary::{Spent, Summarised, Summary};
pub use self::timeline::{Event, Slice};
use crate::store::history::ActionRecord;

#[derive(Debug, Serialize)]
pub struct Report {
    pub start: Timestamp,
    pub end: Timestamp,
    pub summary: Summary,
    /// The whole absence in equal stretches, but for a shorter last one.
    pub slices: Vec<Slice>,
    pub events: Vec<Event>,
    pub actions: Vec<ActionRecord>,
}

impl Report {
    pub fn new(record: Record) -> Self {
        let minutes = record.corrected_minutes();
        Self {
            start: record.span.start,
            end: record.span.end,
            summary: Summary::of(&record, &minutes),
            slices: timeline::slices(&record, &minutes),
            events: timeline::events(&record),
            actions: record.actions,
        }
    }
}
