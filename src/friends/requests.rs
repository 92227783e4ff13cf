//! Calls that wait for the owner's yes.
//!
//! Nothing rings meanwhile. The friend is refused at once, as for any other reason, since a slower
//! refusal would tell that the dog is alone. After a yes this home calls back.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::affect::spell_out;
use crate::care::{Alert, AlertKind};
use crate::store::friends::{Friend, FriendId};

/// How long a question and a yes stand. By then the dog has found something else to do.
const STANDS: Duration = Duration::from_mins(10);

/// A bored dog asks every two minutes, and its owner wants to be asked once.
const ASK_AGAIN: Duration = Duration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub friend: String,
    /// Whether it was the friend's dog that wanted the call.
    pub incoming: bool,
    pub reason: String,
    pub expires: Timestamp,
}

impl Request {
    /// The message that asks the owner.
    pub fn alert(&self) -> Alert {
        let friend = &self.friend;
        let title = match self.incoming {
            true => format!("{friend} would like to call your dog"),
            false => format!("Your dog would like to call {friend}"),
        };
        let reason = format!("Say yes or no on the Friends page within {}.", spell_out(STANDS));
        Alert { kind: AlertKind::CallRequest, title, reason, camera: None }
    }
}

#[derive(Default)]
pub struct Requests {
    open: HashMap<FriendId, Request>,
    asked: HashMap<FriendId, Timestamp>,
    allowed_until: HashMap<FriendId, Timestamp>,
}

impl Requests {
    /// Returns whether the owner has a new question.
    pub fn ask(&mut self, friend: &Friend, incoming: bool, reason: &str, now: Timestamp) -> bool {
        if self.asked.get(&friend.id).is_some_and(|asked| now < *asked + ASK_AGAIN) {
            return false;
        }
        let (name, reason) = (friend.name.clone(), reason.to_owned());
        self.asked.insert(friend.id, now);
        self.open
            .insert(friend.id, Request { friend: name, incoming, reason, expires: now + STANDS });
        true
    }

    /// Returns the question that this answers, if one is open.
    pub fn answer(&mut self, friend: FriendId, yes: bool, now: Timestamp) -> Option<Request> {
        let request = self.open.remove(&friend).filter(|request| now < request.expires)?;
        if yes {
            self.allowed_until.insert(friend, now + STANDS);
        }
        Some(request)
    }

    pub fn is_allowed(&self, friend: FriendId, now: Timestamp) -> bool {
        self.allowed_until.get(&friend).is_some_and(|until| now < *until)
    }

    /// A yes is for one call, so this follows each call, and any change to the friend.
    pub fn forget(&mut self, friend: FriendId) {
        self.open.remove(&friend);
        self.asked.remove(&friend);
        self.allowed_until.remove(&friend);
    }

    /// Oldest first.
    pub fn open(&self, now: Timestamp) -> Vec<Request> {
        let mut open: Vec<_> = self.open.values().filter(|r| now < r.expires).cloned().collect();
        open.sort_by_key(|request| request.expires);
        open
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::friends::samples::{NOON, known};

    #[test]
    fn the_owner_is_asked_once_an_hour_and_a_yes_stands_for_ten_minutes() {
        let (mut requests, rex) = (Requests::default(), known("Rex", &[]).friend);
        let at = |minutes| NOON + Duration::from_mins(minutes);
        assert_eq!([0, 2].map(|m| requests.ask(&rex, true, "", at(m))), [true, false]);
        assert_eq!([9, 10].map(|m| requests.open(at(m)).len()), [1, 0]);
        assert_eq!(requests.answer(rex.id, true, at(10)), None);
        assert!(!requests.is_allowed(rex.id, at(10)));

        assert!(requests.ask(&rex, true, "", at(60)));
        assert!(requests.answer(rex.id, true, at(65)).is_some());
        assert_eq!([74, 75].map(|m| requests.is_allowed(rex.id, at(m))), [true, false]);
    }
}
