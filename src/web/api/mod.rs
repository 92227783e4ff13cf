//! The JSON API, which the pages, scripts and commands all use. It knows nothing of logins.

mod alerts;
mod cameras;
mod corrections;
mod error;
mod friends;
mod status;

use axum::Router;

pub use self::error::{Body, Error};
use crate::household::Household;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub fn routes() -> Router<Household> {
    Router::new()
        .merge(alerts::routes())
        .merge(cameras::routes())
        .merge(corrections::routes())
        .merge(friends::routes())
        .merge(status::routes())
}
