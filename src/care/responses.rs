//! The table from moods to actions.

use super::{Alert, alerts};
use crate::affect::{Affect, Mood};
use crate::config::care::{Actions, Response};
use crate::media::MediaTime;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Offer a call to the friends.
    Call {
        reason: String,
    },
    Soothe {
        mood: Mood,
        reason: String,
    },
    Alert(Alert),
}

impl Action {
    pub fn response(&self) -> Response {
        match self {
            Self::Call { .. } => Response::Call,
            Self::Soothe { .. } => Response::Soothe,
            Self::Alert(_) => Response::Alert,
        }
    }

    pub fn reason(&self) -> &str {
        let (Self::Call { reason }
        | Self::Soothe { reason, .. }
        | Self::Alert(Alert { reason, .. })) = self;
        reason
    }
}

pub(super) struct Responses {
    table: Actions,
    next_offer: MediaTime,
    /// The mood that has been soothed since it began.
    soothed: Option<Mood>,
}

impl Responses {
    pub fn new(table: &Actions) -> Self {
        Self { table: table.clone(), next_offer: MediaTime::ZERO, soothed: None }
    }

    /// An alert comes at every step at which it is warranted: the caller drops the repeats.
    pub fn step(
        &mut self,
        now: MediaTime,
        affect: &Affect,
        alone: bool,
        in_call: bool,
    ) -> Vec<Action> {
        let mood = affect.mood();
        self.soothed.take_if(|soothed| *soothed != mood || !alone);
        let wanted: &[Response] = match mood {
            _ if !alone => &[],
            Mood::Sick => &self.table.sick,
            Mood::Distressed => &self.table.distressed,
            Mood::Angry => &self.table.angry,
            Mood::Bored => &self.table.bored,
            Mood::Happy => &self.table.happy,
            Mood::Relaxed => &self.table.relaxed,
            Mood::Unseen => &[],
        };
        let mut actions = Vec::new();
        let reason = || format!("{mood}: {}", affect.reason());
        // Whoever found the dog ailing has told the owner, once for all the days that it lasts.
        if wanted.contains(&Response::Alert) && !affect.is_ailing() {
            actions.push(Action::Alert(alerts::mood(affect)));
        }
        if in_call {
            self.next_offer = now + self.table.offer_every;
        } else if wanted.contains(&Response::Call) && now >= self.next_offer {
            self.next_offer = now + self.table.offer_every;
            actions.push(Action::Call { reason: reason() });
        } else if wanted.contains(&Response::Soothe) && self.soothed.replace(mood).is_none() {
            actions.push(Action::Soothe { mood, reason: reason() });
        }
        actions
    }
}
