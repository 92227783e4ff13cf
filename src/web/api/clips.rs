//! Recorded clips.

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use tower::ServiceExt;
use tower_http::services::ServeFile;

use super::{Error, Result};
use crate::household::Household;
use crate::store::clips::Clip;
use crate::web::history::ALL_TIME;

pub(super) fn routes() -> Router<Household> {
    Router::new().route("/api/clips", get(list)).route("/api/clips/{id}", get(play).delete(remove))
}

async fn list(State(home): State<Household>) -> Result<Json<Vec<Clip>>> {
    Ok(Json(home.store.run(|store| store.clips(ALL_TIME)).await?))
}

async fn play(
    State(home): State<Household>,
    Path(id): Path<i64>,
    request: Request,
) -> Result<impl IntoResponse> {
    let Ok(file) = ServeFile::new(home.store.clip_path(id)).oneshot(request).await;
    if file.status() == StatusCode::NOT_FOUND { Err(gone(id)) } else { Ok(file) }
}

async fn remove(State(home): State<Household>, Path(id): Path<i64>) -> Result<StatusCode> {
    let removed = home.store.run(move |store| store.remove_clip(id)).await?;
    removed.then_some(StatusCode::NO_CONTENT).ok_or_else(|| gone(id))
}

fn gone(id: i64) -> Error {
    Error::not_found(format!("there is no clip {id}: old clips are deleted"))
}
