//! Follows the dog through a call: when to turn the sound on, when to hang up, and how it went.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::affect::Mood;
use crate::care::Situation;
use crate::store::friends::calls::{Ending, Origin, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Chime, and fade the friend's sound in.
    SoundOn,
    HangUp(Ending),
}

/// The owner may place a call that no rule would, so it is changes that end one: a dog that
/// becomes upset, a dog that was there and has left.
pub struct Conduct {
    origin: Origin,
    out_of_view: Duration,
    before: Mood,
    mood: Mood,
    alone: bool,
    checked: Instant,
    dog_seen: Option<Instant>,
    sound_on: bool,
    spent: HashMap<Mood, Duration>,
}

impl Conduct {
    pub fn new(origin: Origin, out_of_view: Duration, at_start: &Situation, now: Instant) -> Self {
        Self {
            origin,
            out_of_view,
            before: at_start.mood,
            mood: at_start.mood,
            alone: at_start.alone || origin != Origin::Owner,
            checked: now,
            dog_seen: (origin != Origin::Owner).then_some(now),
            sound_on: false,
            spent: HashMap::new(),
        }
    }

    pub fn follow(&mut self, situation: &Situation, now: Instant) -> Option<Cue> {
        let since = now - std::mem::replace(&mut self.checked, now);
        let earlier_mood = std::mem::replace(&mut self.mood, situation.mood);
        let was_alone = std::mem::replace(&mut self.alone, situation.alone);
        *self.spent.entry(earlier_mood).or_default() += since;
        if situation.dog_in_view {
            self.dog_seen = Some(now);
        }
        let overruled = self.origin == Origin::Owner && earlier_mood == self.mood;
        let asleep = self.origin == Origin::Friend && situation.resting;
        if situation.person_seen {
            Some(Cue::HangUp(Ending::PersonSeen))
        } else if was_alone && !situation.alone {
            Some(Cue::HangUp(Ending::SomeoneHome))
        } else if self.mood.is_upset() && !overruled {
            Some(Cue::HangUp(Ending::Upset))
        } else if self.dog_seen.is_some_and(|seen| now - seen > self.out_of_view) {
            Some(Cue::HangUp(Ending::DogLeft))
        } else if !self.sound_on && !asleep {
            self.sound_on = true;
            Some(Cue::SoundOn)
        } else {
            None
        }
    }

    /// The mood during the call is the one that lasted longest, unless it ended on an upset one.
    pub fn report(&self, barks: u32) -> Report {
        let longest = Mood::ALL.into_iter().max_by_key(|mood| self.spent.get(mood));
        let settled = !self.mood.is_upset() && !self.spent.is_empty();
        let during = longest.filter(|_| settled).unwrap_or(self.mood);
        Report { before: self.before, during, after: None, barks }
    }
}

#[cfg(test)]
mod tests {
    use super::Cue::{HangUp, SoundOn};
    use super::*;
    use crate::friends::samples::bored_and_alone as calm;

    /// The cues and the report, given a situation every 15 seconds.
    fn follow(origin: Origin, situations: &[Situation]) -> (Vec<Option<Cue>>, Report) {
        let start = Instant::now();
        let mut conduct = Conduct::new(origin, Duration::from_secs(20), &situations[0], start);
        let cue = |(situation, step): (_, u64)| {
            conduct.follow(situation, start + Duration::from_secs(15 * step))
        };
        (situations.iter().zip(0..).map(cue).collect(), conduct.report(0))
    }

    fn feeling(mood: Mood) -> Situation {
        Situation { mood, ..calm() }
    }

    #[test]
    fn distress_anger_a_person_or_a_homecoming_ends_any_call() {
        let endings = [
            (feeling(Mood::Distressed), Ending::Upset),
            (feeling(Mood::Angry), Ending::Upset),
            (Situation { person_seen: true, ..calm() }, Ending::PersonSeen),
            (Situation { alone: false, ..calm() }, Ending::SomeoneHome),
        ];
        for (situation, ending) in endings {
            for origin in [Origin::Automatic, Origin::Owner, Origin::Friend] {
                let (cues, _) = follow(origin, &[calm(), situation.clone()]);
                assert_eq!(cues, [Some(SoundOn), Some(HangUp(ending))]);
            }
        }
    }

    #[test]
    fn a_dog_may_step_out_of_view_but_not_leave() {
        let gone = || Situation { dog_in_view: false, ..calm() };
        let (cues, _) = follow(Origin::Automatic, &[calm(), gone(), calm(), gone(), gone()]);
        assert_eq!(cues[1..], [None, None, None, Some(HangUp(Ending::DogLeft))]);
    }

    #[test]
    fn the_owner_may_call_from_home_with_an_upset_dog_out_of_view() {
        let odd = Situation { alone: false, dog_in_view: false, ..feeling(Mood::Distressed) };
        let (cues, _) = follow(Origin::Owner, &[odd.clone(), odd.clone(), odd]);
        assert_eq!(cues, [Some(SoundOn), None, None]);
    }

    #[test]
    fn a_resting_dog_hears_nothing_until_it_stirs() {
        let resting = || Situation { resting: true, ..feeling(Mood::Relaxed) };
        let (cues, _) = follow(Origin::Friend, &[resting(), resting(), calm(), resting()]);
        assert_eq!(cues, [None, None, Some(SoundOn), None]);
    }

    #[test]
    fn the_report_has_the_longest_mood_or_the_upset_one() {
        let mut moods = vec![Mood::Bored, Mood::Happy, Mood::Happy, Mood::Relaxed];
        let report = |moods: &[Mood]| {
            let situations: Vec<_> = moods.iter().copied().map(feeling).collect();
            let (_, report) = follow(Origin::Automatic, &situations);
            (report.before, report.during)
        };
        assert_eq!(report(&moods), (Mood::Bored, Mood::Happy));
        moods.push(Mood::Angry);
        assert_eq!(report(&moods), (Mood::Bored, Mood::Angry));
    }
}
