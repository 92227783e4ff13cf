//! The `[moods]`, `[presence]` and `[actions]` sections.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::civil::{DateTime, Weekday};
use serde::{Deserialize, Serialize};

use super::{Hours, duration};

const MINUTE: Duration = Duration::from_secs(60);
/// Moods are judged once a second, so a shorter window would let one frame decide.
const MIN_WINDOW: Duration = Duration::from_secs(3);
/// A window is remembered second by second.
const MAX_WINDOW: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Moods {
    pub look_weight: f32,
    pub sound_weight: f32,
    #[serde(with = "duration")]
    pub sick_window: Duration,
    #[serde(with = "duration")]
    pub distressed_window: Duration,
    pub distressed_vocal: f32,
    #[serde(with = "duration")]
    pub angry_window: Duration,
    #[serde(with = "duration")]
    pub bored_window: Duration,
    pub bored_active: f32,
    pub bored_seen: f32,
}

impl Default for Moods {
    fn default() -> Self {
        Self {
            look_weight: 0.7,
            sound_weight: 0.3,
            sick_window: 30 * MINUTE,
            distressed_window: 3 * MINUTE,
            distressed_vocal: 0.3,
            angry_window: MINUTE,
            bored_window: 5 * MINUTE,
            bored_active: 0.6,
            bored_seen: 0.5,
        }
    }
}

impl Moods {
    pub(super) fn check(&self) -> Result<()> {
        for (key, share) in [
            ("look_weight", self.look_weight),
            ("sound_weight", self.sound_weight),
            ("distressed_vocal", self.distressed_vocal),
            ("bored_active", self.bored_active),
            ("bored_seen", self.bored_seen),
        ] {
            ensure!(
                share > 0.0 && share <= 1.0,
                "[moods] {key} is {share}, but must be above 0 and at most 1"
            );
        }
        for (key, window) in [
            ("sick_window", self.sick_window),
            ("distressed_window", self.distressed_window),
            ("angry_window", self.angry_window),
            ("bored_window", self.bored_window),
        ] {
            ensure!(
                (MIN_WINDOW..=MAX_WINDOW).contains(&window),
                "[moods] {key} must be from 3 seconds to 24 hours"
            );
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Presence {
    #[serde(with = "duration")]
    pub alone_after: Duration,
    #[serde(with = "duration")]
    pub television_after: Duration,
    pub away: Vec<Away>,
}

impl Default for Presence {
    fn default() -> Self {
        Self { alone_after: 5 * MINUTE, television_after: 60 * MINUTE, away: Vec::new() }
    }
}

impl Presence {
    /// Whether the schedule has the owner away at this local time, if there is a schedule.
    pub fn scheduled_away(&self, local: DateTime) -> Option<bool> {
        let holds = |away: &Away| {
            (away.days.is_empty() || away.days.iter().any(|day| day.0 == local.weekday()))
                && away.hours.contains(local.time())
        };
        (!self.away.is_empty()).then(|| self.away.iter().any(holds))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Away {
    /// Every day, if empty.
    #[serde(default)]
    days: Vec<Day>,
    hours: Hours,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct Day(Weekday);

impl TryFrom<String> for Day {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let typed = text.trim().to_lowercase();
        Weekday::Monday
            .cycle_forward()
            .take(7)
            .find(|day| typed.len() >= 3 && format!("{day:?}").to_lowercase().starts_with(&typed))
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not a day such as \"mon\" or \"Monday\""))
    }
}

/// What barkline can do about a mood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    Alert,
    Call,
    Soothe,
}

impl Response {
    pub const ALL: [Self; 3] = [Self::Alert, Self::Call, Self::Soothe];

    pub fn name(self) -> &'static str {
        match self {
            Self::Alert => "alert",
            Self::Call => "call",
            Self::Soothe => "soothe",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actions {
    pub sick: Vec<Response>,
    pub distressed: Vec<Response>,
    pub angry: Vec<Response>,
    pub bored: Vec<Response>,
    pub happy: Vec<Response>,
    pub relaxed: Vec<Response>,
    #[serde(with = "duration")]
    pub offer_every: Duration,
    #[serde(with = "duration")]
    pub alert_gap: Duration,
    /// Zero for no such alert.
    #[serde(with = "duration")]
    pub camera_lost_after: Duration,
}

impl Default for Actions {
    fn default() -> Self {
        Self {
            sick: vec![Response::Alert],
            distressed: vec![Response::Alert, Response::Soothe],
            angry: Vec::new(),
            bored: vec![Response::Call, Response::Soothe],
            happy: Vec::new(),
            relaxed: Vec::new(),
            offer_every: 2 * MINUTE,
            alert_gap: 30 * MINUTE,
            camera_lost_after: 2 * MINUTE,
        }
    }
}

impl Actions {
    pub(super) fn check(&self) -> Result<()> {
        for (mood, responses) in
            [("sick", &self.sick), ("distressed", &self.distressed), ("angry", &self.angry)]
        {
            ensure!(
                !responses.contains(&Response::Call),
                "[actions] {mood} cannot have \"call\": an upset dog is never put in a call"
            );
        }
        Ok(())
    }
}
