//! The sockets that feed and drain the hub.
//!
//! They all run on one thread of their own. Nothing else in barkline can delay them there, and a
//! frame goes from its publisher's socket to its players' without waking another thread.

mod directory;
mod ingest;
mod links;
pub mod rtmp;
mod server;
mod view;
pub mod webrtc;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::directory::Directory;
use self::links::Links;
pub use self::links::{LinkState, LinkView};
use self::server::{Audience, Listeners};
pub use self::view::CameraView;
use crate::config::Config;
use crate::hub::{Hub, StreamName};
use crate::secret::Secret;
use crate::store::Store;
use crate::store::cameras::{Camera, KeyKind};

#[derive(Clone)]
pub struct Gateway {
    /// With the port that was really bound.
    config: Arc<Config>,
    hub: Hub,
    directory: Arc<Directory>,
    links: Arc<Links>,
    closed: CancellationToken,
}

impl Gateway {
    /// Listens, pulls and restreams until `shutdown`.
    pub async fn start(
        config: &Config,
        store: Store,
        hub: Hub,
        shutdown: CancellationToken,
    ) -> Result<Self> {
        let listeners = Listeners::bind(config, store.dir())?;
        let mut config = config.clone();
        config.rtmp.listen = listeners.address()?;
        let gateway = Self {
            config: config.into(),
            hub,
            directory: Arc::new(Directory::new(store)),
            links: Arc::default(),
            closed: CancellationToken::new(),
        };
        gateway.directory.refresh().await?;
        let audience = Audience::default();
        let watched = audience.clone();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .on_thread_park(move || watched.rest())
            .enable_all()
            .build()?;
        let Self { hub, directory, links, closed, .. } = gateway.clone();
        let relay = move || {
            let _closed = closed.drop_guard();
            runtime.spawn(links.follow(hub.clone(), directory.cameras()));
            runtime.spawn(directory.clone().follow());
            runtime.spawn(listeners.serve(hub, directory, audience));
            runtime.block_on(shutdown.cancelled());
            // This drops every connection, and does not wait for a name lookup in progress.
            runtime.shutdown_background();
        };
        let thread = std::thread::Builder::new().name("relay".into());
        thread.spawn(relay).context("cannot start the relay's thread")?;
        Ok(gateway)
    }

    /// Where RTMP is served.
    pub fn address(&self) -> SocketAddr {
        self.config.rtmp.listen
    }

    /// All cameras, in order of name. It fires on any change, also one made by a command.
    pub fn cameras(&self) -> watch::Receiver<Arc<[Camera]>> {
        self.directory.cameras()
    }

    /// The camera that `key` belongs to, and what it allows.
    pub async fn authorize(&self, key: &Secret) -> Option<(String, KeyKind)> {
        let grant = self.directory.find_key(key.expose()).await?;
        Some((grant.camera, grant.kind))
    }

    /// Completes once `key` has been rotated or revoked, or its camera removed.
    pub async fn revoked(&self, key: &Secret) {
        self.directory.revoked(key).await;
    }

    /// Reads the cameras afresh, which also applies any change, and adds how each is doing.
    pub async fn describe(&self) -> Result<Vec<CameraView>> {
        let describe = |camera: &Camera| {
            let name = StreamName::Camera(camera.name.clone());
            let mut view = CameraView::new(camera, &self.config, |link| self.links.view(link));
            (view.live, view.players) = (self.hub.is_live(&name), self.hub.players(&name));
            view
        };
        Ok(self.directory.refresh().await?.iter().map(describe).collect())
    }

    /// Completes once every connection has been closed after shutdown.
    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }
}
