//! The page of trends.

use askama::Template;
use axum::extract::State;
use axum::response::Response;
use jiff::tz::TimeZone;

use super::charts::{Shapes, slot};
use super::words::{self, ACTIVITIES};
use super::{Frame, render};
use crate::household::Household;
use crate::report::trends::{self, Period};
use crate::web::api::absences::Weeks;
use crate::web::api::{Params, Result};
use crate::web::history;

const RANGES: [(u16, &str); 3] = [(4, "4 weeks"), (13, "3 months"), (52, "1 year")];

/// A figure that is followed over time, in seconds.
struct Measure {
    title: &'static str,
    about: &'static str,
    class: &'static str,
    of: fn(&Period) -> Option<u32>,
}

const MEASURES: [Measure; 3] = [
    Measure {
        title: "Time to settle",
        about: "Median, where it was seen. Less is better.",
        class: "resting",
        of: |period| period.settled_after,
    },
    Measure {
        title: "Vocal time an hour",
        about: "For each hour observed. Less is better.",
        class: "vocal",
        of: |period| period.vocal_seconds_per_hour.map(|seconds| seconds.round() as u32),
    },
    Measure {
        title: "Time to first sound",
        about: "Median, where there was one. More is better.",
        class: "moving",
        of: |period| period.first_call,
    },
];

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "trends.html")]
struct Trends<'a> {
    dog: &'a str,
    weeks: u16,
    periods: Vec<Period>,
    /// The seven days before last, and the last seven.
    fortnight: Vec<Period>,
}

pub async fn show(
    State(home): State<Household>,
    Params(weeks): Params<Weeks>,
    frame: Frame,
) -> Result<Response> {
    let (weeks, zone) = (weeks.get()?, TimeZone::system());
    let sums = home.store.run(move |store| {
        let (today, absences) = history::recent(store, &zone, weeks.max(2))?;
        let fortnight = trends::by_days(&absences, &zone, today, 2, 7)?;
        Ok((trends::periods(&absences, &zone, today, weeks)?, fortnight))
    });
    let (periods, fortnight) = sums.await?;
    let page = render(&Trends { dog: frame.dog.title(), weeks, periods, fortnight })?;
    frame.around("Trends", "print", &page)
}

impl Measure {
    fn text(&self, period: &Period) -> String {
        (self.of)(period).map_or("–".into(), words::length)
    }
}

impl Trends<'_> {
    fn unit(&self) -> &'static str {
        if self.periods[0].days == 1 { "day" } else { "week" }
    }

    fn time_alone(&self, week: usize) -> String {
        words::length(self.fortnight[week].spent.total())
    }

    fn with_absences(&self) -> impl Iterator<Item = &Period> {
        self.periods.iter().rev().filter(|period| period.absences > 0)
    }

    fn axis(&self) -> [String; 3] {
        let last = self.periods.len() - 1;
        [0, last / 2, last].map(|index| self.periods[index].start.strftime("%-d %b").to_string())
    }

    /// With the figure at the top of the chart.
    fn time_chart(&self) -> (Shapes, String) {
        let most = self.periods.iter().map(|period| period.spent.total()).max().unwrap_or(0);
        let (mut shapes, top) = (Shapes::default(), round_up(most));
        for (index, period) in self.periods.iter().enumerate() {
            shapes.column(slot(index, self.periods.len()), &period.spent, top);
        }
        (shapes, words::length(top))
    }

    fn chart(&self, measure: &Measure) -> (Shapes, String) {
        let top = round_up(self.periods.iter().filter_map(measure.of).max().unwrap_or(0));
        let mut shapes = Shapes::default();
        for (index, period) in self.periods.iter().enumerate() {
            if let Some(value) = (measure.of)(period) {
                shapes.bar(
                    measure.class,
                    slot(index, self.periods.len()),
                    f64::from(value) / f64::from(top),
                );
            }
        }
        (shapes, words::length(top))
    }
}

/// To a whole minute or hour.
fn round_up(seconds: u32) -> u32 {
    seconds.max(1).next_multiple_of(if seconds > 3600 { 3600 } else { 60 })
}
