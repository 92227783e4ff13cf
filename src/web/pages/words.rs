//! Figures and names as the pages write them.

use crate::affect::{EpisodeKind, Mood};
use crate::perception::Voice;

/// In the order of [`crate::affect::Activity::ALL`]: the class in `report.css`, and the name.
pub const ACTIVITIES: [(&str, &str); 6] = [
    ("resting", "Resting"),
    ("moving", "Moving"),
    ("pacing", "Pacing"),
    ("vocal", "Vocal"),
    ("out-of-view", "Out of view"),
    ("unobserved", "Unobserved"),
];

/// A cause or a reason, with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut chars = text.trim_end_matches('.').chars();
    chars
        .next()
        .map(|first| format!("{}{}.", first.to_uppercase(), chars.as_str()))
        .unwrap_or_default()
}

/// As "45 s", "3 min 20 s", "14 min" or "2 h 5 min".
pub fn length(seconds: u32) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, 0, s) => format!("{s} s"),
        (0, m @ ..10, s @ 1..) => format!("{m} min {s} s"),
        (0, m, _) => format!("{m} min"),
        (h @ ..100, m @ 1.., _) => format!("{h} h {m} min"),
        (h, ..) => format!("{h} h"),
    }
}

pub fn percent(part: u32, whole: u32) -> String {
    match 100.0 * f64::from(part) / f64::from(whole.max(1)) {
        share if 0.0 < share && share < 1.0 => "<1%".into(),
        share => format!("{share:.0}%"),
    }
}

pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or_default() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

pub fn title(kind: EpisodeKind) -> &'static str {
    match kind {
        EpisodeKind::Mood(Mood::Sick) => "Seemed unwell",
        EpisodeKind::Mood(Mood::Distressed) => "Distressed",
        EpisodeKind::Mood(Mood::Angry) => "Angry",
        EpisodeKind::Mood(Mood::Bored) => "Bored",
        EpisodeKind::Mood(Mood::Happy) => "Happy",
        EpisodeKind::Mood(Mood::Relaxed) => "Relaxed",
        EpisodeKind::Mood(Mood::Unseen) => "Not seen",
        EpisodeKind::Sound { own: false, .. } => "Another dog, or a television",
        EpisodeKind::Sound { voice: Voice::Bark, .. } => "Barking",
        EpisodeKind::Sound { voice: Voice::Growl, .. } => "Growling",
        EpisodeKind::Sound { voice: Voice::Howl, .. } => "Howling",
        EpisodeKind::Sound { voice: Voice::Whine, .. } => "Whining",
        EpisodeKind::SmokeAlarm => "Smoke alarm",
    }
}
