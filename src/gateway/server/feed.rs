//! When a player is written to.
//!
//! Socket writes are nearly all that relaying costs. A few players get each packet at once. A
//! crowd gets what has gathered at each tick of one shared clock, in a single write each.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::hub::{Entry, Hub, Role, Start, StreamName, Subscription};

/// More players of one stream than this are a crowd. No household has as many screens.
const MAX_UNGATHERED_PLAYERS: usize = 16;

/// The most delay that gathering adds.
const TICK: Duration = Duration::from_millis(90);

/// A stalled player holds on to the batch that it is being sent, beside its queue.
const MAX_BATCH_BYTES: usize = 256 << 10;

pub(super) struct Feed {
    subscription: Subscription,
    batch: Vec<Arc<Entry>>,
    gather_until: Option<Instant>,
}

impl Feed {
    pub fn new(hub: &Hub, name: StreamName) -> Self {
        let subscription = hub.subscribe(name, Role::Player, Start::CachedKeyframe);
        Self { subscription, batch: Vec::new(), gather_until: None }
    }

    /// The packets to write next, at least one. Cancel safe.
    pub async fn next(&mut self) -> &[Arc<Entry>] {
        self.batch.clear();
        if let Some(tick) = self.gather_until {
            sleep_until(tick).await;
            self.gather_until = None;
        }
        let backlog = self.subscription.recv_many(&mut self.batch, MAX_BATCH_BYTES).await;
        if !backlog.more && backlog.players > MAX_UNGATHERED_PLAYERS {
            self.gather_until = Some(next_tick());
        }
        &self.batch
    }
}

fn next_tick() -> Instant {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    let ticks = EPOCH.elapsed().as_millis() / TICK.as_millis() + 1;
    *EPOCH + Duration::from_millis((ticks * TICK.as_millis()) as u64)
}
