//! Readings for a moment, and moods and episodes over time. Pure: no socket, file or clock.
//!
//! Observations from all cameras update the [`Views`] and the dog's voice as they come. Once a
//! second those are summed up as a `Moment`, which the mood rules weigh over their windows.

mod bouts;
mod doubt;
mod episode;
mod fusion;
mod mood;
mod rules;
mod tally;
mod views;
mod voice;

use std::sync::Arc;
use std::time::Duration;

pub use self::bouts::Bouts;
pub use self::episode::{Activity, Episode, EpisodeKind, Event, Evidence, Minute};
pub use self::fusion::{fuse, sound_reading};
pub use self::mood::Mood;
pub use self::rules::spell_out;
use self::rules::{Moment, Rules};
pub use self::tally::Tally;
pub use self::views::{View, Views};
use self::voice::OwnVoice;
use crate::config::care::Moods;
use crate::media::MediaTime;
use crate::perception::{Dog, Expression, Observation, Voice};

/// How often [`Affect::step`] is called.
pub const STEP: Duration = Duration::from_secs(1);

pub struct Affect {
    settings: Moods,
    views: Views,
    voice: OwnVoice,
    rules: Rules,
    mood: Mood,
    reason: String,
    /// The episode of `mood`, from the first step on.
    episode: Option<Episode>,
    reading: Option<Expression>,
    /// Why the dog counts as sick whatever it is doing.
    ailing: Option<String>,
    activity: Activity,
    minute: Minute,
    events: Vec<Event>,
}

impl Affect {
    pub fn new(settings: &Moods) -> Self {
        Self {
            settings: settings.clone(),
            views: Views::default(),
            voice: OwnVoice::default(),
            rules: Rules::new(settings),
            mood: Mood::Unseen,
            reason: rules::NO_STREAM.into(),
            episode: None,
            reading: None,
            ailing: None,
            activity: Activity::Unobserved,
            minute: Minute::default(),
            events: Vec::new(),
        }
    }

    pub fn set_live(&mut self, camera: &Arc<str>, live: bool) {
        self.views.set_live(camera, live);
    }

    /// Makes a dog that is in view `sick` for this reason, unless it is distressed or angry.
    pub fn set_ailing(&mut self, reason: Option<String>) {
        self.ailing = reason;
    }

    /// Whether the mood is `sick` for the reason given to [`Self::set_ailing`] alone.
    pub fn is_ailing(&self) -> bool {
        self.mood == Mood::Sick && self.rules.is_ailing()
    }

    /// Every camera's times must be on the one timeline that [`Self::step`] follows.
    pub fn observe(&mut self, camera: &Arc<str>, observation: &Observation) {
        match observation {
            Observation::Sight(sight) => self.views.see(camera, sight),
            Observation::Hearing(hearing) => self.voice.hear(camera, hearing),
        }
    }

    /// Judges the second that ends at `now`.
    pub fn step(&mut self, now: MediaTime) -> Vec<Event> {
        self.views.forget_stale(now);
        for (voice, length) in self.voice.step(now, &self.views, &mut self.events) {
            self.rules.hear(voice, length, now);
        }
        let dog = self.views.dog();
        let (look, calls) = (dog.and_then(|dog| dog.expression), self.voice.calls(now));
        self.reading = fuse(look, calls.as_ref().and_then(sound_reading), &self.settings);
        let moment = Moment {
            now,
            views: &self.views,
            look,
            reading: self.reading,
            bout: self.voice.bout(),
            ailing: self.ailing.as_deref(),
        };
        let (mood, reason) = self.rules.step(&moment, self.mood);

        self.activity = match dog {
            _ if calls.is_some() => Activity::Vocal,
            Some(dog) if dog.pacing => Activity::Pacing,
            Some(dog) if dog.movement >= Dog::MOVING => Activity::Moving,
            Some(_) => Activity::Resting,
            None if self.views.lit() => Activity::OutOfView,
            None => Activity::Unobserved,
        };
        let features = dog.and_then(|dog| dog.features.clone());
        self.count(now);
        self.follow(mood, reason, now);
        if let Some((episode, features)) = self.episode.as_mut().zip(features) {
            episode.keep(Evidence::Look(features));
        }
        std::mem::take(&mut self.events)
    }

    /// Ends every episode, as when a file or the server stops.
    pub fn finish(&mut self, now: MediaTime) -> Vec<Event> {
        self.voice.finish(&self.views, &mut self.events);
        self.end_mood(now);
        self.end_minute();
        std::mem::take(&mut self.events)
    }

    pub fn mood(&self) -> Mood {
        self.mood
    }

    /// Why that is the mood, as of the last step.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The fused reading at the last step, unless look and sound both abstained.
    pub fn reading(&self) -> Option<Expression> {
        self.reading
    }

    /// The voice of the dog's own bout, if one is going on.
    pub fn sound(&self) -> Option<Voice> {
        self.voice.bout().map(|(voice, _)| voice)
    }

    /// What the dog was doing at the last step.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    pub fn views(&self) -> &Views {
        &self.views
    }

    fn follow(&mut self, mood: Mood, reason: String, now: MediaTime) {
        if mood != self.mood || self.episode.is_none() {
            let start = now - STEP;
            self.end_mood(start);
            let episode =
                Episode::begin(EpisodeKind::Mood(mood), start, self.views.camera(), reason.clone());
            self.events.push(Event::Began(episode.clone()));
            self.episode = Some(episode);
        }
        (self.mood, self.reason) = (mood, reason);
    }

    fn end_mood(&mut self, end: MediaTime) {
        let ended =
            self.episode.take().map(|episode| Episode { end: end.max(episode.start), ..episode });
        self.events.extend(ended.map(Event::Ended));
    }

    fn count(&mut self, now: MediaTime) {
        if self.minute.total() == 0 {
            self.minute.start = now - STEP;
        }
        self.minute.seconds[self.activity as usize] += 1;
        if self.minute.total() == 60 {
            self.end_minute();
        }
    }

    fn end_minute(&mut self) {
        let minute = std::mem::take(&mut self.minute);
        if minute.total() > 0 {
            self.events.push(Event::Minute(minute));
        }
    }
}
