//! Recorded clips: their files, their rows, and the limits on how many are kept.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::ops::Range;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::{Millis, Store};
use crate::config::web::Clips;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Clip {
    pub id: i64,
    pub camera: String,
    pub start: Timestamp,
    pub end: Timestamp,
    pub bytes: i64,
}

impl Store {
    pub fn clip_path(&self, id: i64) -> PathBuf {
        self.clip_folder().join(format!("{id}.mp4"))
    }

    /// A file to write a clip into, for [`Self::add_clip`].
    pub fn blank_clip(&self) -> Result<NamedTempFile> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.clip_folder())?;
        Ok(NamedTempFile::new_in(self.clip_folder())?)
    }

    pub fn add_clip(
        &self,
        file: NamedTempFile,
        camera: &str,
        span: Range<Timestamp>,
    ) -> Result<i64> {
        file.as_file().sync_all()?;
        let bytes = i64::try_from(file.as_file().metadata()?.len())?;
        self.write(|db| {
            let sql = "INSERT INTO clips (camera, start, end, bytes) VALUES (?, ?, ?, ?)";
            db.execute(sql, (camera, Millis(span.start), Millis(span.end), bytes))?;
            file.persist(self.clip_path(db.last_insert_rowid()))?;
            Ok(db.last_insert_rowid())
        })
    }

    /// Those that overlap `range`, oldest first.
    pub fn clips(&self, range: Range<Timestamp>) -> Result<Vec<Clip>> {
        let sql = "SELECT * FROM clips WHERE end >= ? AND start < ? ORDER BY start";
        self.rows(sql, [Millis(range.start), Millis(range.end)], |row| {
            Ok(Clip {
                id: row.get(0)?,
                camera: row.get(1)?,
                start: row.get::<_, Millis>(2)?.0,
                end: row.get::<_, Millis>(3)?.0,
                bytes: row.get(4)?,
            })
        })
    }

    /// False if there is no such clip.
    pub fn remove_clip(&self, id: i64) -> Result<bool> {
        let removed =
            self.write(|db| Ok(db.execute("DELETE FROM clips WHERE id = ?", [id])? > 0))?;
        if removed {
            std::fs::remove_file(self.clip_path(id))?;
        }
        Ok(removed)
    }

    /// Deletes the oldest clips until the rest are within `limits`, and any file that a crash left
    /// without a row. No clip may be in the writing meanwhile.
    pub fn prune_clips(&self, limits: &Clips, now: Timestamp) -> Result<()> {
        let oldest = Millis(now.checked_sub(limits.max_age())?);
        self.write(|db| {
            let sql = "DELETE FROM clips WHERE start < ? OR id IN (SELECT id FROM
                (SELECT id, sum(bytes) OVER (ORDER BY id DESC) AS total FROM clips) WHERE total > ?)";
            Ok(db.execute(sql, (oldest, i64::try_from(limits.max_bytes())?))?)
        })?;
        let kept = self.rows("SELECT id FROM clips", [], |row| Ok(self.clip_path(row.get(0)?)))?;
        let kept: HashSet<_> = kept.into_iter().collect();
        for file in std::fs::read_dir(self.clip_folder()).into_iter().flatten() {
            let file = file?;
            if !kept.contains(&file.path()) && file.file_type()?.is_file() {
                std::fs::remove_file(file.path())?;
            }
        }
        Ok(())
    }

    fn clip_folder(&self) -> PathBuf {
        self.dir().join("clips")
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_oldest_go_when_over_the_byte_cap_or_the_age_limit() {
        let dir = tempfile::tempdir().unwrap();
        let (store, now) = (Store::open(dir.path()).unwrap(), Timestamp::now());
        for days in [9, 6, 3, 0] {
            let (file, at) = (store.blank_clip().unwrap(), now - Duration::from_hours(24 * days));
            file.as_file().set_len(1_000_000).unwrap();
            store.add_clip(file, "hall", at..at).unwrap();
        }
        store.blank_clip().unwrap().keep().unwrap();
        let left = |max_megabytes, max_days| {
            store.prune_clips(&Clips { max_megabytes, max_days }, now).unwrap();
            let clips = store.clips(Timestamp::UNIX_EPOCH..Timestamp::MAX).unwrap();
            assert_eq!(std::fs::read_dir(store.clip_folder()).unwrap().count(), clips.len());
            clips.iter().map(|clip| clip.id).collect::<Vec<_>>()
        };
        assert_eq!(left(100, 7), [2, 3, 4]);
        assert_eq!(left(2, 7), [3, 4]);
    }
}
