//! Holds back calls that may be something else, until there is reason to believe them.
//!
//! A cat, a baby or a hinge can pass for a dog for a moment, and one false bout in the log costs more
//! trust than one missed bark. Once a dog is known to be calling, its fainter calls count as well.

use crate::media::MediaTime;
use crate::perception::Hearing;

use super::bouts::BOUT_GAP;

/// One call with this score is believed. It was set on the training clips, for about two false bouts
/// in an hour of unbroken household noise.
const SURE: f32 = 0.95;

/// So are doubtful calls that add up to this many seconds: quiet whining goes on, and a hinge does not.
const PERSISTENT_SECONDS: f32 = 8.0;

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
        let (end, sure) = (hearing.end, hearing.calls.dog >= SURE);
        self.held.push((tag, hearing));
        let seconds: f32 =
            self.held.iter().map(|(_, it)| it.end.since(it.start).as_secs_f32()).sum();
        let believed =
            sure || run.is_some_and(|(_, believed)| believed) || seconds >= PERSISTENT_SECONDS;
        self.latest = Some((end, believed));
        if believed { std::mem::take(&mut self.held) } else { Vec::new() }
    }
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
        assert!(believed((0..7).map(|call| (call * 4, 0.6))).is_empty());
        assert_eq!(believed((0..9).map(|call| (call * 4, 0.6))).len(), 9);
    }
}
