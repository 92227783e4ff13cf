//! What a report is made from, and how the owner's corrections change it.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;

use crate::affect::{Activity, EpisodeKind};
use crate::analysis::Analysis;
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

/// A recording is placed at the Unix epoch.
impl From<&Analysis> for Record {
    fn from(analysis: &Analysis) -> Self {
        let at = |seconds: f64| {
            Timestamp::from_millisecond((seconds * 1000.0) as i64).unwrap_or_default()
        };
        let episodes = (1..).zip(&analysis.episodes).map(|(id, span)| EpisodeRecord {
            id,
            kind: span.kind,
            start: at(span.start),
            end: at(span.end),
            ongoing: false,
            camera: None,
            reason: span.reason.clone(),
            count: span.count,
        });
        let minutes = analysis.minutes.iter();
        let actions = analysis.actions.iter().map(|deed| ActionRecord {
            at: at(deed.at),
            action: deed.action.name().into(),
            reason: deed.reason.clone(),
            outcome: "what barkline would do with the owner away".into(),
        });
        Self {
            span: at(0.0)..at(analysis.seconds),
            episodes: episodes.collect(),
            minutes: minutes
                .map(|m| MinuteRecord { start: at(m.start.secs()), seconds: m.seconds })
                .collect(),
            actions: actions.collect(),
            ..Self::default()
        }
    }
}

impl Record {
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
