//! One animal or person, followed from picture to picture.

use std::time::Duration;

use anyhow::Result;

use super::model::{Bearing, Face, kept_features};
use super::motion::{Change, Thumbnail};
use super::path::Path;
use super::search::Finding;
use super::{Kind, SightModel};
use crate::codec::Picture;
use crate::media::{Area, MediaTime};
use crate::perception::{Dog, Features};

/// How far one look moves belief towards its own verdict: it takes two to overturn a firm one.
const TRUST: f32 = 0.4;
/// Belief after a first look, over that look's confidence. Only a near-certain look is believed
/// alone, since over hours of looks at a cat a few will say dog.
const FIRST_TRUST: f32 = 0.515;
/// A track whose last look is further than this from belief is looked at again, moved or not.
const UNSETTLED: f32 = 0.15;
/// Looks in a row that find nothing before a track is dropped.
const MAX_MISSES: u8 = 3;

/// Between looks at a subject that is on the move.
const MOVING_LOOK: Duration = Duration::from_secs(1);
/// Between looks at one that only stirs.
const STIRRING_LOOK: Duration = Duration::from_secs(3);
/// Between looks at one that has not changed, in case it went in changes too slow to see.
const STILL_LOOK: Duration = Duration::from_secs(60);
/// Between readings of a face, which cost two looks each.
const READING: Duration = Duration::from_secs(2);

/// The share of its area that must change for a subject to have stirred.
const STIRRED: f32 = 0.02;
/// The share at which its whole body has moved, and not a head or a tail.
const SHIFTED: f32 = 0.15;
/// Movement for a body that has changed all over, and for each body length a second.
const MOVEMENT_PER_SHARE: f32 = 0.7;
const MOVEMENT_PER_SPEED: f32 = 0.15;

/// Shut eyes are a blink or a squint until the dog has been still this long.
const ASLEEP_AFTER: Duration = Duration::from_secs(10);
/// A person who has never stirred in this long is a portrait or a coat.
const PORTRAIT_AFTER: Duration = Duration::from_secs(10 * 60);

/// Pixels along the longer side below which a whole dog's face, or a close-up, cannot be read.
const MIN_BODY_PIXELS: f32 = 96.0;
const MIN_FACE_PIXELS: f32 = 48.0;
/// A dog whose highlights are below this level is too dim to read.
const MIN_READABLE_LEVEL: u8 = 36;

pub(super) struct Track {
    pub kind: Kind,
    pub area: Area,
    /// That it is a dog, or a person, from all looks so far.
    pub belief: f32,
    /// The last look's confidence alone.
    pub verdict: f32,
    misses: u8,
    found_at: MediaTime,
    looked_at: MediaTime,
    stirred_at: Option<MediaTime>,
    /// The greatest movement since the last look.
    unrest: f32,
    movement: f32,
    path: Path,
    features: Features,
    reading: Reading,
}

#[derive(Default)]
struct Reading {
    at: Option<MediaTime>,
    bearing: Bearing,
    too_small: bool,
    face: Option<Face>,
}

impl Track {
    pub fn new(finding: Finding, now: MediaTime) -> Self {
        Self {
            kind: finding.kind,
            area: finding.area,
            belief: FIRST_TRUST * finding.confidence,
            verdict: finding.confidence,
            misses: 0,
            found_at: now,
            looked_at: now,
            stirred_at: None,
            unrest: 0.0,
            movement: 0.0,
            path: Path::default(),
            features: finding.features,
            reading: Reading::default(),
        }
    }

    /// Measures its movement in `change`, and goes along with it until the next look.
    pub fn follow(&mut self, change: &Change, size: (u32, u32), now: MediaTime) {
        // What changes everywhere is the camera or the light.
        let share = (change.share(self.area) - change.share_outside(self.area)).max(0.0);
        let shifted = share >= SHIFTED;
        if let Some(moved) = change.around(self.area).filter(|_| shifted) {
            // The change spans the old place and the new: the subject is at the end that it reached.
            let moved = moved.intersection(self.area.scaled(3.0));
            let shift = |low: f32, high: f32| low.min(0.0) + high.max(0.0);
            let (x, y) = self.area.centre();
            let x = x + shift(moved.x0 - self.area.x0, moved.x1 - self.area.x1);
            let y = y + shift(moved.y0 - self.area.y0, moved.y1 - self.area.y1);
            self.area = Area::around((x, y), self.area.width(), self.area.height()).slid_inside();
        }
        let (x, y) = self.area.centre();
        self.path.extend(now, [x * size.0 as f32, y * size.1 as f32]);
        let speed = if shifted { self.path.speed() / self.length(size) } else { 0.0 };
        self.movement = (MOVEMENT_PER_SHARE * share + MOVEMENT_PER_SPEED * speed).min(1.0);
        if share >= STIRRED {
            self.stirred_at = Some(now);
            self.unrest = self.unrest.max(self.movement);
        }
    }

    pub fn is_due(&self, now: MediaTime) -> bool {
        let interval = match self.unrest {
            _ if self.is_unsettled() => MOVING_LOOK,
            unrest if unrest >= MOVEMENT_PER_SHARE * SHIFTED => MOVING_LOOK,
            unrest if unrest > 0.0 => STIRRING_LOOK,
            _ => STILL_LOOK,
        };
        now.since(self.looked_at) >= interval
    }

    pub fn is_unsettled(&self) -> bool {
        self.misses > 0 || (self.verdict - self.belief).abs() > UNSETTLED
    }

    /// Takes the result of a look.
    pub fn update(&mut self, finding: Option<Finding>, now: MediaTime) {
        self.verdict = finding.as_ref().map_or(0.0, |finding| finding.confidence);
        self.belief += TRUST * (self.verdict - self.belief);
        (self.looked_at, self.unrest) = (now, 0.0);
        match finding {
            Some(finding) => {
                (self.area, self.features, self.misses) = (finding.area, finding.features, 0)
            }
            None => self.misses += 1,
        }
    }

    pub fn is_lost(&self) -> bool {
        self.misses >= MAX_MISSES
    }

    pub fn is_dog(&self) -> bool {
        self.kind == Kind::Animal && self.belief >= 0.5
    }

    /// With `at_once`, one look is enough.
    pub fn is_person(&self, at_once: bool, now: MediaTime) -> bool {
        let portrait = self.stirred_at.is_none() && now.since(self.found_at) >= PORTRAIT_AFTER;
        self.kind == Kind::Person
            && !portrait
            && (self.belief >= 0.5 || (at_once && self.verdict >= 0.5))
    }

    /// Reads a dog's posture and face, if this picture was looked at and the last reading is old.
    pub fn read(
        &mut self,
        model: &SightModel,
        picture: &Picture,
        thumbnail: &Thumbnail,
    ) -> Result<()> {
        let now = picture.time;
        if !self.is_dog() || self.looked_at != now || self.misses > 0 {
            return Ok(());
        }
        let bearing = model.bearing(&self.features)?;
        self.reading.bearing = bearing;
        if self.reading.at.is_none_or(|then| now.since(then) >= READING) {
            let least = if bearing.close_up { MIN_FACE_PIXELS } else { MIN_BODY_PIXELS };
            let too_small = self.length(picture.size()) < least;
            let readable = !too_small && thumbnail.highlights(self.area, &[]) >= MIN_READABLE_LEVEL;
            let face = readable.then(|| model.read(picture, self.area)).transpose()?;
            self.reading = Reading { at: Some(now), bearing, too_small, face };
        }
        Ok(())
    }

    pub fn dog(&self, size: (u32, u32), now: MediaTime) -> Dog {
        let face = self.reading.face.as_ref();
        let eyes_shut = face.is_some_and(|face| face.eyes_shut);
        let asleep =
            eyes_shut && now.since(self.stirred_at.unwrap_or(self.found_at)) >= ASLEEP_AFTER;
        Dog {
            area: self.area,
            confidence: self.belief,
            expression: face.filter(|_| !asleep).map(|face| face.expression),
            too_small: self.reading.too_small,
            posture: self.reading.bearing.posture,
            eyes_shut,
            movement: self.movement,
            pacing: self.path.is_pacing(self.length(size)),
            features: Some(kept_features(&self.features, face)),
        }
    }

    /// Its longer side in pixels.
    fn length(&self, size: (u32, u32)) -> f32 {
        let (width, height) = self.area.pixels(size);
        width.max(height)
    }
}
