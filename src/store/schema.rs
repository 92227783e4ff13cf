//! The database's format, and the steps from each released one to the next.

use anyhow::{Result, ensure};
use rusqlite::{Connection, TransactionBehavior};

/// Step `n` turns format `n` into format `n + 1`. A released step never changes.
const STEPS: &[&[&str]] = &[&[
    include_str!("settings.sql"),
    include_str!("cameras.sql"),
    include_str!("journal.sql"),
    include_str!("outbox.sql"),
    include_str!("friends.sql"),
    include_str!("corrections.sql"),
    include_str!("accounts.sql"),
    include_str!("clips.sql"),
    include_str!("health.sql"),
    include_str!("soothe.sql"),
    include_str!("history.sql"),
]];

pub(super) fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let format: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let newest = STEPS.len() as u32;
    ensure!(
        format <= newest,
        "a newer barkline wrote it (format {format}; this one reads up to {newest}): upgrade barkline"
    );
    if format < newest {
        for sql in STEPS[format as usize..].iter().copied().flatten() {
            transaction.execute_batch(sql)?;
        }
        transaction.pragma_update(None, "user_version", newest)?;
    }
    Ok(transaction.commit()?)
}
