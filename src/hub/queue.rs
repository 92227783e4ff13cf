//! One reader's bounded queue.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use super::Role;
use crate::media::{Kind, Packet, Payload};

/// The most that a stalled reader can hold on to.
pub const MAX_QUEUE_BYTES: usize = 16 << 20;

/// At a low bitrate the queue holds many minutes, and a player that had paused would stay that
/// far behind for good.
pub const MAX_PLAYER_LAG: Duration = Duration::from_secs(10);

/// What a packet costs beside its body, so that a flood of empty ones fills a queue too.
const PACKET_OVERHEAD: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Metadata or a codec configuration, which every reader needs before any frame.
    Header,
    Keyframe,
    /// A picture that cannot be decoded without those since the last keyframe.
    Dependent,
    Sound,
    Other,
}

impl Class {
    pub fn of(packet: &Packet) -> Self {
        match packet.payload() {
            Payload::Metadata { .. }
            | Payload::VideoConfig { .. }
            | Payload::AudioConfig { .. } => Self::Header,
            Payload::Video { keyframe: true, .. } => Self::Keyframe,
            Payload::Video { .. } => Self::Dependent,
            Payload::Audio { .. } => Self::Sound,
            Payload::Other => Self::Other,
        }
    }
}

/// A packet as all its readers share it.
pub struct Entry {
    pub packet: Packet,
    pub(super) class: Class,
    arrived: Instant,
}

impl Entry {
    pub(super) fn new(packet: Packet, class: Class, arrived: Instant) -> Arc<Self> {
        Arc::new(Self { packet, class, arrived })
    }

    pub(super) fn cost(&self) -> usize {
        self.packet.body.len() + PACKET_OVERHEAD
    }
}

/// What a reader must be given before it can use the next picture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Waiting {
    Nothing,
    /// It has only just joined, or the publisher has, so it misses nothing meanwhile.
    FirstKeyframe,
    /// It was too slow.
    NextKeyframe,
}

pub(super) struct Queue {
    pub role: Role,
    pub dropped: u64,
    entries: VecDeque<Arc<Entry>>,
    cost: usize,
    joined: Instant,
    waiting: Waiting,
    waker: Option<Waker>,
}

impl Queue {
    pub fn new(role: Role, joined: Instant) -> Self {
        let (entries, waiting) = (VecDeque::new(), Waiting::FirstKeyframe);
        Self { role, dropped: 0, entries, cost: 0, joined, waiting, waker: None }
    }

    pub fn await_keyframe(&mut self) {
        self.waiting = Waiting::FirstKeyframe;
    }

    /// Queues `entry` if the reader can use it, and returns how many packets were dropped.
    pub fn push(&mut self, entry: &Arc<Entry>, now: Instant) -> u64 {
        let before = self.dropped;
        if self.cost + entry.cost() > MAX_QUEUE_BYTES || self.lags(now) {
            self.skip(now);
        }
        if entry.class == Class::Dependent && self.waiting != Waiting::Nothing {
            self.dropped += u64::from(self.waiting == Waiting::NextKeyframe);
        } else {
            if entry.class == Class::Keyframe {
                self.waiting = Waiting::Nothing;
            }
            self.cost += entry.cost();
            self.entries.push_back(entry.clone());
            if let Some(waker) = self.waker.take() {
                waker.wake();
            }
        }
        self.dropped - before
    }

    pub fn pop(&mut self) -> Option<Arc<Entry>> {
        self.entries.pop_front().inspect(|entry| self.cost -= entry.cost())
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn wake_on_push(&mut self, waker: &Waker) {
        self.waker = Some(waker.clone());
    }

    fn lags(&self, now: Instant) -> bool {
        let waited = |entry: &Arc<Entry>| now - entry.arrived.max(self.joined);
        self.role == Role::Player
            && self.entries.front().is_some_and(|e| waited(e) > MAX_PLAYER_LAG)
    }

    /// Drops all but the latest header of each kind, on which the frames to come depend.
    fn skip(&mut self, now: Instant) {
        let entries = std::mem::take(&mut self.entries);
        for kind in [Kind::Data, Kind::Video, Kind::Audio] {
            let is_header = |e: &&Arc<Entry>| e.class == Class::Header && e.packet.kind == kind;
            self.entries.extend(entries.iter().rfind(is_header).cloned());
        }
        self.dropped += (entries.len() - self.entries.len()) as u64;
        self.cost = self.entries.iter().map(|entry| entry.cost()).sum();
        self.joined = now;
        self.waiting = Waiting::NextKeyframe;
    }
}
