//! Perception on live cameras.
//!
//! Each camera has a task that reads its own queue in the hub and lends batches to a fixed pool of
//! threads. A camera that falls behind skips ahead in that queue, so relaying never waits.

mod reader;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use self::reader::Reader;
use crate::codec::Picture;
use crate::hub::Hub;
use crate::media::MediaTime;
use crate::perception::{Observation, Senses};
use crate::store::cameras::Camera;

/// Observations that a listener may fall behind by: several seconds' worth from fifty cameras.
const BACKLOG: usize = 2048;

#[derive(Clone, Debug)]
pub struct Observed {
    pub camera: Arc<str>,
    /// Its times are on the camera's timeline in the hub.
    pub observation: Observation,
    /// How far along that timeline analysis had come.
    pub reached: MediaTime,
}

/// With analysis off it reports nothing.
#[derive(Clone)]
pub struct Watch {
    observations: broadcast::Sender<Observed>,
    posts: Arc<Mutex<HashMap<String, Arc<Post>>>>,
}

/// What a camera's reader shares with the rest of the server.
#[derive(Default)]
struct Post {
    attending: AtomicUsize,
    reading: AtomicBool,
    picture: Mutex<Option<Picture>>,
}

impl Watch {
    /// `threads` may be zero, for one on each core.
    pub fn start(
        senses: Option<Senses>,
        threads: usize,
        hub: Hub,
        cameras: watch::Receiver<Arc<[Camera]>>,
        shutdown: CancellationToken,
    ) -> Result<Self> {
        let watch = Self { observations: broadcast::Sender::new(BACKLOG), posts: Arc::default() };
        if let Some(senses) = senses {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .thread_name(|n| format!("analysis-{n}"));
            let shared = reader::Shared {
                senses,
                pool: pool.build()?,
                hub,
                observations: watch.observations.clone(),
            };
            tokio::spawn(
                shutdown.run_until_cancelled_owned(watch.clone().follow(shared.into(), cameras)),
            );
        }
        Ok(watch)
    }

    pub fn observations(&self) -> broadcast::Receiver<Observed> {
        self.observations.subscribe()
    }

    /// Watches `camera` closely enough to vouch for a call, for as long as the result lives.
    pub fn attend(&self, camera: &str) -> Attention {
        let post = self.posts.lock().get(camera).cloned().unwrap_or_default();
        post.attending.fetch_add(1, Ordering::Relaxed);
        Attention(post)
    }

    /// The newest picture analysed. It outlasts the stream.
    pub fn picture(&self, camera: &str) -> Option<Picture> {
        self.posts.lock().get(camera)?.picture.lock().clone()
    }

    /// Whether more observations may come, as they can for a moment after a stream has ended.
    pub fn is_reading(&self, camera: &str) -> bool {
        self.posts.lock().get(camera).is_some_and(|post| post.reading.load(Ordering::Acquire))
    }

    /// Keeps one reader for each camera, live or not.
    async fn follow(
        self,
        shared: Arc<reader::Shared>,
        mut cameras: watch::Receiver<Arc<[Camera]>>,
    ) {
        let mut readers: HashMap<String, DropGuard> = HashMap::new();
        loop {
            let current = cameras.borrow_and_update().clone();
            let exists = |name: &String| current.iter().any(|camera| camera.name == *name);
            readers.retain(|name, _| exists(name));
            self.posts.lock().retain(|name, _| exists(name));
            for camera in current.iter() {
                readers.entry(camera.name.clone()).or_insert_with(|| {
                    let post = self.posts.lock().entry(camera.name.clone()).or_default().clone();
                    let reader = Reader::new(&camera.name, shared.clone(), post, cameras.clone());
                    let removed = CancellationToken::new();
                    tokio::spawn(removed.clone().run_until_cancelled_owned(reader.run()));
                    removed.drop_guard()
                });
            }
            if cameras.changed().await.is_err() {
                return;
            }
        }
    }
}

pub struct Attention(Arc<Post>);

impl Drop for Attention {
    fn drop(&mut self) {
        self.0.attending.fetch_sub(1, Ordering::Relaxed);
    }
}
