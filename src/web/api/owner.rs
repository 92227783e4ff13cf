//! The owner's own things: the dog's description, API tokens, and QR codes for links.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Body, Error, Result};
use crate::household::Household;
use crate::secret::Secret;
use crate::store::Store;
use crate::store::accounts::Token;
use crate::store::dog::Dog;

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/dog", get(dog).put(set_dog))
        .route("/api/tokens", get(tokens).post(add_token))
        .route("/api/tokens/{name}", delete(remove_token))
        .route("/api/qr", post(qr_code))
}

async fn dog(State(home): State<Household>) -> Result<Json<Dog>> {
    Ok(Json(home.store.run(Store::dog).await?))
}

async fn set_dog(State(home): State<Household>, Body(dog): Body<Dog>) -> Result<Json<Dog>> {
    dog.check(TimeZone::system().to_datetime(Timestamp::now()).date()).map_err(Error::invalid)?;
    Ok(Json(home.store.run(|store| store.set_dog(&dog).map(|()| dog)).await?))
}

async fn tokens(State(home): State<Household>) -> Result<Json<Vec<Token>>> {
    Ok(Json(home.store.run(Store::tokens).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewToken {
    name: String,
}

async fn add_token(
    State(home): State<Household>,
    Body(new): Body<NewToken>,
) -> Result<Json<Value>> {
    let name = new.name.clone();
    let added = home.store.run(move |store| store.add_token(&name, Timestamp::now())).await;
    Ok(Json(json!({ "name": new.name, "token": added.map_err(Error::invalid)? })))
}

async fn remove_token(
    State(home): State<Household>,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    let missing = Error::not_found(format!("there is no token named {name:?}"));
    let removed = home.store.run(move |store| store.remove_token(&name)).await?;
    removed.then_some(StatusCode::NO_CONTENT).ok_or(missing)
}

/// Posted, since the text holds a key and a proxy logs URLs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Text {
    text: Secret,
}

async fn qr_code(Body(Text { text }): Body<Text>) -> Result<Json<Value>> {
    Ok(Json(json!({ "svg": crate::qr::svg(text.expose()).map_err(Error::invalid)? })))
}
