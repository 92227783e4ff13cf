//! From observations to moods, and from moods to actions. Pure: no socket, file or clock.
//!
//! The server and `analyze` both drive one [`Carer`], on media time.

mod alerts;
mod alone;
mod responses;
#[cfg(test)]
mod scenario;
mod situation;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use self::alerts::{CameraWatch, Repeats};
use self::alone::Alone;
pub use self::responses::Action;
use self::responses::Responses;
pub use self::situation::{
    Alert, AlertKind, CallStatus, CameraStatus, Presence, Situation, Status,
};
use crate::affect::{self, Affect, STEP};
use crate::config::Config;
use crate::media::MediaTime;
use crate::perception::Observation;

/// A dog that has not twitched for this long is resting.
const RESTING_AFTER: Duration = Duration::from_secs(10);
/// The most of one jump in time that is judged second by second, so that a damaged timestamp
/// years ahead cannot hang the caller. Every window has emptied by then.
const MAX_CATCH_UP: Duration = Duration::from_secs(25 * 3600);

#[derive(Clone, Debug)]
pub enum Event {
    Affect(affect::Event),
    /// The dog was left alone, or stopped being so. When that is inferred, `at` is some minutes
    /// back, at the last sign of a person.
    Alone {
        at: MediaTime,
        alone: bool,
    },
    Act {
        at: MediaTime,
        action: Action,
    },
}

pub struct Carer {
    now: MediaTime,
    affect: Affect,
    inferred: Alone,
    /// Whether the dog is alone, by the word of the owner or the schedule.
    told: Option<bool>,
    alone: bool,
    alone_changed: MediaTime,
    in_call: bool,
    responses: Responses,
    repeats: Repeats,
    cameras: CameraWatch,
}

impl Carer {
    pub fn new(config: &Config) -> Self {
        Self {
            now: MediaTime::ZERO,
            affect: Affect::new(&config.moods),
            inferred: Alone::new(&config.presence),
            told: None,
            alone: false,
            alone_changed: MediaTime::ZERO,
            in_call: false,
            responses: Responses::new(&config.actions),
            repeats: Repeats::new(config.actions.alert_gap),
            cameras: CameraWatch::new(config.actions.camera_lost_after),
        }
    }

    pub fn set_live(&mut self, camera: &Arc<str>, live: bool) {
        self.affect.set_live(camera, live);
        self.cameras.set_live(camera, live, self.now);
    }

    /// Stops expecting a camera that the owner has removed.
    pub fn forget(&mut self, camera: &Arc<str>) {
        self.affect.set_live(camera, false);
        self.cameras.forget(camera);
    }

    /// Overrules what the cameras suggest, or with `None` leaves it to them.
    pub fn set_alone(&mut self, told: Option<bool>) -> Option<Event> {
        if std::mem::replace(&mut self.told, told) != told {
            self.alone_changed = self.now;
        }
        self.follow_alone()
    }

    /// Says why the dog is well below its own baseline, if it is.
    pub fn set_ailing(&mut self, reason: Option<String>) {
        self.affect.set_ailing(reason);
    }

    pub fn set_in_call(&mut self, in_call: bool) {
        self.in_call = in_call;
    }

    /// Takes in an observation of a live camera. It is judged when time next advances.
    pub fn observe(&mut self, camera: &Arc<str>, observation: &Observation) {
        self.affect.observe(camera, observation);
        self.inferred.observe(observation);
    }

    /// Judges each whole second up to `now`.
    pub fn advance(&mut self, now: MediaTime) -> Vec<Event> {
        let mut events = Vec::new();
        let horizon = self.now + MAX_CATCH_UP;
        while self.now + STEP <= now {
            self.now = if self.now < horizon { self.now + STEP } else { now };
            self.step(&mut events);
        }
        events
    }

    /// Ends every episode at `now`.
    pub fn finish(&mut self, now: MediaTime) -> Vec<Event> {
        let mut events = self.advance(now);
        events.extend(self.affect.finish(now.max(self.now)).into_iter().map(Event::Affect));
        events
    }

    pub fn affect(&self) -> &Affect {
        &self.affect
    }

    pub fn situation(&self) -> Situation {
        let views = self.affect.views();
        Situation {
            alone: self.alone,
            mood: self.affect.mood(),
            reason: self.affect.reason().into(),
            camera: views.camera().map(|camera| camera.to_string()),
            dog_in_view: views.dog().is_some(),
            resting: !views.stirred_within(RESTING_AFTER, self.now),
            person_seen: views.person(),
        }
    }

    fn step(&mut self, events: &mut Vec<Event>) {
        let (at, felt) = (self.now, self.affect.step(self.now));
        self.inferred.step(at, self.affect.views());
        let smoke = felt.iter().find_map(alerts::smoke_alarm);
        events.extend(felt.into_iter().map(Event::Affect));
        events.extend(self.follow_alone());

        let mut actions = self.responses.step(at, &self.affect, self.alone, self.in_call);
        actions.extend(smoke.map(Action::Alert));
        actions.retain(
            |action| !matches!(action, Action::Alert(alert) if self.repeats.is_repeat(alert, at)),
        );
        actions.extend(self.cameras.step(at, self.alone).into_iter().map(Action::Alert));
        events.extend(actions.into_iter().map(|action| Event::Act { at, action }));
    }

    fn follow_alone(&mut self) -> Option<Event> {
        let alone = self.told.unwrap_or(self.inferred.holds());
        if std::mem::replace(&mut self.alone, alone) == alone {
            return None;
        }
        let at = if alone {
            (self.now - self.inferred.deserted()).max(self.alone_changed)
        } else {
            self.now
        };
        self.alone_changed = self.now;
        Some(Event::Alone { at, alone })
    }
}
