use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::date;
use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::record::Verdict;
use super::*;
use crate::affect::EpisodeKind;
use crate::store::history::{Absence, EpisodeRecord, MinuteRecord};

const RESTING: [u8; 6] = [60, 0, 0, 0, 0, 0];
const PACING: [u8; 6] = [0, 10, 50, 0, 0, 0];
const HIDDEN: [u8; 6] = [0, 0, 0, 0, 60, 0];
const RESTING_WITH_NOISE: [u8; 6] = [40, 0, 0, 20, 0, 0];

fn at(second: u64) -> Timestamp {
    Timestamp::UNIX_EPOCH + Duration::from_secs(second)
}

/// Runs of like minutes, from the start.
fn record(runs: &[(usize, [u8; 6])]) -> Record {
    let minutes = runs.iter().flat_map(|(count, seconds)| std::iter::repeat_n(*seconds, *count));
    let minutes: Vec<_> = (0..)
        .zip(minutes)
        .map(|(n, seconds)| MinuteRecord { start: at(n * 60), seconds })
        .collect();
    Record { span: at(0)..at(minutes.len() as u64 * 60), minutes, ..Record::default() }
}

fn bout(id: i64, voice: &str, own: bool, start: u64) -> EpisodeRecord {
    let kind = EpisodeKind::from_name(voice, own).unwrap();
    let (start, end, reason) = (at(start), at(start + 20), String::new());
    EpisodeRecord { id, kind, start, end, ongoing: false, camera: None, reason, count: 4 }
}

#[test]
fn a_pause_is_not_settling_and_neither_is_hiding() {
    let day = record(&[(2, PACING), (3, RESTING), (1, PACING), (10, HIDDEN), (5, RESTING)]);
    assert_eq!(Summary::new(&day).settled_after, Some(16 * 60));
    assert_eq!(Summary::new(&record(&[(30, HIDDEN)])).settled_after, None);
}

#[test]
fn time_with_no_record_is_unobserved_and_breaks_a_rest() {
    let mut day = record(&[(10, RESTING)]);
    day.minutes.drain(3..7);
    let summary = Summary::new(&day);
    assert_eq!((summary.spent.resting, summary.spent.unobserved), (360, 240));
    assert_eq!(summary.settled_after, None);
}

#[test]
fn only_the_dogs_own_calls_count_and_the_owner_has_the_last_word() {
    let mut day =
        record(&[(2, RESTING), (1, RESTING_WITH_NOISE), (6, RESTING), (1, RESTING_WITH_NOISE)]);
    day.episodes =
        vec![bout(1, "bark", false, 30), bout(2, "bark", true, 130), bout(3, "howl", true, 550)];
    let before = Summary::new(&day);
    assert_eq!(
        (before.first_bark, before.first_howl, before.first_whine),
        (Some(130), Some(550), None)
    );
    assert_eq!((before.spent.vocal, before.settled_after), (40, Some(180)));

    for (episode, was) in [(2, "television"), (3, "whine")] {
        day.corrections.insert(episode, Verdict { id: episode, was: was.into() });
    }
    let after = Summary::new(&day);
    assert_eq!((after.first_bark, after.first_howl, after.first_whine), (None, None, Some(550)));
    assert_eq!((after.spent.vocal, after.settled_after, after.whines), (20, Some(0), 4));
}

fn summarised(start: u64, day: &Record) -> Summarised {
    let absence = Absence { id: 1, start: at(start), end: at(start + 600), ongoing: false };
    Summarised { absence, summary: Summary::new(day) }
}

#[test]
fn a_day_with_nothing_observed_has_no_figures() {
    let absences = [
        summarised(3600, &record(&[(2, PACING), (8, RESTING)])),
        summarised(7200, &record(&[(3, PACING), (1, RESTING_WITH_NOISE), (6, RESTING)])),
        summarised(86_400, &record(&[(10, [0, 0, 0, 0, 0, 60])])),
    ];
    let days = trends::periods(&absences, &TimeZone::UTC, date(1970, 1, 2), 1).unwrap();
    let [.., watched, blind] = &days[..] else { panic!("too few days") };
    assert_eq!((watched.absences, watched.settled_after), (2, Some(180)));
    assert_eq!(watched.vocal_seconds_per_hour, Some(60.0));
    assert_eq!((blind.absences, blind.vocal_seconds_per_hour), (1, None));
}

#[test]
fn a_name_like_a_formula_stays_text() {
    let absences = [summarised(0, &record(&[(10, RESTING)]))];
    for (name, cell) in [("=1+1", "'=1+1,"), (" @x", "' @x,"), ("a,\"b", "\"a,\"\"b\",")] {
        let file =
            String::from_utf8(csv::absences(name, &absences, &TimeZone::UTC).unwrap()).unwrap();
        assert!(file.lines().nth(1).unwrap().starts_with(cell), "{file}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), cases: 64, ..Default::default() })]

    #[test]
    fn the_shares_always_add_up_to_the_absence(
        minutes in prop::collection::vec((0..90u64, prop::array::uniform6(0..=10u8)), 0..200),
        start in 0..500u64,
        length in 0..20_000u64,
    ) {
        let mut clock = 0;
        let minutes = minutes.into_iter().map(|(gap, seconds)| {
            clock += gap;
            MinuteRecord { start: at(clock), seconds }
        });
        let report = Report::new(Record { span: at(start)..at(start + length), minutes: minutes.collect(), ..Record::default() });
        prop_assert_eq!(u64::from(report.summary.spent.total()), length);
        prop_assert_eq!(report.slices.iter().map(|slice| u64::from(slice.spent.total())).sum::<u64>(), length);
    }
}
