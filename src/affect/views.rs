//! What the cameras show now, taken together.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::media::MediaTime;
use crate::perception::{Dog, Sight};

/// How long a sight stands for what a camera shows. Some encoders send a keyframe only every 10 s.
pub(super) const SIGHT_LASTS: Duration = Duration::from_secs(15);
/// Movement below this is noise.
const TWITCH: f32 = 0.02;

#[derive(Clone, Default)]
pub struct View {
    /// The newest, while it still stands.
    pub sight: Option<Sight>,
    saw_dog: Option<MediaTime>,
}

/// The live cameras.
#[derive(Default)]
pub struct Views {
    cameras: BTreeMap<Arc<str>, View>,
    /// When any camera last showed a dog at all, twitching, and moving about.
    pub(super) seen: Option<MediaTime>,
    pub(super) stirred: Option<MediaTime>,
    pub(super) moved: Option<MediaTime>,
}

impl Views {
    pub(super) fn set_live(&mut self, camera: &Arc<str>, live: bool) {
        if live {
            self.cameras.entry(camera.clone()).or_default();
        } else {
            self.cameras.remove(camera);
        }
    }

    pub(super) fn see(&mut self, camera: &str, sight: &Sight) {
        let Some(view) = self.cameras.get_mut(camera) else { return };
        view.sight = Some(sight.clone());
        let at = Some(sight.at);
        for dog in &sight.dogs {
            (view.saw_dog, self.seen) = (at, self.seen.max(at));
            if dog.movement >= TWITCH {
                self.stirred = self.stirred.max(at);
            }
            if dog.movement >= Dog::MOVING || dog.pacing {
                self.moved = self.moved.max(at);
            }
        }
    }

    pub(super) fn forget_stale(&mut self, now: MediaTime) {
        for view in self.cameras.values_mut() {
            view.sight.take_if(|sight| now.since(sight.at) > SIGHT_LASTS);
        }
    }

    /// A live camera's view.
    pub fn get(&self, camera: &str) -> Option<&View> {
        self.cameras.get(camera)
    }

    pub fn live(&self) -> bool {
        !self.cameras.is_empty()
    }

    pub fn lit(&self) -> bool {
        self.sights().any(|sight| !sight.dark)
    }

    pub fn dark(&self) -> bool {
        !self.lit() && self.sights().any(|sight| sight.dark)
    }

    pub fn person(&self) -> bool {
        self.sights().any(|sight| sight.person)
    }

    /// The clearest dog in view.
    pub fn dog(&self) -> Option<&Dog> {
        let clarity = |dog: &Dog| dog.confidence + f32::from(dog.expression.is_some());
        self.sights().flat_map(|sight| &sight.dogs).max_by(|a, b| clarity(a).total_cmp(&clarity(b)))
    }

    /// Whether one camera shows two dogs. Two cameras may well show the same one.
    pub fn has_company(&self) -> bool {
        self.sights().any(|sight| sight.dogs.len() > 1)
    }

    /// Whether the dog has so much as twitched in the `span` before `now`.
    pub fn stirred_within(&self, span: Duration, now: MediaTime) -> bool {
        within(self.stirred, span, now)
    }

    /// The camera that last saw a dog, or else any.
    pub fn camera(&self) -> Option<Arc<str>> {
        self.cameras.iter().rev().max_by_key(|(_, view)| view.saw_dog).map(|(name, _)| name.clone())
    }

    fn sights(&self) -> impl Iterator<Item = &Sight> {
        self.cameras.values().filter_map(|view| view.sight.as_ref())
    }
}

/// Whether something last happened no more than `span` before `now`.
pub(super) fn within(last: Option<MediaTime>, span: Duration, now: MediaTime) -> bool {
    last.is_some_and(|last| now.since(last) <= span)
}
