//! The API of alerts: their history, the channels, the snooze and the digest.

use std::time::Duration;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Body, Error, Result};
use crate::config::alerts::DigestTime;
use crate::household::Household;
use crate::notify::digest::Schedule;
use crate::notify::{ChangeError, Channel, ChannelView, snooze_end};
use crate::store::outbox::{Delivery, PastAlert};

const DEFAULT_PAGE: u32 = 50;
/// Keeps one request from holding the database's reader for long.
const MAX_PAGE: u32 = 500;
/// The longer side of a test's picture, in pixels.
const PICTURE_SIDE: u32 = 960;

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/alerts", get(history))
        .route("/api/alerts/{id}/picture", get(picture))
        .route("/api/alerts/channels", get(channels))
        .route("/api/alerts/channels/{channel}", put(set_channel).delete(remove_channel))
        .route("/api/alerts/channels/{channel}/test", post(test_channel))
        .route("/api/alerts/snooze", get(snooze).put(start_snooze).delete(end_snooze))
        .route("/api/alerts/digest", get(digest).put(set_digest))
}

#[derive(Deserialize)]
struct Page {
    before: Option<String>,
    limit: Option<u32>,
}

async fn history(
    State(home): State<Household>,
    page: Result<Query<Page>, QueryRejection>,
) -> Result<Json<Vec<PastAlert>>> {
    let Query(Page { before, limit }) = page.map_err(|bad| Error::invalid(bad.body_text()))?;
    let limit = limit.unwrap_or(DEFAULT_PAGE);
    if limit > MAX_PAGE {
        return Err(Error::invalid(format!("`limit` is {MAX_PAGE} at most")));
    }
    Ok(Json(home.store.run(move |store| store.past_alerts(before.as_deref(), limit)).await?))
}

async fn picture(
    State(home): State<Household>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse> {
    let message = home.store.run(move |store| store.message(&id)).await?;
    let jpeg = message.and_then(|message| message.picture);
    Ok(([(CONTENT_TYPE, "image/jpeg")], jpeg.ok_or_else(|| Error::not_found("no such picture"))?))
}

async fn channels(State(home): State<Household>) -> Result<Json<Vec<ChannelView>>> {
    let channels = home.notifier.channels().clone();
    Ok(Json(home.store.run(move |_| channels.views()).await?))
}

async fn set_channel(
    State(home): State<Household>,
    Path(name): Path<String>,
    Body(settings): Body<Value>,
) -> Result<Json<ChannelView>> {
    Ok(Json(home.notifier.channels().set(channel(&name)?, settings).await?))
}

async fn remove_channel(
    State(home): State<Household>,
    Path(name): Path<String>,
) -> Result<Json<ChannelView>> {
    Ok(Json(home.notifier.channels().remove(channel(&name)?).await?))
}

async fn test_channel(
    State(home): State<Household>,
    Path(name): Path<String>,
) -> Result<Json<Delivery>> {
    let channel = channel(&name)?;
    // A real picture, so that the test also proves that the receiver takes attachments.
    let status = home.status();
    let mut live = status.cameras.iter().filter(|camera| camera.live);
    let picture = live.find_map(|camera| home.watch.picture(&camera.name));
    let jpeg =
        home.store.run(|_| picture.map(|picture| picture.jpeg(PICTURE_SIDE)).transpose()).await?;
    let delivery = home.notifier.channels().test(channel, jpeg).await?;
    delivery.map(Json).ok_or_else(|| Error::conflict(format!("{channel} is not set up")))
}

#[derive(Serialize)]
struct Snooze {
    until: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewSnooze {
    #[serde(rename = "for", with = "crate::config::duration")]
    length: Duration,
}

async fn snooze(State(home): State<Household>) -> Result<Json<Snooze>> {
    let until = home.store.run(|store| store.snoozed_until(Timestamp::now())).await?;
    Ok(Json(Snooze { until }))
}

async fn start_snooze(
    State(home): State<Household>,
    Body(new): Body<NewSnooze>,
) -> Result<Json<Snooze>> {
    let until = Some(snooze_end(Timestamp::now(), new.length).map_err(Error::invalid)?);
    home.store.run(move |store| store.set_snooze(until)).await?;
    Ok(Json(Snooze { until }))
}

async fn end_snooze(State(home): State<Household>) -> Result<Json<Snooze>> {
    home.store.run(|store| store.set_snooze(None)).await?;
    Ok(Json(Snooze { until: None }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewSchedule {
    time: DigestTime,
}

async fn digest(State(home): State<Household>) -> Result<Json<Schedule>> {
    let config = home.config.clone();
    Ok(Json(home.store.run(move |store| Schedule::load(&config, store)).await?))
}

async fn set_digest(
    State(home): State<Household>,
    Body(new): Body<NewSchedule>,
) -> Result<Json<Schedule>> {
    let config = home.config.clone();
    Ok(Json(home.store.run(move |store| Ok(Schedule::change(&config, store, new.time))).await??))
}

fn channel(name: &str) -> Result<Channel> {
    name.parse().map_err(Error::not_found)
}

impl From<ChangeError> for Error {
    fn from(error: ChangeError) -> Self {
        match error {
            ChangeError::InConfigFile(_) => Self::conflict(error),
            ChangeError::Invalid(_) => Self::invalid(error),
            ChangeError::Store(error) => error.into(),
        }
    }
}
