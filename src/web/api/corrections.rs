//! The API of corrections.

use axum::Router;

use crate::household::Household;

pub(super) fn routes() -> Router<Household> {
    Router::new()
}
