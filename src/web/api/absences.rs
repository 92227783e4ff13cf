//! Reports on absences, and trends, as JSON and CSV.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::{Error, Params, Result};
use crate::household::Household;
use crate::report::trends::{self, Period};
use crate::report::{Report, Summarised, csv};
use crate::web::history::{self, ALL_TIME};

/// Keeps one answer to a few hundred kilobytes. The CSV has them all.
const MAX_PAGE: u32 = 1000;
/// Five years: more bars than that cannot be drawn on a phone.
const MAX_WEEKS: u16 = 260;

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/absences", get(list))
        .route("/api/absences.csv", get(list_csv))
        .route("/api/absences/{id}", get(show))
        .route("/api/absences/{id}/events.csv", get(events_csv))
        .route("/api/trends", get(trend))
}

#[derive(Deserialize)]
pub struct Page {
    pub before: Option<Timestamp>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
pub struct Weeks {
    weeks: Option<u16>,
}

impl Weeks {
    pub fn get(&self) -> Result<u16> {
        let weeks = Some(self.weeks.unwrap_or(4)).filter(|weeks| (1..=MAX_WEEKS).contains(weeks));
        weeks.ok_or_else(|| Error::invalid(format!("`weeks` is from 1 to {MAX_WEEKS}")))
    }
}

async fn list(
    State(home): State<Household>,
    Params(page): Params<Page>,
) -> Result<Json<Vec<Summarised>>> {
    let (before, limit) = (page.before.unwrap_or(ALL_TIME.end), page.limit.unwrap_or(50));
    if limit > MAX_PAGE {
        return Err(Error::invalid(format!("`limit` is {MAX_PAGE} at most")));
    }
    Ok(Json(
        home.store
            .run(move |store| history::summaries(store, ALL_TIME.start..before, limit))
            .await?,
    ))
}

async fn list_csv(State(home): State<Household>) -> Result<impl IntoResponse> {
    let file = home.store.run(|store| {
        let mut absences = history::summaries(store, ALL_TIME, u32::MAX)?;
        absences.reverse();
        csv::absences(&store.dog()?.name, &absences, &TimeZone::system())
    });
    Ok(download("absences", file.await?))
}

async fn show(State(home): State<Household>, Path(id): Path<i64>) -> Result<Json<Report>> {
    let found = home.store.run(move |store| history::report(store, id)).await?;
    Ok(Json(found.ok_or_else(|| Error::not_found(format!("there is no absence {id}")))?.1))
}

async fn events_csv(home: State<Household>, id: Path<i64>) -> Result<impl IntoResponse> {
    let name = format!("absence-{}", id.0);
    let Json(report) = show(home.clone(), id).await?;
    let file =
        home.store.run(move |store| csv::events(&store.dog()?.name, &report, &TimeZone::system()));
    Ok(download(&name, file.await?))
}

async fn trend(
    State(home): State<Household>,
    Params(weeks): Params<Weeks>,
) -> Result<Json<Vec<Period>>> {
    let (weeks, zone) = (weeks.get()?, TimeZone::system());
    let periods = home.store.run(move |store| {
        let (today, absences) = history::recent(store, &zone, weeks)?;
        trends::periods(&absences, &zone, today, weeks)
    });
    Ok(Json(periods.await?))
}

fn download(name: &str, file: Vec<u8>) -> impl IntoResponse + use<> {
    let disposition = format!("attachment; filename=\"barkline-{name}.csv\"");
    let kind = "text/csv; charset=utf-8".to_owned();
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, disposition)], file)
}
