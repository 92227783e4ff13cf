//! The report on one absence or recording, as HTML.

use std::time::Duration;

use askama::Template;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::charts::Shapes;
use super::words::{self, ACTIVITIES};
use crate::affect::{EpisodeKind, Mood};
use crate::report::{Event, Record, Report};
use crate::store::history::ActionRecord;

/// A calm spell shorter than this is a flicker between others, and only clutters the list.
const MIN_CALM_SECONDS: u32 = 120;
/// In an absence shorter than this, minutes alone would give many events the same time.
const SHORT_SECONDS: u32 = 10 * 60;
/// Keeps the page of a week-long absence light enough for a phone. The CSV has every event.
const MAX_ROWS: usize = 400;

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "report.html")]
pub struct ReportView {
    report: Report,
    /// `None` for a recording, whose times count from its start.
    zone: Option<TimeZone>,
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "recording.html")]
struct RecordingPage<'a> {
    title: &'a str,
    media: &'a str,
    style: &'static str,
    view: ReportView,
}

/// A page that stands alone, but for the recording itself, which it plays from the URL `media`.
pub fn recording_report(record: Record, title: &str, media: &str) -> anyhow::Result<String> {
    let style = concat!(include_str!("../assets/base.css"), include_str!("../assets/report.css"));
    let view = ReportView { report: Report::new(record), zone: None };
    Ok(RecordingPage { title, media, style, view }.render()?)
}

enum Row<'a> {
    Event(&'a Event),
    /// With how many times in a row it was taken, to the same end.
    Action(&'a ActionRecord, u32),
}

impl ReportView {
    pub fn new(report: Report, zone: TimeZone) -> Self {
        Self { report, zone: Some(zone) }
    }

    fn clock(&self, time: Timestamp) -> String {
        let format = if self.report.summary.seconds < SHORT_SECONDS { "%H:%M:%S" } else { "%H:%M" };
        match &self.zone {
            Some(zone) => {
                zone.to_datetime(time.max(self.report.start)).strftime(format).to_string()
            }
            None => match time.as_second() {
                s @ ..3600 => format!("{}:{:02}", s / 60, s % 60),
                s => format!("{}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60),
            },
        }
    }

    /// The label, the figure and a note, for each of the headline tiles.
    fn figures(&self) -> [(&'static str, String, String); 4] {
        let summary = &self.report.summary;
        let blind = summary.spent.observed() == 0;
        let figure = |label, time: Option<u32>, none: &str, note: String| match time {
            Some(seconds) => (label, words::length(seconds), note),
            None => (label, "–".into(), if blind { "nothing was observed" } else { none }.into()),
        };
        let first = |label, time, calls: u32, noun| {
            figure(label, time, "none heard", format!("{} in all", words::count(calls, noun)))
        };
        [
            first("First whine", summary.first_whine, summary.whines, "whine"),
            first("First bark", summary.first_bark, summary.barks, "bark"),
            first("First howl", summary.first_howl, summary.howls, "howl"),
            figure(
                "Time to settle",
                summary.settled_after,
                "not seen to settle",
                "then 5 min of rest".into(),
            ),
        ]
    }

    /// The class, name, share and time of each activity.
    fn shares(&self) -> impl Iterator<Item = (&'static str, &'static str, String, String)> {
        let spent = self.report.summary.spent;
        ACTIVITIES.into_iter().zip(spent.parts()).map(move |((class, name), seconds)| {
            (class, name, words::percent(seconds, spent.total()), words::length(seconds))
        })
    }

    fn across(&self, offset: u32, seconds: u32) -> std::ops::Range<f64> {
        let length = f64::from(self.report.summary.seconds.max(1));
        f64::from(offset) / length..f64::from(offset + seconds) / length
    }

    fn activity_chart(&self) -> Shapes {
        let mut shapes = Shapes::default();
        for slice in &self.report.slices {
            let seconds = slice.spent.total();
            shapes.column(self.across(slice.offset, seconds), &slice.spent, seconds);
        }
        shapes
    }

    fn mood_chart(&self) -> Shapes {
        let mut shapes = Shapes::default();
        for event in self.report.events.iter().filter(|event| event.correction.is_none()) {
            if let EpisodeKind::Mood(mood) = event.episode.kind {
                shapes.rect(mood.name(), self.across(event.offset, event.seconds), 0.0..1.0);
            }
        }
        shapes
    }

    fn moods(&self) -> impl Iterator<Item = EpisodeKind> {
        let occurs =
            |kind: &EpisodeKind| self.report.events.iter().any(|event| event.episode.kind == *kind);
        Mood::ALL.into_iter().map(EpisodeKind::Mood).filter(occurs)
    }

    fn axis(&self) -> impl Iterator<Item = String> {
        let quarter = Duration::from_secs(self.report.summary.seconds.into()) / 4;
        (0..=4).map(move |n| self.clock(self.report.start + quarter * n))
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let matters = |event: &&Event| match event.episode.kind {
            EpisodeKind::Mood(Mood::Relaxed | Mood::Unseen) => {
                event.seconds >= MIN_CALM_SECONDS.min(self.report.summary.seconds / 10)
            }
            _ => true,
        };
        let events = self.report.events.iter().filter(matters);
        let events = events.map(|event| (event.episode.start, Row::Event(event)));
        let alike =
            |a: &ActionRecord, b: &ActionRecord| a.action == b.action && a.outcome == b.outcome;
        let actions = self.report.actions.chunk_by(alike);
        let actions = actions.map(|run| (run[0].at, Row::Action(&run[0], run.len() as u32)));
        let mut rows: Vec<_> = events.chain(actions).collect();
        rows.sort_by_key(|row| row.0);
        rows.into_iter().map(|row| row.1).collect()
    }
}

impl Event {
    /// What it was, how long, and where.
    fn details(&self) -> String {
        let episode = &self.episode;
        let what = match episode.kind {
            EpisodeKind::Sound { voice, .. } if episode.count > 0 => {
                words::count(episode.count, voice.name())
            }
            _ => words::sentence(&episode.reason).trim_end_matches('.').into(),
        };
        let length = if episode.ongoing {
            "still going on".into()
        } else {
            words::length(self.seconds.max(1))
        };
        [what, length].into_iter().chain(episode.camera.clone()).collect::<Vec<_>>().join(" · ")
    }

    /// Which choices "that's wrong" offers, if any.
    fn sense(&self) -> Option<&'static str> {
        match self.episode.kind {
            _ if self.episode.ongoing => None,
            EpisodeKind::Mood(Mood::Unseen) | EpisodeKind::SmokeAlarm => None,
            EpisodeKind::Mood(_) => Some("mood"),
            EpisodeKind::Sound { .. } => Some("sound"),
        }
    }

    fn tone(&self) -> &'static str {
        match self.episode.kind {
            EpisodeKind::Mood(mood) => mood.name(),
            EpisodeKind::Sound { own: true, .. } | EpisodeKind::SmokeAlarm => "vocal",
            EpisodeKind::Sound { own: false, .. } => "unseen",
        }
    }
}

fn action_title(action: &ActionRecord) -> &'static str {
    match action.action.as_str() {
        "alert" => "Alert",
        "call" => "Call to a friend",
        _ => "Soothing",
    }
}
