//! Gets journal entries onto the disk without ever making the mood rules wait for it.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::mpsc;

use crate::metrics::household as metrics;
use crate::notify::Notifier;
use crate::store::Store;
use crate::store::journal::Entry;

/// Entries that wait while the database cannot be written: about two days' worth.
const BACKLOG: usize = 8192;
const RETRY_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Scribe(mpsc::Sender<Arc<Entry>>);

impl Scribe {
    /// The future ends once every `Scribe` is dropped and all their entries are stored.
    pub fn new(store: Store, notifier: Notifier) -> (Self, impl Future<Output = ()>) {
        let (sender, entries) = mpsc::channel(BACKLOG);
        (Self(sender), store_all(entries, store, notifier))
    }

    pub fn write(&self, entry: Arc<Entry>) {
        if self.0.try_send(entry).is_err() {
            metrics::JOURNAL_DROPPED.inc();
        }
    }
}

async fn store_all(mut entries: mpsc::Receiver<Arc<Entry>>, store: Store, notifier: Notifier) {
    let mut batch = Vec::new();
    while entries.recv_many(&mut batch, BACKLOG).await > 0 {
        let batch = std::mem::take(&mut batch);
        for attempt in 0.. {
            let copy = batch.clone();
            let Err(error) = store.run(move |store| store.record(&copy, Timestamp::now())).await
            else {
                break;
            };
            if attempt == 0 || entries.is_closed() {
                tracing::error!("cannot store events: {error:#}");
            }
            if entries.is_closed() {
                return;
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
        if batch.iter().any(|entry| matches!(**entry, Entry::Alert(_))) {
            notifier.wake();
        }
    }
}
