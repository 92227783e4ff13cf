//! How calls went, and so whom to try first and whom to pause. These are rules, not measurements.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::book::Known;
use crate::affect::Mood;
use crate::store::friends::calls::{CallRecord, Ending, Report};

/// Bad calls in a row that pause a friend. One may have been the postman.
const BAD_RUN: usize = 3;

/// After this the friend gets one more call, and is paused again if it goes badly too.
const PAUSE: Duration = Duration::from_hours(7 * 24);

/// A shorter call cannot have done the dog any good.
const LONG_ENOUGH: Duration = Duration::from_secs(30);

/// What a call counts for beside the one after it.
const FADING: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Went {
    Well,
    Unclear,
    Badly,
}

/// Badly if either dog became upset, and well if this one was content afterwards.
pub fn went(call: &CallRecord) -> Went {
    let became_upset = |report: &Report| {
        !report.before.is_upset()
            && (report.during.is_upset() || report.after.is_some_and(Mood::is_upset))
    };
    let content =
        matches!(call.ours.after.unwrap_or(call.ours.during), Mood::Happy | Mood::Relaxed);
    if matches!(call.ending(), Some(Ending::Upset | Ending::FriendUpset))
        || call.theirs.iter().chain([&call.ours]).any(became_upset)
    {
        Went::Badly
    } else if content && call.length() >= LONG_ENOUGH {
        Went::Well
    } else {
        Went::Unclear
    }
}

/// From -1 to 1. A new friend has 0, and so comes before one whose calls went badly.
pub fn score(known: &Known) -> f32 {
    let worth = |went| match went {
        Went::Well => 1.0,
        Went::Unclear => 0.0,
        Went::Badly => -1.0,
    };
    let oldest_first = known.calls.iter().rev().map(|call| worth(went(&call.record)));
    oldest_first.fold(0.0, |score, worth| FADING * score + (1.0 - FADING) * worth)
}

/// Best first. Of equals, the one called longest ago comes first.
pub fn ranked(friends: &[Known]) -> Vec<&Known> {
    let last_call = |known: &Known| known.calls.first().map(|call| call.record.started);
    let mut ranked: Vec<&Known> = friends.iter().collect();
    ranked.sort_by(|a, b| score(b).total_cmp(&score(a)).then(last_call(a).cmp(&last_call(b))));
    ranked
}

pub fn paused_until(known: &Known, now: Timestamp) -> Option<Timestamp> {
    let run = known.calls.get(..BAD_RUN)?;
    let counts_against = |call: &CallRecord| {
        went(call) == Went::Badly && known.friend.resumed.is_none_or(|at| at < call.started)
    };
    let until = run[0].record.last_moment() + PAUSE;
    (now < until && run.iter().all(|call| counts_against(&call.record))).then_some(until)
}

#[cfg(test)]
mod tests {
    use super::Went::{Badly, Unclear, Well};
    use super::*;
    use crate::friends::samples::{NOON, call, known};

    #[test]
    fn a_call_went_badly_if_either_dog_was_upset_by_it() {
        let mut record = call(NOON, Well);
        assert_eq!(went(&record), Well);
        record.theirs = Some(Report { after: Some(Mood::Distressed), ..record.ours });
        assert_eq!(went(&record), Badly);
        record.theirs = None;
        record.ended = Some((NOON + Duration::from_secs(5), Ending::LinkLost));
        assert_eq!(went(&record), Unclear);
    }

    #[test]
    fn the_friend_whose_calls_went_best_lately_comes_first() {
        let friends = [
            known("soured", &[Badly, Well]),
            known("so-so", &[Unclear]),
            known("new", &[]),
            known("mended", &[Well, Badly]),
            known("best", &[Well, Well]),
        ];
        let names: Vec<_> = ranked(&friends).iter().map(|known| &known.friend.name).collect();
        assert_eq!(names, ["best", "mended", "new", "so-so", "soured"]);
    }

    #[test]
    fn three_bad_calls_in_a_row_pause_a_friend_for_a_week_or_until_resumed() {
        assert_eq!(paused_until(&known("Rex", &[Badly, Badly]), NOON), None);
        assert_eq!(paused_until(&known("Rex", &[Badly, Unclear, Badly, Badly]), NOON), None);
        let mut rex = known("Rex", &[Badly, Badly, Badly, Well]);
        assert!(paused_until(&rex, NOON).is_some());
        assert_eq!(paused_until(&rex, NOON + PAUSE), None);
        rex.friend.resumed = Some(NOON);
        assert_eq!(paused_until(&rex, NOON), None);
    }
}
