//! One stream's state: its publisher, timeline, headers, keyframe cache and readers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::queue::{Class, Entry, MAX_QUEUE_BYTES, Queue};
use super::{Replaced, Role, Start, StreamName};
use crate::media::{Kind, MediaTime, Packet, Timeline};
use crate::metrics::relay::StreamMetrics;

/// Leaves a joining reader's queue room for what arrives while it works through the cache.
const MAX_CACHE_BYTES: usize = MAX_QUEUE_BYTES * 3 / 4;

/// If pictures stop and sound goes on, a joining player would otherwise start ever further back.
const MAX_CACHE_SPAN: Duration = Duration::from_secs(30);

pub(super) struct Stream {
    publisher: Option<(u64, CancellationToken)>,
    readers: BTreeMap<u64, Queue>,
    players: usize,
    next_id: u64,
    timeline: Timeline,
    /// The latest metadata, video configuration and audio configuration, in that order.
    headers: [Option<Packet>; 3],
    cache: Cache,
    metrics: StreamMetrics,
}

impl Stream {
    pub fn new(name: &StreamName) -> Self {
        Self {
            publisher: None,
            readers: BTreeMap::new(),
            players: 0,
            next_id: 0,
            timeline: Timeline::default(),
            headers: Default::default(),
            cache: Cache::default(),
            metrics: StreamMetrics::new(name.camera(), name.kind()),
        }
    }

    pub fn is_live(&self) -> bool {
        self.publisher.is_some()
    }

    pub fn players(&self) -> usize {
        self.players
    }

    pub fn newest(&self) -> Option<MediaTime> {
        self.timeline.newest()
    }

    pub fn dropped(&self, reader: u64) -> u64 {
        self.readers[&reader].dropped
    }

    pub fn publish(&mut self, replaced: CancellationToken, now: Instant) -> u64 {
        let id = self.new_id();
        self.set_publisher(Some((id, replaced)));
        self.timeline.restart(now);
        self.readers.values_mut().for_each(Queue::await_keyframe);
        id
    }

    pub fn unpublish(&mut self, publisher: u64) {
        if self.is_published_by(publisher) {
            self.set_publisher(None);
        }
    }

    pub fn send(&mut self, from: u64, mut packet: Packet, now: Instant) -> Result<(), Replaced> {
        if !self.is_published_by(from) {
            return Err(Replaced);
        }
        self.metrics.received_bytes.inc_by(packet.body.len() as u64);
        let class = Class::of(&packet);
        packet.time = match class {
            Class::Header | Class::Other => self.timeline.current(packet.kind),
            _ => self.timeline.place(packet.kind, packet.time, now),
        };
        if class == Class::Header && !self.remember_header(&packet) {
            return Ok(());
        }
        let entry = Entry::new(packet, class, now);
        for reader in self.readers.values_mut() {
            match (reader.push(&entry, now), reader.role) {
                (0, _) => {}
                (dropped, Role::Player) => self.metrics.dropped_for_players.inc_by(dropped),
                (dropped, Role::Internal) => self.metrics.dropped_internally.inc_by(dropped),
            }
        }
        self.cache.push(entry);
        Ok(())
    }

    pub fn subscribe(&mut self, role: Role, start: Start, now: Instant) -> u64 {
        let cached = if start == Start::CachedKeyframe { &self.cache.entries[..] } else { &[] };
        let mut queue = Queue::new(role, now);
        for header in self.headers.iter().flatten() {
            // At its original time, a header would look to a player like a jump of hours.
            let is_audio = |kind| kind == Kind::Audio;
            let first = cached.iter().find(|e| is_audio(e.packet.kind) == is_audio(header.kind));
            let time = first.map_or(self.timeline.current(header.kind), |e| e.packet.time);
            queue.push(&Entry::new(header.at(time), Class::Header, now), now);
        }
        for entry in cached {
            queue.push(entry, now);
        }
        let id = self.new_id();
        self.readers.insert(id, queue);
        self.set_players(self.players + usize::from(role == Role::Player));
        id
    }

    pub fn unsubscribe(&mut self, reader: u64) {
        let was_player = self.readers.remove(&reader).is_some_and(|r| r.role == Role::Player);
        self.set_players(self.players - usize::from(was_player));
    }

    /// Hands over queued packets until they cost `max_bytes`, and says whether more are left.
    /// If there are none, it leaves `waker`.
    pub fn take(
        &mut self,
        reader: u64,
        max_bytes: usize,
        waker: Option<&Waker>,
        mut deliver: impl FnMut(Arc<Entry>),
    ) -> Poll<bool> {
        let queue = self.readers.get_mut(&reader).expect("a subscription has a queue");
        if queue.is_empty() {
            waker.inspect(|waker| queue.wake_on_push(waker));
            return Poll::Pending;
        }
        let (mut cost, mut bytes) = (0, 0);
        while cost < max_bytes
            && let Some(entry) = queue.pop()
        {
            cost += entry.cost();
            bytes += entry.packet.body.len() as u64;
            deliver(entry);
        }
        if queue.role == Role::Player {
            self.metrics.sent_bytes.inc_by(bytes);
        }
        Poll::Ready(!queue.is_empty())
    }

    /// Returns whether the header is new. DJI's drones repeat theirs before every keyframe,
    /// and many players restart their decoder for each.
    fn remember_header(&mut self, header: &Packet) -> bool {
        let slot = match header.kind {
            Kind::Data => &mut self.headers[0],
            Kind::Video => &mut self.headers[1],
            Kind::Audio => &mut self.headers[2],
        };
        match slot.replace(header.clone()) {
            Some(old) if old.body == header.body => return false,
            // The cached frames would be decoded with the wrong configuration.
            Some(_) if header.kind != Kind::Data => self.cache = Cache::default(),
            _ => {}
        }
        true
    }

    fn set_publisher(&mut self, publisher: Option<(u64, CancellationToken)>) {
        if let Some((_, replaced)) = std::mem::replace(&mut self.publisher, publisher) {
            replaced.cancel();
        }
        self.headers = Default::default();
        self.cache = Cache::default();
        self.metrics.live.set(self.is_live().into());
    }

    fn is_published_by(&self, publisher: u64) -> bool {
        self.publisher.as_ref().is_some_and(|(id, _)| *id == publisher)
    }

    fn set_players(&mut self, players: usize) {
        self.players = players;
        self.metrics.players.set(players as i64);
    }

    fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }
}

/// The frames since the latest keyframe, or nothing.
#[derive(Default)]
struct Cache {
    entries: Vec<Arc<Entry>>,
    cost: usize,
}

impl Cache {
    fn push(&mut self, entry: Arc<Entry>) {
        match (entry.class, self.entries.first()) {
            (Class::Keyframe, _) => self.clear(),
            (Class::Header | Class::Other, _) | (_, None) => return,
            (_, Some(first)) => {
                let span = entry.packet.time.since(first.packet.time);
                if self.cost + entry.cost() > MAX_CACHE_BYTES || span > MAX_CACHE_SPAN {
                    return self.clear();
                }
            }
        }
        self.cost += entry.cost();
        self.entries.push(entry);
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.cost = 0;
    }
}
