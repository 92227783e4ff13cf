//! Stylesheets and scripts, built into the binary.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::api::{Error, Result};
use crate::household::Household;

pub struct Asset {
    pub name: &'static str,
    pub body: &'static str,
}

macro_rules! assets {
    ($($name:literal),* $(,)?) => {
        &[$(Asset { name: $name, body: include_str!(concat!("assets/", $name)) }),*]
    };
}

/// What the login page needs.
const OPEN: &[Asset] = assets!["base.css", "icon.svg"];

const OWNERS: &[Asset] = assets![
    "api.js",
    "app.css",
    "app.webmanifest",
    "care.css",
    "forms.js",
    "pages/access.js",
    "pages/alerts.js",
    "pages/cameras.js",
    "pages/dog.js",
    "pages/friends.js",
    "pages/health.js",
    "pages/live.js",
    "pages/print.js",
    "pages/report.js",
    "pages/soothing.js",
    "pages/welcome.js",
    "parts/calls.js",
    "parts/channels.js",
    "parts/connect.js",
    "parts/dialler.js",
    "parts/dog.js",
    "parts/feed.js",
    "parts/masks.js",
    "parts/mood.js",
    "parts/pairing.js",
    "parts/recorder.js",
    "parts/shelf.js",
    "parts/viewer.js",
    "report.css",
    "ui.js",
    "words.js",
];

pub fn open_routes() -> Router<Household> {
    Router::new().route("/login/{file}", get(async |name, headers| find(OPEN, name, headers)))
}

pub fn owner_routes() -> Router<Household> {
    Router::new().route("/assets/{*file}", get(async |name, headers| find(OWNERS, name, headers)))
}

fn find(assets: &[Asset], Path(name): Path<String>, headers: HeaderMap) -> Result<Response> {
    let asset = assets.iter().find(|asset| asset.name == name);
    Ok(asset.ok_or_else(|| Error::not_found("there is no such file"))?.respond(&headers))
}

impl Asset {
    /// Browsers keep it, and ask each time whether it has changed.
    pub fn respond(&self, request: &HeaderMap) -> Response {
        let tag = format!("\"{}\"", HEXLOWER.encode(&Sha256::digest(self.body)[..12]));
        let kind = match self.name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("html") => "text/html; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("webmanifest") => "application/manifest+json",
            _ => "text/plain; charset=utf-8",
        };
        let headers = [
            (header::ETAG, &*tag),
            (header::CACHE_CONTROL, "no-cache"),
            (header::CONTENT_TYPE, kind),
        ];
        if request.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }
        (headers, self.body).into_response()
    }
}
