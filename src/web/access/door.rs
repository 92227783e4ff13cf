//! The ways in and out. Login and set-up are plain forms, so they need no script.

use std::time::Duration;

use anyhow::Context;
use askama::Template;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post, put};
use axum::{Extension, Form, Router};
use data_encoding::HEXUPPER;
use jiff::Timestamp;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::passwords::{Client, Passwords};
use super::session::{Owner, log_in, set_cookie};
use crate::household::Household;
use crate::secret::Secret;
use crate::store::Store;
use crate::store::accounts::Credential;
use crate::tls;
use crate::web::api::{Body, Error, Result};
use crate::web::pages::{html, sentence};

/// Strangers can post these forms, so they get little memory.
const MAX_FORM_BYTES: usize = 8192;

pub fn open_routes() -> Router<Household> {
    Router::new()
        .route("/login", get(login_page).post(login))
        .route("/setup", get(setup_page).post(setup))
        .route("/setup/trust", get(trust_page))
        .route("/setup/barkline.crt", get(certificate))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
}

pub fn owner_routes() -> Router<Household> {
    Router::new().route("/api/logout", post(logout)).route("/api/password", put(change_password))
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "login.html")]
struct LoginPage {
    has_password: bool,
    next: String,
    error: Option<String>,
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "setup.html")]
struct SetupPage {
    /// `None` if the link is used up or stale.
    code: Option<Secret>,
    error: Option<String>,
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "trust.html")]
struct TrustPage {
    /// `None` if the owner brought a certificate.
    fingerprint: Option<String>,
}

/// The fields of both forms, and of the links to them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    password: Secret,
    code: Secret,
    next: String,
}

async fn login_page(
    State(household): State<Household>,
    Query(link): Query<Fields>,
) -> Result<Response> {
    let has_password = household.store.run(Store::password).await?.is_some();
    html(&LoginPage { has_password, next: link.next, error: None })
}

async fn login(
    State(household): State<Household>,
    Extension(passwords): Extension<Passwords>,
    client: Client,
    Form(Fields { password, next, .. }): Form<Fields>,
) -> Result<Response> {
    if let Err(Error { status, message }) =
        passwords.check(&household.store, password, client).await
    {
        let page = LoginPage { has_password: true, next, error: Some(sentence(&message)) };
        return Ok((status, html(&page)?).into_response());
    }
    Ok((log_in(&household).await?, Redirect::to(own_path(&next))).into_response())
}

/// Browsers read `//host` and `/\host` as another site.
fn own_path(next: &str) -> &str {
    let is_own = next.starts_with('/')
        && !next.starts_with("//")
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_own { next } else { "/" }
}

async fn setup_page(
    State(household): State<Household>,
    Query(link): Query<Fields>,
) -> Result<Response> {
    if !is_open(&household, link.code.clone()).await? {
        return stale_link();
    }
    html(&SetupPage { code: Some(link.code), error: None })
}

async fn setup(
    State(household): State<Household>,
    Extension(passwords): Extension<Passwords>,
    Form(Fields { password, code, .. }): Form<Fields>,
) -> Result<Response> {
    if !is_open(&household, code.clone()).await? {
        return stale_link();
    }
    let hash = match passwords.hash(password).await {
        Ok(hash) => hash,
        Err(Error { status, message }) => {
            let page = SetupPage { code: Some(code), error: Some(sentence(&message)) };
            return Ok((status, html(&page)?).into_response());
        }
    };
    let finish = move |store: &Store| {
        Ok((store.complete_setup(&code, &hash, Timestamp::now())?, store.dog()?))
    };
    let (true, dog) = household.store.run(finish).await? else { return stale_link() };
    let next = if dog.name.is_empty() { "/welcome" } else { "/" };
    Ok((log_in(&household).await?, Redirect::to(next)).into_response())
}

async fn is_open(household: &Household, code: Secret) -> anyhow::Result<bool> {
    household.store.run(move |store| store.is_setup_code(&code, Timestamp::now())).await
}

fn stale_link() -> Result<Response> {
    Ok((StatusCode::FORBIDDEN, html(&SetupPage { code: None, error: None })?).into_response())
}

async fn trust_page(State(household): State<Household>) -> Result<Response> {
    let fingerprint = authority(&household).await?.map(|pem| {
        let der = CertificateDer::from_pem_slice(&pem).context("the certificate is damaged")?;
        let bytes: Vec<_> =
            Sha256::digest(der).chunks(1).map(|byte| HEXUPPER.encode(byte)).collect();
        anyhow::Ok(bytes.join(" "))
    });
    html(&TrustPage { fingerprint: fingerprint.transpose()? })
}

async fn certificate(State(household): State<Household>) -> Result<Response> {
    let pem = authority(&household).await?;
    let pem =
        pem.ok_or_else(|| Error::not_found("this server uses the owner's own certificate"))?;
    Ok(([(header::CONTENT_TYPE, "application/x-x509-ca-cert")], pem).into_response())
}

async fn authority(household: &Household) -> anyhow::Result<Option<Vec<u8>>> {
    let Some(path) = tls::authority_file(household.store.dir(), &household.config) else {
        return Ok(None);
    };
    Ok(Some(tokio::fs::read(path).await.context("cannot read the household's certificate")?))
}

async fn logout(
    State(household): State<Household>,
    Extension(owner): Extension<Owner>,
) -> Result<impl IntoResponse> {
    if let Credential::Session(session) = owner.0 {
        household.store.run(move |store| store.close_session(&session)).await?;
    }
    Ok((StatusCode::NO_CONTENT, set_cookie(&household.config, "", Duration::ZERO)))
}

#[derive(Deserialize)]
struct PasswordChange {
    current: Secret,
    new: Secret,
}

async fn change_password(
    State(household): State<Household>,
    Extension(passwords): Extension<Passwords>,
    client: Client,
    Body(change): Body<PasswordChange>,
) -> Result<impl IntoResponse> {
    passwords.check(&household.store, change.current, client).await?;
    let hash = passwords.hash(change.new).await?;
    household.store.run(move |store| store.change_password(&hash)).await?;
    Ok((StatusCode::NO_CONTENT, log_in(&household).await?))
}
