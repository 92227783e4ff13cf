//! Holds back calls that may be something else, until there is reason to believe them.
//!
//! A cat, a baby or a hinge can pass for a dog for a moment, and one false bout in the log costs more
//! trust than one missed bark. Once a dog is known to be calling, its fainter calls count as well.

use crate::media::MediaTime;
use crate::perception::{Hearing, Voice};

use super::bouts::BOUT_GAP;

/// One bark or growl with this score is believed. No household sound reached it in cross-validation.
const SURE: f32 = 0.95;

/// The same for a howl or whine, which sirens and babies come closer to.
const SURE_OF_A_CRY: f32 = 0.98;

/// Doubtful calls are believed once their log-odds, times their seconds, add up to this: 11 seconds
/// at a score of 0.8. Quiet whining goes on, and a hinge does not.
const PERSISTENCE: f32 = 15.0;

/// Stretches held at most, so that hours of sound that scores a bare 0.5 cannot fill memory.
const MOST_HELD: usize = 240;

/// What is held, with whatever its holder needs to have back.
pub(super) struct Doubt<T> {
    held: Vec<(T, Hearing)>,
    /// The end of the latest call, and whether that was believed.
    latest: Option<(MediaTime, bool)>,
}

impl<T> Default for Doubt<T> {
    fn default() -> Self {
        Self { held: Vec::new(), latest: None }
    }
}

impl<T> Doubt<T> {
    /// Takes a stretch with a dog in it, and returns those that are now believed, in order.
    pub fn weigh(&mut self, tag: T, hearing: Hearing) -> Vec<(T, Hearing)> {
        let run = self.latest.filter(|(end, _)| hearing.start.since(*end) <= BOUT_GAP);
        if run.is_none() {
            self.held.clear();
        }
        let cry = matches!(hearing.calls.voice(), Some(Voice::Howl | Voice::Whine));
        let sure = hearing.calls.dog >= if cry { SURE_OF_A_CRY } else { SURE };
        let end = hearing.end;
        if self.held.len() == MOST_HELD {
            self.held.remove(0);
        }
        self.held.push((tag, hearing));
        let believed = sure
            || run.is_some_and(|(_, believed)| believed)
            || self.held.iter().map(|(_, held)| evidence(held)).sum::<f32>() >= PERSISTENCE;
        self.latest = Some((end, believed));
        if believed { std::mem::take(&mut self.held) } else { Vec::new() }
    }
}

fn evidence(Hearing { start, end, calls, .. }: &Hearing) -> f32 {
    (calls.dog / (1.0 - calls.dog)).ln() * end.since(*start).as_secs_f32()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::perception::Calls;

    /// The seconds that are believed, of calls given as their second and score.
    fn believed(calls: impl IntoIterator<Item = (u32, f32)>) -> Vec<u32> {
        let mut doubt = Doubt::default();
        let weigh = |(second, dog): (u32, f32)| {
            let [start, end] = [second, second + 1].map(|at| MediaTime::from_secs(at.into()));
            let calls = Calls { dog, whine: dog, ..Calls::default() };
            doubt.weigh(second, Hearing { start, end, calls, ..Hearing::default() })
        };
        calls.into_iter().flat_map(weigh).map(|(second, _)| second).collect()
    }

    #[test]
    fn a_sure_call_vouches_for_its_neighbours_alone() {
        assert_eq!(
            believed([(0, 0.6), (20, 0.6), (22, 0.999), (25, 0.6), (60, 0.6)]),
            [20, 22, 25]
        );
    }

    #[test]
    fn quiet_whining_is_believed_once_it_goes_on() {
        assert!(believed((0..10).map(|call| (call * 4, 0.8))).is_empty());
        assert_eq!(believed((0..12).map(|call| (call * 4, 0.8))).len(), 12);
    }
}
