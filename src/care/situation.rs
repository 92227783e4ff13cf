//! How things stand at home, as calls, alerts and pages read it.

use serde::{Deserialize, Serialize};

use crate::affect::Mood;
use crate::perception::Voice;

/// What a decision about a call rests on. It never leaves the home.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Situation {
    pub alone: bool,
    pub mood: Mood,
    /// Why that is the mood, in plain words.
    pub reason: String,
    /// The live camera that last saw the dog, or else any live one.
    pub camera: Option<String>,
    pub dog_in_view: bool,
    /// The dog has not stirred lately.
    pub resting: bool,
    /// Some camera shows a person now.
    pub person_seen: bool,
}

/// Who decides whether the dog is alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Home,
    Away,
    /// The schedule if there is one, and otherwise what the cameras see and hear.
    #[default]
    Auto,
}

/// What `barkline status` shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub alone: bool,
    pub presence: Presence,
    pub mood: Mood,
    pub reason: String,
    /// The voice of a bout that is going on.
    pub sound: Option<Voice>,
    /// From 1 to 10, if there is a recent one.
    pub health_score: Option<u8>,
    pub cameras: Vec<CameraStatus>,
    pub call: Option<CallStatus>,
    /// What now prevents a call, in plain words.
    pub call_prevented_by: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraStatus {
    pub name: String,
    pub live: bool,
    pub dog: bool,
    /// Why the picture cannot be read, such as "too dark".
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallStatus {
    pub friend: String,
    /// The camera whose picture is sent, and on whose screen the friend is shown.
    pub camera: String,
}

/// One message to the owner. `care` sends one for an episode, and damps a camera that flaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub kind: AlertKind,
    /// One line, such as "Your dog seems distressed".
    pub title: String,
    /// The evidence, in whole sentences.
    pub reason: String,
    pub camera: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AlertKind {
    Mood(Mood),
    CameraLost,
    CameraBack,
    SmokeAlarm,
    /// A call with a friend who is set to "ask me first" waits for the owner.
    CallRequest,
}
