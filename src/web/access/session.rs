//! The guard on the owner's routes: a session cookie with its CSRF token, or an API token.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use data_encoding::HEXLOWER;
use futures_util::StreamExt;
use jiff::Timestamp;

use crate::config::Config;
use crate::household::Household;
use crate::secret::Secret;
use crate::store::Store;
use crate::store::accounts::{Credential, SESSION_LIFE};
use crate::web::api::{Error, Result};

/// A live view outlasts its login by no more than this.
const RECHECK: Duration = Duration::from_secs(2);

/// How the owner got in. Every guarded request carries one as an extension.
#[derive(Clone)]
pub struct Owner(pub(super) Credential);

impl Owner {
    /// What pages send back in `X-CSRF-Token`. It cannot be made without the cookie, nor give it away.
    pub fn csrf_token(&self) -> Secret {
        let (Credential::Session(secret) | Credential::Token(secret)) = &self.0;
        HEXLOWER.encode(&Secret::from(format!("csrf:{}", secret.expose())).digest()).into()
    }
}

pub async fn require_owner(
    State(household): State<Household>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let store = &household.store;
    let owner = match credential(request.headers(), &household.config) {
        Some(credential) if admits(store, &credential).await? => Owner(credential),
        _ => return Ok(turn_away(&request)),
    };
    if matches!(owner.0, Credential::Session(_)) && !request.method().is_safe() {
        let sent = request.headers().get("x-csrf-token").and_then(|value| value.to_str().ok());
        if sent.map(Secret::from) != Some(owner.csrf_token()) {
            let cause = "the X-CSRF-Token header is missing or stale: reload the page";
            return Err(Error::new(StatusCode::FORBIDDEN, cause));
        }
    }
    request.extensions_mut().insert(owner.clone());
    let response = next.run(request).await;
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    let revoked = revoked(store.clone(), owner.0);
    Ok(response.map(|body| Body::from_stream(body.into_data_stream().take_until(revoked))))
}

/// Opens a session, and gives the header that hands it to the browser.
pub(super) async fn log_in(household: &Household) -> Result<[(HeaderName, String); 1]> {
    let session = household.store.run(|store| store.open_session(Timestamp::now())).await?;
    Ok(set_cookie(&household.config, session.expose(), SESSION_LIFE))
}

pub(super) fn set_cookie(
    config: &Config,
    value: &str,
    life: Duration,
) -> [(HeaderName, String); 1] {
    let cookie = Cookie::build((cookie_name(config), value))
        .path("/")
        .secure(true)
        .http_only(true)
        // Lax, so that a link in an alert opens the page and not the login.
        .same_site(SameSite::Lax)
        .max_age(cookie::time::Duration::seconds(life.as_secs() as i64));
    [(header::SET_COOKIE, cookie.to_string())]
}

/// Cookies ignore ports, and two households may share a machine.
fn cookie_name(config: &Config) -> String {
    format!("__Host-barkline-{}", config.web.listen.port())
}

fn credential(headers: &HeaderMap, config: &Config) -> Option<Credential> {
    let values = |name| headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
    let token = values(header::AUTHORIZATION).find_map(|value| {
        let (scheme, token) = value.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| Credential::Token(token.trim().into()))
    });
    token.or_else(|| {
        let name = cookie_name(config);
        let mut cookies = values(header::COOKIE).flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|c| Credential::Session(c.value().into()))
    })
}

async fn admits(store: &Store, credential: &Credential) -> anyhow::Result<bool> {
    let credential = credential.clone();
    store.run(move |store| store.admits(&credential, Timestamp::now())).await
}

/// Asks the store, since a command in another process may do the revoking.
async fn revoked(store: Store, credential: Credential) {
    loop {
        tokio::time::sleep(RECHECK).await;
        if !admits(&store, &credential).await.unwrap_or(false) {
            return;
        }
    }
}

fn turn_away(request: &Request) -> Response {
    let accept = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok());
    if request.method().is_safe() && accept.is_some_and(|types| types.contains("text/html")) {
        let wanted = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let wanted: String = url::form_urlencoded::byte_serialize(wanted.as_bytes()).collect();
        return Redirect::to(&format!("/login?next={wanted}")).into_response();
    }
    let error =
        Error::new(StatusCode::UNAUTHORIZED, "log in, or send `Authorization: Bearer TOKEN`");
    ([(header::WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
