//! A rig that plays scripted observations through a [`Carer`], a day in a fraction of a second.

use std::sync::Arc;

use super::{Action, AlertKind, Carer, Event};
use crate::affect::{self, EpisodeKind, Mood, STEP};
use crate::config::Config;
use crate::config::care::Response;
use crate::media::{Area, MediaTime};
use crate::perception::{Calls, Dog, Expression, Hearing, Observation, Posture, Sight, Voice};

pub const MINUTES: u64 = 60;
pub const HOURS: u64 = 3600;
pub const HAPPY: [f32; 4] = [0.85, 0.05, 0.05, 0.05];
pub const ANGRY: [f32; 4] = [0.05, 0.05, 0.85, 0.05];
pub const SAD: [f32; 4] = [0.05, 0.05, 0.05, 0.85];

/// What is seen and heard for a while.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub sight: Sight,
    pub hearing: Hearing,
    /// The sound fills the first number of seconds in every second number.
    pub rhythm: Option<(u64, u64)>,
}

impl Scene {
    pub fn empty() -> Self {
        Self::default()
    }

    pub fn dark() -> Self {
        Self { sight: Sight { dark: true, ..Sight::default() }, ..Self::default() }
    }

    pub fn dog(posture: Posture, movement: f32) -> Self {
        let dog = Dog {
            area: Area::WHOLE,
            confidence: 0.9,
            expression: None,
            too_small: false,
            posture: Some(posture),
            eyes_shut: false,
            movement,
            pacing: false,
            features: None,
        };
        Self {
            sight: Sight { dogs: vec![dog], dog_confidence: 0.9, ..Sight::default() },
            ..Self::default()
        }
    }

    pub fn asleep() -> Self {
        Self::dog(Posture::Lying, 0.0)
    }

    pub fn walking() -> Self {
        Self::dog(Posture::Up, 0.4)
    }

    pub fn looking(mut self, scores: [f32; 4]) -> Self {
        self.sight.dogs[0].expression = Some(Expression::from(scores));
        self
    }

    pub fn with_second_dog(mut self) -> Self {
        self.sight.dogs.push(self.sight.dogs[0].clone());
        self
    }

    pub fn with_person(mut self) -> Self {
        self.sight.person = true;
        self
    }

    pub fn with_speech(mut self) -> Self {
        self.hearing.speech = 0.9;
        self
    }

    pub fn with(mut self, voice: Voice) -> Self {
        let [bark, growl, howl, whine] =
            Voice::ALL.map(|each| if each == voice { 0.99 } else { 0.0 });
        (self.hearing.calls, self.hearing.count) =
            (Calls { dog: 0.99, bark, growl, howl, whine }, 1);
        self
    }

    pub fn for_seconds_in(mut self, sounding: u64, period: u64) -> Self {
        self.rhythm = Some((sounding, period));
        self
    }
}

pub struct Day {
    pub carer: Carer,
    pub events: Vec<Event>,
    pub cameras: Vec<Arc<str>>,
    /// Seconds between sights.
    pub keyframes: u64,
    now: MediaTime,
}

impl Day {
    /// Whether the dog is alone is left to the cameras.
    pub fn new() -> Self {
        let carer = Carer::new(&Config::default());
        Self {
            carer,
            events: Vec::new(),
            cameras: vec!["hall".into()],
            keyframes: 2,
            now: MediaTime::ZERO,
        }
    }

    pub fn owner_away() -> Self {
        let mut day = Self::new();
        day.carer.set_alone(Some(true));
        day
    }

    pub fn then(mut self, seconds: u64, scene: Scene) -> Self {
        for second in 0..seconds {
            let (start, end) = (self.now, self.now + STEP);
            let sounding = scene.rhythm.is_none_or(|(sounding, period)| second % period < sounding);
            let hearing = if sounding { scene.hearing.clone() } else { Hearing::default() };
            for camera in &self.cameras {
                self.carer.set_live(camera, true);
                if (start.millis() / 1000).is_multiple_of(self.keyframes) {
                    self.carer.observe(
                        camera,
                        &Observation::Sight(Sight { at: start, ..scene.sight.clone() }),
                    );
                }
                self.carer.observe(
                    camera,
                    &Observation::Hearing(Hearing { start, end, ..hearing.clone() }),
                );
            }
            self.now = end;
            self.events.extend(self.carer.advance(end));
        }
        self
    }

    pub fn then_no_stream(mut self, seconds: u64) -> Self {
        self.cameras.iter().for_each(|camera| self.carer.set_live(camera, false));
        self.now += STEP * seconds as u32;
        self.events.extend(self.carer.advance(self.now));
        self
    }

    pub fn finish(mut self) -> Self {
        self.events.extend(self.carer.finish(self.now));
        self
    }

    /// Each episode that has begun.
    pub fn episodes(&self) -> impl Iterator<Item = EpisodeKind> {
        self.events.iter().filter_map(|event| match event {
            Event::Affect(affect::Event::Began(episode)) => Some(episode.kind),
            _ => None,
        })
    }

    pub fn moods(&self) -> Vec<Mood> {
        let mood = |kind| if let EpisodeKind::Mood(mood) = kind { Some(mood) } else { None };
        self.episodes().filter_map(mood).collect()
    }

    pub fn bouts(&self) -> Vec<(Voice, bool)> {
        let bout = |kind| {
            if let EpisodeKind::Sound { voice, own } = kind { Some((voice, own)) } else { None }
        };
        self.episodes().filter_map(bout).collect()
    }

    pub fn actions(&self) -> impl Iterator<Item = (u64, &Action)> {
        self.events.iter().filter_map(|event| match event {
            Event::Act { at, action } => Some((at.millis() / 1000, action)),
            _ => None,
        })
    }

    /// The seconds at which `response` was asked for.
    pub fn times_of(&self, response: Response) -> Vec<u64> {
        self.actions()
            .filter(|(_, action)| action.response() == response)
            .map(|(at, _)| at)
            .collect()
    }

    pub fn alerts(&self) -> Vec<AlertKind> {
        let kind = |(_, action): (u64, &Action)| {
            if let Action::Alert(alert) = action { Some(alert.kind) } else { None }
        };
        self.actions().filter_map(kind).collect()
    }

    pub fn is_alone(&self) -> bool {
        self.carer.situation().alone
    }
}
