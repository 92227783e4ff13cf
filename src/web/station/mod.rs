//! Media in browsers: the dog's station, and the owner's live picture and voice.

use axum::Router;

use crate::household::Household;

/// What a camera's station key opens.
pub fn routes() -> Router<Household> {
    Router::new()
}

/// What the owner's Live page uses. These must lie behind the login.
pub fn owner_routes() -> Router<Household> {
    Router::new()
}
