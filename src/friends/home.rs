//! What the parts of this module share, and the decisions that they all make alike.

use std::sync::Arc;

use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::book::{Book, Known};
use super::link::Link;
use super::policy::{self, Circumstances, Obstacle};
use super::requests::{Request, Requests};
use crate::care::{CallStatus, Situation};
use crate::config::Config;
use crate::hub::Hub;
use crate::metrics::calls::OFFERS;
use crate::screen::Screens;
use crate::store::Store;
use crate::store::cameras::Camera;
use crate::store::friends::Friend;
use crate::store::friends::calls::{LogEntry, Origin, Outcome};
use crate::watch::Watch;

pub struct Parts {
    pub config: Arc<Config>,
    pub store: Store,
    pub hub: Hub,
    pub screens: Screens,
    pub watch: Watch,
    pub cameras: watch::Receiver<Arc<[Camera]>>,
    pub situation: watch::Receiver<Situation>,
}

pub struct Home {
    pub parts: Parts,
    pub link: Link,
    /// Only the switchboard replaces it.
    pub book: Mutex<Arc<Book>>,
    pub current: watch::Sender<Option<CallStatus>>,
    pub requests: Mutex<Requests>,
    pub open_requests: watch::Sender<Vec<Request>>,
}

impl Home {
    pub fn book(&self) -> Arc<Book> {
        self.book.lock().clone()
    }

    pub fn situation(&self) -> Situation {
        self.parts.situation.borrow().clone()
    }

    /// All that stands against a call with anyone.
    pub fn obstacles(&self, origin: Origin, engaged: bool) -> Vec<Obstacle> {
        let (Parts { config, screens, .. }, situation) = (&self.parts, self.situation());
        let circumstances = Circumstances {
            rules: &config.calls,
            analysing: config.analysis.enabled,
            screen_has_player: situation.camera.as_ref().is_some_and(|c| screens.has_player(c)),
            situation: &situation,
            engaged,
            recent: &self.book().recent,
            now: ZonedDateTime::now(),
        };
        circumstances.obstacles(origin)
    }

    /// What stands against a call with this friend.
    pub fn objection(&self, known: &Known, origin: Origin) -> Option<Obstacle> {
        let now = Timestamp::now();
        policy::objection(known, origin, self.requests.lock().is_allowed(known.friend.id, now), now)
    }

    /// Changes the questions for the owner, and tells whoever follows them.
    pub fn with_requests<T>(&self, change: impl FnOnce(&mut Requests, Timestamp) -> T) -> T {
        let (mut requests, now) = (self.requests.lock(), Timestamp::now());
        let (result, open) = (change(&mut requests, now), requests.open(now));
        self.open_requests.send_if_modified(|told| std::mem::replace(told, open) != *told);
        result
    }

    /// Returns the outcome to log: the owner is not asked again each time.
    pub fn ask_owner(&self, friend: &Friend, origin: Origin, reason: &str) -> Outcome {
        let incoming = origin == Origin::Friend;
        match self.with_requests(|requests, now| requests.ask(friend, incoming, reason, now)) {
            true => Outcome::AskedOwner,
            false if incoming => Outcome::Refused,
            false => Outcome::NotPlaced,
        }
    }

    pub async fn log(&self, friend: Option<&str>, origin: Origin, outcome: Outcome, reason: &str) {
        let entry =
            LogEntry { friend: friend.map(str::to_owned), origin, outcome, reason: reason.into() };
        tracing::info!("{entry}");
        OFFERS.with_label_values(&[label(outcome)]).inc();
        let logged = self.parts.store.run(move |store| store.log_call(&entry, Timestamp::now()));
        if let Err(error) = logged.await {
            tracing::error!("cannot log a call: {error:#}");
        }
    }
}

/// The name that a value has in the API, for a metric's label.
pub fn label(value: impl serde::Serialize) -> String {
    let name = serde_json::to_value(value).unwrap_or_default();
    name.as_str().unwrap_or_default().to_owned()
}
