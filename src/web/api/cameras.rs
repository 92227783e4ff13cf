//! Cameras, their keys and their links. Every change takes effect before it is answered.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use serde::Deserialize;

use super::{Body, Error, Result};
use crate::gateway::CameraView;
use crate::household::Household;
use crate::media::Area;
use crate::secret::Secret;
use crate::store::cameras::{Change, KeyKind, Mistake};

pub(super) fn routes() -> Router<Household> {
    Router::new()
        .route("/api/cameras", get(list).post(add))
        .route("/api/cameras/{name}", get(show).delete(remove))
        .route("/api/cameras/{name}/rotate", post(change::<Rotate>))
        .route("/api/cameras/{name}/revoke", post(change::<Revoke>))
        .route("/api/cameras/{name}/masks", put(change::<Masks>))
        .route("/api/cameras/{name}/rotation", put(change::<Rotation>))
        .route("/api/cameras/{name}/source", put(change::<Source>))
        .route("/api/cameras/{name}/restreams", post(change::<Restream>))
        .route("/api/cameras/{name}/restreams/{number}", delete(remove_restream))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewCamera {
    name: String,
    source: Option<Secret>,
}

/// Defines a request body with one field, which makes the [`Change`] of the given name.
macro_rules! change_body {
    ($body:ident { $field:ident: $type:ty } => $change:ident) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct $body {
            $field: $type,
        }

        impl From<$body> for Change {
            fn from(body: $body) -> Self {
                Self::$change(body.$field)
            }
        }
    };
}

change_body!(Rotate { key: Option<KeyKind> } => Rotate);
change_body!(Revoke { key: Option<KeyKind> } => Revoke);
change_body!(Masks { masks: Vec<Area> } => Masks);
change_body!(Rotation { degrees: Option<u16> } => Rotation);
change_body!(Source { url: Option<Secret> } => Source);
change_body!(Restream { url: Secret } => AddRestream);

async fn list(State(home): State<Household>) -> Result<Json<Vec<CameraView>>> {
    Ok(Json(home.gateway.describe().await?))
}

async fn show(State(home): State<Household>, Path(name): Path<String>) -> Result<Json<CameraView>> {
    let found = home.gateway.describe().await?.into_iter().find(|camera| camera.name == name);
    found.map(Json).ok_or_else(|| Error::not_found(Mistake::Unknown(name)))
}

async fn add(home: State<Household>, Body(new): Body<NewCamera>) -> Result<Json<CameraView>> {
    let added = home.store.run(move |store| store.add_camera(&new.name, new.source)).await;
    show(home, Path(added.map_err(refusal)?.name)).await
}

async fn remove(State(home): State<Household>, Path(name): Path<String>) -> Result<StatusCode> {
    home.store.run(move |store| store.remove_camera(&name)).await.map_err(refusal)?;
    home.gateway.describe().await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn change<T: Into<Change>>(
    home: State<Household>,
    Path(name): Path<String>,
    Body(body): Body<T>,
) -> Result<Json<CameraView>> {
    let change = body.into();
    let changed = home.store.run(move |store| store.change_camera(&name, change)).await;
    show(home, Path(changed.map_err(refusal)?.name)).await
}

async fn remove_restream(
    home: State<Household>,
    Path((name, number)): Path<(String, usize)>,
) -> Result<Json<CameraView>> {
    change(home, Path(name), Body(Change::RemoveRestream(number))).await
}

fn refusal(error: anyhow::Error) -> Error {
    match error.downcast_ref() {
        Some(Mistake::Unknown(_)) => Error::not_found(error),
        Some(Mistake::Exists(_)) => Error::conflict(error),
        Some(Mistake::Invalid(_)) => Error::invalid(error),
        None => error.into(),
    }
}
