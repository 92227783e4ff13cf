//! Reports for spreadsheets.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Report, Summarised};

/// Tells Excel that the file is UTF-8.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A row for each absence. Every duration is in seconds.
pub fn absences(dog: &str, absences: &[Summarised], zone: &TimeZone) -> Result<Vec<u8>> {
    let header = "dog,start,end,seconds,first_whine,first_bark,first_howl,settled_after,\
        resting,moving,pacing,vocal,out_of_view,unobserved,barks,whines,howls,growls,\
        upset_seconds,bored_seconds";
    let row = |Summarised { absence, summary: s }: &Summarised| {
        let times = [Some(s.seconds), s.first_whine, s.first_bark, s.first_howl, s.settled_after];
        let counts = [s.barks, s.whines, s.howls, s.growls, s.upset_seconds, s.bored_seconds];
        let figures = times.into_iter().chain(s.spent.parts().into_iter().chain(counts).map(Some));
        [dog.into(), local(absence.start, zone), local(absence.end, zone)]
            .into_iter()
            .chain(figures.map(|figure| figure.map(|n| n.to_string()).unwrap_or_default()))
            .collect()
    };
    table(header, absences.iter().map(row))
}

/// A row for each mood and bout of one absence.
pub fn events(dog: &str, report: &Report, zone: &TimeZone) -> Result<Vec<u8>> {
    let rows = report.events.iter().map(|event| {
        let episode = &event.episode;
        vec![
            dog.into(),
            local(episode.start, zone),
            event.offset.to_string(),
            event.seconds.to_string(),
            episode.kind.name().into(),
            episode.kind.is_own().to_string(),
            episode.count.to_string(),
            episode.camera.clone().unwrap_or_default(),
            episode.reason.clone(),
            event.correction.as_ref().map(|verdict| verdict.was.clone()).unwrap_or_default(),
        ]
    });
    table("dog,start,offset,seconds,kind,own,count,camera,reason,corrected_to", rows)
}

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(BYTE_ORDER_MARK.to_vec());
    writer.write_record(header.split(','))?;
    for row in rows {
        writer.write_record(row.into_iter().map(as_text))?;
    }
    Ok(writer.into_inner()?)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

fn local(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
}
