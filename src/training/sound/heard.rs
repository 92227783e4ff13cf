//! What the serving code makes of a recording.

use std::sync::Arc;

use anyhow::Result;

use crate::affect::{Affect, EpisodeKind, Event};
use crate::config::care::Moods;
use crate::media::MediaTime;
use crate::perception::hearing::{Extractor, Heads, Listener, RATE};
use crate::perception::{Calls, Hearing, Observation};

pub struct Heard(pub Vec<Hearing>);

impl Heard {
    /// Plays `pieces` one after another, as a single stream.
    pub fn of<'a>(
        pieces: impl IntoIterator<Item = &'a [f32]>,
        extractor: &Extractor,
        heads: &Heads,
    ) -> Result<Self> {
        let (mut listener, mut played, mut hearings) = (Listener::default(), 0, Vec::new());
        for samples in pieces {
            for stretch in
                listener.push(MediaTime::from_secs(played as f64 / f64::from(RATE)), samples)
            {
                hearings.push(heads.hear(extractor, stretch)?);
            }
            played += samples.len();
        }
        hearings.extend(listener.finish().map(|last| heads.hear(extractor, last)).transpose()?);
        Ok(Self(hearings))
    }

    /// The highest of one score.
    pub fn peak(&self, score: impl Fn(&Hearing) -> f32) -> f32 {
        self.0.iter().map(score).fold(0.0, f32::max)
    }

    /// The highest of each score, as `analyze` reports them.
    pub fn calls(&self) -> Calls {
        Calls {
            dog: self.peak(|heard| heard.calls.dog),
            bark: self.peak(|heard| heard.calls.bark),
            growl: self.peak(|heard| heard.calls.growl),
            howl: self.peak(|heard| heard.calls.howl),
            whine: self.peak(|heard| heard.calls.whine),
        }
    }

    pub fn has_dog(&self) -> bool {
        self.calls().voice().is_some()
    }

    pub fn hours(&self) -> f64 {
        self.0.last().map_or(0.0, |last| last.end.secs() / 3600.0)
    }

    /// The bouts of calls that would be logged, as the dog's own or as another's.
    pub fn bouts(&self) -> usize {
        let (mut affect, camera) = (Affect::new(&Moods::default()), Arc::from("microphone"));
        affect.set_live(&camera, true);
        let events = self.0.iter().flat_map(|hearing| {
            affect.observe(&camera, &Observation::Hearing(hearing.clone()));
            affect.step(hearing.end)
        });
        let began = events
            .filter_map(|event| if let Event::Began(it) = event { Some(it.kind) } else { None });
        began.filter(|kind| matches!(kind, EpisodeKind::Sound { .. })).count()
    }
}
