//! Single values that the owner sets while barkline runs, as JSON under a name.

use anyhow::Result;
use rusqlite::OptionalExtension;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Json, Store};

impl Store {
    pub fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.read(|db| {
            let sql = "SELECT value FROM settings WHERE name = ?";
            let value: Option<Json<T>> = db.query_row(sql, [name], |row| row.get(0)).optional()?;
            Ok(value.map(|json| json.0))
        })
    }

    pub fn set_setting<T: Serialize>(&self, name: &str, value: &T) -> Result<()> {
        self.write(|db| {
            db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, Json(value)))?;
            Ok(())
        })
    }
}
