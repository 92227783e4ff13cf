//! The household's SQLite database. Each submodule holds one subject's tables and queries.
//!
//! Every method blocks, so async code goes through [`Store::run`]. Times are stored as Unix
//! milliseconds. Commands and the server may have the database open at once.

pub mod accounts;
pub mod cameras;
pub mod clips;
pub mod corrections;
pub mod dog;
pub mod friends;
pub mod health;
pub mod history;
pub mod journal;
pub mod outbox;
mod schema;
mod settings;
pub mod soothe;

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// How long to wait for another process's write, so that a command does not fail beside a server.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

const FILE: &str = "barkline.db";

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    dir: PathBuf,
    writer: Mutex<Connection>,
    /// A connection of its own, so that a long report never holds up an event.
    reader: Mutex<Connection>,
}

impl Store {
    /// Opens the database in the data folder `dir`, making both, private to this user, if need be.
    pub fn open(dir: &Path) -> Result<Self> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(dir)
            .with_context(|| format!("cannot make the data folder {}", dir.display()))?;
        let path = dir.join(FILE);
        let open = || -> Result<Inner> {
            if !path.exists() {
                // SQLite gives its journals the mode of this file.
                std::fs::File::options().append(true).create(true).mode(0o600).open(&path)?;
            }
            let mut writer = connect(&path)?;
            schema::migrate(&mut writer)?;
            let reader = connect(&path)?;
            reader.pragma_update(None, "query_only", true)?;
            Ok(Inner { dir: dir.to_owned(), writer: writer.into(), reader: reader.into() })
        };
        let inner = open().with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self(Arc::new(inner)))
    }

    /// Like [`Self::open`], but makes nothing where there is no household.
    pub fn open_existing(dir: &Path) -> Result<Option<Self>> {
        dir.join(FILE).exists().then(|| Self::open(dir)).transpose()
    }

    /// The data folder.
    pub fn dir(&self) -> &Path {
        &self.0.dir
    }

    /// Runs `work` on a thread that may block.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || work(&store)).await?
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        query(&self.0.reader.lock())
    }

    /// Runs `change` in a transaction, which is on disk when this returns `Ok`.
    fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self.0.writer.lock();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = change(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
    )?;
    Ok(connection)
}

/// A wall time in a column of Unix milliseconds.
struct Millis(Timestamp);

impl ToSql for Millis {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.as_millisecond().into_sql(column)
    }
}

impl FromSql for Millis {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A value in a column of JSON text.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .into_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
