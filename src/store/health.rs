//! What the health score is worked out from. Scores are not stored, so they follow a corrected import.

use std::ops::Range;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::outbox::{self, NewAlert};
use super::{Millis, Store};
use crate::media::Area;

/// Each dog is assessed every few minutes, so a kennel's export must not be imported by mistake.
const MAX_DOGS: usize = 32;
/// A quarter of an hour never straddles a local midnight, in any time zone.
const QUARTER_MS: i64 = 15 * 60 * 1000;
const BOWL_SETTING: &str = "health.bowl";

/// What a collar counted on one day.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CollarDay {
    #[serde(default)]
    pub dog: String,
    pub date: Date,
    pub scratches_per_hour: Option<f64>,
    pub licks_per_hour: Option<f64>,
    pub swallows_per_hour: Option<f64>,
    pub sleep_hours: Option<f64>,
    /// All day, if not given.
    pub hours_worn: Option<f64>,
    pub weight_kg: Option<f64>,
    pub age_years: Option<f64>,
}

/// What an import did, in days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Imported {
    pub added: usize,
    pub changed: usize,
    pub unchanged: usize,
}

/// Seconds of a collar's motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Motion {
    pub resting: u32,
    pub active: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bowl {
    pub camera: String,
    pub area: Area,
}

/// The sums of some columns over a quarter of an hour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quarter<const N: usize> {
    pub start: Timestamp,
    pub sums: [f64; N],
}

/// A mistake of the caller's, as opposed to a failure of the database.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(pub String);

impl Store {
    /// Stores all of `days` or none. A day replaces any that is stored for that dog and date.
    pub fn import_collar_days(&self, days: &[CollarDay]) -> Result<Imported> {
        self.write(|db| {
            let mut imported = Imported::default();
            let mut find = db.prepare("SELECT * FROM collar_days WHERE dog = ? AND date = ?")?;
            let mut put = db
                .prepare("INSERT OR REPLACE INTO collar_days VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for day in days {
                let known = find.query_row((&day.dog, day.date), collar_day).optional()?;
                match known.map(|known| CollarDay { dog: day.dog.clone(), ..known }) {
                    Some(known) if known == *day => {
                        imported.unchanged += 1;
                        continue;
                    }
                    Some(_) => imported.changed += 1,
                    None => imported.added += 1,
                }
                put.execute((
                    &day.dog,
                    day.date,
                    day.scratches_per_hour,
                    day.licks_per_hour,
                    day.swallows_per_hour,
                    day.sleep_hours,
                    day.hours_worn,
                    day.weight_kg,
                    day.age_years,
                ))?;
            }
            check_dogs(db)?;
            Ok(imported)
        })
    }

    /// Oldest first.
    pub fn collar_days(&self, dog: &str, from: Date) -> Result<Vec<CollarDay>> {
        let sql = "SELECT * FROM collar_days WHERE dog = ? AND date >= ? ORDER BY date";
        self.rows(sql, (dog, from), collar_day)
    }

    pub fn collar_dogs(&self) -> Result<Vec<String>> {
        self.rows("SELECT dog FROM collar_dogs ORDER BY dog", [], |row| row.get(0))
    }

    /// Deletes all that came from this dog's collar, and returns whether there was any.
    pub fn forget_collar(&self, dog: &str) -> Result<bool> {
        self.write(|db| {
            let days = db.execute("DELETE FROM collar_days WHERE dog = ?", [dog])?;
            let minutes = db.execute("DELETE FROM collar_motion WHERE dog = ?", [dog])?;
            Ok(days + minutes > 0)
        })
    }

    /// Stores `minutes`, which fill `span`, in place of any that began in it.
    pub fn import_motion(
        &self,
        dog: &str,
        span: Range<Timestamp>,
        minutes: &[Motion],
    ) -> Result<()> {
        self.write(|db| {
            let sql = "DELETE FROM collar_motion WHERE dog = ? AND start >= ? AND start < ?";
            db.execute(sql, (dog, Millis(span.start), Millis(span.end)))?;
            let mut put = db.prepare("INSERT INTO collar_motion VALUES (?, ?, ?, ?)")?;
            for (start, minute) in (span.start.as_millisecond()..).step_by(60_000).zip(minutes) {
                put.execute((dog, start, minute.resting, minute.active))?;
            }
            check_dogs(db)
        })
    }

    /// Seconds resting and active.
    pub fn motion_quarters(&self, dog: &str, from: Timestamp) -> Result<Vec<Quarter<2>>> {
        let rest = "total(resting), total(active) FROM collar_motion WHERE dog = ? AND start >= ?";
        self.quarters(rest, (dog, Millis(from)))
    }

    /// Seconds resting, moving or pacing, vocal, and out of view.
    pub fn camera_quarters(&self, from: Timestamp) -> Result<Vec<Quarter<4>>> {
        let rest = "total(resting), total(moving + pacing), total(vocal), total(out_of_view)
                    FROM minutes WHERE start >= ?";
        self.quarters(rest, [Millis(from)])
    }

    /// Seconds watched, and visits.
    pub fn bowl_quarters(&self, from: Timestamp) -> Result<Vec<Quarter<2>>> {
        self.quarters(
            "total(watched), total(visits) FROM bowl_visits WHERE start >= ?",
            [Millis(from)],
        )
    }

    pub fn count_bowl(&self, at: Timestamp, watched_seconds: f64, visits: u32) -> Result<()> {
        let sql = "INSERT INTO bowl_visits VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET watched = watched + ?2, visits = visits + ?3";
        let start = at.as_millisecond() / QUARTER_MS * QUARTER_MS;
        self.write(|db| Ok(db.execute(sql, (start, watched_seconds, visits)).map(drop)?))
    }

    pub fn bowl(&self) -> Result<Option<Bowl>> {
        Ok(self.setting(BOWL_SETTING)?.flatten())
    }

    pub fn set_bowl(&self, bowl: Option<&Bowl>) -> Result<()> {
        if let Some(Bowl { camera, area }) = bowl {
            ensure!(
                self.cameras()?.iter().any(|known| known.name == *camera),
                Mistake(format!("there is no camera named {camera:?}"))
            );
            let rule = "the bowl's edges lie between 0 and 1, with x0 < x1 and y0 < y1";
            ensure!(area.is_valid(), Mistake(rule.into()));
        }
        self.set_setting(BOWL_SETTING, &bowl)
    }

    /// Notes that a spell of poor health has lasted until `last_day`. Unless one was known to last
    /// until `joins` or later, it is a new one: then `alert` goes into the outbox, and this is true.
    pub fn note_spell(
        &self,
        dog: &str,
        joins: Date,
        last_day: Date,
        alert: &NewAlert,
    ) -> Result<bool> {
        self.write(|db| {
            let sql = "SELECT last_day FROM health_spells WHERE dog = ?";
            let known: Option<Date> = db.query_row(sql, [dog], |row| row.get(0)).optional()?;
            if known < Some(last_day) {
                db.execute("INSERT OR REPLACE INTO health_spells VALUES (?, ?)", (dog, last_day))?;
            }
            let is_new = known < Some(joins);
            if is_new {
                outbox::enqueue(db, alert)?;
            }
            Ok(is_new)
        })
    }

    /// `rest` is the query from its sums to its conditions.
    fn quarters<const N: usize>(
        &self,
        rest: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<Quarter<N>>> {
        let sql =
            format!("SELECT start / {QUARTER_MS} * {QUARTER_MS}, {rest} GROUP BY 1 ORDER BY 1");
        self.rows(&sql, values, |row| {
            let (Millis(start), mut sums) = (row.get(0)?, [0.0; N]);
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = row.get(index + 1)?;
            }
            Ok(Quarter { start, sums })
        })
    }
}

fn check_dogs(db: &Connection) -> Result<()> {
    let dogs: u32 = db.query_row("SELECT count(*) FROM collar_dogs", [], |row| row.get(0))?;
    ensure!(
        dogs as usize <= MAX_DOGS,
        Mistake(format!("that would make {dogs} dogs, and at most {MAX_DOGS} are kept"))
    );
    Ok(())
}

fn collar_day(row: &rusqlite::Row) -> rusqlite::Result<CollarDay> {
    Ok(CollarDay {
        dog: row.get(0)?,
        date: row.get(1)?,
        scratches_per_hour: row.get(2)?,
        licks_per_hour: row.get(3)?,
        swallows_per_hour: row.get(4)?,
        sleep_hours: row.get(5)?,
        hours_worn: row.get(6)?,
        weight_kg: row.get(7)?,
        age_years: row.get(8)?,
    })
}
