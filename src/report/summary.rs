//! The figures that a trainer asks for.

use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

use super::record::{Minute, Record};
use crate::affect::{Activity, EpisodeKind, Mood};
use crate::perception::Voice;
use crate::store::history::Absence;

/// A dog has settled once it has rested for this many seconds on end. Less is a pause in pacing.
const SETTLED_SECONDS: f64 = 5.0 * 60.0;
/// The share of a minute that must be rest, which leaves room for turning over.
const SETTLED_SHARE: f64 = 0.85;
/// Minutes further apart than this many seconds have a gap in the record between them.
const MAX_GAP: f64 = 5.0;

/// Times are in seconds. Those of first calls and of settling count from the start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub seconds: u32,
    pub first_whine: Option<u32>,
    pub first_bark: Option<u32>,
    pub first_howl: Option<u32>,
    pub settled_after: Option<u32>,
    pub spent: Spent,
    pub barks: u32,
    pub whines: u32,
    pub howls: u32,
    pub growls: u32,
    /// Distressed, or seeming sick.
    pub upset_seconds: u32,
    pub bored_seconds: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Summarised {
    #[serde(flatten)]
    pub absence: Absence,
    pub summary: Summary,
}

/// Seconds spent on each activity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub resting: u32,
    pub moving: u32,
    pub pacing: u32,
    pub vocal: u32,
    pub out_of_view: u32,
    pub unobserved: u32,
}

impl Summary {
    pub fn new(record: &Record) -> Self {
        Self::of(record, &record.corrected_minutes())
    }

    pub(super) fn of(record: &Record, minutes: &[Minute]) -> Self {
        let length = record.length();
        let of_kind = |kind: EpisodeKind| {
            record.episodes.iter().filter(move |episode| record.true_kind(episode) == Some(kind))
        };
        let bouts = |voice| of_kind(EpisodeKind::Sound { voice, own: true });
        let first = |voice| bouts(voice).next().map(|bout| record.within(bout).start as u32);
        let calls = |voice| bouts(voice).map(|bout| bout.count.max(1)).sum();
        let lasted = |mood| {
            let spells = of_kind(EpisodeKind::Mood(mood)).map(|spell| record.within(spell));
            spells.map(|spell| spell.end - spell.start).sum::<f64>().round() as u32
        };
        Self {
            seconds: length.round() as u32,
            first_whine: first(Voice::Whine),
            first_bark: first(Voice::Bark),
            first_howl: first(Voice::Howl),
            settled_after: settled_after(minutes, length),
            spent: Spent::during(0.0..length, minutes),
            barks: calls(Voice::Bark),
            whines: calls(Voice::Whine),
            howls: calls(Voice::Howl),
            growls: calls(Voice::Growl),
            upset_seconds: lasted(Mood::Distressed) + lasted(Mood::Sick),
            bored_seconds: lasted(Mood::Bored),
        }
    }

    /// The first whine, bark or howl.
    pub fn first_call(&self) -> Option<u32> {
        [self.first_whine, self.first_bark, self.first_howl].into_iter().flatten().min()
    }
}

fn settled_after(minutes: &[Minute], length: f64) -> Option<u32> {
    let mut rest: Option<Range<f64>> = None;
    for minute in minutes {
        let span = minute.span();
        let resting = minute.seconds[Activity::Resting as usize]
            >= SETTLED_SHARE * (span.end - span.start)
            && minute.seconds[Activity::Vocal as usize] == 0.0;
        let unbroken = rest.filter(|rest| span.start - rest.end <= MAX_GAP);
        rest = resting
            .then(|| unbroken.map_or(span.start.max(0.0), |rest| rest.start)..span.end.min(length));
        if let Some(rest) =
            rest.as_ref().filter(|rest| rest.end - rest.start >= SETTLED_SECONDS - MAX_GAP)
        {
            return Some(rest.start.round() as u32);
        }
    }
    None
}

impl Spent {
    /// A minute that is partly outside `span` counts in proportion, and time with no record is unobserved.
    pub(super) fn during(span: Range<f64>, minutes: &[Minute]) -> Self {
        let first = minutes.partition_point(|minute| minute.start + 60.0 < span.start);
        let mut seconds = [0.0; 5];
        for minute in minutes[first..].iter().take_while(|minute| minute.start < span.end) {
            let share = minute.overlap(&span) / (minute.span().end - minute.start).max(1.0);
            seconds.iter_mut().zip(minute.seconds).for_each(|(sum, spent)| *sum += spent * share);
        }
        // Minutes overlap after the clock is set back, and still cannot add up to more than all.
        let length = span.end - span.start;
        let scale = (length / seconds.iter().sum::<f64>()).min(1.0);
        // Rounding the running total keeps the parts' sum exact.
        let (mut exact, mut counted) = (0.0, 0);
        let [resting, moving, pacing, vocal, out_of_view] = seconds.map(|spent| {
            exact += spent * scale;
            let before = std::mem::replace(&mut counted, exact.round() as u32);
            counted - before
        });
        let unobserved = (length.round() as u32).saturating_sub(counted);
        Self { resting, moving, pacing, vocal, out_of_view, unobserved }
    }

    /// In the order of [`Activity::ALL`].
    pub fn parts(&self) -> [u32; 6] {
        [self.resting, self.moving, self.pacing, self.vocal, self.out_of_view, self.unobserved]
    }

    pub fn total(&self) -> u32 {
        self.parts().iter().sum()
    }

    pub fn observed(&self) -> u32 {
        self.total() - self.unobserved
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.resting += more.resting;
        self.moving += more.moving;
        self.pacing += more.pacing;
        self.vocal += more.vocal;
        self.out_of_view += more.out_of_view;
        self.unobserved += more.unobserved;
    }
}
