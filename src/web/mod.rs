//! Pages, the JSON API and login.

mod access;
pub mod api;
mod assets;
mod history;
mod listener;
mod pages;
mod policy;
mod station;
mod welcome;

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state};

pub use self::listener::Listener;
pub use self::pages::recording_report;
pub use self::welcome::{Welcome, origin};
use crate::household::Household;

/// Every route, before any guard is put on it, for tests and benchmarks to walk.
pub fn routes() -> Router<Household> {
    owner_routes().merge(open_routes())
}

/// The login guards all of these as one, so that a new route cannot be left open by mistake.
fn owner_routes() -> Router<Household> {
    Router::new()
        .merge(api::routes())
        .merge(station::owner_routes())
        .merge(access::owner_routes())
        .merge(pages::routes())
        .merge(assets::owner_routes())
        .fallback(pages::not_found)
}

/// Login, first-run set-up and `/healthz`; and the station, which checks a token of its own.
fn open_routes() -> Router<Household> {
    Router::new()
        .route("/healthz", axum::routing::get(async || "ok\n"))
        .merge(access::open_routes())
        .merge(assets::open_routes())
        .merge(station::routes())
}

fn site(household: Household) -> Router {
    owner_routes()
        .layer(from_fn_with_state(household.clone(), access::require_owner))
        .merge(open_routes())
        .layer(axum::Extension(access::Passwords::default()))
        .layer(from_fn_with_state(household.clone(), policy::refuse_other_origins))
        .layer(from_fn(policy::add_headers))
        .with_state(household)
}
