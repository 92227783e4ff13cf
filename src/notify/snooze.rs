//! Holding alerts back for a while. The outbox applies the snooze as each alert is stored.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;

/// A snooze that the owner forgets must not hide a sick dog for days.
const LONGEST_SNOOZE: Duration = Duration::from_secs(24 * 3600);

/// When a snooze of `length` that starts `now` ends.
pub fn snooze_end(now: Timestamp, length: Duration) -> Result<Timestamp> {
    ensure!(
        !length.is_zero() && length <= LONGEST_SNOOZE,
        "a snooze must be longer than nothing, and {} hours at most",
        LONGEST_SNOOZE.as_secs() / 3600
    );
    Ok(now + length)
}
