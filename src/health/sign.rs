//! The things that are followed from day to day.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sign {
    /// This and the next two are counts an hour, from a collar.
    Scratching,
    Licking,
    Swallowing,
    /// Hours a day, from a collar.
    Sleep,
    /// The active share of the time that a collar's accelerometer recorded.
    Motion,
    /// This and the next are shares of the time that a camera saw the dog.
    Rest,
    Activity,
    /// The share of the time observed.
    Vocalising,
    /// Visits for each hour that the bowl was in view.
    Bowl,
}

/// A scale on which a sign varies about as much on a high day as on a low one.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// The logarithm of the value plus this, which keeps a step from 1 to 2 from being a doubling.
    Log(f64),
    /// The same for what a share lacks of the whole.
    LogOfRemainder(f64),
    /// For counts of rare events.
    Root,
}

impl Sign {
    pub const COLLAR: [Self; 4] = [Self::Scratching, Self::Licking, Self::Swallowing, Self::Sleep];

    pub fn name(self) -> &'static str {
        match self {
            Self::Scratching => "scratching",
            Self::Licking => "licking",
            Self::Swallowing => "swallowing",
            Self::Sleep => "sleep",
            Self::Motion => "motion",
            Self::Rest => "rest",
            Self::Activity => "activity",
            Self::Vocalising => "vocalising",
            Self::Bowl => "bowl",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Scratching => "Scratching",
            Self::Licking => "Licking",
            Self::Swallowing => "Swallowing",
            Self::Sleep => "Sleep",
            Self::Motion => "Collar activity",
            Self::Rest => "Rest",
            Self::Activity => "Activity",
            Self::Vocalising => "Vocalising",
            Self::Bowl => "Bowl visits",
        }
    }

    /// A value as people read it, to go before [`Self::unit`].
    pub fn figure(self, value: f64) -> String {
        let tenths = |value: f64| (value * 10.0).round() / 10.0;
        match self {
            Self::Motion | Self::Rest | Self::Activity | Self::Vocalising => {
                format!("{}%", tenths(value * 100.0))
            }
            Self::Bowl => format!("{value:.2}"),
            _ => tenths(value).to_string(),
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Scratching | Self::Licking | Self::Swallowing | Self::Bowl => "an hour",
            Self::Sleep => "hours",
            Self::Motion => "of the time recorded",
            Self::Rest | Self::Activity => "of the time seen",
            Self::Vocalising => "of the time observed",
        }
    }

    /// Whether a rise, or a fall, can mean illness. Rest and activity mirror each other, so each
    /// counts one way only.
    pub(super) fn worries(self, rising: bool) -> bool {
        match self {
            Self::Scratching | Self::Licking | Self::Vocalising => rising,
            Self::Rest | Self::Activity => !rising,
            Self::Swallowing | Self::Sleep | Self::Motion | Self::Bowl => true,
        }
    }

    /// With the least spread allowed on it, so that a very regular dog is not flagged for a trifle.
    pub(super) fn scale(self) -> (Scale, f64) {
        match self {
            Self::Scratching => (Scale::Log(5.0), 0.12),
            Self::Licking => (Scale::Log(2.0), 0.12),
            Self::Swallowing => (Scale::Log(3.0), 0.09),
            Self::Sleep => (Scale::Log(0.5), 0.05),
            Self::Motion | Self::Activity => (Scale::Log(0.01), 0.12),
            Self::Rest => (Scale::LogOfRemainder(0.05), 0.15),
            Self::Vocalising => (Scale::Root, 0.03),
            Self::Bowl => (Scale::Root, 0.12),
        }
    }
}

impl Scale {
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Log(offset) => (value + offset).ln(),
            Self::LogOfRemainder(offset) => -(1.0 + offset - value).ln(),
            Self::Root => value.sqrt(),
        }
    }

    pub fn undo(self, scaled: f64) -> f64 {
        match self {
            Self::Log(offset) => (scaled.exp() - offset).max(0.0),
            Self::LogOfRemainder(offset) => (1.0 + offset - (-scaled).exp()).clamp(0.0, 1.0),
            Self::Root => scaled.max(0.0).powi(2),
        }
    }
}
