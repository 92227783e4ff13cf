//! Reports, fed from the store. All of it blocks.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::report::{Record, Report, Summarised, Summary, trends};
use crate::store::Store;
use crate::store::history::Absence;

const MINUTE: Duration = Duration::from_secs(60);
/// An absence's last minute and last bout are stored after it ends, so its summary waits for them.
const FINAL_AFTER: Duration = Duration::from_secs(5 * 60);
pub const ALL_TIME: Range<Timestamp> = Timestamp::UNIX_EPOCH..Timestamp::MAX;

pub fn report(store: &Store, id: i64) -> Result<Option<(Absence, Report)>> {
    let Some(absence) = store.absence(id)? else { return Ok(None) };
    let mut record = record(store, &absence)?;
    record.actions = store.actions(record.span.clone())?;
    record.clips = store.clips(record.span.clone())?;
    Ok(Some((absence, Report::new(record))))
}

/// The newest `limit` absences that began in `range`, newest first. It keeps what it works out.
pub fn summaries(store: &Store, range: Range<Timestamp>, limit: u32) -> Result<Vec<Summarised>> {
    let settled = Timestamp::now().checked_sub(FINAL_AFTER)?;
    let (mut all, mut fresh) = (Vec::new(), Vec::new());
    for (absence, kept) in store.absences_with_summaries(range, limit)? {
        let summary = match kept {
            Some(summary) => summary,
            None => {
                let summary = Summary::new(&record(store, &absence)?);
                if !absence.ongoing && absence.end < settled {
                    fresh.push((absence.id, summary.clone()));
                }
                summary
            }
        };
        all.push(Summarised { absence, summary });
    }
    // A full disk must not take the reports with it.
    if !fresh.is_empty()
        && let Err(error) = store.keep_summaries(&fresh)
    {
        tracing::warn!("cannot store the summaries of absences: {error:#}");
    }
    Ok(all)
}

/// Today, and the absences of the `weeks` that end with it.
pub fn recent(store: &Store, zone: &TimeZone, weeks: u16) -> Result<(Date, Vec<Summarised>)> {
    let today = zone.to_datetime(Timestamp::now()).date();
    let first = zone.to_timestamp(trends::first_day(today, weeks)?.into())?;
    Ok((today, summaries(store, first..Timestamp::MAX, u32::MAX)?))
}

/// Summarises absences as they end, so that no page has months of them to work out.
pub async fn keep_up(store: Store) {
    loop {
        if let Err(error) = store.run(|store| summaries(store, ALL_TIME, u32::MAX)).await {
            tracing::error!("cannot summarise absences: {error:#}");
        }
        tokio::time::sleep(Duration::from_hours(6)).await;
    }
}

/// All that a summary rests on.
fn record(store: &Store, absence: &Absence) -> Result<Record> {
    let span = absence.start..absence.end;
    Ok(Record {
        episodes: store.episodes(span.clone())?,
        minutes: store.minutes(span.start.checked_sub(MINUTE)?..span.end)?,
        corrections: store.verdicts(span.clone())?,
        span,
        ..Record::default()
    })
}
