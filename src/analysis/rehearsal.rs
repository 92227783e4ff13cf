//! What the server would do about a recording, with the owner away and a friend always free.

use std::sync::Arc;

use super::{Analysis, Deed, Span};
use crate::affect;
use crate::care::{Action, Carer, Event};
use crate::config::Config;
use crate::config::friends::Calls;
use crate::media::MediaTime;
use crate::perception::Observation;

pub(super) struct Rehearsal {
    carer: Carer,
    camera: Arc<str>,
    limits: Calls,
    calls: Vec<MediaTime>,
    in_call: bool,
}

impl Rehearsal {
    pub fn new(config: &Config) -> Self {
        let (mut carer, camera) = (Carer::new(config), "file".into());
        carer.set_live(&camera, true);
        carer.set_alone(Some(true));
        Self { carer, camera, limits: config.calls.clone(), calls: Vec::new(), in_call: false }
    }

    pub fn observe(&mut self, observation: &Observation) {
        self.carer.observe(&self.camera, observation);
    }

    pub fn advance(&mut self, now: MediaTime, analysis: &mut Analysis) {
        let events = self.carer.advance(now);
        self.note(events, analysis);
        let over = self.calls.last().is_none_or(|start| now.since(*start) >= self.limits.length);
        self.in_call &= !over && !self.carer.affect().mood().is_upset();
        self.carer.set_in_call(self.in_call);
    }

    pub fn finish(mut self, end: MediaTime, analysis: &mut Analysis) {
        let events = self.carer.finish(end);
        self.note(events, analysis);
    }

    fn note(&mut self, events: Vec<Event>, analysis: &mut Analysis) {
        for event in events {
            match event {
                Event::Affect(affect::Event::Ended(affect::Episode {
                    kind,
                    start,
                    end,
                    reason,
                    count,
                    ..
                })) => {
                    analysis.episodes.push(Span {
                        start: start.secs(),
                        end: end.secs(),
                        kind,
                        reason,
                        count,
                    });
                }
                Event::Affect(affect::Event::Minute(minute)) => analysis.minutes.push(minute),
                Event::Act { at, action } if self.goes_ahead(&action, at) => {
                    analysis.actions.push(Deed {
                        at: at.secs(),
                        action: action.response(),
                        reason: action.reason().into(),
                    });
                }
                _ => {}
            }
        }
    }

    /// A recording has no date, so it counts as one day without quiet hours.
    fn goes_ahead(&mut self, action: &Action, at: MediaTime) -> bool {
        if !matches!(action, Action::Call { .. }) {
            return true;
        }
        let allowed = self.calls.len() < self.limits.per_day as usize
            && self
                .calls
                .last()
                .is_none_or(|last| at.since(*last) >= self.limits.length + self.limits.apart);
        if allowed {
            self.calls.push(at);
            self.in_call = true;
        }
        allowed
    }
}
