//! Clips of what the dog did while alone, copied from the stream without re-encoding.
//!
//! While someone is home, or a friend can be heard on a call, no camera is even read. A clip is
//! gathered in memory and written whole, so a crash loses the one in hand and damages none.

mod reel;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use self::reel::{Cut, Reel};
use crate::affect::{EpisodeKind, Mood};
use crate::codec::{Container, Muxer};
use crate::household::Household;
use crate::hub::{Role, Start, StreamName, Subscription};
use crate::metrics::clips::CLIPS;
use crate::perception::Observation;
use crate::store::Store;
use crate::store::journal::Entry;

/// How often packets are collected from the hub.
const TICK: Duration = Duration::from_millis(250);
/// A visitor is not recorded for this long after being seen, even if the owner has set "away".
const VISIT: Duration = Duration::from_secs(5 * 60);
/// Clips that may wait for a slow disk, each some tens of megabytes at most.
const BACKLOG: usize = 4;
/// How often the age limit is applied while nothing is recorded.
const PRUNE_EVERY: Duration = Duration::from_secs(3600);

/// The task ends after `shutdown`, once the clips in hand are saved.
pub fn start(household: Household, shutdown: CancellationToken) -> JoinHandle<()> {
    let (cuts, to_save) = mpsc::channel(BACKLOG);
    let saving = tokio::spawn(save_all(household.clone(), to_save));
    let recorder = Recorder { household, cameras: HashMap::new(), person_seen: None, cuts };
    tokio::spawn(recorder.run(shutdown));
    saving
}

struct Recorder {
    household: Household,
    /// Empty while nothing may be recorded.
    cameras: HashMap<String, (Subscription, Reel)>,
    person_seen: Option<Instant>,
    cuts: mpsc::Sender<(String, Cut)>,
}

impl Recorder {
    async fn run(mut self, shutdown: CancellationToken) {
        let mut entries = self.household.entries();
        let mut observations = self.household.watch.observations();
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = shutdown.cancelled() => return self.read_only(&[]),
                _ = ticks.tick() => self.collect(),
                Ok(entry) = entries.recv() => self.note(&entry),
                Ok(observed) = observations.recv() => {
                    if matches!(observed.observation, Observation::Sight(sight) if sight.person) {
                        self.person_seen = Some(Instant::now());
                    }
                }
            }
        }
    }

    fn note(&mut self, entry: &Arc<Entry>) {
        let Entry::Began { start, episode } = &**entry else { return };
        if matches!(episode.kind, EpisodeKind::Mood(Mood::Relaxed | Mood::Unseen)) {
            return;
        }
        if let Some((_, reel)) =
            episode.camera.as_deref().and_then(|name| self.cameras.get_mut(name))
        {
            reel.mark(*start);
        }
    }

    fn collect(&mut self) {
        let (status, limits) = (self.household.status(), &self.household.config.clips);
        let allowed = status.alone
            && status.call.is_none()
            && self.person_seen.is_none_or(|seen| seen.elapsed() > VISIT)
            && limits.max_megabytes > 0
            && limits.max_days > 0;
        let names: Vec<_> =
            status.cameras.into_iter().filter(|_| allowed).map(|camera| camera.name).collect();
        self.read_only(&names);

        let now = Timestamp::now();
        for (name, (packets, reel)) in &mut self.cameras {
            while let Some(packet) = packets.try_recv() {
                hand_over(&self.cuts, name, reel.push(packet, now));
            }
            hand_over(&self.cuts, name, reel.advance(now));
        }
    }

    /// Starts reading the cameras in `names`, and stops reading all others.
    fn read_only(&mut self, names: &[String]) {
        for (name, (_, reel)) in self.cameras.extract_if(|name, _| !names.contains(name)) {
            hand_over(&self.cuts, &name, reel.stop(Timestamp::now()));
        }
        for name in names {
            self.cameras.entry(name.clone()).or_insert_with(|| {
                let stream = StreamName::Camera(name.clone());
                (self.household.hub.subscribe(stream, Role::Internal, Start::Now), Reel::default())
            });
        }
    }
}

fn hand_over(cuts: &mpsc::Sender<(String, Cut)>, camera: &str, cut: Option<Cut>) {
    if cut.is_some_and(|cut| cuts.try_send((camera.into(), cut)).is_err()) {
        CLIPS.with_label_values(&["dropped"]).inc();
    }
}

async fn save_all(household: Household, mut cuts: mpsc::Receiver<(String, Cut)>) {
    loop {
        let limits = household.config.clips.clone();
        let pruned = household.store.run(move |store| store.prune_clips(&limits, Timestamp::now()));
        if let Err(error) = pruned.await {
            tracing::error!("cannot delete old clips: {error:#}");
        }
        let Ok(next) = tokio::time::timeout(PRUNE_EVERY, cuts.recv()).await else { continue };
        let Some((name, cut)) = next else { return };
        let cameras = household.gateway.cameras().borrow().clone();
        let rotation =
            cameras.iter().find(|camera| camera.name == name).and_then(|camera| camera.rotation);
        let saved = household.store.run(move |store| save(store, &name, rotation, cut)).await;
        CLIPS.with_label_values(&[if saved.is_ok() { "saved" } else { "failed" }]).inc();
        if let Err(error) = saved {
            tracing::warn!("cannot save a clip: {error:#}");
        }
    }
}

/// `rotation` is the owner's, which overrules the stream's own.
fn save(store: &Store, camera: &str, rotation: Option<u16>, cut: Cut) -> Result<()> {
    let file = store.blank_clip()?;
    let mut muxer = Muxer::create(file.path(), Container::Mp4)?;
    muxer.set_rotation(rotation);
    cut.packets.iter().try_for_each(|packet| muxer.write(packet))?;
    let length = muxer.finish()?;
    store.add_clip(file, camera, cut.start..cut.start.checked_add(length)?)?;
    Ok(())
}
