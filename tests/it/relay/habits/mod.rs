//! What real encoders do, one habit a test. Each is imitated from public bug reports, not
//! recorded from the device named.

mod chunking;
mod commands;
mod media;
mod time;

use barkline::config::Config;
use barkline::gateway::{CameraView, Gateway};
use barkline::hub::Hub;
use barkline::store::Store;
use tempfile::TempDir;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::peer::Peer;

/// The gateway alone, with one camera and a player waiting for it.
struct Relay {
    publish_url: String,
    play_url: String,
    player: Peer,
    _running: (DropGuard, TempDir),
}

impl Relay {
    fn start() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        let camera = store.add_camera("hall", None).unwrap();
        let mut config = Config::default();
        config.rtmp.listen = "127.0.0.1:0".parse().unwrap();
        config.web.listen = config.rtmp.listen;
        let shutdown = CancellationToken::new();
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let gateway =
            runtime.block_on(Gateway::start(&config, store, Hub::new(), shutdown.clone()));
        config.rtmp.listen = gateway.unwrap().address();
        let view = CameraView::stopped(&camera, &config);
        let (publish_url, play_url) = (view.publish_url.unwrap(), view.play_url.unwrap());
        let player = Peer::player(&play_url);
        Self { publish_url, play_url, player, _running: (shutdown.drop_guard(), dir) }
    }

    /// Also with the camera publishing.
    fn live() -> (Self, Peer) {
        let relay = Self::start();
        let camera = Peer::publisher(&relay.publish_url);
        (relay, camera)
    }
}
