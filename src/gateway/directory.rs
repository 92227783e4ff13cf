//! The cameras as the running server knows them, kept in step with the store.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Mutex, watch};

use crate::secret::Secret;
use crate::store::Store;
use crate::store::cameras::{Camera, KeyKind};

/// How long a change can go unnoticed if whoever made it does not tell the server.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

/// Each word of a path is compared with every key, so a long path must not buy much work.
const MAX_WORDS: usize = 32;

/// What a key allows.
pub(super) struct Grant {
    pub camera: String,
    pub kind: KeyKind,
    pub key: Secret,
}

pub(super) struct Directory {
    /// Locked while reading, so that an older reading cannot overwrite a newer one.
    store: Mutex<Store>,
    cameras: watch::Sender<Arc<[Camera]>>,
}

impl Directory {
    pub fn new(store: Store) -> Self {
        Self { store: store.into(), cameras: watch::Sender::default() }
    }

    pub fn cameras(&self) -> watch::Receiver<Arc<[Camera]>> {
        self.cameras.subscribe()
    }

    pub async fn refresh(&self) -> Result<Arc<[Camera]>> {
        let store = self.store.lock().await;
        let fresh: Arc<[Camera]> = store.run(Store::cameras).await?.into();
        self.cameras.send_if_modified(|known| std::mem::replace(known, fresh.clone()) != fresh);
        Ok(fresh)
    }

    pub async fn follow(self: Arc<Self>) {
        loop {
            tokio::time::sleep(REFRESH_INTERVAL).await;
            self.refresh_or_log().await;
        }
    }

    /// Looks for a key anywhere in `path`. A known key is answered from memory, so that players
    /// never wait for the disk. An unknown one may have been made a moment ago.
    pub async fn find_key(&self, path: &str) -> Option<Grant> {
        let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 8);
        let words: Vec<Secret> = words.take(MAX_WORDS).map(Secret::from).collect();
        let find = || words.iter().find_map(|word| grant(&self.cameras.borrow(), word));
        if let Some(grant) = find() {
            return Some(grant);
        }
        self.refresh_or_log().await;
        find()
    }

    pub async fn revoked(&self, key: &Secret) {
        // `self` holds the sender, so the wait cannot fail.
        let _ = self.cameras().wait_for(|cameras| grant(cameras, key).is_none()).await;
    }

    /// The cameras last read stay in force, so that a failing disk does not stop the streams.
    async fn refresh_or_log(&self) {
        if let Err(error) = self.refresh().await {
            tracing::error!("cannot read the cameras: {error:#}");
        }
    }
}

fn grant(cameras: &[Camera], key: &Secret) -> Option<Grant> {
    cameras.iter().find_map(|camera| {
        let kind = KeyKind::ALL.into_iter().find(|kind| camera.key(*kind) == Some(key))?;
        Some(Grant { camera: camera.name.clone(), kind, key: key.clone() })
    })
}
