//! The moods, in the order in which they win.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mood {
    Sick,
    Distressed,
    Angry,
    Bored,
    Happy,
    Relaxed,
    #[default]
    Unseen,
}

impl Mood {
    pub const ALL: [Self; 7] = [
        Self::Sick,
        Self::Distressed,
        Self::Angry,
        Self::Bored,
        Self::Happy,
        Self::Relaxed,
        Self::Unseen,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sick => "sick",
            Self::Distressed => "distressed",
            Self::Angry => "angry",
            Self::Bored => "bored",
            Self::Happy => "happy",
            Self::Relaxed => "relaxed",
            Self::Unseen => "unseen",
        }
    }

    /// An upset dog is never put in a call.
    pub fn is_upset(self) -> bool {
        matches!(self, Self::Sick | Self::Distressed | Self::Angry)
    }
}

impl fmt::Display for Mood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
