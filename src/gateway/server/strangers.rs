//! Connections that have yet to show a key: few at a time, and not for long.
//!
//! Refusing newcomers when the room is full would let idle connections lock the camera out.
//! So the newcomer waits, and whoever has outstayed a short grace is put out instead.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, timeout, timeout_at};

use super::refusal::Refusal;
use crate::gateway::rtmp::SETUP_TIMEOUT;

/// With `MAX_STRANGER_BYTES` each, this bounds the memory that anyone without a key can take.
pub const MAX_STRANGERS: usize = 256;

/// A real client shows its key sooner, so a crowd of them arriving at once is never put out.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Strangers(Arc<Room>);

#[derive(Default)]
struct Room {
    /// The last id given out, and those present by order of arrival.
    present: Mutex<(u64, BTreeMap<u64, Present>)>,
    left: Notify,
}

struct Present {
    ip: IpAddr,
    arrived: Instant,
    /// Sent to put the stranger out, and dropped to let it in.
    evict: oneshot::Sender<()>,
}

impl Strangers {
    /// Waits for room. The future yields why the connection must close, or `None` once it has
    /// been admitted.
    pub async fn enter(
        &self,
        ip: IpAddr,
    ) -> (Stranger, impl Future<Output = Option<Refusal>> + use<>) {
        while let Some((id, arrived)) = self.next_to_go() {
            let waited = timeout_at(arrived + GRACE, self.0.left.notified()).await;
            if waited.is_err()
                && let Some(present) = self.0.present.lock().1.remove(&id)
            {
                // It may have closed by itself in the same instant.
                let _ = present.evict.send(());
            }
        }
        let (evict, evicted) = oneshot::channel();
        let (last_id, present) = &mut *self.0.present.lock();
        *last_id += 1;
        present.insert(*last_id, Present { ip, arrived: Instant::now(), evict });
        let verdict = async {
            match timeout(SETUP_TIMEOUT, evicted).await {
                Ok(evicted) => evicted.is_ok().then_some(Refusal::Crowded),
                Err(_) => Some(Refusal::SetupTime),
            }
        };
        (Stranger { room: self.0.clone(), id: *last_id }, verdict)
    }

    /// If the room is full: the oldest stranger from the address that has the most.
    fn next_to_go(&self) -> Option<(u64, Instant)> {
        let (_, present) = &*self.0.present.lock();
        if present.len() < MAX_STRANGERS {
            return None;
        }
        let mut counts = HashMap::new();
        present.values().for_each(|stranger| *counts.entry(stranger.ip).or_insert(0) += 1);
        let busiest = present.iter().rev().max_by_key(|(_, stranger)| counts[&stranger.ip]);
        busiest.map(|(id, stranger)| (*id, stranger.arrived))
    }
}

/// A place in the room, given up on drop.
pub(super) struct Stranger {
    room: Arc<Room>,
    id: u64,
}

impl Stranger {
    pub fn admit(&self) {
        if self.room.present.lock().1.remove(&self.id).is_some() {
            self.room.left.notify_one();
        }
    }
}

impl Drop for Stranger {
    fn drop(&mut self) {
        self.admit();
    }
}
