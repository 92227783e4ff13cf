//! The encrypted link to each friend's server, on iroh.
//!
//! Both homes dial and the link stays up between calls, so it is enough for one of them to be
//! reachable. A peer is known by its key alone: addresses are only hints, renewed over the link.

mod conversation;
mod endpoint;
mod farewell;
mod pairing;
mod peers;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use iroh::endpoint::{Incoming, RecvStream, SendStream};
use iroh::{PublicKey, SecretKey};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

pub use self::endpoint::bounded;
use self::endpoint::{DIAL_TIMEOUT, FRIEND_PROTOCOL, Port};
pub use self::pairing::Guest;
use self::peers::Peers;
use super::allowance::Allowance;
use super::wire::{CallNumber, Message};
use crate::config::friends::{Friends as Settings, Relay};
use crate::metrics::calls::REFUSED;
use crate::store::friends::{Friend, FriendId};

/// Connections that have yet to show that they are friends. Strangers can hold no more than this.
const MAX_STRANGERS: usize = 32;

/// How often to look for friends to dial and for a change of this home's addresses.
const ROUND: Duration = Duration::from_secs(1);

/// iroh's tasks let go of a closed endpoint's socket a moment after it has closed.
const REBIND_TRIES: u32 = 50;
const REBIND_PAUSE: Duration = Duration::from_millis(100);

/// One direction of a call, for RTMP to run on.
pub type MediaStream = tokio::io::Join<RecvStream, SendStream>;

pub enum Event {
    Connected(FriendId),
    Message(FriendId, Message),
    Media(FriendId, CallNumber, MediaStream),
    /// The link was closed on purpose.
    Left(FriendId),
}

/// How a friend is reached at present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "link", rename_all = "lowercase")]
pub enum Reach {
    Direct,
    Relayed,
    /// By its RTMP URLs, which are tried only for a call.
    Rtmp,
    Down {
        problem: String,
    },
}

/// How this home can be reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Whereabouts {
    pub key: String,
    pub relay: Relay,
    pub addresses: Vec<String>,
    pub problem: Option<String>,
}

#[derive(Clone)]
pub struct Link(Arc<Shared>);

struct Shared {
    settings: Settings,
    key: SecretKey,
    port: Mutex<Option<Port>>,
    /// The task that serves `port`. It is locked while the port changes.
    task: tokio::sync::Mutex<Option<AbortOnDropHandle<()>>>,
    peers: Mutex<Peers>,
    pairing_tries: Mutex<Allowance>,
    dial_now: Notify,
    events: mpsc::Sender<Event>,
    guests: mpsc::Sender<Guest>,
}

impl Link {
    /// It does nothing until [`Self::open`].
    pub fn new(
        settings: Settings,
        key: SecretKey,
        events: mpsc::Sender<Event>,
        guests: mpsc::Sender<Guest>,
    ) -> Self {
        Self(Arc::new(Shared {
            settings,
            key,
            port: Mutex::default(),
            task: tokio::sync::Mutex::default(),
            peers: Mutex::default(),
            pairing_tries: Mutex::new(pairing::TRIES),
            dial_now: Notify::new(),
            events,
            guests,
        }))
    }

    /// Binds the port, afresh if it is open: iroh would go on using a relay that it once knew.
    pub async fn open(&self, relay: Relay) -> Result<()> {
        let mut task = self.0.task.lock().await;
        let mut tries = if self.shut(&mut task).await { REBIND_TRIES } else { 0 };
        let port = loop {
            match Port::bind(&self.0.settings, &self.0.key, relay.clone()).await {
                Err(_) if tries > 0 => tokio::time::sleep(REBIND_PAUSE).await,
                bound => break bound?,
            }
            tries -= 1;
        };
        *self.0.port.lock() = Some(port.clone());
        *task = Some(AbortOnDropHandle::new(tokio::spawn(self.clone().serve(port))));
        Ok(())
    }

    pub async fn close(&self) {
        self.shut(&mut *self.0.task.lock().await).await;
    }

    pub fn key(&self) -> PublicKey {
        self.0.key.public()
    }

    /// Waits a little for a relay that was only just chosen.
    pub async fn whereabouts(&self, patience: Duration) -> Result<Whereabouts> {
        let port = self.port()?;
        if port.relay != Relay::Off {
            // The answer says so if it did not come up.
            let _ = timeout(patience, port.endpoint.online()).await;
        }
        let (addresses, problem) = (port.addresses(), port.relay_problem());
        Ok(Whereabouts { key: self.key().to_string(), relay: port.relay, addresses, problem })
    }

    /// Anyone else is cut off at once.
    pub fn set_friends<'a>(&self, friends: impl Iterator<Item = &'a Friend>) {
        self.0.peers.lock().set(friends, Instant::now());
        self.0.dial_now.notify_one();
    }

    /// Never waits. With no link up, the message is lost and the friend is dialled.
    pub fn send(&self, friend: FriendId, message: Message) {
        let mut peers = self.0.peers.lock();
        let Some(peer) = peers.0.get_mut(&friend) else { return };
        match peer.channel() {
            Some(channel) => drop(channel.outbox.try_send(message)),
            None => {
                peer.hurry(Instant::now());
                self.0.dial_now.notify_one();
            }
        }
    }

    pub async fn open_media(&self, friend: FriendId, call: CallNumber) -> Result<MediaStream> {
        let connection = {
            let peers = self.0.peers.lock();
            peers.0.get(&friend).and_then(|peer| Some(peer.channel()?.connection.clone()))
        };
        let (mut writer, reader) = connection.context("the link is down")?.open_bi().await?;
        writer.write_u64(call).await?;
        Ok(tokio::io::join(reader, writer))
    }

    pub fn reach(&self, friend: FriendId) -> Reach {
        let (port, peers) = (self.port(), self.0.peers.lock());
        let Some(peer) = peers.0.get(&friend) else { return Reach::Rtmp };
        let Some(channel) = peer.channel().filter(|_| peer.problem.is_none()) else {
            let unanswered = || {
                port.map_or_else(|error| error.to_string(), |port| port.no_path(&peer.addresses))
            };
            return Reach::Down { problem: peer.problem.clone().unwrap_or_else(unanswered) };
        };
        let paths = channel.connection.paths();
        let relayed = paths.iter().any(|path| path.is_selected() && path.is_relay());
        if relayed { Reach::Relayed } else { Reach::Direct }
    }

    fn port(&self) -> Result<Port> {
        self.0.port.lock().clone().context("the friends' port is not open")
    }

    /// Returns whether it was open.
    async fn shut(&self, task: &mut Option<AbortOnDropHandle<()>>) -> bool {
        let (Some(task), Some(port)) = (task.take(), self.0.port.lock().take()) else {
            return false;
        };
        task.abort();
        let _ = task.await;
        self.0.peers.lock().reset(Instant::now());
        port.endpoint.close().await;
        true
    }

    async fn serve(self, port: Port) {
        let strangers = Arc::new(Semaphore::new(MAX_STRANGERS));
        let (mut tasks, mut rounds) = (JoinSet::new(), tokio::time::interval(ROUND));
        let mut told = port.addresses();
        loop {
            tokio::select! {
                Some(incoming) = port.endpoint.accept() => {
                    self.greet(incoming, &strangers, &mut tasks);
                }
                Some(_) = tasks.join_next() => {}
                () = self.0.dial_now.notified() => self.dial_due(&port, &mut tasks),
                _ = rounds.tick() => {
                    self.dial_due(&port, &mut tasks);
                    if std::mem::replace(&mut told, port.addresses()) != told {
                        let friends: Vec<_> = self.0.peers.lock().0.keys().copied().collect();
                        friends.into_iter().for_each(|friend| self.tell_addresses(friend));
                    }
                }
            }
        }
    }

    fn greet(&self, incoming: Incoming, strangers: &Arc<Semaphore>, tasks: &mut JoinSet<()>) {
        if strangers.available_permits() < MAX_STRANGERS / 2 && !incoming.remote_addr_validated() {
            // Under pressure, a forged source address must not take a place.
            let _ = incoming.retry();
        } else if let Ok(place) = strangers.clone().try_acquire_owned() {
            tasks.spawn(self.clone().answer(incoming, place));
        } else {
            REFUSED.with_label_values(&["flood"]).inc();
            incoming.refuse();
        }
    }

    async fn answer(self, incoming: Incoming, place: OwnedSemaphorePermit) {
        let Ok(Ok(connection)) = timeout(DIAL_TIMEOUT, incoming).await else { return };
        if connection.alpn() == FRIEND_PROTOCOL {
            drop(place);
            self.converse(connection).await;
        } else if let Ok(Err(error)) = timeout(DIAL_TIMEOUT, self.receive_guest(&connection)).await
        {
            tracing::debug!("pairing failed: {error:#}");
        }
    }

    fn dial_due(&self, port: &Port, tasks: &mut JoinSet<()>) {
        for (&friend, peer) in &mut self.0.peers.lock().0 {
            if peer.start_dial(Instant::now()) {
                tasks.spawn(self.clone().dial(
                    port.clone(),
                    friend,
                    peer.key,
                    peer.addresses.clone(),
                ));
            }
        }
    }

    async fn dial(self, port: Port, friend: FriendId, key: PublicKey, addresses: Vec<String>) {
        let dialled = port.dial(key, &addresses, FRIEND_PROTOCOL).await;
        if let Some(peer) = self.0.peers.lock().0.get_mut(&friend) {
            peer.end_dial(Instant::now());
            if let (Err(error), None) = (&dialled, peer.channel()) {
                peer.problem = Some(error.to_string());
            }
        }
        if let Ok(connection) = dialled {
            self.converse(connection).await;
        }
    }

    fn tell_addresses(&self, friend: FriendId) {
        if let Ok(port) = self.port() {
            self.send(friend, Message::Addresses { addresses: port.addresses() });
        }
    }

    async fn report(&self, event: Event) {
        // Nobody listens once the server is stopping.
        let _ = self.0.events.send(event).await;
    }
}
