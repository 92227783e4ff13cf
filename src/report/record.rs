//! What a report is made from, and how the owner's corrections change it.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;

use crate::affect::{self, Activity, EpisodeKind};
use crate::care;
use crate::media::MediaTime;
use crate::store::clips::Clip;
pub use crate::store::history::Verdict;
use crate::store::history::{ActionRecord, EpisodeRecord, MinuteRecord};

/// Each list is oldest first, and may reach outside `span`.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub span: Range<Timestamp>,
    pub episodes: Vec<EpisodeRecord>,
    pub minutes: Vec<MinuteRecord>,
    pub actions: Vec<ActionRecord>,
    pub clips: Vec<Clip>,
    /// By episode.
    pub corrections: HashMap<i64, Verdict>,
}

/// A minute, placed in seconds from the start of the record.
pub(super) struct Minute {
    pub start: f64,
    /// In the order of [`Activity::ALL`].
    pub seconds: [f64; 6],
}

impl Minute {
    pub fn span(&self) -> Range<f64> {
        self.start..self.start + self.seconds.iter().sum::<f64>()
    }

    pub fn overlap(&self, span: &Range<f64>) -> f64 {
        (self.span().end.min(span.end) - self.start.max(span.start)).max(0.0)
    }
}

impl Record {
    /// From all that a `Carer` made of a file. It starts at the Unix epoch.
    pub fn of_recording(events: &[care::Event], length: Duration) -> Self {
        let wall = |time: MediaTime| Timestamp::UNIX_EPOCH + time.since(MediaTime::ZERO);
        let mut record =
            Self { span: Timestamp::UNIX_EPOCH..wall(MediaTime::ZERO + length), ..Self::default() };
        for (id, event) in (1..).zip(events) {
            match event {
                care::Event::Affect(affect::Event::Ended(episode)) => {
                    record.episodes.push(EpisodeRecord {
                        id,
                        kind: episode.kind,
                        start: wall(episode.start),
                        end: wall(episode.end),
                        ongoing: false,
                        camera: None,
                        reason: episode.reason.clone(),
                        count: episode.count,
                    })
                }
                care::Event::Affect(affect::Event::Minute(minute)) => {
                    record
                        .minutes
                        .push(MinuteRecord { start: wall(minute.start), seconds: minute.seconds });
                }
                care::Event::Act { at, action } => record.actions.push(ActionRecord {
                    at: wall(*at),
                    action: action.response().name().into(),
                    reason: String::new(),
                    outcome: "what barkline would do with the owner away".into(),
                }),
                care::Event::Affect(affect::Event::Began(_)) | care::Event::Alone { .. } => {}
            }
        }
        record.episodes.sort_by_key(|episode| episode.start);
        record
    }

    /// In seconds.
    pub(super) fn length(&self) -> f64 {
        self.offset(self.span.end).max(0.0)
    }

    /// The part of an episode that lies within the record, in seconds from its start.
    pub(super) fn within(&self, episode: &EpisodeRecord) -> Range<f64> {
        let place = |time| self.offset(time).clamp(0.0, self.length());
        place(episode.start)..place(episode.end.max(episode.start))
    }

    /// What the episode was by the owner's word, or `None` if it was nothing of the dog's.
    pub(super) fn true_kind(&self, episode: &EpisodeRecord) -> Option<EpisodeKind> {
        match self.corrections.get(&episode.id) {
            Some(verdict) => EpisodeKind::from_name(&verdict.was, true),
            None => Some(episode.kind),
        }
    }

    /// Vocal time from a bout that was not the dog's goes to what it mostly did in that minute.
    pub(super) fn corrected_minutes(&self) -> Vec<Minute> {
        let is_own_bout = |kind| matches!(kind, Some(EpisodeKind::Sound { own: true, .. }));
        let bouts = self.episodes.iter().filter(|episode| is_own_bout(Some(episode.kind)));
        let (upheld, struck): (Vec<_>, Vec<_>) =
            bouts.partition(|bout| is_own_bout(self.true_kind(bout)));
        let correct = |record: &MinuteRecord| {
            let mut minute =
                Minute { start: self.offset(record.start), seconds: record.seconds.map(f64::from) };
            let heard = |bouts: &[&EpisodeRecord]| -> f64 {
                // A call is counted in the whole second after it.
                let span =
                    |bout: &EpisodeRecord| self.offset(bout.start)..self.offset(bout.end) + 1.0;
                bouts.iter().map(|bout| minute.overlap(&span(bout))).sum()
            };
            let wrong = heard(&struck);
            if wrong > 0.0 {
                let moved =
                    minute.seconds[Activity::Vocal as usize] * wrong / (wrong + heard(&upheld));
                let others = Activity::ALL.into_iter().filter(|other| *other != Activity::Vocal);
                let mostly = others.max_by_key(|other| record.seconds[*other as usize]);
                minute.seconds[Activity::Vocal as usize] -= moved;
                minute.seconds[mostly.unwrap_or(Activity::Unobserved) as usize] += moved;
            }
            minute
        };
        self.minutes.iter().map(correct).collect()
    }

    fn offset(&self, time: Timestamp) -> f64 {
        time.duration_since(self.span.start).as_secs_f64()
    }
}
