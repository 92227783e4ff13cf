//! A home's one telephone line, as a pure state machine.
//!
//! A call starts with an offer, an acceptance and a confirmation, so a stale offer starts nothing.
//! It then runs on a lease that each side renews every second. Whatever is lost, repeated or
//! forgotten in a crash, a home is in one call at most, and never for longer than [`LEASE`] after
//! the last word from a home that is in it too.

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::wire::{CallNumber, Parting, Signal};
use crate::store::friends::FriendId;
use crate::store::friends::calls::Ending;

/// How long a call outlives the last word from the other home, so that a crash there or a cut link
/// does not leave this camera sending.
pub const LEASE: Duration = Duration::from_secs(6);

/// How long an offer or an acceptance waits, so that a dead friend does not hold up the next one.
const PATIENCE: Duration = Duration::from_secs(6);

/// How often an unanswered offer or acceptance is repeated.
const REPEAT: Duration = Duration::from_millis(500);

/// How often the lease is renewed: several renewals must be lost in a row to end a call.
const RENEW: Duration = Duration::from_secs(1);

/// Settled offers that are remembered, so that a late copy is not taken for a new one.
const REMEMBERED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub friend: FriendId,
    pub number: CallNumber,
    pub length: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Send(FriendId, Signal),
    /// A new offer, which awaits [`Line::accept`] or [`Line::refuse`].
    Asked(Call),
    Started(Call),
    Ended(Call, Ending),
    /// A call that this home offered or accepted did not start.
    Failed(Call, Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Refused,
    Unanswered,
    Withdrawn(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Offered,
    Accepted,
    Live { until: Instant },
}

#[derive(Clone, Copy, Debug)]
struct Engaged {
    call: Call,
    stage: Stage,
    /// When to give up on the other home.
    expires: Instant,
    speak_again: Instant,
}

#[derive(Debug, Default)]
pub struct Line {
    engaged: Option<Engaged>,
    settled: VecDeque<(FriendId, CallNumber)>,
}

impl Line {
    /// The call that is being set up or is going on.
    pub fn call(&self) -> Option<Call> {
        self.engaged.map(|engaged| engaged.call)
    }

    /// When [`Self::tick`] is next due.
    pub fn deadline(&self) -> Option<Instant> {
        let Engaged { stage, expires, speak_again, .. } = self.engaged?;
        let next = expires.min(speak_again);
        Some(match stage {
            Stage::Live { until } => next.min(until),
            _ => next,
        })
    }

    /// Does nothing on a line that is engaged.
    pub fn offer(&mut self, call: Call, now: Instant) -> Vec<Action> {
        match self.engaged {
            None => self.enter(call, Stage::Offered, now),
            Some(_) => vec![],
        }
    }

    /// Accepts for `longest` at most. A line that is engaged refuses instead.
    pub fn accept(&mut self, call: Call, longest: Duration, now: Instant) -> Vec<Action> {
        match self.engaged {
            None => self.enter(call.at_most(longest), Stage::Accepted, now),
            Some(_) => self.refuse(call),
        }
    }

    pub fn refuse(&mut self, call: Call) -> Vec<Action> {
        self.settle(call);
        vec![Action::Send(call.friend, Signal::Refuse { call: call.number })]
    }

    /// Ends the call, or withdraws the offer or acceptance.
    pub fn hang_up(&mut self, ending: Ending) -> Vec<Action> {
        self.leave(ending, Failure::Withdrawn(ending))
    }

    pub fn tick(&mut self, now: Instant) -> Vec<Action> {
        let Some(engaged) = &mut self.engaged else { return vec![] };
        match engaged.stage {
            Stage::Live { until } if now >= until => self.hang_up(Ending::TimeUp),
            _ if now >= engaged.expires => self.leave(Ending::LinkLost, Failure::Unanswered),
            _ if now >= engaged.speak_again => vec![engaged.speak(now)],
            _ => vec![],
        }
    }

    pub fn receive(&mut self, friend: FriendId, signal: Signal, now: Instant) -> Vec<Action> {
        let (Signal::Offer { call: number, .. }
        | Signal::Accept { call: number, .. }
        | Signal::Refuse { call: number }
        | Signal::Alive { call: number }
        | Signal::End { call: number, .. }) = signal;
        let this =
            |engaged: &&mut Engaged| (engaged.call.friend, engaged.call.number) == (friend, number);
        let Some(engaged) = self.engaged.as_mut().filter(this) else {
            return match signal {
                Signal::Offer { seconds, .. } => {
                    self.asked(Call { friend, number, length: length(seconds) }, now)
                }
                // The other home believes in a call that this one has left, or never knew.
                Signal::Accept { .. } | Signal::Alive { .. } => {
                    vec![Action::Send(friend, Signal::End { call: number, why: Parting::Other })]
                }
                Signal::Refuse { .. } | Signal::End { .. } => vec![],
            };
        };
        let call = engaged.call;
        match (engaged.stage, signal) {
            (Stage::Offered, Signal::Accept { seconds, .. }) => {
                self.start(call.at_most(length(seconds)), now)
            }
            (Stage::Accepted, Signal::Alive { .. }) => self.start(call, now),
            (Stage::Live { .. }, Signal::Alive { .. }) => {
                engaged.expires = now + LEASE;
                vec![]
            }
            (Stage::Offered, Signal::Refuse { .. }) => {
                self.clear(Ending::FriendEnded, Failure::Refused)
            }
            (_, Signal::End { why, .. }) => {
                let ending = match why {
                    Parting::TimeUp => Ending::TimeUp,
                    Parting::Upset => Ending::FriendUpset,
                    Parting::Other => Ending::FriendEnded,
                };
                self.clear(ending, Failure::Refused)
            }
            _ => vec![],
        }
    }

    fn asked(&mut self, theirs: Call, now: Instant) -> Vec<Action> {
        if self.settled.contains(&(theirs.friend, theirs.number)) {
            return vec![Action::Send(theirs.friend, Signal::Refuse { call: theirs.number })];
        }
        match self.engaged {
            // Both dialled at once, so both want the call. The lower number is the one kept.
            Some(Engaged { call: ours, stage: Stage::Offered, .. })
                if ours.friend == theirs.friend =>
            {
                if theirs.number < ours.number {
                    self.enter(theirs.at_most(ours.length), Stage::Accepted, now)
                } else {
                    vec![]
                }
            }
            _ => vec![Action::Asked(theirs)],
        }
    }

    fn start(&mut self, call: Call, now: Instant) -> Vec<Action> {
        let mut actions = self.enter(call, Stage::Live { until: now + call.length }, now);
        actions.push(Action::Started(call));
        actions
    }

    fn enter(&mut self, call: Call, stage: Stage, now: Instant) -> Vec<Action> {
        let wait = if matches!(stage, Stage::Live { .. }) { LEASE } else { PATIENCE };
        let engaged = Engaged { call, stage, expires: now + wait, speak_again: now };
        vec![self.engaged.insert(engaged).speak(now)]
    }

    /// Frees the line and tells the other home.
    fn leave(&mut self, ending: Ending, failure: Failure) -> Vec<Action> {
        let Some(call) = self.call() else { return vec![] };
        let why = match ending {
            Ending::TimeUp => Parting::TimeUp,
            Ending::Upset => Parting::Upset,
            _ => Parting::Other,
        };
        let mut actions = vec![Action::Send(call.friend, Signal::End { call: call.number, why })];
        actions.extend(self.clear(ending, failure));
        actions
    }

    fn clear(&mut self, ending: Ending, failure: Failure) -> Vec<Action> {
        let Some(Engaged { call, stage, .. }) = self.engaged.take() else { return vec![] };
        self.settle(call);
        vec![match stage {
            Stage::Live { .. } => Action::Ended(call, ending),
            Stage::Offered | Stage::Accepted => Action::Failed(call, failure),
        }]
    }

    fn settle(&mut self, call: Call) {
        if self.settled.len() == REMEMBERED {
            self.settled.pop_front();
        }
        self.settled.push_back((call.friend, call.number));
    }
}

impl Engaged {
    /// Says what this stage keeps saying until it is answered.
    fn speak(&mut self, now: Instant) -> Action {
        let call = self.call.number;
        let seconds = self.call.length.as_secs().try_into().unwrap_or(u32::MAX);
        let (signal, pause) = match self.stage {
            Stage::Offered => (Signal::Offer { call, seconds }, REPEAT),
            Stage::Accepted => (Signal::Accept { call, seconds }, REPEAT),
            Stage::Live { .. } => (Signal::Alive { call }, RENEW),
        };
        self.speak_again = now + pause;
        Action::Send(self.call.friend, signal)
    }
}

impl Call {
    fn at_most(self, longest: Duration) -> Self {
        Self { length: self.length.min(longest), ..self }
    }
}

fn length(seconds: u32) -> Duration {
    Duration::from_secs(seconds.into())
}
