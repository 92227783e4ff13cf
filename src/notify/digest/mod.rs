//! The daily digest: when it is due, and what goes into it. Everything here blocks on the database.

mod day;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use serde::Serialize;

use self::day::Day;
use super::ChangeError;
use crate::config::Config;
use crate::config::alerts::DigestTime;
use crate::store::Store;
use crate::store::outbox::{DIGEST, Message};

const DAY: Duration = Duration::from_secs(24 * 3600);
/// A digest that a shutdown has held up for longer is stale, and the next one is near.
const LATEST: Duration = Duration::from_secs(6 * 3600);
const SETTING: &str = "alerts.digest";

#[derive(Debug, Serialize)]
pub struct Schedule {
    pub time: DigestTime,
    /// It cannot be changed through the API.
    pub in_config_file: bool,
}

impl Schedule {
    pub fn load(config: &Config, store: &Store) -> Result<Self> {
        let in_config_file = config.alerts.digest.0.is_some();
        let chosen = store.setting(SETTING)?.unwrap_or_default();
        Ok(Self {
            time: if in_config_file { config.alerts.digest } else { chosen },
            in_config_file,
        })
    }

    pub fn change(config: &Config, store: &Store, time: DigestTime) -> Result<Self, ChangeError> {
        if Self::load(config, store)?.in_config_file {
            return Err(ChangeError::InConfigFile("[alerts] digest".into()));
        }
        store.set_setting(SETTING, &time)?;
        Ok(Self { time, in_config_file: false })
    }
}

/// The digest of the 24 hours before `until`.
pub fn compose(store: &Store, until: Timestamp) -> Result<Message> {
    let range = until - DAY..until;
    let day = Day {
        absences: store.absences(range.clone())?,
        minutes: store.minutes(range.clone())?,
        episodes: store.episodes(range.clone())?,
        actions: store.actions(range.clone())?,
        range,
    };
    Ok(Message::new(DIGEST, &day.title(), &day.body(&TimeZone::system()), until))
}

/// The outbox itself is the record of the last digest, so a restart neither repeats nor skips one.
pub(super) fn enqueue_if_due(config: &Config, store: &Store, now: Timestamp) -> Result<()> {
    let Some(time) = Schedule::load(config, store)?.time.0 else { return Ok(()) };
    let due = last_occurrence(time, now, &TimeZone::system())?;
    if now < due + LATEST && !store.has_message_since(DIGEST, due)? {
        store.enqueue_message(&compose(store, due)?)?;
    }
    Ok(())
}

/// When the clocks of `zone` last showed `time`, counting once a time that a clock change repeats.
fn last_occurrence(time: Time, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    let today = zone.to_datetime(now).date();
    let todays = zone.to_timestamp(today.to_datetime(time))?;
    if todays <= now {
        return Ok(todays);
    }
    Ok(zone.to_timestamp(today.yesterday()?.to_datetime(time))?)
}

#[cfg(test)]
mod tests {
    use jiff::civil::time;

    use super::*;

    #[test]
    fn a_clock_change_neither_repeats_nor_skips_the_digest() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let due = |now: &str| {
            last_occurrence(time(2, 30, 0, 0), now.parse().unwrap(), &berlin).unwrap().to_string()
        };
        // 02:30 never comes on 29 March, and comes twice on 25 October.
        assert_eq!(due("2026-03-29T01:00Z"), "2026-03-28T01:30:00Z");
        assert_eq!(due("2026-03-29T01:31Z"), "2026-03-29T01:30:00Z");
        assert_eq!(due("2026-10-25T00:31Z"), due("2026-10-25T01:31Z"));
    }

    #[test]
    fn three_days_bring_three_digests_even_during_a_snooze() {
        let dir = tempfile::tempdir().unwrap();
        let (config, store) = (Config::default(), Store::open(dir.path()).unwrap());
        let start = TimeZone::system().to_timestamp("2026-06-10T12:00".parse().unwrap()).unwrap();
        store.set_snooze(Some(Timestamp::MAX)).unwrap();
        Schedule::change(&config, &store, "20:00".parse().unwrap()).unwrap();
        for hour in 0..72 {
            enqueue_if_due(&config, &store, start + Duration::from_secs(hour * 3600)).unwrap();
        }
        assert_eq!(store.route_alerts(&["email"]).unwrap(), 3);
    }
}
