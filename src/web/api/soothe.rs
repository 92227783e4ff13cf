//! The library of soothing things, and playing them.

use std::io;
use std::time::Duration;

use axum::body::BodyDataStream;
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, patch, post, put};
use axum::{Json, Router};
use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tower::ServiceExt;
use tower_http::services::ServeFile;

use super::{Body, Error, Params, Result};
use crate::household::Household;
use crate::metrics::soothing::UPLOADS;
use crate::soothe::{Overview, Playing, library};
use crate::store::Store;
use crate::store::soothe::{Change, Item, Mistake};

/// Each upload takes a core and its size on disk, until it is judged.
static UPLOADING: Semaphore = Semaphore::const_new(2);
/// An upload that sends nothing for this long gives up its place.
const STALLED: Duration = Duration::from_secs(60);
/// What is left of a refused upload is thrown away for this long, while the answer gets there.
const LINGER: Duration = Duration::from_secs(5);

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/soothe", get(show).put(switch))
        .route("/api/soothe/playing", put(play).delete(stop))
        .route("/api/soothe/items", post(upload))
        .route("/api/soothe/items/{id}", patch(change).delete(remove))
        .route("/api/soothe/items/{id}/file", get(file))
        .route("/api/soothe/items/{id}/picture", get(thumbnail))
}

#[derive(Serialize)]
struct Soothing {
    #[serde(flatten)]
    overview: Overview,
    playing: Option<Playing>,
    /// The cameras whose screen something is showing.
    screens: Vec<String>,
    max_file_mb: u32,
}

async fn show(State(home): State<Household>) -> Result<Json<Soothing>> {
    let cameras = home.gateway.cameras().borrow().clone();
    let names = cameras.iter().map(|camera| camera.name.clone());
    Ok(Json(Soothing {
        playing: home.soother.playing(),
        overview: home.store.run(Overview::read).await?,
        screens: names.filter(|name| home.screens.has_player(name)).collect(),
        max_file_mb: home.config.soothe.max_file_mb,
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    enabled: bool,
}

async fn switch(
    home: State<Household>,
    Body(Switch { enabled }): Body<Switch>,
) -> Result<Json<Soothing>> {
    home.soother.set_enabled(enabled).await?;
    show(home).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wish {
    item: i64,
    camera: Option<String>,
}

async fn play(State(home): State<Household>, Body(wish): Body<Wish>) -> Result<Json<Playing>> {
    // A command may have added the camera a moment ago.
    home.gateway.describe().await?;
    Ok(Json(home.soother.play(wish.item, wish.camera).await.map_err(refusal)?))
}

async fn stop(State(home): State<Household>) -> Result<StatusCode> {
    home.soother.stop().await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upload {
    name: String,
    #[serde(default)]
    voice: bool,
}

async fn upload(
    State(home): State<Household>,
    Params(upload): Params<Upload>,
    request: Request,
) -> Result<Json<Item>> {
    let added = receive(home, upload, request).await;
    UPLOADS.with_label_values(&[if added.is_ok() { "taken" } else { "refused" }]).inc();
    added.map(Json)
}

async fn receive(
    home: Household,
    Upload { name, voice }: Upload,
    request: Request,
) -> Result<Item> {
    let settings = home.config.soothe.clone();
    let stated = request
        .headers()
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse().ok());
    let source = Incoming::new(request.into_body());
    library::check_size(stated.unwrap_or(0), &settings)
        .map_err(|mistake| refusal(mistake.into()))?;
    let busy = |_| {
        Error::new(
            StatusCode::TOO_MANY_REQUESTS,
            "other uploads are under way: try again after them",
        )
    };
    let place = UPLOADING.try_acquire().map_err(busy)?;
    let add = move |store: &Store| {
        let _place = place;
        library::add(store, &settings, source, &name, voice)
    };
    home.store.run(add).await.map_err(refusal)
}

/// A request's body, for a thread of the runtime's that may block.
struct Incoming {
    body: BodyDataStream,
    chunk: Bytes,
}

impl Incoming {
    fn new(body: axum::body::Body) -> Self {
        Self { body: body.into_data_stream(), chunk: Bytes::new() }
    }
}

/// A client that is cut off in mid-upload shows a broken connection, and not the refusal.
impl Drop for Incoming {
    fn drop(&mut self) {
        let mut rest =
            std::mem::replace(&mut self.body, axum::body::Body::empty().into_data_stream());
        tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
    }
}

impl io::Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            let next = Handle::current().block_on(timeout(STALLED, self.body.next()))?;
            let Some(chunk) = next else { return Ok(0) };
            self.chunk = chunk.map_err(io::Error::other)?;
        }
        (&mut self.chunk).reader().read(buffer)
    }
}

async fn change(
    State(home): State<Household>,
    Path(id): Path<i64>,
    Body(change): Body<Change>,
) -> Result<Json<Item>> {
    Ok(Json(
        home.store
            .run(move |store| store.change_soothing_item(id, change))
            .await
            .map_err(refusal)?,
    ))
}

async fn remove(State(home): State<Household>, Path(id): Path<i64>) -> Result<StatusCode> {
    home.store.run(move |store| store.remove_soothing_item(id)).await.map_err(refusal)?;
    if home.soother.playing().is_some_and(|playing| playing.item == id) {
        home.soother.stop().await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// It has no extension, so it goes out as plain bytes: a browser plays those, and never runs them.
async fn file(
    State(home): State<Household>,
    Path(id): Path<i64>,
    request: Request,
) -> Result<impl IntoResponse> {
    let item = home.store.run(move |store| store.soothing_item(id)).await.map_err(refusal)?;
    let path = item
        .path
        .ok_or_else(|| Error::not_found("the tune is made as it plays, and has no file"))?;
    let Ok(file) = ServeFile::new(path).oneshot(request).await;
    Ok(file)
}

async fn thumbnail(
    State(home): State<Household>,
    Path(id): Path<i64>,
) -> Result<impl IntoResponse> {
    let jpeg = home.store.run(move |store| store.soothing_thumbnail(id)).await?;
    let jpeg = jpeg.ok_or_else(|| Error::not_found(format!("item {id} has no picture")))?;
    Ok((
        [(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, "private, max-age=3600")],
        jpeg,
    ))
}

fn refusal(error: anyhow::Error) -> Error {
    match error.downcast_ref() {
        Some(Mistake::Unknown(_)) => Error::not_found(error),
        Some(Mistake::Invalid(_)) => Error::invalid(error),
        Some(Mistake::TooLarge(_)) => Error::new(StatusCode::PAYLOAD_TOO_LARGE, error),
        Some(Mistake::Impossible(_)) => Error::conflict(error),
        None => error.into(),
    }
}
