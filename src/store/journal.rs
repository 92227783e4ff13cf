//! Writing down the dog's days: episodes, actions, absences and how each minute was spent.

use std::borrow::Borrow;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Transaction};

use super::outbox::{self, NewAlert};
use super::{Millis, Store};
use crate::affect::{Episode, Evidence};
use crate::config::care::Response;

/// Feature rows kept for corrections, the newest weeks' worth. Each is 10 to 20 kB, so a year of
/// them would outweigh everything else in the database.
const EVIDENCE_KEPT: u32 = 5000;

/// An episode's own times are on the household's timeline, so the wall time comes beside it.
pub enum Entry {
    Began {
        start: Timestamp,
        episode: Episode,
    },
    Ended {
        end: Timestamp,
        episode: Episode,
    },
    Minute {
        start: Timestamp,
        seconds: [u8; 6],
    },
    Alone {
        at: Timestamp,
        alone: bool,
    },
    Action {
        at: Timestamp,
        action: Response,
        reason: String,
        outcome: String,
    },
    /// An action too, stored together with its place in the outbox.
    Alert(NewAlert),
}

impl Store {
    /// Stores all of `entries` or none. What is still going on is known to have lasted until `now`.
    pub fn record(&self, entries: &[impl Borrow<Entry>], now: Timestamp) -> Result<()> {
        self.write(|db| {
            entries.iter().try_for_each(|entry| record(db, entry.borrow()))?;
            db.execute("UPDATE episodes SET end = max(end, ?) WHERE ongoing", [Millis(now)])?;
            db.execute("UPDATE absences SET end = max(end, ?) WHERE ongoing", [Millis(now)])?;
            Ok(())
        })
    }

    /// Ends whatever a server that was killed left going on, where it was last known to hold.
    pub fn close_journal(&self) -> Result<()> {
        let sql = "UPDATE episodes SET ongoing = 0 WHERE ongoing; UPDATE absences SET ongoing = 0 WHERE ongoing";
        self.write(|db| Ok(db.execute_batch(sql)?))
    }
}

fn record(db: &Transaction, entry: &Entry) -> Result<()> {
    match entry {
        Entry::Began { start, episode: Episode { kind, camera, reason, .. } } => {
            db.execute(
                "INSERT INTO episodes (kind, own, start, end, ongoing, camera, reason, count)
                 VALUES (?1, ?2, ?3, ?3, 1, ?4, ?5, 0)",
                (kind.name(), kind.is_own(), Millis(*start), camera.as_deref(), reason),
            )?;
        }
        Entry::Ended { end, episode } => end_episode(db, *end, episode)?,
        Entry::Minute { start, seconds: [a, b, c, d, e, f] } => {
            let sql = "INSERT OR REPLACE INTO minutes VALUES (?, ?, ?, ?, ?, ?, ?)";
            db.execute(sql, (Millis(*start), a, b, c, d, e, f))?;
        }
        Entry::Alone { at, alone } => {
            db.execute(
                "UPDATE absences SET end = max(start, ?), ongoing = 0 WHERE ongoing",
                [Millis(*at)],
            )?;
            if *alone {
                db.execute(
                    "INSERT INTO absences (start, end, ongoing) VALUES (?1, ?1, 1)",
                    [Millis(*at)],
                )?;
            }
        }
        Entry::Action { at, action, reason, outcome } => {
            add_action(db, *at, *action, reason, outcome)?
        }
        Entry::Alert(new) => {
            add_action(db, new.at, Response::Alert, &new.alert.reason, &new.alert.title)?;
            outbox::enqueue(db, new)?;
        }
    }
    Ok(())
}

fn end_episode(db: &Connection, end: Timestamp, episode: &Episode) -> Result<()> {
    let sql = "UPDATE episodes SET end = max(start, ?), count = ?, ongoing = 0
               WHERE ongoing AND kind = ? AND own = ? RETURNING id";
    let values = (Millis(end), episode.count, episode.kind.name(), episode.kind.is_own());
    let Some(id): Option<i64> = db.query_row(sql, values, |row| row.get(0)).optional()? else {
        return Ok(());
    };
    for evidence in &episode.evidence {
        let sense = if matches!(evidence, Evidence::Look(_)) { "look" } else { "sound" };
        let features: Vec<u8> =
            evidence.features().iter().flat_map(|value| value.to_le_bytes()).collect();
        db.execute(
            "INSERT INTO evidence (episode, sense, features) VALUES (?, ?, ?)",
            (id, sense, features),
        )?;
    }
    db.execute(
        "DELETE FROM evidence WHERE id <= (SELECT max(id) FROM evidence) - ?",
        [EVIDENCE_KEPT],
    )?;
    Ok(())
}

fn add_action(
    db: &Connection,
    at: Timestamp,
    action: Response,
    reason: &str,
    outcome: &str,
) -> Result<()> {
    let sql = "INSERT INTO actions (at, action, reason, outcome) VALUES (?, ?, ?, ?)";
    db.execute(sql, (Millis(at), action.name(), reason, outcome))?;
    Ok(())
}
