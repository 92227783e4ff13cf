//! Sounds that follow closely, grouped into episodes.

use std::sync::Arc;
use std::time::Duration;

use super::{Episode, EpisodeKind, Event, Evidence};
use crate::media::MediaTime;
use crate::perception::Hearing;

/// Sounds closer together than this are one bout: a dog pauses for breath, and an owner wants one
/// entry, not forty.
pub(super) const BOUT_GAP: Duration = Duration::from_secs(8);

/// At most one open bout of each kind.
#[derive(Default)]
pub struct Bouts {
    open: Vec<Episode>,
}

impl Bouts {
    /// Adds a stretch that held a sound of `kind`. `reason` describes a bout that it begins.
    pub fn hear(
        &mut self,
        kind: EpisodeKind,
        camera: &Arc<str>,
        hearing: &Hearing,
        reason: &str,
        events: &mut Vec<Event>,
    ) {
        self.close(hearing.start, events);
        let index = self.open.iter().position(|bout| bout.kind == kind).unwrap_or_else(|| {
            let bout = Episode::begin(kind, hearing.start, Some(camera.clone()), reason.into());
            events.push(Event::Began(bout.clone()));
            self.open.push(bout);
            self.open.len() - 1
        });
        let bout = &mut self.open[index];
        bout.end = bout.end.max(hearing.end);
        bout.count = (bout.count + u32::from(hearing.count)).max(1);
        if let Some(features) = &hearing.features {
            bout.keep(Evidence::Sound(features.clone()));
        }
    }

    /// Ends the bouts that have been silent for long enough at `now`.
    pub fn close(&mut self, now: MediaTime, events: &mut Vec<Event>) {
        events.extend(
            self.open.extract_if(.., |bout| now.since(bout.end) > BOUT_GAP).map(Event::Ended),
        );
    }

    pub fn finish(&mut self, events: &mut Vec<Event>) {
        events.extend(self.open.drain(..).map(Event::Ended));
    }

    pub fn open(&self) -> &[Episode] {
        &self.open
    }
}
