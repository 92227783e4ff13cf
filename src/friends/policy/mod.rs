//! When a call may start. The reasons are for this home's owner: a friend is never told them.

#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};

use super::book::Known;
use super::ranking;
use crate::affect::{Mood, spell_out};
use crate::care::Situation;
use crate::config::Hours;
use crate::config::friends::Calls;
use crate::store::friends::Mode;
use crate::store::friends::calls::{CallRecord, Origin};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("analysis is switched off, so nothing could keep people and speech out of a call")]
    NoAnalysis,
    #[error("another call is going on")]
    Engaged,
    #[error("no camera is live")]
    NoCamera,
    #[error("a person is in view")]
    PersonInView,
    #[error("the dog is not known to be alone")]
    NotAlone,
    #[error("the dog is not in view")]
    NoDog,
    #[error("the dog seems {0}")]
    Upset(Mood),
    #[error("these are quiet hours ({0})")]
    QuietHours(Hours),
    #[error("today's calls are used up ({0} a day)")]
    QuotaUsed(u32),
    #[error("calls are {} apart, and the last was too recent", spell_out(*.0))]
    TooSoon(Duration),
    #[error("nothing is playing the screen stream of camera {0}")]
    NoPlayer(String),
    #[error("there are no friends yet")]
    NoFriends,
    #[error("calls with {0} are set to never")]
    Never(String),
    #[error("calls with {0} are paused, since the last ones went badly")]
    Paused(String),
    #[error("calls with {0} wait for you to allow them")]
    AskFirst(String),
    #[error("{0} has asked too often")]
    Pestering(String),
}

/// How things stand at home.
pub struct Circumstances<'a> {
    pub rules: &'a Calls,
    pub analysing: bool,
    pub situation: &'a Situation,
    pub screen_has_player: bool,
    pub engaged: bool,
    pub recent: &'a [CallRecord],
    pub now: ZonedDateTime,
}

impl Circumstances<'_> {
    /// All that stands against a call with anyone.
    pub fn obstacles(&self, origin: Origin) -> Vec<Obstacle> {
        if !self.analysing {
            return vec![Obstacle::NoAnalysis];
        }
        let Situation { alone, mood, camera, dog_in_view, person_seen, .. } = self.situation;
        let mut found = vec![
            self.engaged.then_some(Obstacle::Engaged),
            camera.is_none().then_some(Obstacle::NoCamera),
            person_seen.then_some(Obstacle::PersonInView),
        ];
        if origin != Origin::Owner {
            let quiet_hours = self.rules.quiet_hours;
            found.extend([
                (!alone).then_some(Obstacle::NotAlone),
                (camera.is_some() && !dog_in_view).then_some(Obstacle::NoDog),
                mood.is_upset().then_some(Obstacle::Upset(*mood)),
                quiet_hours.contains(self.now.time()).then_some(Obstacle::QuietHours(quiet_hours)),
                self.quota(),
            ]);
        }
        if origin == Origin::Automatic && !self.screen_has_player {
            found.push(camera.clone().map(Obstacle::NoPlayer));
        }
        found.into_iter().flatten().collect()
    }

    /// Only calls that took place count, and not those that the owner placed.
    fn quota(&self) -> Option<Obstacle> {
        let Calls { per_day, apart, .. } = *self.rules;
        let mut counted = self.recent.iter().filter(|call| call.origin != Origin::Owner);
        let is_today = |call: &&CallRecord| {
            self.now.time_zone().to_datetime(call.started).date() == self.now.date()
        };
        // The distance either way, so that a clock that was once far ahead does not bar calls.
        let since = |call: &CallRecord| self.now.timestamp().duration_since(call.last_moment());
        if counted.clone().filter(is_today).count() >= per_day as usize {
            Some(Obstacle::QuotaUsed(per_day))
        } else {
            counted
                .any(|call| since(call).unsigned_abs() < apart)
                .then_some(Obstacle::TooSoon(apart))
        }
    }
}

/// What stands against a call with this friend. `allowed` is the owner's yes to being asked.
pub fn objection(known: &Known, origin: Origin, allowed: bool, now: Timestamp) -> Option<Obstacle> {
    let name = known.friend.name.clone();
    match known.friend.mode {
        Mode::Never => Some(Obstacle::Never(name)),
        _ if origin == Origin::Owner => None,
        _ if ranking::paused_until(known, now).is_some() => Some(Obstacle::Paused(name)),
        Mode::Ask if !allowed => Some(Obstacle::AskFirst(name)),
        Mode::Ask | Mode::Automatic => None,
    }
}

/// Several reasons as one sentence.
pub fn in_words(reasons: &[impl ToString]) -> String {
    reasons.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
