//! Feeds the `Carer` with observations and time, and carries out what it decides.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use super::Household;
use super::clock::Clock;
use super::scribe::Scribe;
use crate::affect::{self, Activity, EpisodeKind, Mood, STEP};
use crate::care::{Action, Alert, Event, Presence, Situation, Status};
use crate::config::care::Response;
use crate::friends::Request;
use crate::hub::StreamName;
use crate::media::MediaTime;
use crate::metrics::household as metrics;
use crate::perception::{Expression, Observation};
use crate::soothe::Glance;
use crate::store::journal::Entry;
use crate::store::outbox::NewAlert;
use crate::watch::Observed;

/// The longer side of an alert's picture: clear on a phone, and about 100 kB.
const PICTURE_SIDE: u32 = 1280;

pub(super) struct Minder {
    home: Household,
    scribe: Scribe,
    clock: Clock,
    cameras: BTreeSet<Arc<str>>,
    /// The calls waiting for the owner's yes that the owner has been told of.
    requests: Vec<Request>,
    situation: watch::Sender<Situation>,
    status: watch::Sender<Status>,
}

impl Minder {
    pub fn new(
        home: Household,
        scribe: Scribe,
        situation: watch::Sender<Situation>,
        status: watch::Sender<Status>,
        now: Instant,
    ) -> Self {
        for response in Response::ALL {
            metrics::ACTIONS.with_label_values(&[response.name()]);
        }
        Self {
            home,
            scribe,
            clock: Clock::new(now),
            cameras: BTreeSet::new(),
            requests: Vec::new(),
            situation,
            status,
        }
    }

    pub async fn run(
        mut self,
        mut nudged: mpsc::Receiver<oneshot::Sender<()>>,
        shutdown: CancellationToken,
    ) {
        let mut observations = self.home.watch.observations();
        let mut ticks = tokio::time::interval(STEP);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Observations go first, so that a camera's last ones count before it is marked down.
            tokio::select! {
                biased;
                () = shutdown.cancelled() => break,
                observed = observations.recv() => match observed {
                    Ok(observed) => self.observe(observed).await,
                    Err(RecvError::Lagged(missed)) => metrics::OBSERVATIONS_DROPPED.inc_by(missed),
                    Err(RecvError::Closed) => break,
                },
                _ = ticks.tick() => self.look_round().await,
                Some(done) = nudged.recv() => {
                    self.look_round().await;
                    let _ = done.send(());
                }
            }
        }
        let now = self.clock.read(Instant::now());
        let mut events = self.home.mind.lock().carer.finish(now);
        events.extend(self.home.mind.lock().carer.set_alone(Some(false)));
        self.carry_out(events).await;
    }

    async fn observe(&mut self, mut observed: Observed) {
        if let Observation::Hearing(hearing) = &mut observed.observation {
            self.home.screens.discount(&observed.camera, hearing);
        }
        self.clock.place(&mut observed, Instant::now());
        {
            let carer = &mut self.home.mind.lock().carer;
            carer.set_live(&observed.camera, true);
            carer.observe(&observed.camera, &observed.observation);
        }
        self.cameras.insert(observed.camera);
        self.advance(Vec::new()).await;
    }

    /// Takes in all that changes without an observation: cameras, calls, the owner and the schedule.
    async fn look_round(&mut self) {
        let cameras = self.home.gateway.cameras().borrow().clone();
        let in_call = self.home.friends.current().borrow().is_some();
        let changed = {
            let mut mind = self.home.mind.lock();
            let names: BTreeSet<Arc<str>> =
                cameras.iter().map(|camera| camera.name.as_str().into()).collect();
            self.cameras.difference(&names).for_each(|removed| mind.carer.forget(removed));
            for name in &names {
                let live = self.home.hub.is_live(&StreamName::Camera(name.to_string()))
                    || self.home.watch.is_reading(name);
                mind.carer.set_live(name, live);
                if !live {
                    self.clock.forget(name);
                }
            }
            self.cameras = names;
            mind.carer.set_in_call(in_call);
            mind.carer.set_ailing(self.home.health.ailing());
            let told = match mind.presence {
                Presence::Home => Some(false),
                Presence::Away => Some(true),
                Presence::Auto => self
                    .home
                    .config
                    .presence
                    .scheduled_away(TimeZone::system().to_datetime(Timestamp::now())),
            };
            mind.carer.set_alone(told)
        };
        let events = changed.into_iter().chain(self.ask_owner()).collect();
        self.advance(events).await;
        publish(&self.status, self.home.status());
        self.export_metrics();
    }

    /// An alert for each new request for a call.
    fn ask_owner(&mut self) -> Vec<Event> {
        let open = self.home.friends.requests().borrow().clone();
        let (told, at) =
            (std::mem::replace(&mut self.requests, open), self.clock.read(Instant::now()));
        let new = self.requests.iter().filter(|request| !told.contains(request));
        new.map(|request| Event::Act { at, action: Action::Alert(request.alert()) }).collect()
    }

    async fn advance(&mut self, mut events: Vec<Event>) {
        let (now, in_call) =
            (self.clock.read(Instant::now()), self.home.friends.current().borrow().is_some());
        let (situation, activity, ailing) = {
            let carer = &mut self.home.mind.lock().carer;
            events.extend(carer.advance(now));
            (carer.situation(), carer.affect().activity(), carer.affect().is_ailing())
        };
        let Situation { mood, alone, camera, .. } = situation.clone();
        let vocal = activity == Activity::Vocal;
        self.home.soother.follow(Glance { now, mood, ailing, vocal, alone, in_call, camera });
        publish(&self.situation, situation);
        self.carry_out(events).await;
    }

    async fn carry_out(&mut self, events: Vec<Event>) {
        let (now, wall_now) = (self.clock.read(Instant::now()), Timestamp::now());
        let wall = |time: MediaTime| wall_now - now.since(time);
        for event in events {
            let entry = match event {
                Event::Affect(affect::Event::Began(episode)) => {
                    announce(&episode);
                    Entry::Began { start: wall(episode.start), episode }
                }
                Event::Affect(affect::Event::Ended(episode)) => {
                    Entry::Ended { end: wall(episode.end), episode }
                }
                Event::Affect(affect::Event::Minute(minute)) => {
                    Entry::Minute { start: wall(minute.start), seconds: minute.seconds }
                }
                Event::Alone { at, alone } => Entry::Alone { at: wall(at), alone },
                Event::Act { at, action } => {
                    metrics::ACTIONS.with_label_values(&[action.response().name()]).inc();
                    match action {
                        Action::Alert(alert) => self.illustrate(alert, wall(at)).await,
                        Action::Call { reason } => {
                            self.offer(reason, wall(at));
                            continue;
                        }
                        Action::Soothe { mood, reason } => {
                            self.home.soother.want(mood, reason);
                            continue;
                        }
                    }
                }
            };
            let entry = Arc::new(entry);
            // It fails only while nobody listens.
            let _ = self.home.entries.send(entry.clone());
            self.scribe.write(entry);
        }
    }

    async fn illustrate(&self, alert: Alert, at: Timestamp) -> Entry {
        tracing::warn!("alert: {}. {}", alert.title, alert.reason);
        let picture = alert.camera.as_deref().and_then(|camera| self.home.watch.picture(camera));
        // An alert without its picture is better than none.
        let jpeg = tokio::task::spawn_blocking(move || picture?.jpeg(PICTURE_SIDE).ok()).await;
        Entry::Alert(NewAlert { alert, at, picture: jpeg.ok().flatten() })
    }

    /// Friends may take a while to answer, so this goes on beside the minder.
    fn offer(&self, reason: String, at: Timestamp) {
        let (friends, scribe) = (self.home.friends.clone(), self.scribe.clone());
        tokio::spawn(async move {
            let outcome = match friends.offer(&reason).await {
                Ok(friend) => format!("connected to {friend}"),
                Err(why) => format!("not placed: {why}"),
            };
            scribe.write(Entry::Action { at, action: Response::Call, reason, outcome }.into());
        });
    }

    fn export_metrics(&self) {
        let (situation, reading) =
            (self.situation.borrow().clone(), self.home.mind.lock().carer.affect().reading());
        metrics::ALONE.set(situation.alone.into());
        metrics::IN_VIEW.set(situation.dog_in_view.into());
        for mood in Mood::ALL {
            metrics::MOOD.with_label_values(&[mood.name()]).set((mood == situation.mood).into());
        }
        for (class, score) in
            Expression::NAMES.into_iter().zip(reading.unwrap_or_default().scores())
        {
            metrics::MOOD_SCORE.with_label_values(&[class]).set(score.into());
        }
    }
}

fn announce(episode: &affect::Episode) {
    if episode.kind.is_own() {
        metrics::EPISODES.with_label_values(&[episode.kind.name()]).inc();
    }
    if let EpisodeKind::Mood(mood) = episode.kind {
        tracing::info!("the dog is {mood}: {}", episode.reason);
    }
}

/// Wakes the listeners only for a change.
fn publish<T: PartialEq>(channel: &watch::Sender<T>, value: T) {
    channel.send_if_modified(|old| {
        let changed = *old != value;
        *old = value;
        changed
    });
}
