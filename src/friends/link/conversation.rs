//! One connection with a friend. Each message has a one-way stream of its own, and each direction
//! of a call a two-way stream that starts with the call's number.

use std::time::{Duration, Instant};

use iroh::endpoint::{Connection, ReadToEndError};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::farewell::Farewell;
use super::peers::Channel;
use super::{Event, Link};
use crate::friends::wire::{self, Message, WireError};
use crate::metrics::calls::REFUSED;
use crate::store::friends::FriendId;

/// Messages that wait to be sent. Signals are repeated, so one that finds no room is not missed.
const OUTBOX: usize = 32;

/// A stream that is opened and left unfinished holds up those behind it for this long at most.
const STREAM_TIMEOUT: Duration = Duration::from_secs(10);

/// Above media, so that a full link does not end its own call by delaying the lease.
const MESSAGE_PRIORITY: i32 = 1;

#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error("the link was lost")]
    Lost,
    #[error("it sent far more messages than any call needs")]
    Flood,
    #[error(transparent)]
    Wire(#[from] WireError),
}

impl Link {
    /// Serves a connection, whichever home opened it, until it ends.
    pub(super) async fn converse(&self, connection: Connection) {
        let (outbox, queued) = mpsc::channel(OUTBOX);
        let friend = match self.admit(Channel { connection: connection.clone(), outbox }) {
            Ok(friend) => friend,
            Err(farewell) => return farewell.close(&connection),
        };
        self.tell_addresses(friend);
        self.report(Event::Connected(friend)).await;
        let Err(trouble) = tokio::select! {
            ended = self.read_messages(friend, &connection) => ended,
            ended = self.accept_media(friend, &connection) => ended,
            ended = write_messages(&connection, queued) => ended,
        };
        if self.part(friend, &connection, &trouble) {
            self.report(Event::Left(friend)).await;
        }
    }

    fn admit(&self, channel: Channel) -> Result<FriendId, Farewell> {
        let (mut peers, now) = (self.0.peers.lock(), Instant::now());
        let Some((friend, peer)) = peers.with_key(channel.connection.remote_id()) else {
            REFUSED.with_label_values(&["stranger"]).inc();
            return Err(Farewell::NotFriends);
        };
        if peer.is_shunned(now) || !peer.allowance.take(now) {
            REFUSED.with_label_values(&["flood"]).inc();
            return Err(Farewell::Misbehaved);
        }
        peer.attach(channel);
        peers.count();
        Ok(friend)
    }

    /// Returns whether the friend is gone on purpose, so that a call need not wait out its lease.
    fn part(&self, friend: FriendId, connection: &Connection, trouble: &Trouble) -> bool {
        let mut peers = self.0.peers.lock();
        let Some(peer) = peers.0.get_mut(&friend) else { return false };
        let is_it = |channel: &Channel| channel.connection.stable_id() == connection.stable_id();
        let Some(index) = peer.channels.iter().position(is_it) else { return false };
        let farewell = Farewell::received(connection);
        let offence = match trouble {
            Trouble::Lost => None,
            Trouble::Flood => Some("flood"),
            Trouble::Wire(_) => Some("malformed"),
        };
        if let Some(offence) = offence {
            tracing::warn!("closed the link to friend {}: {trouble}", peer.key.fmt_short());
            REFUSED.with_label_values(&[offence]).inc();
            peer.shun(Instant::now());
        } else {
            // Any older connection to a friend that says goodbye is left from its server's crash.
            let leaving = farewell.is_some_and(|farewell| farewell != Farewell::Replaced);
            let oldest = if leaving { 0 } else { index };
            peer.channels.drain(oldest..=index);
        }
        let gone = peer.channels.is_empty();
        if gone {
            peer.problem = Some(farewell.map_or(trouble.to_string(), |f| f.explanation().into()));
        }
        peers.count();
        gone && (farewell.is_some() || offence.is_some())
    }

    async fn read_messages(&self, friend: FriendId, connection: &Connection) -> Ended {
        loop {
            let mut stream = connection.accept_uni().await.or(Err(Trouble::Lost))?;
            self.charge(friend)?;
            let bytes = match timeout(STREAM_TIMEOUT, stream.read_to_end(wire::MAX_BYTES)).await {
                Ok(Ok(bytes)) => bytes,
                Ok(Err(ReadToEndError::TooLong)) => return Err(WireError::TooLong.into()),
                _ => continue,
            };
            self.report(Event::Message(friend, wire::decode(&bytes)?)).await;
        }
    }

    async fn accept_media(&self, friend: FriendId, connection: &Connection) -> Ended {
        loop {
            let (writer, mut reader) = connection.accept_bi().await.or(Err(Trouble::Lost))?;
            self.charge(friend)?;
            if let Ok(Ok(call)) = timeout(STREAM_TIMEOUT, reader.read_u64()).await {
                self.report(Event::Media(friend, call, tokio::io::join(reader, writer))).await;
            }
        }
    }

    fn charge(&self, friend: FriendId) -> Result<(), Trouble> {
        let mut peers = self.0.peers.lock();
        let peer = peers.0.get_mut(&friend).ok_or(Trouble::Lost)?;
        peer.confirm();
        peer.allowance.take(Instant::now()).then_some(()).ok_or(Trouble::Flood)
    }
}

type Ended = Result<std::convert::Infallible, Trouble>;

async fn write_messages(connection: &Connection, mut queued: mpsc::Receiver<Message>) -> Ended {
    loop {
        let message = queued.recv().await.ok_or(Trouble::Lost)?;
        let mut stream = connection.open_uni().await.or(Err(Trouble::Lost))?;
        // These fail if the friend stopped this one stream, or with the connection, which the
        // next round notices. Dropping the stream finishes it.
        let _ = stream.set_priority(MESSAGE_PRIORITY);
        let _ = stream.write_all(&wire::encode(&message)).await;
    }
}
