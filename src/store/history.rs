//! Reading the journal back.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::types::FromSqlError;
use rusqlite::{OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Json, Millis, Store};
use crate::affect::{EpisodeKind, Evidence};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EpisodeRecord {
    pub id: i64,
    #[serde(flatten)]
    pub kind: EpisodeKind,
    pub start: Timestamp,
    /// While `ongoing`, up to a minute behind the present.
    pub end: Timestamp,
    pub ongoing: bool,
    pub camera: Option<String>,
    pub reason: String,
    /// The calls in a bout.
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ActionRecord {
    pub at: Timestamp,
    /// "alert", "call" or "soothe".
    pub action: String,
    pub reason: String,
    pub outcome: String,
}

/// A stretch for which the dog was alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Absence {
    pub id: i64,
    pub start: Timestamp,
    pub end: Timestamp,
    pub ongoing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MinuteRecord {
    pub start: Timestamp,
    /// In the order of [`crate::affect::Activity::ALL`].
    pub seconds: [u8; 6],
}

/// What the owner says that an episode really was.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The correction's.
    pub id: i64,
    pub was: String,
}

/// Queries over a range give what overlaps it, oldest first.
impl Store {
    pub fn episodes(&self, range: Range<Timestamp>) -> Result<Vec<EpisodeRecord>> {
        let sql = "SELECT * FROM episodes WHERE end >= ? AND start < ? ORDER BY start, id";
        self.rows(sql, bounds(range), episode)
    }

    pub fn episode(&self, id: i64) -> Result<Option<EpisodeRecord>> {
        self.read(|db| {
            Ok(db.query_row("SELECT * FROM episodes WHERE id = ?", [id], episode).optional()?)
        })
    }

    /// Empty while the episode goes on, and once it is some weeks old.
    pub fn evidence(&self, episode: i64) -> Result<Vec<Evidence>> {
        self.rows("SELECT sense, features FROM evidence WHERE episode = ?", [episode], |row| {
            let (values, _) = row.get_ref(1)?.as_blob()?.as_chunks();
            let features = values.iter().copied().map(f32::from_le_bytes).collect();
            Ok(match row.get_ref(0)?.as_str()? {
                "look" => Evidence::Look(features),
                _ => Evidence::Sound(features),
            })
        })
    }

    pub fn actions(&self, range: Range<Timestamp>) -> Result<Vec<ActionRecord>> {
        let sql = "SELECT at, action, reason, outcome FROM actions WHERE at >= ? AND at < ? ORDER BY at, id";
        self.rows(sql, bounds(range), |row| {
            Ok(ActionRecord {
                at: time(row, 0)?,
                action: row.get(1)?,
                reason: row.get(2)?,
                outcome: row.get(3)?,
            })
        })
    }

    pub fn absences(&self, range: Range<Timestamp>) -> Result<Vec<Absence>> {
        self.rows(
            "SELECT * FROM absences WHERE end >= ? AND start < ? ORDER BY start",
            bounds(range),
            absence,
        )
    }

    pub fn absence(&self, id: i64) -> Result<Option<Absence>> {
        Ok(self.rows("SELECT * FROM absences WHERE id = ?", [id], absence)?.pop())
    }

    /// The newest `limit` that start in `range`, newest first, each with the summary kept of it.
    /// One that an older barkline wrote in another shape counts as missing.
    pub fn absences_with_summaries<T: DeserializeOwned>(
        &self,
        range: Range<Timestamp>,
        limit: u32,
    ) -> Result<Vec<(Absence, Option<T>)>> {
        let sql = "SELECT absences.*, summary FROM absences LEFT JOIN summaries ON absence = id
                   WHERE start >= ? AND start < ? ORDER BY start DESC LIMIT ?";
        self.rows(sql, (Millis(range.start), Millis(range.end), limit), |row| {
            Ok((absence(row)?, row.get("summary").ok().map(|Json(summary)| summary)))
        })
    }

    /// By absence. A correction to one of its episodes deletes its summary again.
    pub fn keep_summaries<T: Serialize>(&self, summaries: &[(i64, T)]) -> Result<()> {
        self.write(|db| {
            let mut insert = db.prepare("INSERT OR REPLACE INTO summaries VALUES (?, ?)")?;
            summaries
                .iter()
                .try_for_each(|(id, summary)| Ok(insert.execute((id, Json(summary))).map(drop)?))
        })
    }

    /// By episode.
    pub fn verdicts(&self, range: Range<Timestamp>) -> Result<HashMap<i64, Verdict>> {
        let sql = "SELECT episode, corrections.id, was FROM corrections
                   CROSS JOIN episodes ON episodes.id = episode WHERE end >= ? AND start < ?";
        let verdict = |row: &Row| Ok((row.get(0)?, Verdict { id: row.get(1)?, was: row.get(2)? }));
        Ok(self.rows(sql, bounds(range), verdict)?.into_iter().collect())
    }

    /// Those that start in `range`.
    pub fn minutes(&self, range: Range<Timestamp>) -> Result<Vec<MinuteRecord>> {
        self.rows(
            "SELECT * FROM minutes WHERE start >= ? AND start < ? ORDER BY start",
            bounds(range),
            |row| {
                let mut seconds = [0; 6];
                for (index, spent) in seconds.iter_mut().enumerate() {
                    *spent = row.get(index + 1)?;
                }
                Ok(MinuteRecord { start: time(row, 0)?, seconds })
            },
        )
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.read(|db| {
            Ok(db.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
        })
    }
}

fn bounds(range: Range<Timestamp>) -> [Millis; 2] {
    [Millis(range.start), Millis(range.end)]
}

fn time(row: &Row, column: usize) -> rusqlite::Result<Timestamp> {
    row.get(column).map(|Millis(time)| time)
}

fn episode(row: &Row) -> rusqlite::Result<EpisodeRecord> {
    let kind = EpisodeKind::from_name(row.get_ref(1)?.as_str()?, row.get(2)?);
    Ok(EpisodeRecord {
        id: row.get(0)?,
        kind: kind.ok_or(FromSqlError::InvalidType)?,
        start: time(row, 3)?,
        end: time(row, 4)?,
        ongoing: row.get(5)?,
        camera: row.get(6)?,
        reason: row.get(7)?,
        count: row.get(8)?,
    })
}

fn absence(row: &Row) -> rusqlite::Result<Absence> {
    Ok(Absence { id: row.get(0)?, start: time(row, 1)?, end: time(row, 2)?, ongoing: row.get(3)? })
}
