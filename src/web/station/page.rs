//! All that a camera's station key opens: the page, WHIP into that camera, and WHEP of its screen.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::extract::rejection::StringRejection;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, Query, State};
use axum::http::header::{CONTENT_TYPE, HOST, LOCATION};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::gateway::webrtc::{Direction, Offer, Refusal};
use crate::household::Household;
use crate::hub::StreamName;
use crate::metrics::browsers::REFUSED;
use crate::secret::Secret;
use crate::store::cameras::KeyKind;
use crate::web::api::{Error, Result};
use crate::web::assets::Asset;

/// Chromium's offer is 7 kB. Each further track in a longer one would cost memory.
const MAX_OFFER_BYTES: usize = 32 << 10;

const FILES: &[Asset] = &[
    Asset { name: "station.html", body: include_str!("assets/station.html") },
    Asset { name: "station.css", body: include_str!("assets/station.css") },
    Asset { name: "station.js", body: include_str!("assets/station.js") },
    Asset { name: "checks.js", body: include_str!("assets/checks.js") },
    Asset { name: "devices.js", body: include_str!("assets/devices.js") },
    Asset { name: "link.js", body: include_str!("assets/link.js") },
];

/// Each of these checks the key itself, and none reads a login.
pub(in crate::web) fn routes() -> Router<Household> {
    Router::new()
        .route("/station/{key}", get(add_slash))
        .route("/station/{key}/", get(page))
        .route("/station/{key}/files/{file}", get(file))
        .route("/station/{key}/about", get(about))
        .route("/station/{key}/whip", post(whip))
        .route("/station/{key}/whep", post(whep))
        .route("/station/{key}/sessions/{session}", delete(close))
        .layer(DefaultBodyLimit::max(MAX_OFFER_BYTES))
}

/// A request whose path holds a valid station key.
struct Station {
    camera: String,
    key: Secret,
    reached_at: Option<IpAddr>,
}

impl FromRequestParts<Household> for Station {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, household: &Household) -> Result<Self> {
        let path = Path::<HashMap<String, String>>::from_request_parts(request, household).await;
        let key = path.ok().and_then(|mut path| path.remove("key")).unwrap_or_default().into();
        match household.gateway.authorize(&key).await {
            Some((camera, KeyKind::Station)) => Ok(Self { camera, key, reached_at: host(request) }),
            _ => {
                REFUSED.with_label_values(&["wrong_key"]).inc();
                let cause = "this station link is wrong or was revoked: Settings has the new one";
                Err(Error::new(StatusCode::UNAUTHORIZED, cause))
            }
        }
    }
}

/// The host that the request names, if that is an address.
fn host(request: &Parts) -> Option<IpAddr> {
    let header = || Authority::try_from(request.headers.get(HOST)?.as_bytes()).ok();
    let authority = request.uri.authority().cloned().or_else(header)?;
    authority.host().trim_matches(['[', ']']).parse().ok()
}

/// The page names its files by relative paths.
async fn add_slash(station: Station) -> Redirect {
    Redirect::to(&format!("/station/{}/", station.key.expose()))
}

async fn page(_: Station, headers: HeaderMap) -> Result<Response> {
    super::file(FILES, "station.html", &headers)
}

async fn file(
    _: Station,
    Path((_, name)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Response> {
    super::file(FILES, &name, &headers)
}

async fn about(station: Station, State(household): State<Household>) -> Json<Value> {
    Json(json!({ "camera": station.camera, "udp_port": household.webrtc.address().port() }))
}

#[derive(Deserialize)]
struct Manners {
    /// Set by a station's own retries, so that two devices do not keep replacing each other.
    #[serde(default)]
    if_free: bool,
}

async fn whip(
    station: Station,
    State(household): State<Household>,
    Query(manners): Query<Manners>,
    sdp: Result<String, StringRejection>,
) -> Result<Response> {
    let stream = StreamName::Camera(station.camera.clone());
    if manners.if_free && household.hub.is_live(&stream) {
        return Err(Error::conflict("another device is sending as this camera"));
    }
    answer(station, &household, stream, Direction::Publish, sdp)
}

async fn whep(
    station: Station,
    State(household): State<Household>,
    sdp: Result<String, StringRejection>,
) -> Result<Response> {
    let stream = StreamName::Screen(station.camera.clone());
    answer(station, &household, stream, Direction::Play, sdp)
}

fn answer(
    Station { key, reached_at, .. }: Station,
    household: &Household,
    stream: StreamName,
    direction: Direction,
    sdp: Result<String, StringRejection>,
) -> Result<Response> {
    let sdp = sdp.map_err(|refusal| {
        Error::new(refusal.status(), format!("an offer is text of at most {MAX_OFFER_BYTES} bytes"))
    })?;
    let sessions = format!("/station/{}/sessions", key.expose());
    let gateway = household.gateway.clone();
    let revoked = async move { gateway.revoked(&key).await };
    match household.webrtc.answer(Offer { stream, direction, sdp: &sdp, reached_at }, revoked) {
        Ok(answer) => {
            let location = [(LOCATION, format!("{sessions}/{}", answer.session))];
            let kind = [(CONTENT_TYPE, "application/sdp")];
            Ok((StatusCode::CREATED, location, kind, answer.sdp).into_response())
        }
        Err(refusal @ Refusal::BadOffer(_)) => Err(Error::invalid(refusal)),
        Err(refusal @ Refusal::Full(..)) => Err(Error::new(StatusCode::TOO_MANY_REQUESTS, refusal)),
    }
}

async fn close(
    station: Station,
    State(household): State<Household>,
    Path((_, session)): Path<(String, String)>,
) -> Result<()> {
    let found = household.webrtc.close(&station.camera, &session).await;
    found.then_some(()).ok_or_else(|| Error::not_found("this session has ended"))
}
