//! The JSON API, which the pages, scripts and commands all use. It knows nothing of logins.

pub(super) mod absences;
mod alerts;
mod cameras;
mod clips;
mod corrections;
mod error;
mod friends;
pub(super) mod health;
mod live;
mod owner;
mod soothe;
mod status;

use axum::Router;

pub use self::error::{Body, Error, Params};
use crate::household::Household;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub fn routes() -> Router<Household> {
    Router::new()
        .merge(absences::routes())
        .merge(alerts::routes())
        .merge(cameras::routes())
        .merge(clips::routes())
        .merge(corrections::routes())
        .merge(friends::routes())
        .merge(health::routes())
        .merge(live::routes())
        .merge(owner::routes())
        .merge(soothe::routes())
        .merge(status::routes())
}
