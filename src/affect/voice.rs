//! Which of the calls heard are this dog's own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::doubt::Doubt;
use super::views::{SIGHT_LASTS, within};
use super::{Bouts, EpisodeKind, Event, Views};
use crate::media::MediaTime;
use crate::perception::{Calls, Hearing, Voice};

/// A dog that twitched this shortly before a bark may have made it.
const STIR_LEAD: Duration = Duration::from_secs(5);
/// The end of a howl sounds like a whine, and the end of a bark like a growl.
const TAIL: Duration = Duration::from_millis(500);
/// How long a call colours the fused reading.
const CALL_LASTS: Duration = Duration::from_secs(2);

const NOT_STIRRED: &str = "taken for another dog's, since this one did not stir";

#[derive(Default)]
pub(super) struct OwnVoice {
    /// Stretches with a dog or an alarm in them, in order. A bark beside a still dog waits here
    /// for the next sight, which tells whether the dog moved.
    waiting: VecDeque<(Arc<str>, Hearing)>,
    /// Where the last such stretch ended, so that two microphones do not count one sound twice.
    heard_until: MediaTime,
    doubt: Doubt<Arc<str>>,
    /// Where the last bark or howl that was another dog's ended.
    last_other: Option<MediaTime>,
    last_own: Option<(MediaTime, Calls)>,
    bouts: Bouts,
}

impl OwnVoice {
    pub fn hear(&mut self, camera: &Arc<str>, hearing: &Hearing) {
        if (hearing.calls.voice().is_some() || hearing.smoke_alarm)
            && hearing.end > self.heard_until
        {
            let start = hearing.start.max(self.heard_until);
            self.heard_until = hearing.end;
            let (camera, hearing) = (camera.clone(), Hearing { start, ..hearing.clone() });
            if hearing.smoke_alarm {
                self.waiting.push_back((camera, hearing));
            } else {
                self.waiting.extend(self.doubt.weigh(camera, hearing));
            }
        }
    }

    /// Returns the voice and length of each stretch newly found to be the dog's.
    pub fn step(
        &mut self,
        now: MediaTime,
        views: &Views,
        events: &mut Vec<Event>,
    ) -> Vec<(Voice, Duration)> {
        let mut own = Vec::new();
        while let Some((camera, hearing)) = self.waiting.pop_front() {
            if awaits_sight(&hearing, views) && now.since(hearing.end) <= SIGHT_LASTS {
                self.waiting.push_front((camera, hearing));
                break;
            }
            own.extend(self.settle(&camera, &hearing, views, events));
        }
        self.bouts.close(self.waiting.front().map_or(now, |(_, next)| next.start), events);
        own
    }

    pub fn finish(&mut self, views: &Views, events: &mut Vec<Event>) {
        while let Some((camera, hearing)) = self.waiting.pop_front() {
            self.settle(&camera, &hearing, views, events);
        }
        self.bouts.finish(events);
    }

    /// The dog's own calls, if it has just made some.
    pub fn calls(&self, now: MediaTime) -> Option<Calls> {
        self.last_own.filter(|(at, _)| now.since(*at) < CALL_LASTS).map(|(_, calls)| calls)
    }

    /// The voice and length of the dog's latest bout, if that is still going on.
    pub fn bout(&self) -> Option<(Voice, Duration)> {
        let own = self.bouts.open().iter().filter_map(|bout| match bout.kind {
            EpisodeKind::Sound { voice, own: true } => Some((voice, bout)),
            _ => None,
        });
        own.max_by_key(|(_, bout)| bout.end)
            .map(|(voice, bout)| (voice, bout.end.since(bout.start)))
    }

    fn settle(
        &mut self,
        camera: &Arc<str>,
        hearing: &Hearing,
        views: &Views,
        events: &mut Vec<Event>,
    ) -> Option<(Voice, Duration)> {
        if hearing.smoke_alarm {
            self.bouts.hear(
                EpisodeKind::SmokeAlarm,
                camera,
                hearing,
                "beeping in a smoke alarm's pattern",
                events,
            );
            return None;
        }
        let voice = hearing.calls.voice()?;
        let (own, reason) = match voice {
            Voice::Bark | Voice::Howl if lay_still(hearing, views) => {
                self.last_other = Some(hearing.end);
                (false, NOT_STIRRED)
            }
            _ if within(self.last_other, TAIL, hearing.start) && lay_still(hearing, views) => {
                (false, NOT_STIRRED)
            }
            Voice::Whine | Voice::Growl if hearing.speech.max(hearing.music) >= 0.5 => {
                (false, "taken for a television, since speech or music came with it")
            }
            _ if views.dog().is_some() => (true, "heard with the dog in view"),
            _ => (true, "heard with the dog out of view"),
        };
        self.bouts.hear(EpisodeKind::Sound { voice, own }, camera, hearing, reason, events);
        own.then(|| {
            self.last_own = Some((hearing.end, hearing.calls));
            (voice, hearing.end.since(hearing.start))
        })
    }
}

fn lay_still(hearing: &Hearing, views: &Views) -> bool {
    views.dog().is_some() && !within(views.stirred, STIR_LEAD, hearing.start)
}

fn awaits_sight(hearing: &Hearing, views: &Views) -> bool {
    !hearing.smoke_alarm
        && matches!(hearing.calls.voice(), Some(Voice::Bark | Voice::Howl))
        && lay_still(hearing, views)
        && views.seen < Some(hearing.end)
}
