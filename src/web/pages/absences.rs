//! The list of absences, and the page of each.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::charts::Shapes;
use super::report::ReportView;
use super::words::{self, ACTIVITIES};
use super::{Frame, render};
use crate::household::Household;
use crate::report::{Summarised, Summary};
use crate::store::history::Absence;
use crate::web::api::absences::Page;
use crate::web::api::{Params, Result};
use crate::web::history::{self, ALL_TIME};

const PAGE: usize = 20;

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "absences.html")]
struct List {
    absences: Vec<Summarised>,
    /// Where the next page starts, if there is one.
    older: Option<Timestamp>,
    calendar: Calendar,
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "absence.html")]
struct Single<'a> {
    dog: &'a str,
    absence: Absence,
    view: ReportView,
    seconds: u32,
    calendar: Calendar,
}

impl Single<'_> {
    /// A minute is stored only once it is over.
    fn is_fresh(&self) -> bool {
        Timestamp::now().duration_since(self.absence.end).as_secs() < 60
    }
}

pub async fn list(
    State(home): State<Household>,
    Params(page): Params<Page>,
    frame: Frame,
) -> Result<Response> {
    let range = ALL_TIME.start..page.before.unwrap_or(ALL_TIME.end);
    let mut absences =
        home.store.run(|store| history::summaries(store, range, PAGE as u32 + 1)).await?;
    let older = (absences.len() > PAGE).then(|| absences[PAGE - 1].absence.start);
    absences.truncate(PAGE);
    frame.around("Reports", "", &render(&List { absences, older, calendar: Calendar::new() })?)
}

pub async fn show(
    State(home): State<Household>,
    Path(id): Path<String>,
    frame: Frame,
) -> Result<Response> {
    let id = id.parse().unwrap_or_default();
    let Some((absence, report)) = home.store.run(move |store| history::report(store, id)).await?
    else {
        return frame.missing("There is no such report.");
    };
    let (calendar, seconds) = (Calendar::new(), report.summary.seconds);
    let title = format!("Report of {}", calendar.date(absence.start));
    let view = ReportView::new(report, calendar.zone.clone());
    let page = render(&Single { dog: frame.dog.title(), absence, view, seconds, calendar })?;
    frame.around(&title, "report", &page)
}

/// Days and hours in the home's time zone.
struct Calendar {
    zone: TimeZone,
    today: Date,
}

impl Calendar {
    fn new() -> Self {
        let zone = TimeZone::system();
        Self { today: zone.to_datetime(Timestamp::now()).date(), zone }
    }

    fn date(&self, time: Timestamp) -> String {
        self.zone.to_datetime(time).strftime("%A %-d %b %Y").to_string()
    }

    fn day(&self, time: Timestamp) -> String {
        match self.zone.to_datetime(time).date() {
            day if day == self.today => "Today".into(),
            day if self.today.yesterday().is_ok_and(|before| before == day) => "Yesterday".into(),
            day if day.year() == self.today.year() => day.strftime("%a %-d %b").to_string(),
            day => day.strftime("%a %-d %b %Y").to_string(),
        }
    }

    fn hours(&self, absence: &Absence) -> String {
        let [start, end] = [absence.start, absence.end].map(|time| self.zone.to_datetime(time));
        let from = start.strftime("%H:%M");
        match end {
            _ if absence.ongoing => format!("since {from}"),
            end if end.date() == start.date() => format!("{from} to {}", end.strftime("%H:%M")),
            end => format!("{from} to {}", end.strftime("%-d %b, %H:%M")),
        }
    }
}

/// The tone and words of a badge. It says "calm" only of an absence that was mostly seen.
fn verdict(summary: &Summary) -> (&'static str, String) {
    let spent = summary.spent;
    if summary.upset_seconds > 0 {
        ("bad", format!("Upset for {}", words::length(summary.upset_seconds)))
    } else if summary.bored_seconds > 0 {
        ("warn", format!("Bored for {}", words::length(summary.bored_seconds)))
    } else if spent.unobserved + spent.out_of_view >= spent.total() / 2 {
        ("", "Mostly not seen".into())
    } else if spent.resting >= spent.observed() / 2 {
        ("good", "Mostly resting".into())
    } else {
        ("", "Mostly active".into())
    }
}

fn gist(summary: &Summary) -> String {
    if summary.spent.observed() == 0 {
        return "No camera was watching".into();
    }
    let settled =
        summary.settled_after.map_or("Not seen to settle".into(), |seconds| match seconds {
            0 => "Settled at once".into(),
            seconds => format!("Settled after {}", words::length(seconds)),
        });
    let calls = [(summary.barks, "bark"), (summary.whines, "whine"), (summary.howls, "howl")];
    let calls = calls.into_iter().filter(|call| call.0 > 0).map(|(n, noun)| words::count(n, noun));
    [settled].into_iter().chain(calls).collect::<Vec<_>>().join(" · ")
}
