//! The API of corrections, and of refitting the household's heads on them.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, put};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Body, Error, Result};
use crate::household::Household;
use crate::store::Store;
use crate::store::corrections::{Correction, Refit, Was};
use crate::training::corrections::{self, Refusal};

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/episodes/{id}/correction", put(correct))
        .route("/api/corrections", get(list))
        .route("/api/corrections/{id}", delete(remove))
        .route("/api/refits", get(refits).post(refit))
        .route("/api/refits/latest", delete(go_back))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verdict {
    was: Was,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unknown => Self::not_found(refusal),
            Refusal::NotASound | Refusal::NotALook => Self::invalid(refusal),
            Refusal::Ongoing | Refusal::NoModels => Self::conflict(refusal),
        }
    }
}

async fn correct(
    State(Household { store, library, .. }): State<Household>,
    Path(episode): Path<i64>,
    Body(Verdict { was }): Body<Verdict>,
) -> Result<Json<Correction>> {
    Ok(Json(store.run(move |store| corrections::correct(store, &library, episode, was)).await??))
}

async fn list(State(home): State<Household>) -> Result<Json<Vec<Correction>>> {
    Ok(Json(home.store.run(Store::corrections).await?))
}

async fn remove(State(home): State<Household>, Path(id): Path<i64>) -> Result<StatusCode> {
    let removed = home.store.run(move |store| store.remove_correction(id)).await?;
    removed.then_some(StatusCode::NO_CONTENT).ok_or(Error::not_found("there is no such correction"))
}

async fn refits(State(home): State<Household>) -> Result<Json<Vec<Refit>>> {
    Ok(Json(home.store.run(Store::refits).await?))
}

async fn refit(
    State(Household { store, library, senses, .. }): State<Household>,
) -> Result<Json<Value>> {
    senses.ok_or(Refusal::NoModels)?;
    let heads = store.run(move |store| corrections::refit(store, &library)).await?;
    Ok(Json(json!({ "heads": heads })))
}

async fn go_back(State(Household { store, library, .. }): State<Household>) -> Result<StatusCode> {
    let went = store.run(move |store| corrections::go_back(store, &library)).await?;
    went.then_some(StatusCode::NO_CONTENT).ok_or(Error::conflict(corrections::NOTHING_TO_UNDO))
}
