//! When a run of days is worth telling the owner about.

use jiff::civil::Date;

use super::baseline::{MAX_GAP_DAYS, days_between};
use super::{Assessment, Finding};
use crate::affect::Mood;
use crate::care::{Alert, AlertKind};

/// The days that have a score, newest first, unless the newest is too old to speak for `today`.
pub(super) fn recent(days: &[Assessment], today: Date) -> Vec<&Assessment> {
    let mut later = today;
    let follows = |day: &&Assessment| {
        days_between(day.date, std::mem::replace(&mut later, day.date)) <= MAX_GAP_DAYS
    };
    days.iter().rev().filter(|day| day.score.is_some()).take_while(follows).collect()
}

/// Poor health that has lasted: a change from the baseline, or "see a vet" on two days running.
pub(super) struct Spell<'a> {
    pub first_day: Date,
    pub latest: &'a Assessment,
}

impl<'a> Spell<'a> {
    pub fn find(recent: &[&'a Assessment]) -> Option<Self> {
        let poor: Vec<_> = recent.iter().take_while(|day| day.see_vet == Some(true)).collect();
        let (latest, first) = (**poor.first()?, poor.last()?);
        let lasted = poor.len() > 1 || latest.signs.iter().any(Finding::is_lasting_fall);
        lasted.then_some(Self { first_day: first.date, latest })
    }

    /// Why the mood is `sick`. A dog that has always scratched a lot has not fallen ill.
    pub fn ailing(&self) -> Option<String> {
        let fall = self.latest.signs.iter().find(|finding| finding.is_lasting_fall())?;
        Some(format!("a lasting change in its health score. {}", fall.describe()))
    }

    pub fn alert(&self, dog: &str) -> Alert {
        let Assessment { date, score, reasons, .. } = self.latest;
        Alert {
            kind: AlertKind::Mood(Mood::Sick),
            title: format!("{dog} may need a vet"),
            reason: format!(
                "The health score for {} is {} of 10, and this has lasted more than a day. {} This \
                 is a rule of thumb and no diagnosis. The Health page has a record to print for the vet.",
                date.strftime("%-d %B"),
                score.unwrap_or_default(),
                reasons.join(" ")
            ),
            camera: None,
        }
    }
}
