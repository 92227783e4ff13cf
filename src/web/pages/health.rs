//! The health page, and the record to print for a vet.

use askama::Template;
use axum::extract::State;
use axum::response::Response;
use jiff::ToSpan;
use jiff::civil::Date;

use super::charts::{Shapes, slot};
use super::{Frame, render};
use crate::health::record::Record;
use crate::health::{Assessment, Finding, SEE_VET, Sign};
use crate::household::Household;
use crate::store::dog::Dog;
use crate::web::api::health::Choice;
use crate::web::api::{Params, Result};

const RANGES: [(u16, &str); 3] = [(30, "30 days"), (90, "3 months"), (365, "1 year")];
/// A score above "see a vet" but no more than this is shown as one to watch.
const WATCH: u8 = 7;

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "health.html")]
struct Page {
    record: Record,
    length: u16,
    /// Empty but for the household's own dog.
    profile: Dog,
    for_vet: bool,
}

pub async fn show(
    home: State<Household>,
    choice: Params<Choice>,
    frame: Frame,
) -> Result<Response> {
    draw(home, choice, frame, false).await
}

pub async fn for_vet(
    home: State<Household>,
    choice: Params<Choice>,
    frame: Frame,
) -> Result<Response> {
    draw(home, choice, frame, true).await
}

async fn draw(
    State(home): State<Household>,
    Params(choice): Params<Choice>,
    frame: Frame,
    for_vet: bool,
) -> Result<Response> {
    let (length, record) = (choice.days(), choice.read(&home).await?);
    let profile = if record.own { frame.dog.clone() } else { Dog::default() };
    let page = render(&Page { record, length, profile, for_vet })?;
    frame.around("Health", if for_vet { "print" } else { "health" }, &page)
}

impl Page {
    fn link(&self, for_vet: bool, dog: &str, length: &u16) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.append_pair("dog", dog).append_pair("days", &length.to_string());
        format!("/health{}?{}", if for_vet { "/vet" } else { "" }, query.finish())
    }

    /// The day to put first: the latest score, or else what little there is of today.
    fn lead(&self) -> Option<&Assessment> {
        self.record.latest.as_ref().or(self.record.days.last())
    }

    /// Such as "Beagle, medium, adult, born 3 March 2021".
    fn about(&self) -> String {
        let class = self.record.class;
        let [size, age] =
            [class.size.map(|size| format!("{size:?}")), class.age.map(|age| format!("{age:?}"))]
                .map(|word| word.map(|word| word.to_lowercase()));
        let born = self.profile.born.map(|born| born.strftime("born %-d %B %Y").to_string());
        let breed = Some(self.profile.breed.clone()).filter(|breed| !breed.is_empty());
        let known: Vec<_> = [breed, size, age, born].into_iter().flatten().collect();
        if known.is_empty() { "size and age not given".into() } else { known.join(", ") }
    }

    fn first_day(&self) -> Date {
        self.record.today - i64::from(self.length - 1).days()
    }

    fn axis(&self) -> [String; 2] {
        [self.first_day(), self.record.today].map(|day| day.strftime("%-d %b").to_string())
    }

    /// Each sign that any day shows, with the last finding of it.
    fn signs(&self) -> Vec<(Date, &Finding)> {
        let findings =
            self.record.days.iter().flat_map(|day| {
                day.signs.iter().map(|finding| (finding.sign, (day.date, finding)))
            });
        findings.collect::<std::collections::BTreeMap<_, _>>().into_values().collect()
    }

    /// Those with any figure, newest first.
    fn rows(&self) -> impl Iterator<Item = &Assessment> {
        self.record.days.iter().rev().filter(|day| !day.signs.is_empty())
    }

    fn score_chart(&self) -> Shapes {
        self.bars(|day| day.score.map(|score| (tone(day), f64::from(score) / 10.0)))
    }

    fn sign_chart(&self, sign: Sign) -> Shapes {
        let values = self
            .record
            .days
            .iter()
            .filter_map(|day| finding(day, sign))
            .map(|finding| finding.value);
        let top = values.fold(f64::MIN_POSITIVE, f64::max);
        self.bars(|day| finding(day, sign).map(|finding| (concern(finding), finding.value / top)))
    }

    fn bars(&self, bar: impl Fn(&Assessment) -> Option<(&'static str, f64)>) -> Shapes {
        let mut shapes = Shapes::default();
        for day in self.record.days.iter().filter(|day| day.date <= self.record.today) {
            if let Some((class, height)) = bar(day) {
                let index = day.date.duration_since(self.first_day()).as_hours() / 24;
                shapes.bar(class, slot(index as usize, self.length.into()), height);
            }
        }
        shapes
    }
}

fn finding(day: &Assessment, sign: Sign) -> Option<&Finding> {
    day.signs.iter().find(|finding| finding.sign == sign)
}

fn tone(day: &Assessment) -> &'static str {
    match day.score {
        None => "",
        Some(..=SEE_VET) => "bad",
        Some(..=WATCH) => "warn",
        Some(_) => "good",
    }
}

fn verdict(day: &Assessment) -> &'static str {
    match day.score {
        None => "No score yet",
        Some(..=SEE_VET) => "See a vet",
        Some(..=WATCH) => "Keep an eye on it",
        Some(_) => "Doing well",
    }
}

/// The tone of the nearest level of concern.
fn concern(finding: &Finding) -> &'static str {
    ["good", "warn", "bad"][(finding.concern.round() as usize).min(2)]
}
