//! What the day is recorded as: episodes, and how each minute was spent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Mood;
use crate::media::MediaTime;
use crate::perception::{Features, Voice};

/// Samples kept of one episode: enough to learn from, at a few kilobytes each.
const MAX_EVIDENCE: usize = 4;

#[derive(Clone, Debug)]
pub enum Event {
    Began(Episode),
    /// With the `kind` and `start` that it began with.
    Ended(Episode),
    Minute(Minute),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EpisodeKind {
    Mood(Mood),
    /// A bout of calls. It is not the dog's `own` if it came from a television or a neighbour.
    Sound {
        voice: Voice,
        own: bool,
    },
    SmokeAlarm,
}

impl EpisodeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mood(mood) => mood.name(),
            Self::Sound { voice, .. } => voice.name(),
            Self::SmokeAlarm => "smoke-alarm",
        }
    }

    /// The reverse of [`Self::name`] and [`Self::is_own`].
    pub fn from_name(name: &str, own: bool) -> Option<Self> {
        let sounds = Voice::ALL.map(|voice| Self::Sound { voice, own });
        let mut all = Mood::ALL.map(Self::Mood).into_iter().chain(sounds).chain([Self::SmokeAlarm]);
        all.find(|kind| kind.name() == name)
    }

    /// False only for a bout that was not this dog's.
    pub fn is_own(self) -> bool {
        !matches!(self, Self::Sound { own: false, .. })
    }
}

/// As the fields `kind` and `own`, for flattening into an episode.
impl Serialize for EpisodeKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields {
            kind: &'static str,
            own: bool,
        }
        Fields { kind: self.name(), own: self.is_own() }.serialize(serializer)
    }
}

#[derive(Clone, Debug)]
pub struct Episode {
    pub kind: EpisodeKind,
    pub start: MediaTime,
    /// As far as it has gone.
    pub end: MediaTime,
    pub camera: Option<Arc<str>>,
    pub reason: String,
    /// The calls in a bout.
    pub count: u32,
    pub evidence: Vec<Evidence>,
}

impl Episode {
    pub(super) fn begin(
        kind: EpisodeKind,
        start: MediaTime,
        camera: Option<Arc<str>>,
        reason: String,
    ) -> Self {
        Self { kind, start, end: start, camera, reason, count: 0, evidence: Vec::new() }
    }

    pub(super) fn keep(&mut self, evidence: Evidence) {
        let seen = |kept: &Evidence| Arc::ptr_eq(kept.features(), evidence.features());
        if self.evidence.len() < MAX_EVIDENCE && !self.evidence.iter().any(seen) {
            self.evidence.push(evidence);
        }
    }
}

/// What a model made its judgement from, so that the owner's correction can teach it.
#[derive(Clone, Debug)]
pub enum Evidence {
    Look(Features),
    Sound(Features),
}

impl Evidence {
    pub fn features(&self) -> &Features {
        let (Self::Look(features) | Self::Sound(features)) = self;
        features
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Resting,
    Moving,
    Pacing,
    Vocal,
    OutOfView,
    /// No stream, or too dark.
    Unobserved,
}

impl Activity {
    pub const ALL: [Self; 6] =
        [Self::Resting, Self::Moving, Self::Pacing, Self::Vocal, Self::OutOfView, Self::Unobserved];
}

/// Sixty seconds, or fewer at the end of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Minute {
    pub start: MediaTime,
    /// In the order of [`Activity::ALL`].
    pub seconds: [u8; 6],
}

impl Minute {
    pub fn total(&self) -> u8 {
        self.seconds.iter().sum()
    }
}
