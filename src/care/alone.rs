//! Whether the dog is alone, from what the cameras see and hear.

use std::time::Duration;

use crate::affect::{STEP, Views};
use crate::config::care::Presence;
use crate::media::MediaTime;
use crate::perception::Observation;

pub(super) struct Alone {
    alone_after: Duration,
    television_after: Duration,
    /// Time on a lit camera since the last sign of a person. Darkness and outages add none.
    deserted: Duration,
    /// When a person was last seen, or else when watching began.
    person_seen: Option<MediaTime>,
    person_noticed: bool,
}

impl Alone {
    pub fn new(settings: &Presence) -> Self {
        Self {
            alone_after: settings.alone_after.max(STEP),
            television_after: settings.television_after,
            deserted: Duration::ZERO,
            person_seen: None,
            person_noticed: false,
        }
    }

    pub fn observe(&mut self, observation: &Observation) {
        match observation {
            Observation::Sight(sight) if sight.person => {
                (self.person_seen, self.person_noticed) = (Some(sight.at), true);
            }
            Observation::Hearing(hearing) if hearing.speech >= 0.5 => {
                let unseen_for = self.person_seen.map(|seen| hearing.end.since(seen));
                self.person_noticed |= unseen_for.unwrap_or_default() < self.television_after;
            }
            _ => {}
        }
    }

    pub fn step(&mut self, now: MediaTime, views: &Views) {
        if views.live() {
            self.person_seen.get_or_insert(now);
        }
        if std::mem::take(&mut self.person_noticed) || views.person() {
            self.deserted = Duration::ZERO;
        } else if views.lit() {
            self.deserted += STEP;
        }
    }

    pub fn deserted(&self) -> Duration {
        self.deserted
    }

    pub fn holds(&self) -> bool {
        self.deserted >= self.alone_after
    }
}
