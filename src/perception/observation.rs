//! What perception reports. Plain data: the rules in `affect` are tested on these alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::media::{Area, MediaTime};

/// A backbone's output for one crop or sound window, kept so that a correction can teach the heads.
pub type Features = Arc<[f32]>;

#[derive(Clone, Debug)]
pub enum Observation {
    Sight(Sight),
    Hearing(Hearing),
}

impl Observation {
    /// Moves it to another timeline.
    pub fn retime(&mut self, shift: impl Fn(MediaTime) -> MediaTime) {
        match self {
            Self::Sight(sight) => sight.at = shift(sight.at),
            Self::Hearing(hearing) => {
                (hearing.start, hearing.end) = (shift(hearing.start), shift(hearing.end))
            }
        }
    }
}

/// What a camera shows at one moment. One comes with each sampled picture, even if nothing has
/// changed: at least one for each keyframe.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    pub at: MediaTime,
    /// Too dark to tell anything: no dogs or person are reported.
    pub dark: bool,
    /// Dogs in view, the most certain first.
    pub dogs: Vec<Dog>,
    /// The highest confidence that a dog is in view. It is 0.5 or more exactly when `dogs` has one.
    pub dog_confidence: f32,
    pub person: bool,
}

impl Sight {
    /// Why the dog's look cannot be read, if the owner could do something about it.
    pub fn problem(&self) -> Option<&'static str> {
        let too_small = self.dogs.first().is_some_and(|dog| dog.too_small);
        self.dark.then_some("too dark").or(too_small.then_some("too small to read"))
    }
}

#[derive(Clone, Debug)]
pub struct Dog {
    pub area: Area,
    pub confidence: f32,
    /// `None` when the dog is asleep, or too small or dim to read.
    pub expression: Option<Expression>,
    pub too_small: bool,
    /// `None` when unsure.
    pub posture: Option<Posture>,
    pub eyes_shut: bool,
    /// Since the previous sight: 0 for not a twitch, [`Dog::MOVING`] and up for walking about,
    /// [`Dog::LIVELY`] and up for running or jumping, 1 at most.
    pub movement: f32,
    /// Walking to and fro over the same ground.
    pub pacing: bool,
    pub features: Option<Features>,
}

impl Dog {
    pub const MOVING: f32 = 0.2;
    pub const LIVELY: f32 = 0.6;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Posture {
    Lying,
    Up,
}

/// Calibrated scores that sum to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expression {
    pub happy: f32,
    pub relaxed: f32,
    pub angry: f32,
    pub sad: f32,
}

impl Expression {
    pub const NAMES: [&str; 4] = ["happy", "relaxed", "angry", "sad"];

    /// In the order of [`Self::NAMES`].
    pub fn scores(self) -> [f32; 4] {
        [self.happy, self.relaxed, self.angry, self.sad]
    }
}

impl From<[f32; 4]> for Expression {
    fn from([happy, relaxed, angry, sad]: [f32; 4]) -> Self {
        Self { happy, relaxed, angry, sad }
    }
}

/// What was heard from `start` to `end`. Stretches follow each other without overlap, though the
/// window that the model heard may reach further back. In a quiet one all scores are 0.
#[derive(Clone, Debug, Default)]
pub struct Hearing {
    pub start: MediaTime,
    pub end: MediaTime,
    /// Peak level in dB below full scale.
    pub level: f32,
    pub calls: Calls,
    /// Separate calls that began in the stretch.
    pub count: u16,
    /// This and `music` mean yes from 0.5 up.
    pub speech: f32,
    pub music: f32,
    pub smoke_alarm: bool,
    pub features: Option<Features>,
}

/// Scores from 0 to 1. `dog` means yes from 0.5 up; the rest share it out among the voices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    pub dog: f32,
    pub bark: f32,
    pub growl: f32,
    pub howl: f32,
    pub whine: f32,
}

impl Calls {
    pub fn score(&self, voice: Voice) -> f32 {
        match voice {
            Voice::Bark => self.bark,
            Voice::Growl => self.growl,
            Voice::Howl => self.howl,
            Voice::Whine => self.whine,
        }
    }

    /// The likeliest voice, if a dog was heard.
    pub fn voice(&self) -> Option<Voice> {
        let likeliest =
            Voice::ALL.into_iter().max_by(|a, b| self.score(*a).total_cmp(&self.score(*b)));
        likeliest.filter(|_| self.dog >= 0.5)
    }
}

/// A kind of sound that a dog makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Voice {
    Bark,
    Growl,
    Howl,
    Whine,
}

impl Voice {
    pub const ALL: [Self; 4] = [Self::Bark, Self::Growl, Self::Howl, Self::Whine];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bark => "bark",
            Self::Growl => "growl",
            Self::Howl => "howl",
            Self::Whine => "whine",
        }
    }
}
