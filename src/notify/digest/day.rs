//! A day of the journal in plain words. It counts only the time that the dog was alone.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::affect::{Activity, EpisodeKind, Mood, spell_out};
use crate::config::care::Response;
use crate::perception::Voice;
use crate::store::history::{Absence, ActionRecord, EpisodeRecord, MinuteRecord};

/// Keeps the digest of a bad day short enough for a push notification.
const MAX_LINES: usize = 8;

pub(super) struct Day {
    pub range: Range<Timestamp>,
    pub absences: Vec<Absence>,
    pub minutes: Vec<MinuteRecord>,
    pub episodes: Vec<EpisodeRecord>,
    pub actions: Vec<ActionRecord>,
}

impl Day {
    pub fn title(&self) -> String {
        match self.alone(self.range.clone()) {
            Duration::ZERO => "Your dog's day".into(),
            alone => format!("Your dog's day: {} alone", spell_out(alone)),
        }
    }

    pub fn body(&self, zone: &TimeZone) -> String {
        let clock = |time: Timestamp| zone.to_datetime(time).strftime("%H:%M").to_string();
        let absences = self.absences.iter().map(|absence| {
            let Range { start, end } = self.clip(absence.start..absence.end);
            format!("{} to {}", clock(start), clock(end))
        });
        let alerts = self.actions.iter().filter(|action| action.action == Response::Alert.name());
        let alerts = alerts.map(|alert| format!("{} {}", clock(alert.at), alert.outcome));
        let sections = [
            section("Alone", absences.collect()),
            section("How that time went", self.activities()),
            section("Moods", self.moods()),
            section("Sounds", self.sounds()),
            section("Calls and soothing", self.responses()),
            section("Alerts", alerts.collect()),
        ];
        let opening = if self.absences.is_empty() {
            "barkline recorded no time alone in the last 24 hours."
        } else {
            "The last 24 hours, while your dog was alone."
        };
        let paragraphs = [opening.to_owned()].into_iter().chain(sections.into_iter().flatten());
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }

    fn activities(&self) -> Vec<String> {
        let mut spent = [Duration::ZERO; Activity::ALL.len()];
        for minute in &self.minutes {
            let length = Duration::from_secs(minute.seconds.iter().copied().map(u64::from).sum());
            let share = self.alone(minute.start..minute.start + length).as_secs_f64()
                / length.as_secs_f64().max(1.0);
            for (total, seconds) in spent.iter_mut().zip(minute.seconds) {
                *total += Duration::from_secs(seconds.into()).mul_f64(share);
            }
        }
        // Time with no record at all must not pass for calm.
        spent[Activity::Unobserved as usize] +=
            self.alone(self.range.clone()).saturating_sub(spent.iter().sum());
        lengths(Activity::ALL.map(activity_name).into_iter().zip(spent))
    }

    fn moods(&self) -> Vec<String> {
        lengths(Mood::ALL.into_iter().filter(|mood| *mood != Mood::Unseen).map(|mood| {
            let name =
                if mood == Mood::Sick { "seemed unwell (no diagnosis)" } else { mood.name() };
            (name, self.times_alone(EpisodeKind::Mood(mood)).into_iter().sum())
        }))
    }

    fn sounds(&self) -> Vec<String> {
        let line = |voice: Voice| {
            let bouts = self.times_alone(EpisodeKind::Sound { voice, own: true });
            let length = spell_out(bouts.iter().sum::<Duration>().max(Duration::from_secs(1)));
            match bouts.len() {
                0 => None,
                1 => Some(format!("{}: 1 bout, {length}", voice.name())),
                count => Some(format!("{}: {count} bouts, {length} in all", voice.name())),
            }
        };
        Voice::ALL.into_iter().filter_map(line).collect()
    }

    /// Grouped, since a bored dog's call is offered again every few minutes.
    fn responses(&self) -> Vec<String> {
        let mut counts = BTreeMap::<_, u32>::new();
        for action in self.actions.iter().filter(|action| action.action != Response::Alert.name()) {
            *counts.entry((&action.action, &action.outcome)).or_default() += 1;
        }
        let line = |((action, outcome), count)| match count {
            1 => format!("{action}: {outcome}"),
            _ => format!("{action}, {count} times: {outcome}"),
        };
        counts.into_iter().map(line).collect()
    }

    /// For each episode of `kind` that touches an absence, how long the two overlap.
    fn times_alone(&self, kind: EpisodeKind) -> Vec<Duration> {
        let episodes = self.episodes.iter().filter(|episode| episode.kind == kind);
        let times = episodes.map(|episode| self.alone(episode.start..episode.end));
        times.filter(|time| !time.is_zero()).collect()
    }

    /// How much of `span` lies both in the day and in an absence.
    fn alone(&self, span: Range<Timestamp>) -> Duration {
        let span = self.clip(span);
        let overlap = |absence: &Absence| {
            let length = span.end.min(absence.end).duration_since(span.start.max(absence.start));
            Duration::try_from(length).unwrap_or_default()
        };
        self.absences.iter().map(overlap).sum()
    }

    fn clip(&self, span: Range<Timestamp>) -> Range<Timestamp> {
        span.start.max(self.range.start)..span.end.min(self.range.end)
    }
}

fn activity_name(activity: Activity) -> &'static str {
    match activity {
        Activity::Resting => "resting",
        Activity::Moving => "moving",
        Activity::Pacing => "pacing",
        Activity::Vocal => "vocal",
        Activity::OutOfView => "out of view",
        Activity::Unobserved => "not observed",
    }
}

fn lengths(spent: impl Iterator<Item = (&'static str, Duration)>) -> Vec<String> {
    let spent = spent.filter(|(_, length)| length.as_secs() > 0);
    spent.map(|(name, length)| format!("{name}: {}", spell_out(length))).collect()
}

fn section(heading: &str, mut lines: Vec<String>) -> Option<String> {
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES - 1).len();
        lines.push(format!("and {more} more"));
    }
    (!lines.is_empty()).then(|| format!("{heading}\n- {}", lines.join("\n- ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(hour: u64, minute: u64) -> Timestamp {
        Timestamp::UNIX_EPOCH + Duration::from_secs(hour * 3600 + minute * 60)
    }

    fn episode(kind: EpisodeKind, start: Timestamp, end: Timestamp) -> EpisodeRecord {
        let (camera, reason) = (None, String::new());
        EpisodeRecord { id: 0, kind, start, end, ongoing: false, camera, reason, count: 1 }
    }

    fn action(at: Timestamp, action: Response, outcome: &str) -> ActionRecord {
        let action = action.name().into();
        ActionRecord { at, action, reason: String::new(), outcome: outcome.into() }
    }

    #[test]
    fn a_day_counts_time_alone_and_owns_up_to_what_it_missed() {
        let bark = |own| EpisodeKind::Sound { voice: Voice::Bark, own };
        let resting = |minute| MinuteRecord { start: at(8, minute), seconds: [60, 0, 0, 0, 0, 0] };
        let day = Day {
            range: at(0, 0)..at(24, 0),
            absences: vec![Absence { id: 1, start: at(9, 0), end: at(10, 30), ongoing: false }],
            // From 08:00, with the owner still home, until the record breaks off at 10:00.
            minutes: (0..120).map(resting).collect(),
            episodes: vec![
                episode(EpisodeKind::Mood(Mood::Relaxed), at(8, 0), at(9, 50)),
                episode(EpisodeKind::Mood(Mood::Distressed), at(9, 50), at(10, 0)),
                episode(bark(true), at(8, 30), at(8, 35)),
                episode(bark(false), at(9, 10), at(9, 20)),
                episode(bark(true), at(9, 50), at(9, 53)),
            ],
            actions: vec![
                action(at(9, 30), Response::Call, "nobody was free"),
                action(at(9, 32), Response::Call, "nobody was free"),
                action(at(9, 53), Response::Alert, "Your dog seems distressed"),
            ],
        };
        assert_eq!(day.title(), "Your dog's day: 90 minutes alone");
        assert_eq!(
            day.body(&TimeZone::UTC),
            "The last 24 hours, while your dog was alone.\n\n\
             Alone\n- 09:00 to 10:30\n\n\
             How that time went\n- resting: 60 minutes\n- not observed: 30 minutes\n\n\
             Moods\n- distressed: 10 minutes\n- relaxed: 50 minutes\n\n\
             Sounds\n- bark: 1 bout, 3 minutes\n\n\
             Calls and soothing\n- call, 2 times: nobody was free\n\n\
             Alerts\n- 09:53 Your dog seems distressed"
        );
    }
}
