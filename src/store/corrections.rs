//! The owner's corrections with the features behind them, and the heads refitted on those.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};

use super::{Json, Millis, Store};

/// Corrections that keep their features: up to 80 kB each, all read for a refit. Older ones lose them.
const MAX_CORRECTIONS: i64 = 500;

/// How far an owner can go back before reaching the shipped heads. Each holds about a megabyte.
const MAX_REFITS: i64 = 10;

/// What the owner says that an episode really was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Was {
    NotDog,
    Television,
    Bark,
    Growl,
    Howl,
    Whine,
    Asleep,
    Happy,
    Relaxed,
    Angry,
    Sad,
}

#[derive(Clone, Debug, Serialize)]
pub struct Correction {
    pub id: i64,
    pub episode: i64,
    pub at: Timestamp,
    pub was: Was,
    /// How many sets of features it holds. With none, it teaches nothing but still mends reports.
    pub samples: u32,
}

/// The features of one moment of a corrected episode.
pub struct Sample {
    pub correction: i64,
    pub was: Was,
    pub features: Vec<f32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Refit {
    pub id: i64,
    pub at: Timestamp,
    /// The heads that differ from the shipped ones.
    pub heads: Vec<String>,
}

pub struct RefittedHead {
    pub name: String,
    /// The fingerprint of the head that it was refitted from.
    pub shipped: String,
    pub bytes: Vec<u8>,
}

/// A column of little-endian 32-bit floats.
pub(super) struct Floats(pub Vec<f32>);

impl FromSql for Floats {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_blob()?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
    }
}

impl Store {
    /// Keeps the episode's evidence as an example of `was`, in place of any earlier correction.
    pub fn correct(
        &self,
        episode: i64,
        was: Was,
        backbone: &str,
        at: Timestamp,
    ) -> Result<Correction> {
        self.write(|db| {
            db.execute("DELETE FROM corrections WHERE episode = ?", [episode])?;
            let sql =
                "INSERT INTO corrections (episode, at, was, backbone) VALUES (?, ?, ? ->> '$', ?)";
            db.execute(sql, (episode, Millis(at), Json(was), backbone))?;
            let id = db.last_insert_rowid();
            let sql =
                "INSERT INTO correction_samples SELECT ?, features FROM evidence WHERE episode = ?";
            let samples = db.execute(sql, [id, episode])?.try_into()?;
            let sql = "DELETE FROM correction_samples WHERE correction NOT IN \
                       (SELECT id FROM corrections ORDER BY id DESC LIMIT ?)";
            db.execute(sql, [MAX_CORRECTIONS])?;
            Ok(Correction { id, episode, at, was, samples })
        })
    }

    /// Oldest first.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        let sql = "SELECT id, episode, at, json_quote(was), \
                   (SELECT count(*) FROM correction_samples WHERE correction = id) \
                   FROM corrections ORDER BY id";
        self.rows(sql, [], |row| {
            let (id, episode, Millis(at), Json(was), samples) = row.try_into()?;
            Ok(Correction { id, episode, at, was, samples })
        })
    }

    /// Whether there was one.
    pub fn remove_correction(&self, id: i64) -> Result<bool> {
        self.write(|db| Ok(db.execute("DELETE FROM corrections WHERE id = ?", [id])? > 0))
    }

    /// Those whose features `backbone` made.
    pub fn correction_samples(&self, backbone: &str) -> Result<Vec<Sample>> {
        let sql = "SELECT id, json_quote(was), features FROM corrections \
                   JOIN correction_samples ON correction = id WHERE backbone = ? ORDER BY id";
        self.rows(sql, [backbone], |row| {
            let (correction, Json(was), Floats(features)) = row.try_into()?;
            Ok(Sample { correction, was, features })
        })
    }

    pub fn add_refit(&self, heads: &[RefittedHead], at: Timestamp) -> Result<()> {
        self.write(|db| {
            db.execute("INSERT INTO refits (at) VALUES (?)", [Millis(at)])?;
            let id = db.last_insert_rowid();
            for RefittedHead { name, shipped, bytes } in heads {
                db.execute("INSERT INTO refit_heads VALUES (?, ?, ?, ?)", (id, name, shipped, bytes))?;
            }
            let sql = "DELETE FROM refits WHERE id NOT IN (SELECT id FROM refits ORDER BY id DESC LIMIT ?)";
            db.execute(sql, [MAX_REFITS])?;
            Ok(())
        })
    }

    /// Oldest first. The last is the one in use.
    pub fn refits(&self) -> Result<Vec<Refit>> {
        let sql = "SELECT id, at, (SELECT json_group_array(name) FROM refit_heads WHERE refit = id) \
                   FROM refits ORDER BY id";
        self.rows(sql, [], |row| {
            let (id, Millis(at), Json(heads)) = row.try_into()?;
            Ok(Refit { id, at, heads })
        })
    }

    /// The heads of the latest refit.
    pub fn refitted_heads(&self) -> Result<Vec<RefittedHead>> {
        let sql = "SELECT name, shipped, head FROM refit_heads WHERE refit = (SELECT max(id) FROM refits)";
        self.rows(sql, [], |row| {
            let (name, shipped, bytes) = row.try_into()?;
            Ok(RefittedHead { name, shipped, bytes })
        })
    }

    /// Whether there was one.
    pub fn remove_latest_refit(&self) -> Result<bool> {
        let sql = "DELETE FROM refits WHERE id = (SELECT max(id) FROM refits)";
        self.write(|db| Ok(db.execute(sql, [])? > 0))
    }
}
