//! Connections that barkline makes itself: pulling a camera, and sending one on. Each follows
//! the owner's settings, and reconnects for as long as it is wanted.

mod pull;
mod restream;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use crate::hub::{Hub, StreamName};
use crate::metrics::relay::LINK_FAILURES;
use crate::secret::Secret;
use crate::store::cameras::Camera;

const FIRST_RETRY: Duration = Duration::from_millis(500);

/// The pause doubles up to this: short enough that little is missed once the peer is back.
const LONGEST_RETRY: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", content = "error", rename_all = "lowercase")]
pub enum LinkState {
    /// No server is running.
    Stopped,
    /// A restream whose camera is not live, or a pull whose camera is being published to.
    Waiting,
    Connecting,
    Live,
    /// With what went wrong last.
    Retrying(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkView {
    /// The URL's scheme, host and port. The rest may be secret.
    pub server: String,
    #[serde(flatten)]
    pub state: LinkState,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Pull,
    Restream,
}

#[derive(Clone, PartialEq)]
pub(super) struct Link {
    camera: String,
    direction: Direction,
    url: Secret,
}

impl Link {
    pub fn pull(camera: &Camera) -> Option<Self> {
        camera.source.as_ref().map(|url| Self::new(camera, Direction::Pull, url))
    }

    pub fn restreams(camera: &Camera) -> impl Iterator<Item = Self> {
        camera.restreams.iter().map(|url| Self::new(camera, Direction::Restream, url))
    }

    fn new(camera: &Camera, direction: Direction, url: &Secret) -> Self {
        Self { camera: camera.name.clone(), direction, url: url.clone() }
    }

    pub fn view(&self, state: LinkState) -> LinkView {
        LinkView { server: self.server(), state }
    }

    fn server(&self) -> String {
        let server = |url: Url| {
            format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])
        };
        Url::parse(self.url.expose()).map(server).unwrap_or_default()
    }

    fn stream(&self) -> StreamName {
        StreamName::Camera(self.camera.clone())
    }

    fn label(&self) -> &'static str {
        match self.direction {
            Direction::Pull => "pull",
            Direction::Restream => "restream",
        }
    }
}

struct Running {
    link: Link,
    state: watch::Receiver<LinkState>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Default)]
pub(super) struct Links(Mutex<Vec<Running>>);

impl Links {
    pub fn view(&self, link: &Link) -> LinkView {
        let running = self.0.lock();
        let found = running.iter().find(|running| running.link == *link);
        link.view(found.map_or(LinkState::Connecting, |running| running.state.borrow().clone()))
    }

    /// Starts and stops links as the cameras change, leaving the others alone.
    pub async fn follow(self: Arc<Self>, hub: Hub, mut cameras: watch::Receiver<Arc<[Camera]>>) {
        loop {
            let cameras_now = cameras.borrow_and_update().clone();
            let links = |camera| Link::pull(camera).into_iter().chain(Link::restreams(camera));
            self.keep(cameras_now.iter().flat_map(links).collect(), &hub);
            if cameras.changed().await.is_err() {
                return;
            }
        }
    }

    fn keep(&self, wanted: Vec<Link>, hub: &Hub) {
        let mut running = self.0.lock();
        running.retain(|running| wanted.contains(&running.link));
        for link in wanted {
            if !running.iter().any(|running| running.link == link) {
                let (sender, state) = watch::channel(LinkState::Connecting);
                let worker = Worker { link: link.clone(), hub: hub.clone(), state: sender };
                let _task = AbortOnDropHandle::new(tokio::spawn(worker.run()));
                running.push(Running { link, state, _task });
            }
        }
    }
}

struct Worker {
    link: Link,
    hub: Hub,
    state: watch::Sender<LinkState>,
}

impl Worker {
    async fn run(self) {
        let mut pause = FIRST_RETRY;
        loop {
            // A pull gives way to a publisher, so that the two do not keep replacing each other.
            let needs_live = self.link.direction == Direction::Restream;
            if self.hub.is_live(&self.link.stream()) != needs_live {
                self.set(LinkState::Waiting);
                self.until_live_is(needs_live).await;
                self.set(LinkState::Connecting);
            }
            let started = Instant::now();
            let result = match self.link.direction {
                Direction::Pull => pull::run(&self).await,
                Direction::Restream => restream::run(&self).await,
            };
            if *self.state.borrow() == LinkState::Live && started.elapsed() > LONGEST_RETRY {
                pause = FIRST_RETRY;
            }
            if let Err(error) = result {
                LINK_FAILURES.with_label_values(&[&self.link.camera, self.link.label()]).inc();
                self.set(LinkState::Retrying(format!("{error:#}")));
                sleep(pause).await;
                pause = (pause * 2).min(LONGEST_RETRY);
            }
        }
    }

    async fn until_live_is(&self, live: bool) {
        let name = self.link.stream();
        let mut changes = self.hub.changes();
        while self.hub.is_live(&name) != live && changes.changed().await.is_ok() {}
    }

    /// Logs only changes, so that a camera that is off all night costs one line.
    fn set(&self, state: LinkState) {
        if self.state.send_replace(state.clone()) == state {
            return;
        }
        let link = &self.link;
        let name = format!("the {} of {} ({})", link.label(), link.camera, link.server());
        match state {
            LinkState::Live => tracing::info!("{name} is live"),
            LinkState::Retrying(error) => tracing::warn!("{name} will be retried: {error}"),
            _ => {}
        }
    }
}
