//! Media in browsers: the dog's station, and the owner's live picture and voice.

mod live;
mod page;
mod rendition;
mod talk;

use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

pub(super) use self::page::routes;
use super::api::{Error, Result};
use super::assets::Asset;
use crate::household::Household;
use crate::store::cameras::{Camera, Mistake};

const OWNER_FILES: &[Asset] = &[
    Asset { name: "player.js", body: include_str!("assets/player.js") },
    Asset { name: "talk.js", body: include_str!("assets/talk.js") },
    Asset { name: "talk-worklet.js", body: include_str!("assets/talk-worklet.js") },
];

/// What the owner's pages use. These must lie behind the login.
pub(super) fn owner_routes() -> Router<Household> {
    Router::new()
        .route("/api/cameras/{name}/station", get(links))
        .route("/api/cameras/{name}/live.mp4", live::route())
        .route("/api/cameras/{name}/talk", talk::route())
        .route("/live/{file}", get(owner_file))
}

async fn links(
    State(household): State<Household>,
    Path(name): Path<String>,
) -> Result<Json<Value>> {
    let origin = super::origin(&household.config);
    let key = camera(&household, &name)?.station_key;
    let url = key.map(|key| format!("{origin}/station/{}/", key.expose()));
    let screen_only_url = url.as_ref().map(|url| format!("{url}#screen"));
    Ok(Json(json!({ "url": url, "screen_only_url": screen_only_url })))
}

async fn owner_file(Path(name): Path<String>, headers: HeaderMap) -> Result<Response> {
    file(OWNER_FILES, &name, &headers)
}

fn file(files: &[Asset], name: &str, headers: &HeaderMap) -> Result<Response> {
    let found = files.iter().find(|file| file.name == name);
    Ok(found.ok_or_else(|| Error::not_found("there is no such file"))?.respond(headers))
}

fn camera(household: &Household, name: &str) -> Result<Camera> {
    let cameras = household.gateway.cameras().borrow().clone();
    let found = cameras.iter().find(|camera| camera.name == name).cloned();
    found.ok_or_else(|| Error::not_found(Mistake::Unknown(name.into())))
}
