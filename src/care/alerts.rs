//! When the owner is told, and in what words.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Alert, AlertKind};
use crate::affect::{self, Affect, EpisodeKind, Mood, spell_out};
use crate::media::MediaTime;

pub(super) fn mood(affect: &Affect) -> Alert {
    let (mood, evidence) = (affect.mood(), affect.reason());
    let (seems, caveat) = match mood {
        Mood::Sick => {
            ("unwell", " This is a rule of thumb and no diagnosis. If in doubt, ask a vet.")
        }
        _ => (mood.name(), ""),
    };
    Alert {
        kind: AlertKind::Mood(mood),
        title: format!("Your dog seems {seems}"),
        reason: format!("What barkline noticed: {evidence}.{caveat}"),
        camera: affect.views().camera().map(|camera| camera.to_string()),
    }
}

pub(super) fn smoke_alarm(event: &affect::Event) -> Option<Alert> {
    let affect::Event::Began(episode) = event else { return None };
    (episode.kind == EpisodeKind::SmokeAlarm).then(|| Alert {
        kind: AlertKind::SmokeAlarm,
        title: "A smoke alarm may be sounding at home".into(),
        reason:
            "barkline heard beeping in a smoke alarm's pattern. It is no safety device: it can \
                 miss an alarm, or take another sound for one."
                .into(),
        camera: episode.camera.as_deref().map(String::from),
    })
}

/// Keeps to one message for a cause that lasts, or that comes back within `gap` of ending.
pub(super) struct Repeats {
    gap: Duration,
    last_warranted: Vec<(AlertKind, MediaTime)>,
}

impl Repeats {
    pub fn new(gap: Duration) -> Self {
        Self { gap: gap.max(affect::STEP), last_warranted: Vec::new() }
    }

    pub fn is_repeat(&mut self, alert: &Alert, now: MediaTime) -> bool {
        self.last_warranted.retain(|(_, at)| now.since(*at) <= self.gap);
        if alert.kind == AlertKind::Mood(Mood::Sick) {
            // Sickness that eases into mere distress is no news.
            self.renew(AlertKind::Mood(Mood::Distressed), now);
        }
        self.renew(alert.kind, now)
    }

    fn renew(&mut self, kind: AlertKind, now: MediaTime) -> bool {
        let known = self.last_warranted.extract_if(.., |(known, _)| *known == kind).count() > 0;
        self.last_warranted.push((kind, now));
        known
    }
}

/// Tells of a camera that stops while the dog is alone, and of its return.
pub(super) struct CameraWatch {
    /// How long a camera must stay down to be lost, and stay up to be back.
    patience: Duration,
    cameras: BTreeMap<Arc<str>, Camera>,
}

struct Camera {
    live: bool,
    since: MediaTime,
    reported_lost: bool,
}

impl CameraWatch {
    pub fn new(patience: Duration) -> Self {
        Self { patience, cameras: BTreeMap::new() }
    }

    pub fn set_live(&mut self, name: &Arc<str>, live: bool, now: MediaTime) {
        match self.cameras.get_mut(name) {
            Some(camera) if camera.live != live => (camera.live, camera.since) = (live, now),
            None if live && !self.patience.is_zero() => {
                self.cameras
                    .insert(name.clone(), Camera { live, since: now, reported_lost: false });
            }
            _ => {}
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.cameras.remove(name);
    }

    pub fn step(&mut self, now: MediaTime, alone: bool) -> Vec<Alert> {
        let mut alerts = Vec::new();
        self.cameras.retain(|name, camera| {
            if now.since(camera.since) < self.patience || camera.live != camera.reported_lost {
                return true;
            }
            if !camera.live && !alone {
                // Whoever is at home switched it off.
                return false;
            }
            camera.reported_lost = !camera.live;
            let (kind, title, sent) = match camera.live {
                true => (
                    AlertKind::CameraBack,
                    format!("The camera {name} is back"),
                    "has streamed again",
                ),
                false => (
                    AlertKind::CameraLost,
                    format!("The camera {name} has stopped"),
                    "has sent nothing",
                ),
            };
            let reason = format!("The camera {name} {sent} for {}.", spell_out(self.patience));
            alerts.push(Alert { kind, title, reason, camera: Some(name.to_string()) });
            true
        });
        alerts
    }
}
