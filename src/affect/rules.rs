//! The mood rules. They are rules of thumb, not measurements: no public data labels boredom or sickness.

use std::time::Duration;

use super::tally::Tally;
use super::views::within;
use super::{Mood, Views};
use crate::config::care::Moods;
use crate::media::MediaTime;
use crate::perception::{Dog, Expression, Posture, Voice};

pub(super) const NO_STREAM: &str = "no camera is streaming";

/// A mood that holds lasts until its evidence falls to this part of what began it, so that a dog
/// near a threshold does not flap across it.
const HOLD: f32 = 0.6;
/// A dog that slips out of view for less than this keeps its mood.
const GLIMPSE: Duration = Duration::from_secs(20);
/// Standing counts as active only this soon after some movement: posture alone decides nothing.
const STANDS_AWAKE: Duration = Duration::from_secs(30);
/// A pacing dog stops to turn, and that is not rest.
const PAUSE: Duration = Duration::from_secs(2);
/// A bored dog that has not stirred for this part of the window has settled.
const SETTLED: f32 = 0.2;
/// Looks count only when they cover this part of a window: a few frames say little.
const ENOUGH_READ: f32 = 0.1;
/// A sick dog is down for this part of the time that it is seen.
const SICK_DOWN: f32 = 0.8;
/// Whining is still "on and off" through pauses of this part of the window.
const LAMENT_PAUSE: f32 = 0.25;
/// The parts of the window that growls, or angry readings, must fill.
const ANGRY_GROWLS: f32 = 0.1;
const ANGRY_READINGS: f32 = 0.6;
/// Play is this part of its window spent moving briskly with a happy reading.
const PLAY_WINDOW: Duration = Duration::from_secs(15);
const PLAY_SHARE: f32 = 0.2;
/// Barking for longer than this is no longer a greeting.
const SHORT_BOUT: Duration = Duration::from_secs(30);

/// One second, summed up.
pub(super) struct Moment<'a> {
    pub now: MediaTime,
    pub views: &'a Views,
    pub look: Option<Expression>,
    pub reading: Option<Expression>,
    pub bout: Option<(Voice, Duration)>,
    pub ailing: Option<&'a str>,
}

impl Moment<'_> {
    fn seen(&self) -> bool {
        self.views.dog().is_some()
    }

    fn active(&self) -> bool {
        self.views.dog().is_some_and(|dog| {
            dog.movement >= Dog::MOVING
                || within(self.views.moved, PAUSE, self.now)
                || dog.posture == Some(Posture::Up)
                    && self.views.stirred_within(STANDS_AWAKE, self.now)
        })
    }
}

pub(super) struct Rules {
    sick: Sick,
    distressed: Distressed,
    angry: Angry,
    bored: Bored,
    playing: Tally,
    ailing: bool,
}

impl Rules {
    pub fn new(settings: &Moods) -> Self {
        Self {
            sick: Sick::over(settings.sick_window),
            distressed: Distressed::new(settings),
            angry: Angry::over(settings.angry_window),
            bored: Bored::new(settings),
            playing: Tally::over(PLAY_WINDOW),
            ailing: false,
        }
    }

    /// Counts a stretch of the dog's own voice.
    pub fn hear(&mut self, voice: Voice, length: Duration, now: MediaTime) {
        match voice {
            Voice::Growl => self.angry.growls.add(now, length),
            Voice::Bark => self.distressed.vocal.add(now, length),
            Voice::Howl | Voice::Whine => {
                self.distressed.vocal.add(now, length);
                self.sick.lament(now);
            }
        }
    }

    /// The first mood that holds, and why.
    pub fn step(&mut self, moment: &Moment<'_>, current: Mood) -> (Mood, String) {
        let ease = |mood: Mood| if mood == current { HOLD } else { 1.0 };
        let sick = self.sick.step(moment, if self.ailing { 1.0 } else { ease(Mood::Sick) });
        self.ailing = sick.is_none() && moment.ailing.is_some();
        let in_view = relaxed(moment);
        let verdicts = [
            (Mood::Sick, sick),
            (Mood::Distressed, self.distressed.step(moment, ease(Mood::Distressed))),
            (Mood::Angry, self.angry.step(moment, ease(Mood::Angry))),
            // It lasts for days, and must not hide the distress that calls for help now.
            (Mood::Sick, in_view.as_ref().and(moment.ailing).map(String::from)),
            (Mood::Bored, self.bored.step(moment, ease(Mood::Bored))),
            (Mood::Happy, self.happy(moment, ease(Mood::Happy))),
            (Mood::Relaxed, in_view),
        ];
        let first = verdicts.into_iter().find_map(|(mood, reason)| Some((mood, reason?)));
        first.filter(|_| moment.views.live()).unwrap_or_else(|| (Mood::Unseen, unseen(moment)))
    }

    /// Whether a `sick` from the last step rests on the dog's baseline alone.
    pub fn is_ailing(&self) -> bool {
        self.ailing
    }

    fn happy(&mut self, moment: &Moment<'_>, ease: f32) -> Option<String> {
        let lively = moment.views.dog().is_some_and(|dog| dog.movement >= Dog::LIVELY);
        self.playing
            .mark(moment.now, lively && moment.reading.is_some_and(|reading| reading.happy >= 0.5));
        if self.playing.share() >= PLAY_SHARE * ease {
            return Some("lively, and looking happy".into());
        }
        let greeting =
            moment.bout.is_some_and(|(voice, length)| voice == Voice::Bark && length <= SHORT_BOUT);
        greeting.then(|| "a short bout of barking".into())
    }
}

struct Sick {
    window: Duration,
    seen: Tally,
    down: Tally,
    read: Tally,
    sad: Tally,
    /// The first and last of the present run of whines and howls.
    lament: Option<(MediaTime, MediaTime)>,
}

impl Sick {
    fn over(window: Duration) -> Self {
        let tally = || Tally::over(window);
        Self { window, seen: tally(), down: tally(), read: tally(), sad: tally(), lament: None }
    }

    fn lament(&mut self, now: MediaTime) {
        self.lament = Some((self.lament.map_or(now, |(first, _)| first), now));
    }

    fn step(&mut self, moment: &Moment<'_>, ease: f32) -> Option<String> {
        let now = moment.now;
        self.seen.mark(now, moment.seen());
        self.down.mark(now, moment.seen() && !moment.active());
        self.read.mark(now, moment.look.is_some());
        self.sad.mark(now, moment.look.is_some_and(|look| look.sad >= 0.5));
        self.lament.take_if(|(_, last)| now.since(*last) > self.window.mul_f32(LAMENT_PAUSE));
        let lasted = self.lament.map(|(first, last)| last.since(first))?;
        let holds = lasted >= self.window
            && self.seen.share() >= 0.5 * ease
            && self.down.share_of(&self.seen) >= SICK_DOWN * ease
            && self.read.share() >= ENOUGH_READ * ease
            && self.sad.share_of(&self.read) >= 0.5 * ease;
        holds.then(|| {
            format!(
                "down, looking sad, and whining or howling on and off for {}",
                spell_out(lasted)
            )
        })
    }
}

struct Distressed {
    window: Duration,
    threshold: f32,
    vocal: Tally,
}

impl Distressed {
    fn new(settings: &Moods) -> Self {
        let window = settings.distressed_window;
        Self { window, threshold: settings.distressed_vocal, vocal: Tally::over(window) }
    }

    fn step(&mut self, moment: &Moment<'_>, ease: f32) -> Option<String> {
        self.vocal.mark(moment.now, false);
        (self.vocal.share() >= self.threshold * ease).then(|| {
            let (vocal, window) = (spell_out(self.vocal.total()), spell_out(self.window));
            format!("howling, whining or barking for {vocal} of the last {window}")
        })
    }
}

struct Angry {
    window: Duration,
    growls: Tally,
    readings: Tally,
}

impl Angry {
    fn over(window: Duration) -> Self {
        Self { window, growls: Tally::over(window), readings: Tally::over(window) }
    }

    fn step(&mut self, moment: &Moment<'_>, ease: f32) -> Option<String> {
        self.growls.mark(moment.now, false);
        // A dog that has not stirred is at rest, whatever its face suggests.
        let awake = moment.views.stirred_within(self.window, moment.now);
        self.readings
            .mark(moment.now, awake && moment.reading.is_some_and(|reading| reading.angry >= 0.5));
        let (what, tally) = if self.growls.share() >= ANGRY_GROWLS * ease {
            ("growling", &self.growls)
        } else if self.readings.share() >= ANGRY_READINGS * ease {
            ("looking angry", &self.readings)
        } else {
            return None;
        };
        Some(format!(
            "{what} for {} of the last {}",
            spell_out(tally.total()),
            spell_out(self.window)
        ))
    }
}

struct Bored {
    window: Duration,
    min_active: f32,
    min_seen: f32,
    /// Since when cameras have streamed without a break as long as the window.
    watched: Option<(MediaTime, MediaTime)>,
    seen: Tally,
    active: Tally,
    company: Tally,
    read: Tally,
    upset: Tally,
}

impl Bored {
    fn new(settings: &Moods) -> Self {
        let tally = || Tally::over(settings.bored_window);
        Self {
            window: settings.bored_window,
            min_active: settings.bored_active,
            min_seen: settings.bored_seen,
            watched: None,
            seen: tally(),
            active: tally(),
            company: tally(),
            read: tally(),
            upset: tally(),
        }
    }

    fn step(&mut self, moment: &Moment<'_>, ease: f32) -> Option<String> {
        let (now, views) = (moment.now, moment.views);
        self.watched.take_if(|(_, last)| now.since(*last) > self.window);
        if views.live() {
            self.watched = Some((self.watched.map_or(now - super::STEP, |(since, _)| since), now));
        }
        self.seen.mark(now, moment.seen());
        self.active.mark(now, moment.active());
        self.company.mark(now, views.has_company());
        self.read.mark(now, moment.reading.is_some());
        self.upset.mark(
            now,
            moment.reading.is_some_and(|reading| {
                reading.angry.max(reading.sad) > reading.happy.max(reading.relaxed)
            }),
        );
        let active = self.active.share_of(&self.seen);
        let holds = self.watched.is_some_and(|(since, _)| now.since(since) >= self.window)
            && self.seen.share() >= self.min_seen * ease
            && active >= self.min_active * ease
            && views.stirred_within(self.window.mul_f32(SETTLED).max(PAUSE), now)
            && self.company.share_of(&self.seen) * ease < 0.25
            && (self.read.share() < ENOUGH_READ || self.upset.share_of(&self.read) * ease <= 0.5);
        holds.then(|| {
            format!(
                "up or moving for {:.0}% of the time seen in the last {}",
                active * 100.0,
                spell_out(self.window)
            )
        })
    }
}

fn relaxed(moment: &Moment<'_>) -> Option<String> {
    let dog = moment.views.dog();
    if dog.is_none() && (moment.views.dark() || !within(moment.views.seen, GLIMPSE, moment.now)) {
        return None;
    }
    Some(match (dog, moment.bout) {
        (_, Some((voice, _))) => {
            format!("a bout of {}s, too short so far to mean distress", voice.name())
        }
        (None, _) => "just out of view".into(),
        _ if moment.active() => "up and about, not for long enough to be bored".into(),
        (Some(dog), _) if dog.eyes_shut => "asleep".into(),
        _ => "resting".into(),
    })
}

fn unseen(moment: &Moment<'_>) -> String {
    match moment.bout {
        _ if !moment.views.live() => NO_STREAM.into(),
        Some((voice, _)) => format!("a {} was heard, but no dog is in view", voice.name()),
        None if moment.views.dark() => "too dark to see".into(),
        None if moment.views.lit() => "no dog in view".into(),
        None => "no picture".into(),
    }
}

/// A length of time for a sentence: "54 seconds", "3 minutes".
pub fn spell_out(length: Duration) -> String {
    match length.as_secs_f32().round() as u64 {
        1 => "1 second".into(),
        seconds @ ..120 => format!("{seconds} seconds"),
        seconds @ ..7200 => format!("{} minutes", (seconds + 30) / 60),
        seconds => format!("{} hours", (seconds + 1800) / 3600),
    }
}
