//! Counting visits to the bowl. It sees that the dog stayed there, not that it ate or drank.

use std::time::Duration;

use crate::media::{Area, MediaTime};
use crate::perception::Sight;

/// The dog's box must cover this much of the bowl.
const COVERED: f32 = 0.3;
/// A dog that passes in front of the bowl is gone sooner.
const STAY: Duration = Duration::from_secs(5);
/// A dog that steps back to chew is on the same visit.
const VISIT_GAP: Duration = Duration::from_secs(60);
/// Some encoders send a keyframe only every 10 s. After longer, the stream was down.
const SIGHT_GAP: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Visits {
    last_sight: Option<MediaTime>,
    /// Since when every sight has had the dog at the bowl, and whether it has stirred there.
    stay: Option<(MediaTime, bool)>,
    /// When the dog was last at the bowl, if that was on a visit that has been counted.
    counted: Option<MediaTime>,
}

impl Visits {
    /// Returns how much longer the bowl has now been watched, and whether this makes a new visit.
    pub fn observe(&mut self, bowl: Area, sight: &Sight) -> (Duration, bool) {
        let now = sight.at;
        let last = std::mem::replace(&mut self.last_sight, (!sight.dark).then_some(now));
        let watched =
            last.map(|last| now.since(last)).filter(|gap| *gap <= SIGHT_GAP && !sight.dark);
        self.counted.take_if(|last| now.since(*last) > VISIT_GAP || now < *last);

        let dog = sight.dogs.iter().find(|dog| bowl.share_in(dog.area) >= COVERED);
        let (since, stirred) = self.stay.filter(|_| watched.is_some()).unwrap_or((now, false));
        // A dog asleep beside its bowl is not visiting it.
        self.stay = dog.map(|dog| (since, stirred || dog.movement > 0.0));
        let visiting = self.stay.is_some_and(|(since, stirred)| {
            self.counted.is_some() || stirred && now.since(since) >= STAY
        });
        let is_new = visiting && self.counted.replace(now).is_none();
        (watched.unwrap_or_default(), is_new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::perception::Dog;

    const BOWL: Area = Area { x0: 0.1, y0: 0.8, x1: 0.2, y1: 0.9 };

    /// A sight every two seconds: `e` eats, `s` sleeps at the bowl, `.` is elsewhere, `d` is dark.
    fn watch(script: &str) -> (u64, usize) {
        let (mut visits, mut watched, mut count) = (Visits::default(), Duration::ZERO, 0);
        for (step, doing) in (0..).zip(script.chars()) {
            let x0 = if doing == '.' { 0.6 } else { 0.1 };
            let dog = Dog {
                area: Area { x0, y0: 0.5, x1: x0 + 0.3, y1: 0.9 },
                confidence: 0.9,
                expression: None,
                too_small: false,
                posture: None,
                eyes_shut: false,
                movement: if doing == 's' { 0.0 } else { 0.1 },
                pacing: false,
                features: None,
            };
            let (at, dark) = (MediaTime::from_millis(step * 2000), doing == 'd');
            let dogs = if dark { Vec::new() } else { vec![dog] };
            let (longer, is_new) =
                visits.observe(BOWL, &Sight { at, dark, dogs, ..Sight::default() });
            watched += longer;
            count += usize::from(is_new);
        }
        (watched.as_secs(), count)
    }

    #[test]
    fn a_meal_with_pauses_is_one_visit_and_a_later_one_another() {
        assert_eq!(watch(".eeeee....eeeee.").1, 1);
        assert_eq!(watch(&format!("eeeee{}eeeee", ".".repeat(40))).1, 2);
    }

    #[test]
    fn passing_by_and_sleeping_there_are_no_visits() {
        assert_eq!(watch("..ee...ee..ee..").1, 0);
        assert_eq!(watch("ssssssssssssss").1, 0);
    }

    #[test]
    fn the_dark_is_not_time_watched() {
        assert_eq!(watch("...ddddd...").0, 8);
    }
}
