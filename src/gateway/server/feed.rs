//! When a player is written to.
//!
//! Socket writes are nearly all that relaying costs. A few players get each packet at once. A
//! crowd gets what has gathered at each tick of one shared clock, in a single write each.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::hub::{Entry, Hub, Role, Start, StreamName, Subscription};

/// More players than this, of all streams together, are a crowd. No household has as many screens.
const MAX_UNGATHERED_PLAYERS: usize = 24;

/// How long a crowd's writes gather.
const TICK: Duration = Duration::from_millis(90);

/// Under a crowd, input gathers for this long too, so that many cameras' packets share a wake-up.
const REST: Duration = Duration::from_millis(3);

/// A stalled player holds on to the batch that it is being sent, beside its queue.
const MAX_BATCH_BYTES: usize = 256 << 10;

/// Counts the server's players.
#[derive(Clone, Default)]
pub(in crate::gateway) struct Audience(Arc<AtomicUsize>);

impl Audience {
    /// For the relay's thread to call when it runs out of work.
    pub fn rest(&self) {
        if self.is_crowd() {
            std::thread::sleep(REST);
        }
    }

    fn is_crowd(&self) -> bool {
        self.0.load(Relaxed) > MAX_UNGATHERED_PLAYERS
    }
}

pub(super) struct Feed {
    audience: Audience,
    subscription: Subscription,
    batch: Vec<Arc<Entry>>,
    gather_until: Option<Instant>,
}

impl Feed {
    pub fn new(hub: &Hub, audience: Audience, name: StreamName) -> Self {
        let subscription = hub.subscribe(name, Role::Player, Start::CachedKeyframe);
        audience.0.fetch_add(1, Relaxed);
        Self { audience, subscription, batch: Vec::new(), gather_until: None }
    }

    /// The packets to write next, at least one. Cancel safe.
    pub async fn next(&mut self) -> &[Arc<Entry>] {
        self.batch.clear();
        if let Some(tick) = self.gather_until {
            sleep_until(tick).await;
            self.gather_until = None;
        }
        let more = self.subscription.recv_many(&mut self.batch, MAX_BATCH_BYTES).await;
        if !more && self.audience.is_crowd() {
            self.gather_until = Some(next_tick());
        }
        &self.batch
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.audience.0.fetch_sub(1, Relaxed);
    }
}

fn next_tick() -> Instant {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    let ticks = EPOCH.elapsed().as_millis() / TICK.as_millis() + 1;
    *EPOCH + Duration::from_millis((ticks * TICK.as_millis()) as u64)
}
