//! Health scores, what collars send, and the bowl.

use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use bytes::Bytes;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Body, Error, Params, Result};
use crate::health::collar;
use crate::health::motion::{self, Recording};
use crate::health::record::{self, Record};
use crate::health::sheet::{self, DateOrder};
use crate::household::Household;
use crate::store::Store;
use crate::store::health::{Bowl, Imported, Mistake, Motion};

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/health", get(show))
        .route("/api/health/days", post(import_json))
        .route("/api/health/days.csv", post(import_csv))
        .route("/api/health/motion", post(import_motion))
        .route("/api/health/collars/{dog}", delete(forget))
        .route("/api/health/bowl", get(bowl).put(mark_bowl).delete(unmark_bowl))
        .route("/api/health/review", post(review))
        .layer(DefaultBodyLimit::max(sheet::MAX_BYTES))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    dog: Option<String>,
    days: Option<u16>,
}

impl Choice {
    pub fn days(&self) -> u16 {
        self.days.unwrap_or(30)
    }

    pub async fn read(self, home: &Household) -> Result<Record> {
        let read = move |store: &Store| record::read(store, self.dog.as_deref(), self.days());
        home.store.run(read).await.map_err(refusal)
    }
}

async fn show(
    State(home): State<Household>,
    Params(choice): Params<Choice>,
) -> Result<Json<Record>> {
    Ok(Json(choice.read(&home).await?))
}

async fn import_json(
    State(home): State<Household>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Imported>> {
    Ok(Json(home.health.import_json(whole(body)?).await.map_err(refusal)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reading {
    dates: Option<DateOrder>,
}

async fn import_csv(
    State(home): State<Household>,
    Params(Reading { dates }): Params<Reading>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>> {
    let file = whole(body)?;
    let rows = tokio::task::spawn_blocking(move || sheet::read(&file[..], dates));
    let rows = rows.await.map_err(anyhow::Error::from)?.map_err(Error::invalid)?;
    let (days, bad) = sheet::for_import(rows, record::today());
    let mut answer = json!(home.health.import(days).await.map_err(refusal)?);
    answer["bad"] = json!(bad);
    Ok(Json(answer))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Samples {
    dog: Option<String>,
    start: Timestamp,
    rate: Option<u32>,
    samples: Vec<[f32; 3]>,
}

async fn import_motion(
    State(home): State<Household>,
    Body(sent): Body<Samples>,
) -> Result<Json<Motion>> {
    let magnitudes: Vec<_> = sent.samples.into_iter().map(motion::magnitude).collect();
    let recording =
        Recording::new(&magnitudes, sent.rate.unwrap_or(motion::RATE)).map_err(Error::invalid)?;
    let span = recording.span(sent.start, Timestamp::now()).map_err(Error::invalid)?;
    let dog = match sent.dog {
        Some(dog) => collar::name(&dog).map_err(Error::invalid)?,
        None => home.store.run(record::own_dog).await?,
    };
    let total = recording.total();
    // A collar may send every minute, so this waits for the next regular review.
    let stored = home.store.run(move |store| store.import_motion(&dog, span, &recording.minutes));
    stored.await.map_err(refusal)?;
    Ok(Json(total))
}

async fn forget(home: State<Household>, Path(dog): Path<String>) -> Result<StatusCode> {
    let missing = Error::not_found(format!("no collar is named {dog:?}"));
    if !home.store.run(move |store| store.forget_collar(&dog)).await? {
        return Err(missing);
    }
    review(home).await
}

async fn bowl(State(home): State<Household>) -> Result<Json<Option<Bowl>>> {
    Ok(Json(home.store.run(Store::bowl).await?))
}

async fn mark_bowl(home: State<Household>, Body(bowl): Body<Bowl>) -> Result<StatusCode> {
    home.store.run(move |store| store.set_bowl(Some(&bowl))).await.map_err(refusal)?;
    review(home).await
}

async fn unmark_bowl(home: State<Household>) -> Result<StatusCode> {
    home.store.run(|store| store.set_bowl(None)).await?;
    review(home).await
}

async fn review(State(home): State<Household>) -> Result<StatusCode> {
    home.health.review().await?;
    Ok(StatusCode::NO_CONTENT)
}

fn whole(body: Result<Bytes, BytesRejection>) -> Result<Bytes> {
    body.map_err(|refusal| match refusal.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Error::new(status, format!("it is over {} MB: split it", sheet::MAX_BYTES >> 20))
        }
        status => Error::new(status, refusal.body_text()),
    })
}

fn refusal(error: anyhow::Error) -> Error {
    if error.is::<Mistake>() { Error::invalid(error) } else { error.into() }
}
