//! The owner's pages. To add one, give it a line in [`MENU`] and a script in `assets/pages`.

mod absences;
mod charts;
mod health;
mod menu;
mod report;
mod trends;
mod words;

use askama::Template;
use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

use self::menu::{Entry, MENU, Place};
pub use self::report::recording_report;
pub use self::words::sentence;
use super::access::Owner;
use super::api::{Error, Result};
use crate::household::Household;
use crate::secret::Secret;
use crate::store::Store;
use crate::store::dog::Dog;

pub fn routes() -> Router<Household> {
    let scripted = MENU.iter().filter_map(|entry| Some((entry, entry.script?)));
    scripted
        .fold(Router::new(), |router, (entry, script)| {
            router
                .route(entry.path, get(async |frame: Frame| frame.around(entry.title, script, "")))
        })
        .route("/reports", get(absences::list))
        .route("/reports/{id}", get(absences::show))
        .route("/trends", get(trends::show))
        .route("/health", get(health::show))
        .route("/health/vet", get(health::for_vet))
        .route("/welcome", get(welcome))
        .route("/more", get(more))
}

/// What every page has around its own content.
#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "frame.html")]
pub struct Frame {
    csrf_token: Secret,
    dog: Dog,
    path: String,
    title: String,
    script: &'static str,
    content: String,
    has_menu: bool,
}

impl FromRequestParts<Household> for Frame {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, household: &Household) -> Result<Self> {
        Ok(Self {
            csrf_token: parts.extensions.get().map(Owner::csrf_token).unwrap_or_default(),
            dog: household.store.run(Store::dog).await?,
            path: parts.uri.path().into(),
            title: String::new(),
            script: "",
            content: String::new(),
            has_menu: true,
        })
    }
}

impl Frame {
    /// `content` is HTML. `script`, if not empty, names a file in `assets/pages`.
    fn around(self, title: &str, script: &'static str, content: &str) -> Result<Response> {
        html(&Self { title: title.into(), script, content: content.into(), ..self })
    }

    fn missing(self, cause: &'static str) -> Result<Response> {
        let page = self.around("Not found", "", &render(&Missing { cause })?)?;
        Ok((StatusCode::NOT_FOUND, page).into_response())
    }

    fn is_at(&self, entry: &Entry) -> bool {
        self.path.split('/').nth(1) == entry.path.split('/').nth(1)
    }

    /// On a phone, the pages with no tab of their own are under "More".
    fn is_under_more(&self) -> bool {
        !entries(Place::Tab).any(|entry| self.is_at(entry))
    }
}

fn entries(place: Place) -> impl Iterator<Item = &'static Entry> {
    MENU.iter().filter(move |entry| entry.place == place)
}

async fn welcome(frame: Frame) -> Result<Response> {
    Frame { has_menu: false, ..frame }.around("Welcome", "welcome", "")
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "more.html")]
struct More;

async fn more(frame: Frame) -> Result<Response> {
    frame.around("More", "", &render(&More)?)
}

#[derive(Template)]
#[template(config = "src/web/askama.toml", path = "missing.html")]
struct Missing {
    cause: &'static str,
}

pub async fn not_found(uri: Uri, frame: Frame) -> Result<Response> {
    if uri.path().starts_with("/api/") {
        return Err(Error::not_found("there is no such route: see docs/api.md"));
    }
    frame.missing("There is no such page.")
}

fn render(template: &impl Template) -> anyhow::Result<String> {
    Ok(template.render()?)
}

pub fn html(template: &impl Template) -> Result<Response> {
    Ok(Html(render(template)?).into_response())
}
