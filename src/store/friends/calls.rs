//! Calls that took place, and the log of who asked and what was answered. Media is never stored.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params};
use serde::{Deserialize, Serialize};

use super::FriendId;
use crate::affect::Mood;
use crate::store::{Json, Millis, Store};

/// Entries that the log keeps, so that a friend who never stops asking cannot fill the disk.
const LOG_ENTRIES: i64 = 5000;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredCall {
    pub id: i64,
    /// `None` once the friend is removed.
    pub friend: Option<FriendId>,
    pub record: CallRecord,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallRecord {
    /// The number that both homes know the call by.
    pub number: u64,
    /// The friend's name at the time.
    pub friend: String,
    pub origin: Origin,
    /// Why it started, in plain words.
    pub reason: String,
    pub started: Timestamp,
    /// `None` while it lasts.
    pub ended: Option<(Timestamp, Ending)>,
    pub ours: Report,
    pub theirs: Option<Report>,
}

impl CallRecord {
    pub fn ending(&self) -> Option<Ending> {
        self.ended.map(|(_, ending)| ending)
    }

    /// When it ended, or else started.
    pub fn last_moment(&self) -> Timestamp {
        self.ended.map_or(self.started, |(at, _)| at)
    }

    pub fn length(&self) -> Duration {
        self.last_moment().duration_since(self.started).try_into().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// This dog's mood placed it.
    Automatic,
    /// This home's owner placed it.
    Owner,
    Friend,
}

/// How one dog took a call. This much is shared with the other home.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub before: Mood,
    pub during: Mood,
    pub after: Option<Mood>,
    pub barks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    TimeUp,
    HungUp,
    PersonSeen,
    SomeoneHome,
    Upset,
    DogLeft,
    CameraLost,
    NotAllowed,
    Stopped,
    Crashed,
    LinkLost,
    MediaFailed,
    Unchecked,
    /// Such a call would escape the quota.
    Unrecorded,
    FriendEnded,
    FriendUpset,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TimeUp => "its time was up",
            Self::HungUp => "you hung up",
            Self::PersonSeen => "a person came into view",
            Self::SomeoneHome => "someone came home",
            Self::Upset => "your dog became upset",
            Self::DogLeft => "your dog left",
            Self::CameraLost => "the camera stopped",
            Self::NotAllowed => "you removed or blocked the friend",
            Self::Stopped => "this server was stopped",
            Self::Crashed => "this server went down",
            Self::LinkLost => "the link to the friend was lost",
            Self::MediaFailed => "the picture did not get through",
            Self::Unchecked => {
                "the picture could not be checked: the room is too dark, or analysis too far behind"
            }
            Self::Unrecorded => "it could not be written to the database",
            Self::FriendEnded => "the friend's home ended it",
            Self::FriendUpset => "the friend's dog became upset",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// `None` for a call that was not placed to anyone.
    pub friend: Option<String>,
    pub origin: Origin,
    pub outcome: Outcome,
    pub reason: String,
}

impl fmt::Display for LogEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.friend, self.origin) {
            (Some(friend), Origin::Friend) => write!(f, "call from {friend}")?,
            (Some(friend), _) => write!(f, "call to {friend}")?,
            (None, _) => f.write_str("call")?,
        }
        let outcome = match self.outcome {
            Outcome::Connected => "connected",
            Outcome::Refused => "refused",
            Outcome::Unanswered => "unanswered",
            Outcome::NotPlaced => "not placed",
            Outcome::AskedOwner => "held for the owner",
        };
        write!(f, " {outcome}: {}", self.reason)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Connected,
    Refused,
    Unanswered,
    NotPlaced,
    AskedOwner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    /// The last time that it happened.
    pub at: Timestamp,
    /// How often it happened in a row.
    pub times: u32,
    #[serde(flatten)]
    pub entry: LogEntry,
}

impl Store {
    /// Returns the call's id.
    pub fn add_call(&self, friend: FriendId, record: &CallRecord) -> Result<i64> {
        self.write(|db| {
            let sql = "INSERT INTO calls (friend, started, record)
                       VALUES ((SELECT id FROM friends WHERE id = ?), ?, ?)";
            db.execute(sql, (friend, Millis(record.started), Json(record)))?;
            Ok(db.last_insert_rowid())
        })
    }

    /// Returns the record as changed.
    pub fn change_call(&self, id: i64, change: impl FnOnce(&mut CallRecord)) -> Result<CallRecord> {
        self.write(|db| {
            let sql = "SELECT record FROM calls WHERE id = ?";
            let Json(mut record) = db.query_row(sql, [id], |row| row.get(0))?;
            change(&mut record);
            db.execute("UPDATE calls SET record = ? WHERE id = ?", (Json(&record), id))?;
            Ok(record)
        })
    }

    /// The latest calls, newest first.
    pub fn calls(&self, limit: u32) -> Result<Vec<StoredCall>> {
        self.read(|db| calls(db, "ORDER BY id DESC LIMIT ?", [limit]))
    }

    /// The latest calls with one friend, newest first.
    pub fn calls_with(&self, friend: FriendId, limit: u32) -> Result<Vec<StoredCall>> {
        self.read(|db| calls(db, "WHERE friend = ? ORDER BY id DESC LIMIT ?", (friend, limit)))
    }

    /// Calls that started at `since` or later, newest first.
    pub fn calls_since(&self, since: Timestamp) -> Result<Vec<StoredCall>> {
        self.read(|db| calls(db, "WHERE started >= ? ORDER BY id DESC", [Millis(since)]))
    }

    /// Adds an entry, or counts it again if it repeats the last one.
    pub fn log_call(&self, entry: &LogEntry, at: Timestamp) -> Result<()> {
        self.write(|db| {
            let repeat = "UPDATE call_log SET at = ?, times = times + 1
                          WHERE id = (SELECT max(id) FROM call_log) AND entry = ? RETURNING id";
            let values = (Millis(at), Json(entry));
            if db.query_row(repeat, values, |_| Ok(())).optional()?.is_none() {
                let sql = "INSERT INTO call_log (at, times, entry) VALUES (?, 1, ?)";
                db.execute(sql, (Millis(at), Json(entry)))?;
                let oldest = db.last_insert_rowid() - LOG_ENTRIES;
                db.execute("DELETE FROM call_log WHERE id <= ?", [oldest])?;
            }
            Ok(())
        })
    }

    /// Newest first.
    pub fn call_log(&self, limit: u32) -> Result<Vec<Logged>> {
        self.read(|db| {
            let sql = "SELECT at, times, entry FROM call_log ORDER BY id DESC LIMIT ?";
            let mut query = db.prepare(sql)?;
            let rows = query.query_map([limit], |row| {
                let (Millis(at), times, Json(entry)) = row.try_into()?;
                Ok(Logged { at, times, entry })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }
}

fn calls(db: &Connection, clauses: &str, values: impl Params) -> Result<Vec<StoredCall>> {
    let mut query =
        db.prepare_cached(&format!("SELECT id, friend, record FROM calls {clauses}"))?;
    let rows = query.query_map(values, |row| {
        let (id, friend, Json(record)) = row.try_into()?;
        Ok(StoredCall { id, friend, record })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_counts_a_repeat_in_place() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        for reason in ["quiet", "quiet", "no camera", "quiet"] {
            let entry = LogEntry {
                friend: None,
                origin: Origin::Automatic,
                outcome: Outcome::NotPlaced,
                reason: reason.into(),
            };
            store.log_call(&entry, Timestamp::UNIX_EPOCH).unwrap();
        }
        let times: Vec<u32> = store.call_log(10).unwrap().iter().map(|row| row.times).collect();
        assert_eq!(times, [1, 1, 2]);
    }
}
