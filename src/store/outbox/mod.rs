//! Alerts on their way to the owner, and how each delivery went.
//!
//! An alert is written in the transaction of the event that caused it, and marked as delivered only
//! after the receiver has taken it. So a crash can repeat a message, under the same id, and cannot
//! lose one.

mod records;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Transaction};

pub use self::records::{
    CALL_REQUEST, CAMERA_BACK, CAMERA_LOST, DIGEST, Delivery, Message, OTHER_KINDS, PastAlert,
    SMOKE_ALARM, State, TEST,
};
use super::{Json, Millis, Store};
use crate::care::{Alert, AlertKind};

/// A receiver that has been gone this long is not coming back, and its queue must not grow for ever.
const GIVE_UP_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);
/// Keeps the history, about a year's worth, from filling the disk.
const ALERTS_KEPT: u32 = 5000;
/// At about 100 kB each, the pictures of the whole history would outweigh the rest of the database.
const PICTURES_KEPT: u32 = 200;
const SNOOZE_SETTING: &str = "alerts.snoozed-until";

pub struct NewAlert {
    pub alert: Alert,
    pub at: Timestamp,
    /// A JPEG.
    pub picture: Option<Vec<u8>>,
}

/// Stores an alert as part of its event. Wake the notifier once the transaction is committed.
pub fn enqueue(transaction: &Transaction, new: &NewAlert) -> Result<()> {
    let kind = match new.alert.kind {
        AlertKind::Mood(mood) => mood.name(),
        AlertKind::CameraLost => CAMERA_LOST,
        AlertKind::CameraBack => CAMERA_BACK,
        AlertKind::CallRequest => CALL_REQUEST,
        AlertKind::SmokeAlarm => SMOKE_ALARM,
    };
    let message = Message {
        camera: new.alert.camera.clone(),
        picture: new.picture.clone(),
        ..Message::new(kind, &new.alert.title, &new.alert.reason, new.at)
    };
    let snoozed = kind != SMOKE_ALARM && snoozed_until(transaction, new.at)?.is_some();
    insert(transaction, &message, if snoozed { "snoozed" } else { "new" })?;
    Ok(())
}

fn insert(db: &Transaction, message: &Message, routing: &str) -> Result<i64> {
    let Message { id, at, kind, title, body, camera, picture } = message;
    db.execute(
        "INSERT INTO alerts (message_id, at, kind, title, body, camera, routing)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
        (id, Millis(*at), kind, title, body, camera, routing),
    )?;
    let alert = db.last_insert_rowid();
    if let Some(jpeg) = picture {
        db.execute("INSERT INTO alert_pictures VALUES (?, ?)", (alert, jpeg))?;
    }
    Ok(alert)
}

fn snoozed_until(db: &Connection, now: Timestamp) -> Result<Option<Timestamp>> {
    let sql = "SELECT value FROM settings WHERE name = ?";
    let until: Option<Json<Option<Timestamp>>> =
        db.query_row(sql, [SNOOZE_SETTING], |row| row.get(0)).optional()?;
    Ok(until.and_then(|json| json.0).filter(|until| now < *until))
}

fn picture(db: &Connection, message_id: &str) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT jpeg FROM alert_pictures JOIN alerts ON id = alert WHERE message_id = ?";
    Ok(db.query_row(sql, [message_id], |row| row.get(0)).optional()?)
}

impl Store {
    /// Stores an alert that has no event of its own.
    pub fn enqueue_alert(&self, new: &NewAlert) -> Result<()> {
        self.write(|db| enqueue(db, new))
    }

    /// Stores a message that the owner asked for, and that a snooze therefore does not hold back.
    pub fn enqueue_message(&self, message: &Message) -> Result<()> {
        self.write(|db| insert(db, message, "new").map(drop))
    }

    /// The end of the snooze, if one is on at `now`.
    pub fn snoozed_until(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        self.read(|db| snoozed_until(db, now))
    }

    pub fn set_snooze(&self, until: Option<Timestamp>) -> Result<()> {
        self.set_setting(SNOOZE_SETTING, &until)
    }

    /// Queues each new alert on each of `channels`, and returns how many alerts that was.
    pub fn route_alerts(&self, channels: &[&str]) -> Result<usize> {
        self.write(|db| {
            for channel in channels {
                db.execute(
                    "INSERT INTO deliveries (alert, channel)
                     SELECT id, ? FROM alerts WHERE routing = 'new'",
                    [channel],
                )?;
            }
            Ok(db.execute("UPDATE alerts SET routing = 'routed' WHERE routing = 'new'", [])?)
        })
    }

    /// The ids of what waits on `channel`: smoke alarms, then the rest, each oldest first.
    pub fn pending_messages(&self, channel: &str) -> Result<Vec<String>> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT message_id FROM deliveries JOIN alerts ON id = alert
                 WHERE channel = ? AND state = 'pending' ORDER BY kind = ? DESC, id",
            )?;
            Ok(query
                .query_map([channel, SMOKE_ALARM], |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        })
    }

    /// A message with its picture.
    pub fn message(&self, id: &str) -> Result<Option<Message>> {
        self.read(|db| {
            let sql = "SELECT * FROM alerts WHERE message_id = ?";
            let message = db.query_row(sql, [id], Message::from_row).optional()?;
            let picture = picture(db, id)?;
            Ok(message.map(|message| Message { picture, ..message }))
        })
    }

    /// Notes an attempt to send message `id`, which stays pending if there was an `error`.
    pub fn record_attempt(
        &self,
        id: &str,
        channel: &str,
        now: Timestamp,
        error: Option<&str>,
    ) -> Result<()> {
        self.write(|db| {
            db.execute(
                "UPDATE deliveries SET attempts = attempts + 1, attempted_at = ?1, error = ?2,
                     state = iif(?2 IS NULL, 'delivered', state)
                 WHERE channel = ?3 AND alert = (SELECT id FROM alerts WHERE message_id = ?4)",
                (Millis(now), error, channel, id),
            )?;
            Ok(())
        })
    }

    /// Adds to the history a test, which was tried once and is not tried again.
    pub fn record_test(&self, message: &Message, delivery: &Delivery) -> Result<()> {
        let Delivery { channel, state, attempts, attempted_at, error } = delivery;
        self.write(|db| {
            let alert = insert(db, message, "routed")?;
            db.execute(
                "INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?)",
                (alert, channel, state.name(), attempts, attempted_at.map(Millis), error),
            )?;
            Ok(())
        })
    }

    /// Fails all that waits on a channel that the owner has removed, and returns how much that was.
    pub fn abandon_deliveries(&self, channel: &str) -> Result<usize> {
        self.write(|db| {
            Ok(db.execute(
                "UPDATE deliveries SET state = 'failed', error = 'the channel was removed'
                 WHERE channel = ? AND state = 'pending'",
                [channel],
            )?)
        })
    }

    /// The latest attempt on `channel`, whether of an alert or of a test.
    pub fn last_delivery(&self, channel: &str) -> Result<Option<Delivery>> {
        self.read(|db| {
            let sql = "SELECT * FROM deliveries WHERE channel = ? AND attempts > 0
                       ORDER BY attempted_at DESC LIMIT 1";
            Ok(db.query_row(sql, [channel], Delivery::from_row).optional()?)
        })
    }

    /// Up to `limit` alerts, newest first, from before the one with the id `before`.
    pub fn past_alerts(&self, before: Option<&str>, limit: u32) -> Result<Vec<PastAlert>> {
        self.read(|db| {
            let mut alerts = db.prepare_cached(
                "SELECT *, id IN (SELECT alert FROM alert_pictures) AS has_picture,
                     routing = 'snoozed' AS snoozed
                 FROM alerts WHERE ?1 IS NULL OR id < (SELECT id FROM alerts WHERE message_id = ?1)
                 ORDER BY id DESC LIMIT ?2",
            )?;
            let mut deliveries =
                db.prepare_cached("SELECT * FROM deliveries WHERE alert = ? ORDER BY channel")?;
            let rows = alerts.query_map((before, limit), |row| {
                Ok(PastAlert {
                    message: Message::from_row(row)?,
                    has_picture: row.get("has_picture")?,
                    snoozed: row.get("snoozed")?,
                    deliveries: deliveries
                        .query_map([row.get::<_, i64>("id")?], Delivery::from_row)?
                        .collect::<Result<_, _>>()?,
                })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    pub fn has_message_since(&self, kind: &str, since: Timestamp) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM alerts WHERE kind = ? AND at >= ?)";
        self.read(|db| Ok(db.query_row(sql, (kind, Millis(since)), |row| row.get(0))?))
    }

    /// Gives up on old deliveries and trims the history. Returns the channel of each one given up.
    pub fn tidy_outbox(&self, now: Timestamp) -> Result<Vec<String>> {
        self.write(|db| {
            let newest = "SELECT id FROM alerts ORDER BY id DESC LIMIT ?1";
            let given_up = db
                .prepare(&format!(
                    "UPDATE deliveries SET state = 'failed',
                         error = 'given up' || coalesce(': ' || error, '')
                     WHERE state = 'pending' AND (alert NOT IN ({newest})
                         OR alert IN (SELECT id FROM alerts WHERE at < ?2))
                     RETURNING channel"
                ))?
                .query_map((ALERTS_KEPT, Millis(now - GIVE_UP_AFTER)), |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            db.execute(&format!("DELETE FROM alerts WHERE id NOT IN ({newest})"), [ALERTS_KEPT])?;
            db.execute(
                "DELETE FROM alert_pictures
                 WHERE alert NOT IN (SELECT alert FROM alert_pictures ORDER BY alert DESC LIMIT ?)
                     AND alert NOT IN (SELECT alert FROM deliveries WHERE state = 'pending')",
                [PICTURES_KEPT],
            )?;
            Ok(given_up)
        })
    }
}

#[cfg(test)]
mod tests;
