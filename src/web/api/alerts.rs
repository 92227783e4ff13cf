//! The API of alerts.

use axum::Router;

use crate::household::Household;

pub(super) fn routes() -> Router<Household> {
    Router::new()
}
