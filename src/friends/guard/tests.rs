use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::perception::Calls;

/// The camera sends a picture and a piece of sound this often, in milliseconds.
const STEP: u64 = 100;
/// Analysis reports this often.
const VERDICT: u64 = 400;
const OPENS: u64 = 1000;

fn ms(millis: u64) -> MediaTime {
    MediaTime::from_millis(millis)
}

/// What left in a ten-second call, by the time of capture in milliseconds.
#[derive(Default)]
struct Sent {
    pictures: Vec<u64>,
    audible: Vec<u64>,
    silent: Vec<u64>,
    shortest_hold: Option<u64>,
}

/// Runs a call in which analysis reports what `see` and `hear` make of each stretch, or nothing.
fn call(
    see: impl Fn(Sight) -> Option<Sight>,
    hear: impl Fn(Hearing) -> Option<(Hearing, bool)>,
) -> Sent {
    let (mut guard, start, mut sent) = (Guard::new(ms(OPENS)), Instant::now(), Sent::default());
    for at in (0..10_000).step_by(STEP as usize) {
        let now = start + Duration::from_millis(at);
        guard.hold(Piece::Picture { time: ms(at), picture: () }, now);
        guard.hold(Piece::Sound { time: ms(at)..ms(at + STEP), samples: vec![0.5] }, now);
        if at > 0 && at % VERDICT == 0 {
            if let Some(sight) = see(Sight { at: ms(at), ..Sight::default() }) {
                guard.see(&sight);
            }
            let hearing = Hearing { start: ms(at - VERDICT), end: ms(at), ..Hearing::default() };
            if let Some((hearing, echo)) = hear(hearing) {
                guard.hear(&hearing, echo);
            }
        }
        while let Some(piece) = guard.release(now) {
            let (list, time) = match piece {
                Piece::Picture { time, .. } => (&mut sent.pictures, time),
                Piece::Sound { time, samples } if samples == [0.0] => {
                    (&mut sent.silent, time.start)
                }
                Piece::Sound { time, .. } => (&mut sent.audible, time.start),
            };
            list.push(time.millis());
            let held = at - time.millis();
            sent.shortest_hold = Some(sent.shortest_hold.map_or(held, |least| least.min(held)));
        }
    }
    sent
}

fn quiet(hearing: Hearing) -> Option<(Hearing, bool)> {
    Some((hearing, false))
}

/// A call in which the stretch from 4.0 to 4.4 s sounds like `like`.
fn call_hearing(like: Hearing, echo: bool) -> Sent {
    call(Some, |hearing| match hearing.start.millis() {
        4000 => Some((Hearing { start: hearing.start, end: hearing.end, ..like.clone() }, echo)),
        _ => quiet(hearing),
    })
}

fn steps(range: Range<u64>) -> Vec<u64> {
    range.step_by(STEP as usize).collect()
}

#[test]
fn a_calm_call_leaves_whole_a_second_late_from_acceptance_on() {
    let sent = call(Some, quiet);
    assert_eq!(sent.pictures, steps(OPENS..9000));
    assert_eq!(sent.audible, steps(OPENS..9000));
    assert_eq!(sent.shortest_hold, Some(1000));
}

#[test]
fn speech_is_silenced_from_before_it_was_recognised() {
    let sent = call_hearing(Hearing { speech: 0.15, ..Hearing::default() }, false);
    assert_eq!(sent.silent, steps(3400..5400));
    assert_eq!(sent.pictures, steps(OPENS..9000));
}

#[test]
fn howls_whines_and_growls_are_silenced_and_barks_are_not() {
    let dog = Calls { dog: 0.9, ..Calls::default() };
    let silenced = [
        Calls { howl: 0.9, ..dog },
        Calls { whine: 0.9, ..dog },
        Calls { growl: 0.9, ..dog },
        Calls { bark: 0.7, growl: 0.2, ..dog },
    ]
    .map(|calls| call_hearing(Hearing { calls, ..Hearing::default() }, false).silent.len());
    assert_eq!(silenced, [20, 20, 20, 0]);
}

#[test]
fn an_echo_is_not_sent_back() {
    assert_eq!(call_hearing(Hearing::default(), true).silent, steps(3700..4400));
}

#[test]
fn a_person_discards_what_was_held_and_all_that_follows() {
    let sent = call(|sight| Some(Sight { person: sight.at == ms(4000), ..sight }), quiet);
    assert_eq!(sent.pictures, steps(OPENS..3000));
    assert_eq!(sent.audible, steps(OPENS..3000));
    assert!(sent.silent.is_empty());
}

#[test]
fn without_analysis_only_silence_leaves() {
    let sent = call(|_| None, |_| None);
    assert!(sent.pictures.is_empty() && sent.audible.is_empty());
    assert_eq!(sent.silent, steps(OPENS..7000));
}

#[test]
fn a_room_too_dark_to_check_is_not_shown() {
    let sent = call(|sight| Some(Sight { dark: true, ..sight }), quiet);
    assert!(sent.pictures.is_empty() && !sent.audible.is_empty());
}

#[test]
fn a_flood_is_dropped_and_counted() {
    let (mut guard, now) = (Guard::new(MediaTime::ZERO), Instant::now());
    for at in 0..MAX_HELD as u64 + 50 {
        guard.hold(Piece::Picture { time: ms(at), picture: () }, now);
    }
    assert_eq!((guard.held.len(), guard.take_withheld().unchecked), (MAX_HELD, 50));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// Bit `n` of each mask is about the stretch that ends at `n` times [`VERDICT`].
    #[test]
    fn only_what_was_checked_and_harmless_leaves(unseen: u32, unheard: u32, spoken: u32) {
        let spoken = spoken & spoken >> 1 & spoken >> 2;
        let has = |mask: u32, end: u64| mask >> (end / VERDICT) & 1 == 1;
        let sent = call(
            |sight| (!has(unseen, sight.at.millis())).then_some(sight),
            |hearing| {
                let end = hearing.end.millis();
                let speech = if has(spoken, end) { 1.0 } else { 0.0 };
                (!has(unheard, end)).then_some((Hearing { speech, ..hearing }, false))
            },
        );
        for at in sent.audible {
            for moment in [at, at + 300, at + 550] {
                prop_assert!(!has(unheard | spoken, moment + VERDICT), "sound at {at} left");
            }
        }
        for at in sent.pictures {
            let mut later = (at + 300..=at + 1500).filter(|moment| moment % VERDICT == 0);
            prop_assert!(later.any(|moment| !has(unseen, moment)), "the picture at {at} left");
        }
    }
}
