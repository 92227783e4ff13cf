//! A running household: its services, and the one `Carer` that all its cameras feed.

mod clock;
mod minder;
mod scribe;
mod socket;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::minder::Minder;
use self::scribe::Scribe;
pub use self::socket::ControlSocket;
use crate::care::{CameraStatus, Carer, Presence, Situation, Status};
use crate::config::Config;
use crate::friends::{self, Friends};
use crate::gateway::Gateway;
use crate::gateway::webrtc::WebRtc;
use crate::health::{self, Monitor};
use crate::hub::{Hub, StreamName};
use crate::notify::{self, Notifier};
use crate::perception::Senses;
use crate::perception::models::Library;
use crate::screen::Screens;
use crate::soothe::{self, Soother};
use crate::store::Store;
use crate::store::journal::Entry;
use crate::watch::Watch;

const PRESENCE_SETTING: &str = "presence";

#[derive(Clone)]
pub struct Household {
    pub config: Arc<Config>,
    pub store: Store,
    pub hub: Hub,
    pub gateway: Gateway,
    pub webrtc: WebRtc,
    pub library: Arc<Library>,
    /// `None` with analysis off.
    pub senses: Option<Senses>,
    pub watch: Watch,
    pub screens: Screens,
    pub friends: Friends,
    pub notifier: Notifier,
    pub health: Monitor,
    pub soother: Soother,
    /// For responses that would otherwise never end.
    pub shutdown: CancellationToken,
    mind: Arc<Mutex<Mind>>,
    /// Asks the minder to look at everything now, and to say when it has.
    nudges: mpsc::Sender<oneshot::Sender<()>>,
    entries: broadcast::Sender<Arc<Entry>>,
    tasks: TaskTracker,
}

struct Mind {
    carer: Carer,
    presence: Presence,
}

impl Household {
    /// Starts every service, fetching the models first if need be. They stop at `shutdown`.
    pub async fn start(
        config: Arc<Config>,
        store: Store,
        shutdown: CancellationToken,
    ) -> Result<Self> {
        let presence = store
            .run(|store| store.close_journal().and_then(|()| store.setting(PRESENCE_SETTING)))
            .await?;
        let hub = Hub::new();
        let gateway = Gateway::start(&config, store.clone(), hub.clone(), shutdown.clone()).await?;
        let webrtc = WebRtc::start(config.web.listen, hub.clone(), shutdown.clone()).await?;

        let library = Arc::new(Library::open(&config.models)?);
        let (enabled, from) = (config.analysis.enabled, library.clone());
        let senses =
            store.run(move |store| enabled.then(|| load_senses(&from, store)).transpose()).await?;
        let threads = config.analysis.threads.into();
        let watch = Watch::start(
            senses.clone(),
            threads,
            hub.clone(),
            gateway.cameras(),
            shutdown.clone(),
        )?;

        let (situation, status) =
            (watch::Sender::new(Situation::default()), watch::Sender::new(Status::default()));
        let screens = Screens::start(hub.clone(), gateway.cameras(), shutdown.clone());
        let parts = friends::Parts {
            config: config.clone(),
            store: store.clone(),
            hub: hub.clone(),
            screens: screens.clone(),
            watch: watch.clone(),
            cameras: gateway.cameras(),
            situation: situation.subscribe(),
        };
        let friends = Friends::start(parts, shutdown.clone()).await?;
        let (presence_wishes, wished) = mpsc::channel(8);
        let (collar_counts, collar) = mpsc::channel(8);
        let parts = notify::Parts {
            config: config.clone(),
            store: store.clone(),
            status: status.subscribe(),
            presence: presence_wishes,
            collar: collar_counts,
        };
        let notifier = Notifier::start(parts, shutdown.clone()).await?;
        let parts = health::Parts {
            config: config.clone(),
            store: store.clone(),
            watch: watch.clone(),
            notifier: notifier.clone(),
            collar,
        };
        let health = Monitor::start(parts, shutdown.clone());
        let parts = soothe::Parts {
            config: config.clone(),
            store: store.clone(),
            screens: screens.clone(),
            watch: watch.clone(),
            cameras: gateway.cameras(),
        };
        let (soother, soothing) = Soother::new(parts, shutdown.clone());

        let mind = Mind { carer: Carer::new(&config), presence: presence.unwrap_or_default() };
        let (nudges, nudged) = mpsc::channel(8);
        let household = Self {
            config,
            store,
            hub,
            gateway,
            webrtc,
            library,
            senses,
            watch,
            screens,
            friends,
            notifier,
            health,
            soother,
            shutdown: shutdown.clone(),
            mind: Arc::new(mind.into()),
            nudges,
            entries: broadcast::Sender::new(256),
            tasks: TaskTracker::new(),
        };
        let (scribe, writing) = Scribe::new(household.store.clone(), household.notifier.clone());
        let minder = Minder::new(household.clone(), scribe, situation, status, Instant::now());
        household.tasks.spawn(writing);
        household.tasks.spawn(soothing);
        household.tasks.spawn(minder.run(nudged, shutdown.clone()));
        tokio::spawn(shutdown.run_until_cancelled_owned(household.clone().grant(wished)));
        household.tasks.close();
        household.nudge().await;
        Ok(household)
    }

    pub fn status(&self) -> Status {
        let (call, call_prevented_by) =
            (self.friends.current().borrow().clone(), self.friends.obstacles());
        let cameras = self.gateway.cameras().borrow().clone();
        let mind = self.mind.lock();
        let (situation, affect) = (mind.carer.situation(), mind.carer.affect());
        let cameras = cameras.iter().map(|camera| {
            let live = self.hub.is_live(&StreamName::Camera(camera.name.clone()));
            let sight = affect
                .views()
                .get(&camera.name)
                .and_then(|view| view.sight.as_ref())
                .filter(|_| live);
            CameraStatus {
                name: camera.name.clone(),
                live,
                dog: sight.is_some_and(|sight| !sight.dogs.is_empty()),
                problem: sight.and_then(|sight| sight.problem()).map(String::from),
            }
        });
        Status {
            alone: situation.alone,
            presence: mind.presence,
            mood: situation.mood,
            reason: if self.senses.is_some() {
                situation.reason
            } else {
                "analysis is switched off".into()
            },
            sound: affect.sound(),
            health_score: self.health.score(),
            cameras: cameras.collect(),
            call,
            call_prevented_by,
        }
    }

    /// It has taken effect when this returns, and lasts across restarts.
    pub async fn set_presence(&self, presence: Presence) -> Result<()> {
        self.mind.lock().presence = presence;
        self.nudge().await;
        self.store.run(move |store| store.set_setting(PRESENCE_SETTING, &presence)).await
    }

    /// Journal entries as they happen, a moment before they are stored.
    pub fn entries(&self) -> broadcast::Receiver<Arc<Entry>> {
        self.entries.subscribe()
    }

    /// Completes after shutdown, once calls have ended and every event is stored.
    pub async fn closed(&self) {
        tokio::join!(
            self.friends.closed(),
            self.tasks.wait(),
            self.notifier.closed(),
            self.gateway.closed()
        );
    }

    async fn nudge(&self) {
        let (done, waited) = oneshot::channel();
        // Both fail only once the minder has stopped.
        let _ = self.nudges.send(done).await;
        let _ = waited.await;
    }

    async fn grant(self, mut wished: mpsc::Receiver<Presence>) {
        while let Some(presence) = wished.recv().await {
            if let Err(error) = self.set_presence(presence).await {
                tracing::error!("cannot store home or away: {error:#}");
            }
        }
    }
}

/// The models, with what this household's corrections have taught them.
pub fn load_senses(library: &Library, store: &Store) -> Result<Senses> {
    let senses = Senses::load(library)?;
    crate::training::corrections::restore(store, library)?;
    Ok(senses)
}
