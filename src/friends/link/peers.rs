//! Who may connect, who is connected, and whom to dial next.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use iroh::PublicKey;
use iroh::endpoint::Connection;
use tokio::sync::mpsc;

use super::farewell::Farewell;
use crate::friends::allowance::Allowance;
use crate::friends::wire::Message;
use crate::metrics::calls::CONNECTED;
use crate::store::friends::{Contact, Friend, FriendId};

/// The wait before dialling again doubles between these.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(30);

/// How long a friend that broke the protocol is left alone, so that it cannot do so in a loop.
const SHUNNED: Duration = Duration::from_mins(1);

/// Messages, streams and connections. A call takes one a second, and a burst after a stall.
const TRAFFIC: Allowance = Allowance::new(100, Duration::from_millis(200));

/// One connection, and the queue of what is to be said on it.
pub struct Channel {
    pub connection: Connection,
    pub outbox: mpsc::Sender<Message>,
}

pub struct Peer {
    pub key: PublicKey,
    pub addresses: Vec<String>,
    /// Either home may dial, so there can be two. The last is the newest, and the one used.
    pub channels: Vec<Channel>,
    /// Why there is no channel.
    pub problem: Option<String>,
    pub allowance: Allowance,
    dialling: bool,
    next_dial: Instant,
    retry: Duration,
    shunned_until: Instant,
}

impl Peer {
    pub fn channel(&self) -> Option<&Channel> {
        self.channels.last()
    }

    /// Someone is waiting for this link, so any wait before the next dial is cut short.
    pub fn hurry(&mut self, now: Instant) {
        self.next_dial = now;
    }

    pub fn is_shunned(&self, now: Instant) -> bool {
        now < self.shunned_until
    }

    pub fn shun(&mut self, now: Instant) {
        self.shunned_until = now + SHUNNED;
        self.close(Farewell::Misbehaved);
    }

    /// Returns whether to dial now.
    pub fn start_dial(&mut self, now: Instant) -> bool {
        let free = self.channels.is_empty() && !self.dialling && !self.is_shunned(now);
        let due = free && self.next_dial <= now;
        self.dialling |= due;
        due
    }

    /// The wait grows even after a success, since a home that has removed this one answers too.
    pub fn end_dial(&mut self, now: Instant) {
        self.dialling = false;
        self.next_dial = now + self.retry;
        self.retry = LAST_RETRY.min(self.retry * 2);
    }

    /// The other home has spoken, so it counts this one as a friend.
    pub fn confirm(&mut self) {
        (self.problem, self.retry) = (None, FIRST_RETRY);
    }

    /// A new connection replaces one that was opened from the same end.
    pub fn attach(&mut self, channel: Channel) {
        let side = channel.connection.side();
        for stale in self.channels.extract_if(.., |old| old.connection.side() == side) {
            Farewell::Replaced.close(&stale.connection);
        }
        self.channels.push(channel);
    }

    fn close(&mut self, farewell: Farewell) {
        self.channels.drain(..).for_each(|channel| farewell.close(&channel.connection));
    }
}

#[derive(Default)]
pub struct Peers(pub HashMap<FriendId, Peer>);

impl Peers {
    /// Makes these the friends, and cuts off any other at once.
    pub fn set<'a>(&mut self, friends: impl Iterator<Item = &'a Friend>, now: Instant) {
        let mut former = std::mem::take(&mut self.0);
        for friend in friends {
            let Contact::Home { key, addresses } = &friend.contact else { continue };
            let Ok(key) = key.parse() else { continue };
            let mut peer = former.remove(&friend.id).unwrap_or_else(|| Peer {
                key,
                addresses: vec![],
                channels: vec![],
                problem: None,
                allowance: TRAFFIC,
                dialling: false,
                next_dial: now,
                retry: FIRST_RETRY,
                shunned_until: now,
            });
            peer.addresses.clone_from(addresses);
            self.0.insert(friend.id, peer);
        }
        former.into_values().for_each(|mut peer| peer.close(Farewell::NotFriends));
        self.count();
    }

    /// Closes every connection, so that all are dialled afresh.
    pub fn reset(&mut self, now: Instant) {
        for peer in self.0.values_mut() {
            peer.close(Farewell::Leaving);
            (peer.dialling, peer.next_dial, peer.retry) = (false, now, FIRST_RETRY);
        }
        self.count();
    }

    pub fn with_key(&mut self, key: PublicKey) -> Option<(FriendId, &mut Peer)> {
        self.0.iter_mut().find(|(_, peer)| peer.key == key).map(|(id, peer)| (*id, peer))
    }

    pub fn count(&self) {
        CONNECTED.set(self.0.values().filter(|peer| peer.channel().is_some()).count() as i64);
    }
}
