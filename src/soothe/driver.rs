//! Soothing in a running household: one task that follows the course, and starts and stops players.

use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::course::{Course, Glance, Manner};
use super::library;
use super::player::Player;
use super::ranking::{self, Response};
use crate::affect::Mood;
use crate::config::soothe::Soothe;
use crate::config::{Config, care};
use crate::metrics::soothing as metrics;
use crate::screen::{Screens, Source};
use crate::store::Store;
use crate::store::cameras::Camera;
use crate::store::journal::Entry;
use crate::store::soothe::{Ending, Item, Kind, Mistake, Try};
use crate::watch::Watch;

/// Each command takes a moment, and the mood rules ask once for each mood.
const QUEUE: usize = 16;
const STOPPED: &str = "the server is stopping";

pub struct Parts {
    pub config: Arc<Config>,
    pub store: Store,
    pub screens: Screens,
    pub watch: Watch,
    pub cameras: watch::Receiver<Arc<[Camera]>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    pub item: i64,
    pub name: String,
    pub camera: String,
    pub since: Timestamp,
    pub by_hand: bool,
}

enum Command {
    Want {
        mood: Mood,
        reason: String,
    },
    Play {
        item: Item,
        camera: Option<String>,
        done: oneshot::Sender<Result<Playing, Mistake>>,
    },
    /// Ends the try, if whether it plays anything is as given.
    End {
        playing: bool,
        done: oneshot::Sender<()>,
    },
}

#[derive(Clone)]
pub struct Soother {
    store: Store,
    commands: mpsc::Sender<Command>,
    glance: watch::Sender<Glance>,
    playing: watch::Receiver<Option<Playing>>,
}

impl Soother {
    /// The future ends after `shutdown`, once the last try is stored.
    pub fn new(parts: Parts, shutdown: CancellationToken) -> (Self, impl Future<Output = ()>) {
        let (commands, orders) = mpsc::channel(QUEUE);
        let ((glance, glances), (announced, playing)) =
            (watch::channel(Glance::default()), watch::channel(None));
        let soother = Self { store: parts.store.clone(), commands, glance, playing };
        let driver =
            Driver { course: Course::new(&parts.config.soothe), parts, announced, current: None };
        (soother, driver.run(orders, glances, shutdown))
    }

    pub fn follow(&self, glance: Glance) {
        self.glance.send_replace(glance);
    }

    /// Soothes the dog for as long as `mood` lasts. It never waits.
    pub fn want(&self, mood: Mood, reason: String) {
        if self.commands.try_send(Command::Want { mood, reason }).is_err() {
            metrics::DROPPED.inc();
        }
    }

    pub fn playing(&self) -> Option<Playing> {
        self.playing.borrow().clone()
    }

    /// Plays an item now, in place of any other, on `camera`'s screen or the likeliest one.
    pub async fn play(&self, id: i64, camera: Option<String>) -> Result<Playing> {
        let item = self.store.run(move |store| store.soothing_item(id)).await?;
        Ok(self.ask(|done| Command::Play { item, camera, done }).await??)
    }

    pub async fn stop(&self) -> Result<()> {
        self.ask(|done| Command::End { playing: true, done }).await
    }

    /// Off stops what is playing. On ends a silent try, so that the dog need not wait it out.
    pub async fn set_enabled(&self, enabled: bool) -> Result<()> {
        self.store.run(move |store| store.set_soothing_enabled(enabled)).await?;
        self.ask(|done| Command::End { playing: !enabled, done }).await
    }

    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Result<T> {
        let (done, answer) = oneshot::channel();
        self.commands.send(command(done)).await.ok().context(STOPPED)?;
        answer.await.context(STOPPED)
    }
}

struct Driver {
    parts: Parts,
    course: Course,
    announced: watch::Sender<Option<Playing>>,
    current: Option<Current>,
}

struct Current {
    at: Timestamp,
    /// `None` while nothing plays.
    show: Option<Show>,
}

struct Show {
    playing: Playing,
    player: JoinHandle<Result<()>>,
    _stop: DropGuard,
}

impl Driver {
    async fn run(
        mut self,
        mut commands: mpsc::Receiver<Command>,
        mut glances: watch::Receiver<Glance>,
        shutdown: CancellationToken,
    ) {
        let store = self.parts.store.clone();
        tokio::task::spawn_blocking(move || library::tidy(&store));
        loop {
            let (mut command, mut played) = (None, None);
            tokio::select! {
                () = shutdown.cancelled() => return self.end(Ending::Stopped).await,
                Some(order) = commands.recv() => command = Some(order),
                Ok(()) = glances.changed() => {}
                ending = self.played() => played = Some(ending),
            }
            let glance = glances.borrow_and_update().clone();
            let has_player =
                self.show().is_some_and(|show| self.parts.screens.has_player(&show.playing.camera));
            if let Some(ending) = played.or(self.course.see(glance, has_player)) {
                self.end(ending).await;
            }
            if let Some(command) = command {
                self.obey(command).await;
            }
            if let Some(mood) = self.course.due() {
                self.try_for(mood, format!("still {mood}")).await;
            }
        }
    }

    fn show(&self) -> Option<&Show> {
        self.current.as_ref()?.show.as_ref()
    }

    /// Completes when a player ends by itself.
    async fn played(&mut self) -> Ending {
        let Some(Current { show: Some(show), .. }) = &mut self.current else {
            return std::future::pending().await;
        };
        match (&mut show.player).await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(()) => Ending::Finished,
            Err(error) => {
                tracing::error!("cannot play {:?}: {error:#}", show.playing.name);
                Ending::Failed
            }
        }
    }

    // An answer fails to send only if its request has been given up.
    async fn obey(&mut self, command: Command) {
        match command {
            Command::Want { mood, reason } => {
                self.course.want(mood);
                match (self.course.due(), self.show()) {
                    (Some(mood), _) => self.try_for(mood, reason).await,
                    (None, Some(_)) => {
                        self.log(reason, "something was already playing".into()).await
                    }
                    (None, None) => self.log(reason, "nothing played for now".into()).await,
                }
            }
            Command::Play { item, camera, done } => {
                drop(done.send(self.play_by_hand(item, camera).await))
            }
            Command::End { playing, done } => {
                if self.show().is_some() == playing {
                    self.end(Ending::Stopped).await;
                }
                let _ = done.send(());
            }
        }
    }

    async fn try_for(&mut self, mood: Mood, reason: String) {
        let settings = self.parts.config.soothe.clone();
        let chosen = self.parts.store.run(move |store| choose(store, &settings, mood)).await;
        let chosen = chosen.unwrap_or_else(|error| {
            tracing::error!("cannot choose what to play: {error:#}");
            Err("the library cannot be read")
        });
        let camera = self.course.glance().camera.clone().ok_or("no camera is streaming");
        let outcome = match chosen.and_then(|item| Ok((item, camera?))) {
            Ok((item, camera)) => {
                let Playing { name, camera, .. } = self.begin(item, camera, Manner::Playing);
                let unheard = if self.parts.screens.has_player(&camera) {
                    ""
                } else {
                    ", to a screen that nothing shows"
                };
                format!("played “{name}”{unheard}")
            }
            Err(why) => {
                self.course.begin(Manner::Silent);
                self.current = Some(Current { at: Timestamp::now(), show: None });
                format!("nothing played: {why}")
            }
        };
        self.log(reason, outcome).await;
    }

    async fn play_by_hand(
        &mut self,
        item: Item,
        camera: Option<String>,
    ) -> Result<Playing, Mistake> {
        let (cameras, glance) = (self.parts.cameras.borrow().clone(), self.course.glance());
        let names = cameras.iter().map(|camera| &camera.name);
        let likelihood = |name: &&String| {
            (self.parts.screens.has_player(name), glance.camera.as_ref() == Some(name))
        };
        let camera = match camera {
            Some(name) if names.clone().any(|known| *known == name) => name,
            Some(name) => {
                return Err(Mistake::Invalid(format!("there is no camera named {name:?}")));
            }
            None => names.rev().max_by_key(likelihood).cloned().ok_or_else(|| {
                Mistake::Impossible("there is no camera, and so no screen to play on".into())
            })?,
        };
        if glance.in_call {
            return Err(Mistake::Impossible("the dog is in a call: hang up first".into()));
        }
        self.end(Ending::Stopped).await;
        let repeats = matches!(item.kind, Kind::Picture | Kind::Tune);
        Ok(self.begin(item, camera, Manner::ByHand { repeats }))
    }

    fn begin(&mut self, item: Item, camera: String, manner: Manner) -> Playing {
        let Parts { config, screens, watch, .. } = &self.parts;
        let (stop, room, since) =
            (CancellationToken::new(), watch.picture(&camera), Timestamp::now());
        let player =
            Player::new(screens.show(&camera, Source::Soothe), config.soothe.volume, stop.clone());
        let playing = Playing {
            item: item.id,
            name: item.name.clone(),
            camera,
            since,
            by_hand: manner != Manner::Playing,
        };
        let repeat = manner != Manner::ByHand { repeats: false };
        let player = tokio::task::spawn_blocking(move || player.play(&item, room.as_ref(), repeat));

        self.course.begin(manner);
        let show = Show { playing: playing.clone(), player, _stop: stop.drop_guard() };
        self.current = Some(Current { at: since, show: Some(show) });
        self.announced.send_replace(Some(playing.clone()));
        metrics::PLAYING.set(1);
        playing
    }

    async fn end(&mut self, ending: Ending) {
        let Some((Current { at, show }, outcome)) =
            self.current.take().zip(self.course.end(ending))
        else {
            return;
        };
        let playing = show.map(|show| show.playing);
        if let Some(Playing { name, .. }) = &playing {
            tracing::info!("soothing with {name:?} ended: {}", ending.name());
            metrics::ENDED.with_label_values(&[ending.name()]).inc();
        }
        if let Some(settled) = outcome.settled {
            let labels = [outcome.mood.name(), if outcome.heard { "true" } else { "false" }];
            metrics::SETTLED.with_label_values(&labels).observe(settled.into());
        }
        let tried = Try {
            at,
            mood: outcome.mood,
            item: playing.as_ref().map(|playing| playing.item),
            by_hand: playing.as_ref().is_some_and(|playing| playing.by_hand),
            name: playing.map(|playing| playing.name),
            heard: outcome.heard,
            seconds: outcome.length.as_secs() as u32,
            ending,
            settled: outcome.settled,
        };
        if let Err(error) = self.parts.store.run(move |store| store.add_soothing_try(&tried)).await
        {
            tracing::error!("cannot store how soothing went: {error:#}");
        }
        self.announced.send_replace(None);
        metrics::PLAYING.set(0);
    }

    async fn log(&self, reason: String, outcome: String) {
        tracing::info!("soothing: {outcome}");
        let at = Timestamp::now();
        let entry = Entry::Action { at, action: care::Response::Soothe, reason, outcome };
        if let Err(error) = self.parts.store.run(move |store| store.record(&[entry], at)).await {
            tracing::error!("cannot store an action: {error:#}");
        }
    }
}

/// The item to play, or why none.
fn choose(store: &Store, settings: &Soothe, mood: Mood) -> Result<Result<Item, &'static str>> {
    let (items, responses) =
        (store.soothing_items()?, Response::among(&store.soothing_tries()?, mood));
    if !store.soothing_enabled()? {
        return Ok(Err("soothing is switched off"));
    }
    if ranking::is_time_to_compare(&responses, settings.compare_every) {
        return Ok(Err("this time shows how the dog settles by itself"));
    }
    // An item whose file was lost, as in a restore of the database alone, would fail every time.
    let playable: Vec<_> = items
        .into_iter()
        .filter(|item| item.path.as_ref().is_none_or(|path| path.exists()))
        .collect();
    let best =
        ranking::rank(&playable, mood, &responses).into_iter().find(|each| each.rank.is_some());
    let item = best.and_then(|best| playable.into_iter().find(|item| item.id == best.item));
    Ok(item.ok_or("every item is rated 1, or has made things worse"))
}
