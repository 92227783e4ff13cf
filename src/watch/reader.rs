//! One camera's packets, on their way through an observer.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{broadcast, oneshot, watch};

use super::{Observed, Post};
use crate::codec::Unpacker;
use crate::hub::{Entry, Hub, Role, Start, StreamName, Subscription};
use crate::media::MediaTime;
use crate::metrics::household as metrics;
use crate::perception::{Observation, Observer, Senses};
use crate::store::cameras::Camera;

/// Packets are gathered for this long, since waking two threads for each costs more than skipping it.
const GATHER: Duration = Duration::from_millis(200);
/// The same during a call, whose media waits for the verdict.
const GATHER_ATTENTIVE: Duration = Duration::from_millis(20);
/// About a second of video: a camera with a backlog then gives the others their turn.
const MAX_BATCH_BYTES: usize = 384 << 10;
/// How soon the end of a stream is noticed.
const END_CHECK: Duration = Duration::from_millis(500);

pub(super) struct Shared {
    pub senses: Senses,
    pub pool: rayon::ThreadPool,
    pub hub: Hub,
    pub observations: broadcast::Sender<Observed>,
}

pub(super) struct Reader {
    name: StreamName,
    packets: Subscription,
    cameras: watch::Receiver<Arc<[Camera]>>,
    shared: Arc<Shared>,
    post: Arc<Post>,
}

impl Reader {
    pub fn new(
        camera: &str,
        shared: Arc<Shared>,
        post: Arc<Post>,
        cameras: watch::Receiver<Arc<[Camera]>>,
    ) -> Self {
        let name = StreamName::Camera(camera.into());
        let packets = shared.hub.subscribe(name.clone(), Role::Internal, Start::CachedKeyframe);
        Self { name, packets, cameras, shared, post }
    }

    pub async fn run(mut self) {
        loop {
            let mut batch = Vec::new();
            self.packets.recv_many(&mut batch, MAX_BATCH_BYTES).await;
            self.post.reading.store(true, Ordering::Release);
            if self.read_stream(batch).await.is_none() {
                tracing::error!("the analysis of {} failed, and starts afresh", self.name);
                tokio::time::sleep(END_CHECK).await;
                // A new subscription brings the codec configurations again.
                self.packets =
                    self.shared.hub.subscribe(self.name.clone(), Role::Internal, Start::Now);
            }
            self.post.reading.store(false, Ordering::Release);
        }
    }

    /// Reads until the camera stops. `None` if the analysis panicked.
    async fn read_stream(&mut self, mut batch: Vec<Arc<Entry>>) -> Option<()> {
        let mut job = Job::new(self.name.camera(), self.shared.clone(), self.post.clone());
        self.cameras.mark_changed();
        loop {
            let attentive = self.post.attending.load(Ordering::Relaxed) > 0;
            job.observer.set_attentive(attentive);
            self.apply_settings(&mut job);
            let full =
                batch.iter().map(|entry| entry.packet.body.len()).sum::<usize>() >= MAX_BATCH_BYTES;
            job = self.on_pool(job, move |job| job.read(&batch)).await?;
            let newest = self.shared.hub.newest(&self.name).unwrap_or_default();
            metrics::LAG
                .with_label_values(&[self.name.camera()])
                .set(newest.since(job.reached).as_secs_f64());
            if !full {
                tokio::time::sleep(if attentive { GATHER_ATTENTIVE } else { GATHER }).await;
            }
            match self.next_batch().await {
                Some(next) => batch = next,
                None => return self.on_pool(job, Job::finish).await.map(drop),
            }
        }
    }

    /// `None` once the camera has stopped and all that it sent has been read.
    async fn next_batch(&mut self) -> Option<Vec<Arc<Entry>>> {
        let mut batch = Vec::new();
        loop {
            let patience =
                if self.shared.hub.is_live(&self.name) { END_CHECK } else { Duration::ZERO };
            match tokio::time::timeout(
                patience,
                self.packets.recv_many(&mut batch, MAX_BATCH_BYTES),
            )
            .await
            {
                Ok(_) => return Some(batch),
                Err(_) if patience.is_zero() => return None,
                Err(_) => {}
            }
        }
    }

    fn apply_settings(&mut self, job: &mut Job) {
        let cameras = self.cameras.borrow_and_update();
        if cameras.has_changed()
            && let Some(camera) = cameras.iter().find(|camera| camera.name == self.name.camera())
        {
            job.observer.set_masks(camera.masks.clone());
            job.unpacker.set_rotation(camera.rotation);
        }
    }

    async fn on_pool(
        &self,
        mut job: Box<Job>,
        work: impl FnOnce(&mut Job) + Send + 'static,
    ) -> Option<Box<Job>> {
        let (done, result) = oneshot::channel();
        self.shared.pool.spawn_fifo(move || {
            // The job is thrown away after a panic, so nothing sees it half changed.
            if std::panic::catch_unwind(AssertUnwindSafe(|| work(&mut job))).is_ok() {
                let _ = done.send(job);
            }
        });
        result.await.ok()
    }
}

/// The state of one stream's analysis, which travels to the pool and back.
struct Job {
    camera: Arc<str>,
    unpacker: Unpacker,
    observer: Observer,
    reached: MediaTime,
    warned: bool,
    shared: Arc<Shared>,
    post: Arc<Post>,
}

impl Job {
    fn new(camera: &str, shared: Arc<Shared>, post: Arc<Post>) -> Box<Self> {
        let (unpacker, observer) = (Unpacker::default(), Observer::new(&shared.senses));
        Box::new(Self {
            camera: camera.into(),
            unpacker,
            observer,
            reached: MediaTime::ZERO,
            warned: false,
            shared,
            post,
        })
    }

    fn read(&mut self, batch: &[Arc<Entry>]) {
        for entry in batch {
            if let Some(coded) = self.unpacker.unpack(&entry.packet) {
                self.reached = self.reached.max(coded.decode_time);
                let observations = self.observer.push(&coded);
                self.report(observations);
            }
        }
    }

    fn finish(&mut self) {
        let observations = self.observer.finish();
        self.report(observations);
    }

    fn report(&mut self, observations: Result<Vec<Observation>>) {
        let observations = observations.unwrap_or_else(|error| {
            metrics::UNREADABLE.with_label_values(&[&*self.camera]).inc();
            if !std::mem::replace(&mut self.warned, true) {
                tracing::warn!(
                    "camera {}: {error:#}; analysis goes on with what can be read",
                    self.camera
                );
            }
            Vec::new()
        });
        for observation in observations {
            if matches!(observation, Observation::Sight(_)) {
                *self.post.picture.lock() = self.observer.picture();
            }
            // It fails only while nobody listens.
            let _ = self.shared.observations.send(Observed {
                camera: self.camera.clone(),
                observation,
                reached: self.reached,
            });
        }
    }
}
