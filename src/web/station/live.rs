//! A camera for its owner, as one long HTTPS response of fragmented MP4, which any proxy passes.
//!
//! A response keeps one format and has no gaps. It ends when either would break, and the player
//! asks again.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use futures_util::{StreamExt, stream};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;

use super::rendition::{Rendition, TooManyConversions, Wishes};
use crate::household::Household;
use crate::hub::{Role, Start, StreamName, Subscription};
use crate::metrics::browsers::REFUSED;
use crate::web::api::{Error, Result};

/// Each viewer takes a camera's whole bitrate of the home's uplink.
const MAX_VIEWERS: usize = 16;

/// Each one decodes and encodes every picture, and analysis needs the cores more.
const MAX_CONVERSIONS: usize = 3;

/// A camera or a viewer that does nothing for this long has gone, and gives up its place.
const STALL: Duration = Duration::from_secs(15);

/// The login is checked only when a response begins, so a revoked one must not watch for ever.
const MAX_LENGTH: Duration = Duration::from_secs(10 * 60);

/// Bounds what waits for a slow viewer beyond its queue in the hub.
const BATCH_BYTES: usize = 256 << 10;
const QUEUED_BATCHES: usize = 4;

#[derive(Clone)]
struct Places {
    viewers: Arc<Semaphore>,
    conversions: Arc<Semaphore>,
}

pub(super) fn route() -> MethodRouter<Household> {
    let places = Places {
        viewers: Semaphore::new(MAX_VIEWERS).into(),
        conversions: Semaphore::new(MAX_CONVERSIONS).into(),
    };
    get(move |household, name, wishes| watch(places, household, name, wishes))
}

async fn watch(
    places: Places,
    State(household): State<Household>,
    Path(name): Path<String>,
    Query(wishes): Query<Wishes>,
) -> Result<Response> {
    let rotation = super::camera(&household, &name)?.rotation;
    let name = StreamName::Camera(name);
    if !household.hub.is_live(&name) {
        return Err(Error::conflict("this camera is not sending"));
    }
    let place = places.viewers.try_acquire_owned();
    let place =
        place.map_err(|_| full(format!("at most {MAX_VIEWERS} live pictures can be watched")))?;
    let now = household.hub.newest(&name).unwrap_or_default();
    let mut viewer = Viewer {
        rendition: Rendition::new(wishes, rotation, now, places.conversions)?,
        packets: household.hub.subscribe(name.clone(), Role::Player, Start::CachedKeyframe),
    };

    // The status waits for the first bytes, so that it can tell why there will be none.
    let first;
    (viewer, first) = match timeout(STALL, viewer.next()).await {
        Ok(Ok(started)) => started,
        Ok(Err(error)) if error.is::<TooManyConversions>() => {
            return Err(full(format!("{error}: at most {MAX_CONVERSIONS} can be")));
        }
        Ok(Err(error)) => return Err(Error::new(StatusCode::UNPROCESSABLE_ENTITY, error)),
        Err(_) => return Err(Error::conflict("this camera sends no picture")),
    };
    let (sender, mut chunks) = mpsc::channel(QUEUED_BATCHES);
    tokio::spawn(async move {
        let _place = place;
        tokio::select! {
            Err(error) = viewer.feed(&sender) => tracing::debug!("a live picture ended: {error:#}"),
            () = outdated(&household, &name, rotation) => {}
            () = sender.closed() => {}
            _ = timeout(MAX_LENGTH, household.shutdown.cancelled()) => {}
        }
    });
    let chunks = stream::iter([first]).chain(stream::poll_fn(move |task| chunks.poll_recv(task)));
    // Unless told not to, nginx would hold the picture back until its buffer is full.
    let headers =
        [("content-type", "video/mp4"), ("cache-control", "no-store"), ("x-accel-buffering", "no")];
    Ok((headers, Body::from_stream(chunks.map(Ok::<_, Infallible>))).into_response())
}

/// Completes once the camera has stopped sending, or its owner has turned or removed it.
async fn outdated(household: &Household, name: &StreamName, rotation: Option<u16>) {
    let (mut streams, mut cameras) = (household.hub.changes(), household.gateway.cameras());
    let is_same = || super::camera(household, name.camera()).is_ok_and(|c| c.rotation == rotation);
    while household.hub.is_live(name) && is_same() {
        tokio::select! {
            _ = streams.changed() => {}
            _ = cameras.changed() => {}
        }
    }
}

fn full(cause: String) -> Error {
    REFUSED.with_label_values(&["full"]).inc();
    Error::new(StatusCode::TOO_MANY_REQUESTS, format!("{cause} at once"))
}

struct Viewer {
    packets: Subscription,
    rendition: Rendition,
}

impl Viewer {
    async fn feed(mut self, sender: &mpsc::Sender<Vec<u8>>) -> anyhow::Result<()> {
        loop {
            let chunk;
            (self, chunk) = timeout(STALL, self.next()).await??;
            sender.send_timeout(chunk, STALL).await?;
        }
    }

    /// The next bytes of the response. It takes `self` in order to lend it to a thread that may block.
    async fn next(mut self) -> anyhow::Result<(Self, Vec<u8>)> {
        loop {
            let mut batch = Vec::new();
            self.packets.recv_many(&mut batch, BATCH_BYTES).await;
            anyhow::ensure!(self.packets.dropped() == 0, "the viewer fell behind");
            let work = tokio::task::spawn_blocking(move || {
                batch.iter().try_for_each(|entry| self.rendition.push(&entry.packet)).map(|()| self)
            });
            self = work.await??;
            let chunk = self.rendition.take();
            if !chunk.is_empty() {
                return Ok((self, chunk));
            }
        }
    }
}
