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
/// The odds that a look must give before it speaks for a new dog, where a cat has lately been seen:
/// a blurred cat is often a fair likeness of a dog. A dog that is already believed needs no more than before.
const ODDS_NEAR_CAT: f32 = 9.0;
/// The same for a new person, always. Blurred furniture and fur get up to about this.
const ODDS_FOR_PERSON: f32 = 3.0;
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
/// A smaller share is an edge that the encoder redrew, not even a twitch.
const TWITCHED: f32 = 0.008;
/// A change that is this many times a subject's size is not its doing, and does not tell where it went.
const MAX_WAKE: f32 = 3.5;
/// The share at which its whole body has moved, and not a head or a tail.
const SHIFTED: f32 = 0.15;
/// Movement for a body that has changed all over, and for each body length a second.
const MOVEMENT_PER_SHARE: f32 = 0.6;
const MOVEMENT_PER_SPEED: f32 = 0.22;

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
    /// The last look showed a cat.
    looked_like_cat: bool,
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
    pub fn new(finding: Finding, cat_about: bool, now: MediaTime) -> Self {
        let verdict = doubted(&finding, cat_about);
        Self {
            kind: finding.kind,
            area: finding.area,
            belief: FIRST_TRUST * verdict,
            verdict,
            looked_like_cat: finding.is_cat,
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
        let share = change.share(self.area) - change.share_outside(self.area);
        let share = if share >= TWITCHED { share } else { 0.0 };
        let shifted = share >= SHIFTED;
        let wake =
            change.around(self.area).filter(|wake| wake.size() <= MAX_WAKE * self.area.size());
        if let Some(moved) = wake.filter(|_| shifted) {
            // The change spans the old place and the new: the subject is at the end that it reached.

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
        self.misses > 0
            || (self.verdict - self.belief).abs() > UNSETTLED
            || (self.verdict >= 0.5) != (self.belief >= 0.5)
    }

    /// Takes the result of a look.
    pub fn update(&mut self, finding: Option<Finding>, cat_about: bool, now: MediaTime) {
        self.verdict = match &finding {
            Some(finding) if self.belief >= 0.5 => finding.confidence,
            Some(finding) => doubted(finding, cat_about),
            None => 0.0,
        };
        self.looked_like_cat = finding.as_ref().is_some_and(|finding| finding.is_cat);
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

    pub fn is_cat(&self) -> bool {
        self.looked_like_cat && !self.is_dog()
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

/// The confidence of a finding that would be news, which must be surer than one that is expected.
fn doubted(finding: &Finding, cat_about: bool) -> f32 {
    let odds = match finding.kind {
        Kind::Person => ODDS_FOR_PERSON,
        Kind::Animal if cat_about => ODDS_NEAR_CAT,
        Kind::Animal => return finding.confidence,
    };
    finding.confidence / (finding.confidence + odds * (1.0 - finding.confidence))
}

#[cfg(test)]
mod tests {
    use super::super::motion::tests::room;
    use super::*;

    const AREA: Area = Area { x0: 0.4, y0: 0.5, x1: 0.6, y1: 0.8 };
    const SIZE: (u32, u32) = (1280, 720);

    /// A track after looks with these confidences, all at time zero.
    fn after(kind: Kind, cat_about: bool, looks: &[f32]) -> Track {
        let finding = |confidence| Finding {
            kind,
            area: AREA,
            confidence,
            is_cat: false,
            features: [].into(),
        };
        let mut track = Track::new(finding(looks[0]), cat_about, MediaTime::ZERO);
        looks[1..]
            .iter()
            .for_each(|&look| track.update(Some(finding(look)), cat_about, MediaTime::ZERO));
        track
    }

    fn stir(track: &mut Track, now: MediaTime) {
        let twitched = room(1, 1.0, |at| AREA.scaled(0.3).holds(at).then_some(10));
        track.follow(&twitched.since(&room(1, 1.0, |_| None), &[]), SIZE, now);
    }

    #[test]
    fn one_odd_look_neither_makes_nor_loses_a_dog() {
        assert!(!after(Kind::Animal, false, &[0.1, 0.1, 0.99]).is_dog());
        assert!(after(Kind::Animal, false, &[0.99, 0.99, 0.99, 0.99, 0.1]).is_dog());
    }

    #[test]
    fn a_fair_likeness_is_looked_at_until_it_is_a_dog_unless_a_cat_is_about() {
        assert!(after(Kind::Animal, false, &[0.6; 3]).is_unsettled());
        assert!(after(Kind::Animal, false, &[0.6; 4]).is_dog());
        assert!(!after(Kind::Animal, true, &[0.85; 20]).is_dog());
        assert!(after(Kind::Animal, true, &[0.99, 0.99, 0.7, 0.7, 0.7]).is_dog());
    }

    #[test]
    fn a_person_who_never_stirs_becomes_a_portrait() {
        let (mut track, later) =
            (after(Kind::Person, false, &[0.99; 2]), MediaTime::ZERO + PORTRAIT_AFTER);
        assert!(track.is_person(false, MediaTime::ZERO) && !track.is_person(false, later));
        stir(&mut track, MediaTime::from_secs(1.0));
        assert!(track.is_person(false, later));
    }

    #[test]
    fn a_still_dog_with_shut_eyes_has_no_expression_until_it_stirs() {
        let (mut track, later) =
            (after(Kind::Animal, false, &[0.99]), MediaTime::ZERO + ASLEEP_AFTER);
        track.reading.face =
            Some(Face { expression: [0.25; 4].into(), eyes_shut: true, votes: Vec::new() });
        assert!(track.dog(SIZE, MediaTime::ZERO).expression.is_some());
        assert!(track.dog(SIZE, later).expression.is_none());
        stir(&mut track, later);
        assert!(track.dog(SIZE, later).expression.is_some());
    }
}
