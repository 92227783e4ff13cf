//! The library of things to play, and how each try went.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Json, Store};
use crate::affect::Mood;

/// The item that every library has, and that has no file.
pub const TUNE: i64 = 0;
/// Every item is compared with every other at each choice.
const MAX_ITEMS: usize = 200;
/// Several months' worth. A dog's tastes change, and the ranking reads them all.
const TRIES_KEPT: u32 = 1000;
/// Keeps a name to two lines on a phone.
pub const MAX_NAME_CHARS: usize = 80;
const ENABLED_SETTING: &str = "soothe.enabled";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Voice,
    Music,
    Picture,
    Video,
    Tune,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    #[serde(default)]
    pub id: i64,
    pub name: String,
    pub kind: Kind,
    pub bytes: u64,
    pub seconds: Option<f32>,
    /// The mood that it suits, and how surely, from 0 to 1.
    pub mood: Mood,
    pub weight: f32,
    /// The owner's, from 1 to 5.
    pub rating: Option<u8>,
    #[serde(skip)]
    pub analysis: Analysis,
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// Features from 0 to 1.
    pub look: Option<Vec<f32>>,
    pub sound: Option<Vec<f32>>,
    /// What brings its sound to the library's one loudness.
    pub gain: f32,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub name: Option<String>,
    pub mood: Option<Mood>,
    pub weight: Option<f32>,
    /// Zero takes the rating away.
    pub rating: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Finished,
    Worse,
    Call,
    /// Someone came home.
    Company,
    Stopped,
    Failed,
}

/// One stretch of playing something, or of playing nothing where something might have been.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Try {
    pub at: Timestamp,
    pub mood: Mood,
    pub item: Option<i64>,
    pub name: Option<String>,
    pub by_hand: bool,
    /// Something played, and the screen had a player for most of it.
    pub heard: bool,
    pub seconds: u32,
    pub ending: Ending,
    /// The share of it for which the dog was calm. `None` if it teaches nothing.
    pub settled: Option<f32>,
}

/// A mistake of the caller's, as opposed to a failure of the database.
#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("there is no item {0} in the library")]
    Unknown(i64),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Impossible(String),
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Worse => "worse",
            Self::Call => "call",
            Self::Company => "company",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
        }
    }
}

impl Item {
    fn check(&self) -> Result<(), Mistake> {
        let name = self.name.trim();
        let rule = if name.is_empty()
            || name.chars().count() > MAX_NAME_CHARS
            || name.contains(char::is_control)
        {
            format!("a name is one line of 1 to {MAX_NAME_CHARS} characters")
        } else if !matches!(self.mood, Mood::Bored | Mood::Distressed) {
            "the mood is bored or distressed".into()
        } else if !(0.0..=1.0).contains(&self.weight) {
            "the weight is from 0 to 1".into()
        } else if self.rating > Some(5) {
            "a rating is from 1 to 5, or 0 for none".into()
        } else {
            return Ok(());
        };
        Err(Mistake::Invalid(rule))
    }
}

impl Store {
    pub fn library_dir(&self) -> PathBuf {
        self.dir().join("soothing")
    }

    /// Oldest first, so the tune leads.
    pub fn soothing_items(&self) -> Result<Vec<Item>> {
        self.read(|db| self.items(db))
    }

    pub fn soothing_item(&self, id: i64) -> Result<Item> {
        self.read(|db| self.item(db, id))
    }

    /// A JPEG.
    pub fn soothing_thumbnail(&self, id: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT thumbnail FROM soothing_items WHERE id = ?";
        self.read(|db| Ok(db.query_row(sql, [id], |row| row.get(0)).optional()?.flatten()))
    }

    /// Moves `file` into the library under `digest`. A file that is there already gives its item.
    pub fn add_soothing_item(
        &self,
        item: Item,
        (file, digest): (NamedTempFile, &str),
        thumbnail: Option<&[u8]>,
        max_library_mb: u32,
    ) -> Result<Item> {
        item.check()?;
        let path = self.library_dir().join(digest);
        self.write(|db| {
            let items = self.items(db)?;
            if let Some(known) = items.iter().find(|known| known.path.as_ref() == Some(&path)) {
                file.persist(&path)?;
                return Ok(known.clone());
            }
            let bytes = items.iter().map(|known| known.bytes).sum::<u64>() + item.bytes;
            ensure!(
                items.len() <= MAX_ITEMS && bytes <= u64::from(max_library_mb) << 20,
                Mistake::TooLarge(format!(
                    "the library is full: it holds {MAX_ITEMS} items or {max_library_mb} MB ([soothe] max_library_mb)"
                ))
            );
            db.execute(
                "INSERT INTO soothing_items (file, item, analysis, thumbnail) VALUES (?, ?, ?, ?)",
                (digest, Json(&item), Json(&item.analysis), thumbnail),
            )?;
            file.persist(&path)?.sync_all()?;
            self.item(db, db.last_insert_rowid())
        })
    }

    pub fn change_soothing_item(&self, id: i64, change: Change) -> Result<Item> {
        self.write(|db| {
            let old = self.item(db, id)?;
            let item = Item {
                name: change.name.unwrap_or(old.name),
                mood: change.mood.unwrap_or(old.mood),
                weight: change.weight.unwrap_or(old.weight),
                rating: change.rating.or(old.rating).filter(|rating| *rating > 0),
                ..old
            };
            item.check()?;
            db.execute("UPDATE soothing_items SET item = ? WHERE id = ?", (Json(&item), id))?;
            Ok(item)
        })
    }

    /// Its tries stay.
    pub fn remove_soothing_item(&self, id: i64) -> Result<()> {
        let path = self.write(|db| {
            let built_in = "the tune is built in: rate it 1 and it will not be chosen";
            let path = self.item(db, id)?.path.ok_or(Mistake::Invalid(built_in.into()))?;
            db.execute("DELETE FROM soothing_items WHERE id = ?", [id])?;
            Ok(path)
        })?;
        if let Err(error) = std::fs::remove_file(&path) {
            tracing::warn!("cannot delete {}: {error}", path.display());
        }
        Ok(())
    }

    /// Newest first.
    pub fn soothing_tries(&self) -> Result<Vec<Try>> {
        let sql = "SELECT try FROM soothing_tries ORDER BY id DESC";
        self.rows(sql, [], |row| row.get(0).map(|Json(tried)| tried))
    }

    pub fn add_soothing_try(&self, tried: &Try) -> Result<()> {
        self.write(|db| {
            db.execute("INSERT INTO soothing_tries (try) VALUES (?)", [Json(tried)])?;
            db.execute(
                "DELETE FROM soothing_tries WHERE id <= last_insert_rowid() - ?",
                [TRIES_KEPT],
            )?;
            Ok(())
        })
    }

    /// Whether anything is played without the owner asking.
    pub fn soothing_enabled(&self) -> Result<bool> {
        Ok(self.setting(ENABLED_SETTING)?.unwrap_or(true))
    }

    pub fn set_soothing_enabled(&self, enabled: bool) -> Result<()> {
        self.set_setting(ENABLED_SETTING, &enabled)
    }

    fn item(&self, db: &Connection, id: i64) -> Result<Item> {
        Ok(self.items(db)?.into_iter().find(|item| item.id == id).ok_or(Mistake::Unknown(id))?)
    }

    fn items(&self, db: &Connection) -> Result<Vec<Item>> {
        let mut query =
            db.prepare_cached("SELECT id, file, item, analysis FROM soothing_items ORDER BY id")?;
        let items = query.query_map([], |row| {
            let (Json(item), Json(analysis)) = (row.get(2)?, row.get(3)?);
            let path = row.get::<_, Option<String>>(1)?.map(|file| self.library_dir().join(file));
            Ok(Item { id: row.get(0)?, analysis, path, ..item })
        })?;
        Ok(items.collect::<Result<_, _>>()?)
    }
}
