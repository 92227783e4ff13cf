//! The API of friends.

use axum::Router;

use crate::household::Household;

pub(super) fn routes() -> Router<Household> {
    Router::new()
}
