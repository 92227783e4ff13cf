//! When to try something, when to stop, and how it went. Pure: no screen, file or clock.
//!
//! A try with nothing played runs by the very same rules, so that the two can be compared.

use std::time::Duration;

use crate::affect::{Mood, Tally};
use crate::config::soothe::Soothe;
use crate::media::MediaTime;
use crate::store::soothe::Ending;

/// The dog is worse if it calls for this much more of such a window than when the try began.
const VOCAL_WINDOW: Duration = Duration::from_secs(45);
const VOCAL_RISE: f32 = 0.3;
/// A try teaches nothing if the dog was seen or heard for less of it than this.
const OBSERVED: f32 = 0.5;

/// How things stand, on the household's timeline.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glance {
    pub now: MediaTime,
    pub mood: Mood,
    /// The mood is `sick` from the dog's baseline, and not from anything that it is doing.
    pub ailing: bool,
    pub vocal: bool,
    pub alone: bool,
    pub in_call: bool,
    /// Where the dog is.
    pub camera: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Playing,
    Silent,
    /// The owner chose it, so it teaches nothing. Unless it `repeats`, it runs to its own end.
    ByHand {
        repeats: bool,
    },
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub mood: Mood,
    pub length: Duration,
    pub heard: bool,
    pub settled: Option<f32>,
}

struct Running {
    manner: Manner,
    mood: Mood,
    vocal_before: f32,
    length: Duration,
    observed: Duration,
    calm: Duration,
    heard: Duration,
}

pub struct Course {
    length: Duration,
    rest: Duration,
    glance: Glance,
    vocal: Tally,
    /// The mood that is to be soothed for as long as it lasts, and when the next try is due.
    wanted: Option<(Mood, MediaTime)>,
    /// After playing made things worse, or the owner stopped it, nothing starts before this.
    held_until: MediaTime,
    running: Option<Running>,
}

impl Course {
    pub fn new(settings: &Soothe) -> Self {
        Self {
            length: settings.length,
            rest: settings.rest,
            glance: Glance::default(),
            vocal: Tally::over(VOCAL_WINDOW),
            wanted: None,
            held_until: MediaTime::ZERO,
            running: None,
        }
    }

    pub fn glance(&self) -> &Glance {
        &self.glance
    }

    pub fn want(&mut self, mood: Mood) {
        let still = self.glance.mood == mood && self.glance.alone;
        self.wanted = still.then_some((mood, self.glance.now));
    }

    /// The mood to begin a try for now, if any.
    pub fn due(&self) -> Option<Mood> {
        let (mood, at) = self.wanted?;
        let free = self.running.is_none() && !self.glance.in_call;
        (free && self.glance.now >= at.max(self.held_until)).then_some(mood)
    }

    pub fn begin(&mut self, manner: Manner) {
        self.running = Some(Running {
            manner,
            mood: self.glance.mood,
            vocal_before: self.vocal.share(),
            length: Duration::ZERO,
            observed: Duration::ZERO,
            calm: Duration::ZERO,
            heard: Duration::ZERO,
        });
    }

    /// Moves on to `glance`, and says if the try must end. `has_player` is about its screen.
    pub fn see(&mut self, glance: Glance, has_player: bool) -> Option<Ending> {
        let passed = glance.now.since(self.glance.now);
        let when = |holds: bool| if holds { passed } else { Duration::ZERO };
        self.vocal.add(glance.now, when(glance.vocal));
        self.wanted.take_if(|(mood, _)| *mood != glance.mood || !glance.alone);
        self.glance = glance;
        let Glance { mood, ailing, vocal, alone, in_call, .. } = self.glance;

        let running = self.running.as_mut()?;
        running.length += passed;
        running.observed += when(mood != Mood::Unseen);
        running.calm += when((ailing || matches!(mood, Mood::Relaxed | Mood::Happy)) && !vocal);
        running.heard += when(has_player);
        let newly_upset = mood.is_upset() && !ailing && mood != running.mood;
        let by_hand = matches!(running.manner, Manner::ByHand { .. });
        let timed = running.manner != Manner::ByHand { repeats: false };
        [
            (newly_upset || self.vocal.share() >= running.vocal_before + VOCAL_RISE, Ending::Worse),
            (in_call, Ending::Call),
            (!alone && !by_hand, Ending::Company),
            (timed && running.length >= self.length, Ending::Finished),
        ]
        .into_iter()
        .find_map(|(holds, ending)| holds.then_some(ending))
    }

    pub fn end(&mut self, ending: Ending) -> Option<Outcome> {
        let Running { manner, mood, length, observed, calm, heard, .. } = self.running.take()?;
        let after_rest = self.glance.now + self.rest;
        match (manner, ending) {
            // It was cut short so that something could play.
            (Manner::Silent, Ending::Stopped) => {}
            (Manner::Playing | Manner::ByHand { .. }, Ending::Worse | Ending::Stopped) => {
                self.held_until = after_rest
            }
            _ => self.wanted = self.wanted.map(|(mood, _)| (mood, after_rest)),
        }
        let settled = match ending {
            _ if matches!(manner, Manner::ByHand { .. }) => None,
            Ending::Worse => Some(0.0),
            Ending::Finished if observed >= length.mul_f32(OBSERVED) => {
                Some(calm.div_duration_f32(observed))
            }
            _ => None,
        };
        Some(Outcome {
            mood,
            length,
            heard: manner != Manner::Silent && heard > length / 2,
            settled,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::affect::Mood::*;
    use crate::affect::STEP;

    /// Drives a course as the household does, and notes when tries begin and how they end.
    struct Day {
        course: Course,
        manner: Manner,
        has_player: bool,
        began: Vec<u64>,
        ended: Vec<(Ending, Outcome)>,
    }

    impl Day {
        fn new(manner: Manner) -> Self {
            let course = Course::new(&Soothe::default());
            Self { course, manner, has_player: true, began: Vec::new(), ended: Vec::new() }
        }

        fn then(mut self, seconds: u64, glance: Glance) -> Self {
            for _ in 0..seconds {
                let (now, is_new) =
                    (self.course.glance.now + STEP, self.course.glance.mood != glance.mood);
                if let Some(ending) =
                    self.course.see(Glance { now, ..glance.clone() }, self.has_player)
                {
                    self.ended.push((ending, self.course.end(ending).unwrap()));
                }
                if is_new && matches!(glance.mood, Bored | Distressed) {
                    self.course.want(glance.mood);
                }
                if self.course.due().is_some() {
                    self.course.begin(self.manner);
                    self.began.push(now.millis() / 1000);
                }
            }
            self
        }

        fn endings(&self) -> Vec<(Ending, Option<f32>)> {
            self.ended.iter().map(|(ending, outcome)| (*ending, outcome.settled)).collect()
        }
    }

    fn alone(mood: Mood) -> Glance {
        Glance { mood, alone: true, ..Glance::default() }
    }

    #[test]
    fn a_dog_that_settles_is_scored_the_same_with_or_without_anything_played() {
        for manner in [Manner::Playing, Manner::Silent] {
            let day = Day::new(manner).then(76, alone(Bored)).then(900, alone(Relaxed));
            assert_eq!(
                (day.endings(), &day.began[..]),
                (vec![(Ending::Finished, Some(0.75))], &[1][..])
            );
            assert_eq!(day.ended[0].1.heard, manner == Manner::Playing);
        }
    }

    #[test]
    fn a_mood_that_lasts_is_tried_again_after_a_rest() {
        assert_eq!(Day::new(Manner::Playing).then(1300, alone(Distressed)).began, [1, 601, 1201]);
    }

    #[test]
    fn getting_worse_stops_it_and_brings_quiet_unless_nothing_was_playing() {
        let day = |manner| Day::new(manner).then(20, alone(Bored)).then(400, alone(Distressed));
        assert_eq!(day(Manner::Playing).endings(), [(Ending::Worse, Some(0.0))]);
        assert_eq!([day(Manner::Playing).began, day(Manner::Silent).began], [[1, 321], [1, 21]]);
    }

    #[test]
    fn calling_more_than_before_is_worse_and_calling_as_much_is_not() {
        let howling = |mood| Glance { vocal: true, ..alone(mood) };
        let steady =
            Day::new(Manner::Playing).then(54, howling(Relaxed)).then(200, howling(Distressed));
        assert_eq!(steady.endings(), []);
        let rising =
            Day::new(Manner::Playing).then(10, alone(Distressed)).then(20, howling(Distressed));
        assert_eq!(rising.endings(), [(Ending::Worse, Some(0.0))]);
    }

    #[test]
    fn a_call_a_homecoming_or_a_dog_out_of_sight_teaches_nothing() {
        for (then, ending) in [
            (Glance { in_call: true, ..alone(Bored) }, Ending::Call),
            (Glance { alone: false, ..alone(Bored) }, Ending::Company),
            (alone(Unseen), Ending::Finished),
        ] {
            let day = Day::new(Manner::Playing).then(10, alone(Bored)).then(900, then);
            assert_eq!((day.endings(), day.began), (vec![(ending, None)], vec![1]));
        }
    }

    #[test]
    fn a_screen_with_no_player_is_not_heard() {
        let day = Day { has_player: false, ..Day::new(Manner::Playing) }.then(400, alone(Bored));
        assert!(!day.ended[0].1.heard);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn nothing_runs_in_a_call_in_company_or_past_its_length(
            steps in prop::collection::vec((1..400u64, 0..7usize, any::<[bool; 3]>()), 1..12),
        ) {
            let mut day = Day::new(Manner::Playing);
            for (seconds, mood, [alone, in_call, vocal]) in steps {
                day = day.then(seconds, Glance { mood: Mood::ALL[mood], alone, in_call, vocal, ..Glance::default() });
                prop_assert!(day.course.running.is_none() || alone && !in_call);
            }
            for (_, outcome) in day.ended {
                prop_assert!(outcome.length <= Soothe::default().length);
                prop_assert!(outcome.settled.is_none_or(|settled| (0.0..=1.0).contains(&settled)));
            }
        }
    }
}
