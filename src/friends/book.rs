//! The friends and their latest calls, held in memory so that no decision waits for the disk.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::Error;
use crate::store::Store;
use crate::store::friends::calls::{CallRecord, StoredCall};
use crate::store::friends::{Friend, FriendId};

/// Calls with a friend that its rank rests on. Dogs change.
const RANKED_CALLS: u32 = 10;

/// Covers today in any time zone.
const TODAY: Duration = Duration::from_hours(26);

#[derive(Clone, Debug, Default)]
pub struct Book {
    pub friends: Vec<Known>,
    /// The calls that the quota may count, with friends since removed too.
    pub recent: Vec<CallRecord>,
}

#[derive(Clone, Debug)]
pub struct Known {
    pub friend: Friend,
    /// Newest first.
    pub calls: Vec<StoredCall>,
}

impl Book {
    /// `apart` is the least time between calls.
    pub fn load(store: &Store, apart: Duration, now: Timestamp) -> Result<Self> {
        let known = |friend: Friend| {
            Ok(Known { calls: store.calls_with(friend.id, RANKED_CALLS)?, friend })
        };
        let since = now.checked_sub(TODAY.saturating_add(apart)).unwrap_or(Timestamp::UNIX_EPOCH);
        Ok(Self {
            friends: store.friends()?.into_iter().map(known).collect::<Result<_>>()?,
            recent: store.calls_since(since)?.into_iter().map(|call| call.record).collect(),
        })
    }

    pub fn get(&self, id: FriendId) -> Option<&Known> {
        self.friends.iter().find(|known| known.friend.id == id)
    }

    pub fn named(&self, name: &str) -> Result<&Known, Error> {
        let is_named = |known: &&Known| known.friend.name.eq_ignore_ascii_case(name.trim());
        self.friends.iter().find(is_named).ok_or_else(|| {
            Error::NotFound(format!(
                "there is no friend named {name:?}: see `barkline friend list`"
            ))
        })
    }
}
