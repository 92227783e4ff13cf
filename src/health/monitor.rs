//! The health score in a running household: it takes collar counts, watches the bowl, and tells
//! the owner and the mood rules of a lasting fall.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use jiff::{Timestamp, ToSpan};
use parking_lot::Mutex;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};
use tokio_util::sync::CancellationToken;

use super::baseline::{BASELINE_DAYS, MAX_GAP_DAYS};
use super::bowl::Visits;
use super::collar;
use super::record::{self, Record};
use super::spell::{self, Spell};
use crate::config::Config;
use crate::config::care::Response;
use crate::metrics::health as metrics;
use crate::notify::Notifier;
use crate::perception::Observation;
use crate::store::Store;
use crate::store::health::{Bowl, CollarDay, Imported, Mistake};
use crate::store::outbox::NewAlert;
use crate::watch::{Observed, Watch};

/// A day's figures move slowly, and each review reads months of them.
const REVIEW_EVERY: Duration = Duration::from_secs(30 * 60);
/// Time that the bowl was watched is stored in pieces this long, so a crash loses no more.
const STORE_EVERY: Duration = Duration::from_secs(60);

pub struct Parts {
    pub config: Arc<Config>,
    pub store: Store,
    pub watch: Watch,
    pub notifier: Notifier,
    /// Days of counts as JSON, from MQTT.
    pub collar: mpsc::Receiver<Bytes>,
}

#[derive(Clone)]
pub struct Monitor(Arc<Shared>);

struct Shared {
    store: Store,
    notifier: Notifier,
    alerts: bool,
    /// Held through a review, so that an older one cannot finish after a newer.
    reviewing: Mutex<()>,
    standing: Mutex<Standing>,
}

/// The household's own dog, as of the last review.
#[derive(Default)]
struct Standing {
    score: Option<u8>,
    ailing: Option<String>,
    bowl: Option<Bowl>,
}

impl Monitor {
    pub fn start(parts: Parts, shutdown: CancellationToken) -> Self {
        let Parts { config, store, watch, notifier, collar } = parts;
        let monitor = Self(Arc::new(Shared {
            store,
            notifier,
            alerts: config.actions.sick.contains(&Response::Alert),
            reviewing: Mutex::default(),
            standing: Mutex::default(),
        }));
        let (running, observations) = (monitor.clone(), watch.observations());
        tokio::spawn(shutdown.run_until_cancelled_owned(async move {
            tokio::join!(
                running.keep_up(),
                running.listen(collar),
                running.watch_bowl(observations)
            )
        }));
        monitor
    }

    pub fn score(&self) -> Option<u8> {
        self.0.standing.lock().score
    }

    /// Why the dog counts as sick, if its signs have left their baseline for days.
    pub fn ailing(&self) -> Option<String> {
        self.0.standing.lock().ailing.clone()
    }

    /// Stores one day of counts or a list of them, all or none.
    pub async fn import_json(&self, json: Bytes) -> Result<Imported> {
        let own = self.0.store.run(record::own_dog).await?;
        let days = collar::from_json(&json, &own, record::today()).map_err(|error| {
            metrics::COLLAR_DAYS.with_label_values(&["refused"]).inc();
            Mistake(format!("{error:#}"))
        })?;
        self.import(days).await
    }

    /// Stores days that have been checked.
    pub async fn import(&self, days: Vec<CollarDay>) -> Result<Imported> {
        let count = days.len() as u64;
        let imported = self.0.store.run(move |store| store.import_collar_days(&days)).await?;
        metrics::COLLAR_DAYS.with_label_values(&["taken"]).inc_by(count);
        if imported.added + imported.changed > 0 {
            self.review().await?;
        }
        Ok(imported)
    }

    /// Scores every dog afresh from what is stored, and acts on it.
    pub async fn review(&self) -> Result<()> {
        let shared = self.0.clone();
        self.0.store.run(move |_| shared.review()).await
    }

    async fn keep_up(&self) {
        loop {
            if let Err(error) = self.review().await {
                tracing::error!("cannot work out the health score: {error:#}");
            }
            tokio::time::sleep(REVIEW_EVERY).await;
        }
    }

    async fn listen(&self, mut collar: mpsc::Receiver<Bytes>) {
        while let Some(json) = collar.recv().await {
            if let Err(error) = self.import_json(json).await {
                tracing::warn!("ignored collar counts from MQTT: {:?}", format!("{error:#}"));
            }
        }
    }

    async fn watch_bowl(&self, mut observations: broadcast::Receiver<Observed>) {
        let (mut visits, mut watched) = (Visits::default(), Duration::ZERO);
        loop {
            let (camera, sight) = match observations.recv().await {
                Ok(Observed { camera, observation: Observation::Sight(sight), .. }) => {
                    (camera, sight)
                }
                Ok(_) => continue,
                Err(RecvError::Lagged(missed)) => {
                    metrics::BOWL_DROPPED.inc_by(missed);
                    continue;
                }
                Err(RecvError::Closed) => return,
            };
            let bowl = self.0.standing.lock().bowl.clone();
            let Some(bowl) = bowl.filter(|bowl| bowl.camera == *camera) else { continue };
            let (longer, is_new) = visits.observe(bowl.area, &sight);
            watched += longer;
            if is_new || watched >= STORE_EVERY {
                let seconds = std::mem::take(&mut watched).as_secs_f64();
                let count =
                    move |store: &Store| store.count_bowl(Timestamp::now(), seconds, is_new.into());
                match self.0.store.run(count).await {
                    Ok(()) => metrics::BOWL_VISITS.inc_by(is_new.into()),
                    Err(error) => tracing::error!("cannot store visits to the bowl: {error:#}"),
                }
            }
        }
    }
}

impl Shared {
    fn review(&self) -> Result<()> {
        let _reviewing = self.reviewing.lock();
        let read = |dog: &String| record::read(&self.store, Some(dog), BASELINE_DAYS as u16);
        let records = record::dogs(&self.store)?.iter().map(read).collect::<Result<Vec<_>>>()?;
        export(&records);
        for record in &records {
            let spell = Spell::find(&spell::recent(&record.days, record.today));
            if record.own {
                *self.standing.lock() = Standing {
                    score: record.latest.as_ref().and_then(|day| day.score),
                    ailing: spell.as_ref().and_then(Spell::ailing),
                    bowl: self.store.bowl()?,
                };
            }
            if let Some(spell) = spell.filter(|_| self.alerts) {
                self.tell(&record.dog, &spell)?;
            }
        }
        Ok(())
    }

    /// Sends one alert for a spell, across restarts and through a good day or two in the middle.
    fn tell(&self, dog: &str, spell: &Spell) -> Result<()> {
        let new = NewAlert { alert: spell.alert(dog), at: Timestamp::now(), picture: None };
        let joins = spell.first_day - MAX_GAP_DAYS.days();
        if self.store.note_spell(dog, joins, spell.latest.date, &new)? {
            tracing::warn!("alert: {}. {}", new.alert.title, new.alert.reason);
            self.notifier.wake();
        }
        Ok(())
    }
}

fn export(records: &[Record]) {
    metrics::SCORE.reset();
    metrics::CHANGED.reset();
    for Record { dog, latest, .. } in records {
        let Some(latest) = latest else { continue };
        metrics::SCORE.with_label_values(&[dog]).set(latest.score.unwrap_or_default().into());
        for finding in &latest.signs {
            let changed = metrics::CHANGED.with_label_values(&[dog, finding.sign.name()]);
            changed.set(finding.changed_since.is_some().into());
        }
    }
}
