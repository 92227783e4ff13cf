//! Live streams by name: one publisher each, and any number of readers.
//!
//! Publishing never waits. Each reader has a bounded queue of shared packets, and one that falls
//! too far behind skips to the next keyframe. All queues and the keyframe cache hold the newest
//! packets of their stream, so however many readers stall, they pin the same few megabytes.

mod queue;
mod stream;
#[cfg(test)]
mod tests;

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use dashmap::DashMap;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::queue::{Entry, MAX_PLAYER_LAG, MAX_QUEUE_BYTES};
use self::stream::Stream;
use crate::media::{MediaTime, Packet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StreamName {
    /// What the named camera sends.
    Camera(String),
    /// What the dog at the named camera is shown.
    Screen(String),
}

impl StreamName {
    pub fn camera(&self) -> &str {
        let (Self::Camera(camera) | Self::Screen(camera)) = self;
        camera
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Camera(_) => "camera",
            Self::Screen(_) => "screen",
        }
    }
}

impl fmt::Display for StreamName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind(), self.camera())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Someone watching: counted by [`Hub::players`], and kept close to live.
    Player,
    /// A part of barkline, which may lag for as long as its queue has room.
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// From the latest keyframe, so that there is a picture at once.
    CachedKeyframe,
    /// Sound from now on, and pictures from the next keyframe.
    Now,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("another publisher took over the stream")]
pub struct Replaced;

#[derive(Clone, Default)]
pub struct Hub {
    /// A stream stays once named, so that its timeline outlasts its publishers.
    streams: Arc<DashMap<StreamName, Handle>>,
    changes: watch::Sender<()>,
}

#[derive(Clone)]
struct Handle {
    stream: Arc<Mutex<Stream>>,
    changes: watch::Sender<()>,
}

impl Handle {
    fn change<T>(&self, change: impl FnOnce(&mut Stream) -> T) -> T {
        let result = change(&mut self.stream.lock());
        self.changes.send_replace(());
        result
    }
}

impl Hub {
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces any earlier publisher, which may be a dead connection that has yet to time out.
    pub fn publish(&self, name: StreamName) -> Publisher {
        let (handle, replaced) = (self.handle(name), CancellationToken::new());
        let id = handle.change(|stream| stream.publish(replaced.clone(), Instant::now()));
        Publisher { handle, id, replaced }
    }

    /// Works while the stream is idle, and carries on across publishers. Metadata and codec
    /// configurations come first, and the first picture is a keyframe.
    pub fn subscribe(&self, name: StreamName, role: Role, start: Start) -> Subscription {
        let handle = self.handle(name);
        let id = handle.change(|stream| stream.subscribe(role, start, Instant::now()));
        Subscription { handle, id }
    }

    pub fn is_live(&self, name: &StreamName) -> bool {
        self.look(name, Stream::is_live)
    }

    pub fn players(&self, name: &StreamName) -> usize {
        self.look(name, Stream::players)
    }

    /// How far the stream's timeline has come.
    pub fn newest(&self, name: &StreamName) -> Option<MediaTime> {
        self.look(name, Stream::newest)
    }

    /// Fires when any stream gains or loses a publisher or a reader.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn look<T: Default>(&self, name: &StreamName, query: impl FnOnce(&Stream) -> T) -> T {
        self.streams.get(name).map(|handle| query(&handle.stream.lock())).unwrap_or_default()
    }

    fn handle(&self, name: StreamName) -> Handle {
        let entry = self.streams.entry(name.clone()).or_insert_with(|| Handle {
            stream: Arc::new(Stream::new(&name).into()),
            changes: self.changes.clone(),
        });
        entry.clone()
    }
}

/// The stream is live until this is dropped.
pub struct Publisher {
    handle: Handle,
    id: u64,
    replaced: CancellationToken,
}

impl Publisher {
    /// Never blocks. The packet's time is mapped onto the stream's timeline, so it may start
    /// anywhere and may jump.
    pub fn send(&self, packet: Packet) -> Result<(), Replaced> {
        self.handle.stream.lock().send(self.id, packet, Instant::now())
    }

    /// Completes once another publisher has taken over.
    pub async fn replaced(&self) -> Replaced {
        self.replaced.cancelled().await;
        Replaced
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        self.handle.change(|stream| stream.unpublish(self.id));
    }
}

/// A reader's queue. It never ends, and is also a [`futures_util::Stream`].
pub struct Subscription {
    handle: Handle,
    id: u64,
}

impl Subscription {
    /// Cancel safe.
    pub async fn recv(&mut self) -> Packet {
        std::future::poll_fn(|context| self.poll(Some(context.waker()))).await
    }

    pub fn try_recv(&mut self) -> Option<Packet> {
        match self.poll(None) {
            Poll::Ready(packet) => Some(packet),
            Poll::Pending => None,
        }
    }

    /// Waits for a packet, and appends all that are queued to `batch`, stopping once it has
    /// taken `max_bytes`. Returns whether more are queued. Cancel safe.
    pub async fn recv_many(&mut self, batch: &mut Vec<Arc<Entry>>, max_bytes: usize) -> bool {
        std::future::poll_fn(|context| {
            let mut stream = self.handle.stream.lock();
            stream.take(self.id, max_bytes, Some(context.waker()), |entry| batch.push(entry))
        })
        .await
    }

    /// How many packets this reader has missed by being slow.
    pub fn dropped(&self) -> u64 {
        self.handle.stream.lock().dropped(self.id)
    }

    fn poll(&mut self, waker: Option<&Waker>) -> Poll<Packet> {
        let mut taken = None;
        let _ = self.handle.stream.lock().take(self.id, 1, waker, |entry| taken = Some(entry));
        taken.map_or(Poll::Pending, |entry| Poll::Ready(entry.packet.clone()))
    }
}

impl futures_util::Stream for Subscription {
    type Item = Packet;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Packet>> {
        self.get_mut().poll(Some(context.waker())).map(Some)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.handle.change(|stream| stream.unsubscribe(self.id));
    }
}
