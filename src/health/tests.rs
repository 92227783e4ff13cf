//! The score, from scripted days.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use jiff::tz::TimeZone;

use super::spell::{self, Spell};
use super::*;
use crate::store::dog::Dog;
use crate::store::health::{CollarDay, Quarter};

const HEALTHY: [f64; 4] = [20.0, 3.0, 45.0, 13.5];

fn nth(day: usize) -> Date {
    date(2026, 3, 1) + (day as i64).days()
}

fn counts(day: usize, [scratches, licks, swallows, sleep]: [f64; 4]) -> CollarDay {
    CollarDay {
        dog: "Rex".into(),
        date: nth(day),
        scratches_per_hour: Some(scratches),
        licks_per_hour: Some(licks),
        swallows_per_hour: Some(swallows),
        sleep_hours: Some(sleep),
        ..CollarDay::default()
    }
}

fn alone(counts: CollarDay) -> Assessment {
    assess_rows(&[&counts]).remove(0)
}

/// Three healthy weeks, and then `days`.
fn after_baseline(days: &[[f64; 4]]) -> Vec<Assessment> {
    let all = [&[HEALTHY; 21], days].concat();
    let rows: Vec<_> =
        all.into_iter().enumerate().map(|(day, values)| counts(day, values)).collect();
    assess_rows(&Vec::from_iter(&rows)).split_off(21)
}

fn verdicts(days: &[Assessment]) -> Vec<bool> {
    days.iter().map(|day| day.see_vet.unwrap()).collect()
}

#[test]
fn one_row_is_scored_by_the_tables_with_its_range_and_reasons() {
    assert_eq!(alone(counts(0, HEALTHY)).score, Some(10));
    let itchy = alone(counts(0, [135.0, 12.0, 45.0, 13.5]));
    assert_eq!((itchy.score, itchy.range, itchy.see_vet), (Some(4), Some([4, 5]), Some(true)));
    assert_eq!(
        itchy.reasons,
        ["Scratching: 135 an hour (often).", "Licking: 12 an hour (sometimes)."]
    );
    for severe in [[350.0, 3.0, 45.0, 13.5], [20.0, 50.0, 45.0, 13.5], [20.0, 3.0, 45.0, 3.5]] {
        assert_eq!(alone(counts(0, severe)).score, Some(3));
    }
}

#[test]
fn size_and_age_shift_the_grades() {
    let short_sleep = counts(0, [20.0, 3.0, 45.0, 9.6]);
    let old_and_large =
        CollarDay { weight_kg: Some(30.0), age_years: Some(9.0), ..short_sleep.clone() };
    assert_eq!([alone(short_sleep).score, alone(old_and_large).score], [Some(8), Some(7)]);
    let thirsty = counts(0, [20.0, 3.0, 80.0, 13.5]);
    let small = CollarDay { weight_kg: Some(4.0), ..thirsty.clone() };
    assert_eq!([alone(thirsty).score, alone(small).score], [Some(8), Some(7)]);
}

#[test]
fn too_little_gives_no_score_unless_it_is_alarming() {
    let only = |scratches| {
        alone(CollarDay {
            dog: "Rex".into(),
            scratches_per_hour: Some(scratches),
            ..Default::default()
        })
    };
    assert_eq!((only(20.0).score, only(20.0).unseen.len()), (None, 3));
    assert_eq!(only(400.0).see_vet, Some(true));
}

#[test]
fn a_collar_worn_for_half_the_day_is_not_lost_sleep() {
    let day = alone(CollarDay { hours_worn: Some(12.0), ..counts(0, [20.0, 3.0, 45.0, 5.0]) });
    assert_eq!((day.score, day.range), (Some(10), Some([8, 10])));
    assert_eq!(day.unseen, ["Sleep: the collar was worn for only 12 hours."]);
}

#[test]
fn a_change_within_the_tables_average_is_flagged_on_its_second_day_until_it_ends() {
    let itchy = [45.0, 3.0, 45.0, 13.5];
    let days = after_baseline(&[itchy, HEALTHY, itchy, itchy, itchy, HEALTHY]);
    assert_eq!(verdicts(&days), [false, false, false, true, true, false]);
    assert_eq!(
        days[4].reasons,
        ["Scratching: 45 an hour (average), above this dog's usual 20 since 24 March."]
    );
}

#[test]
fn less_scratching_is_no_concern() {
    assert_eq!(verdicts(&after_baseline(&[[2.0, 0.0, 45.0, 13.5]; 4])), [false; 4]);
}

#[test]
fn a_dog_that_was_always_itchy_gets_an_alert_but_is_not_ailing() {
    let rows: Vec<_> = (0..20).map(|day| counts(day, [200.0, 3.0, 45.0, 13.5])).collect();
    let days = assess_rows(&Vec::from_iter(&rows));
    assert!(Spell::find(&spell::recent(&days[..1], nth(0))).is_none());
    let spell = Spell::find(&spell::recent(&days, nth(20))).unwrap();
    assert_eq!((spell.first_day, spell.ailing()), (nth(0), None));
    assert!(spell::recent(&days, nth(30)).is_empty());
}

/// Each day is the hours watched, and a factor on a dog that is lively until noon and then sleeps.
fn watched(days: &[(std::ops::Range<i8>, f64)], vocal_from: usize) -> Vec<Assessment> {
    let mut diary = Diary::new(Dog::default(), TimeZone::UTC, Vec::new());
    for (day, (hours, factor)) in days.iter().enumerate() {
        for hour in hours.clone() {
            let active = factor * if hour < 12 { 1200.0 } else { 120.0 };
            let vocal = if day >= vocal_from { 600.0 } else { 0.0 };
            let start = TimeZone::UTC.to_timestamp(nth(day).at(hour, 0, 0, 0)).unwrap();
            diary.add_camera(Quarter { start, sums: [3600.0 - active, active, vocal, 0.0] });
        }
    }
    let mut chart = Chart::default();
    diary.into_days().map(|day| chart.assess(day)).collect()
}

fn fortnight_then(days: &[(std::ops::Range<i8>, f64)]) -> Vec<Assessment> {
    watched(&[&vec![(8..18, 1.0); 14], days].concat(), usize::MAX).split_off(14)
}

#[test]
fn the_camera_gives_no_score_before_it_has_a_baseline_or_from_an_hour() {
    let first = &watched(&[(8..18, 1.0)], usize::MAX)[0];
    assert_eq!(first.score, None);
    assert_eq!(
        first.unseen[1],
        "Rest, activity, vocalising: still learning what is usual (0 of 7 days)."
    );
    let days = fortnight_then(&[(8..9, 1.0), (20..23, 1.0)]);
    assert_eq!([days[0].score, days[1].score], [None, None]);
    assert!(days[0].unseen[1].contains("observed for only 60 minutes"));
    assert!(days[1].unseen[1].contains("not yet known for these hours"));
}

#[test]
fn half_days_are_neither_lost_rest_nor_listlessness() {
    for half in [8..12, 13..18] {
        let days = fortnight_then(&vec![(half, 1.0); 4]);
        assert!(
            days.iter()
                .all(|day| day.score == Some(10)
                    && day.signs.iter().all(|sign| sign.grade.is_none()))
        );
    }
}

#[test]
fn two_listless_days_are_ailing_and_noisy_days_are_not() {
    let days = fortnight_then(&[(8..18, 0.3), (8..18, 0.3)]);
    assert_eq!(verdicts(&days), [false, true]);
    let ailing = Spell::find(&spell::recent(&days, nth(15))).unwrap().ailing().unwrap();
    assert!(ailing.ends_with("below this dog's usual 15.3% since 15 March"), "{ailing}");

    let noisy = watched(&vec![(8..18, 1.0); 18], 14);
    assert_eq!(noisy[17].score, Some(8));
}
