//! How things stand, and whether the owner is home.

use axum::extract::State;
use axum::routing::{get, put};
use axum::{Json, Router};
use serde::Deserialize;

use super::{Body, Result};
use crate::care::{Presence, Status};
use crate::household::Household;

pub(super) fn routes() -> Router<Household> {
    Router::new().route("/api/status", get(status)).route("/api/presence", put(set_presence))
}

async fn status(State(home): State<Household>) -> Result<Json<Status>> {
    // A command may have changed the cameras a moment ago.
    home.gateway.describe().await?;
    Ok(Json(home.status()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wish {
    presence: Presence,
}

async fn set_presence(
    State(home): State<Household>,
    Body(wish): Body<Wish>,
) -> Result<Json<Status>> {
    home.set_presence(wish.presence).await?;
    Ok(Json(home.status()))
}
