//! Each rule as a scenario. The observations are scripted: these test the rules, not perception.

use proptest::prelude::*;

use super::scenario::*;
use super::{Action, AlertKind, Event};
use crate::affect::Mood::*;
use crate::affect::{self, Activity, EpisodeKind};
use crate::config::care::Response;
use crate::media::MediaTime;
use crate::perception::Posture;
use crate::perception::Voice::{self, *};

fn whimpering() -> Scene {
    Scene::asleep().with(Whine).for_seconds_in(3, 90)
}

#[test]
fn a_sleeping_dog_is_not_bored() {
    let day = Day::new().then(8 * HOURS, Scene::asleep());
    assert_eq!(day.moods(), [Relaxed]);
    assert_eq!(day.actions().count(), 0);
}

#[test]
fn posture_and_face_alone_decide_nothing() {
    let day = Day::owner_away().then(HOURS, Scene::dog(Posture::Up, 0.0).looking(ANGRY));
    assert_eq!(day.moods(), [Relaxed]);
}

#[test]
fn a_panting_pacer_is_bored_after_five_minutes_and_offers_every_two() {
    let day = Day::new().then(10 * MINUTES, Scene::walking().looking(HAPPY));
    assert_eq!(day.moods(), [Relaxed, Bored]);
    assert_eq!(day.times_of(Response::Call), [300, 420, 540]);
    assert_eq!(day.times_of(Response::Soothe), [301]);
}

#[test]
fn boredom_ends_soon_after_the_dog_settles() {
    let day = Day::new().then(6 * MINUTES, Scene::walking()).then(65, Scene::asleep());
    assert_eq!(day.moods(), [Relaxed, Bored, Relaxed]);
}

#[test]
fn a_dog_near_the_threshold_does_not_flap() {
    let mut day = Day::new().then(5 * MINUTES, Scene::walking());
    for rest in [20, 30, 26, 34].repeat(10) {
        day = day.then(rest, Scene::asleep()).then(30, Scene::walking());
    }
    assert_eq!(day.moods(), [Relaxed, Bored]);
}

#[test]
fn a_sad_pacer_two_dogs_and_a_glimpsed_dog_are_not_bored() {
    let glimpsed =
        (0..10).fold(Day::new(), |day, _| day.then(20, Scene::walking()).then(40, Scene::empty()));
    let sad = Day::new().then(HOURS, Scene::walking().looking(SAD));
    let pair = Day::new().then(HOURS, Scene::walking().with_second_dog());
    for day in [glimpsed, sad, pair] {
        assert!(!day.moods().contains(&Bored));
    }
}

#[test]
fn no_offer_is_made_during_a_call_or_straight_after() {
    let mut day = Day::new().then(5 * MINUTES, Scene::walking());
    day.carer.set_in_call(true);
    day = day.then(3 * MINUTES, Scene::walking());
    day.carer.set_in_call(false);
    assert_eq!(day.then(3 * MINUTES, Scene::walking()).times_of(Response::Call), [300, 600]);
}

#[test]
fn a_lonely_howler_is_distressed_not_sick_and_gets_one_alert_and_no_call() {
    let day =
        Day::new().then(2 * HOURS, Scene::walking().looking(SAD).with(Howl).for_seconds_in(5, 10));
    assert_eq!(day.moods(), [Relaxed, Distressed]);
    assert_eq!(day.alerts(), [AlertKind::Mood(Distressed)]);
    assert_eq!(day.times_of(Response::Soothe).len(), 1);
    assert!(day.times_of(Response::Call).is_empty());
}

#[test]
fn a_frantic_barker_is_distressed_and_a_short_bout_is_happy() {
    let barking = Scene::walking().looking(HAPPY).with(Bark);
    let greeting = Day::owner_away().then(10, barking.clone()).then(30, Scene::asleep());
    assert_eq!(greeting.moods(), [Happy, Relaxed]);
    assert_eq!(Day::owner_away().then(MINUTES, barking).alerts(), [AlertKind::Mood(Distressed)]);
}

#[test]
fn play_is_happy() {
    let day = Day::new().then(MINUTES, Scene::dog(Posture::Up, 0.8).looking(HAPPY));
    assert_eq!(day.moods(), [Relaxed, Happy]);
}

#[test]
fn one_howl_sends_nothing() {
    let day = Day::owner_away()
        .then(15, Scene::walking().looking(SAD).with(Howl))
        .then(HOURS, Scene::asleep());
    assert_eq!(day.bouts(), [(Howl, true)]);
    assert_eq!(day.actions().count(), 0);
}

#[test]
fn distress_that_returns_soon_is_one_alert_and_hours_later_another() {
    let howling = || Scene::walking().with(Howl);
    let day = Day::owner_away().then(2 * MINUTES, howling()).then(10 * MINUTES, Scene::asleep());
    let day = day.then(2 * MINUTES, howling());
    assert_eq!(day.alerts().len(), 1);
    assert_eq!(day.then(2 * HOURS, Scene::asleep()).then(2 * MINUTES, howling()).alerts().len(), 2);
}

#[test]
fn a_dog_down_whining_and_sad_for_half_an_hour_is_sick() {
    let day = Day::new().then(HOURS, whimpering().looking(SAD));
    assert_eq!(day.moods(), [Relaxed, Sick]);
    let [(at, Action::Alert(alert))] = day.actions().collect::<Vec<_>>()[..] else {
        panic!("not one alert")
    };
    assert!((1800..1900).contains(&at) && alert.reason.contains("no diagnosis"));
}

#[test]
fn an_ailing_dog_is_sick_while_in_view_gets_no_call_and_can_still_be_distressed() {
    let mut day = Day::owner_away();
    day.carer.set_ailing(Some("listless for days".into()));
    let mut day = day
        .then(10 * MINUTES, Scene::walking())
        .then(2 * MINUTES, Scene::walking().with(Howl))
        .then(10 * MINUTES, Scene::asleep())
        .then(MINUTES, Scene::empty());
    day.carer.set_ailing(None);
    let day = day.then(MINUTES, Scene::asleep());
    assert_eq!(day.moods(), [Sick, Distressed, Sick, Unseen, Relaxed]);
    assert_eq!(day.alerts(), [AlertKind::Mood(Distressed)]);
    assert_eq!(day.times_of(Response::Call), [0; 0]);
}

#[test]
fn sound_alone_or_a_face_alone_never_means_sick() {
    let unseen = Scene::empty().with(Whine).for_seconds_in(3, 90);
    for scene in [whimpering(), whimpering().looking(HAPPY), unseen, Scene::asleep().looking(SAD)] {
        assert_eq!(Day::owner_away().then(2 * HOURS, scene).alerts(), []);
    }
}

#[test]
fn repeated_growls_or_lasting_angry_looks_are_angry() {
    let once =
        Day::owner_away().then(2, Scene::walking().with(Growl)).then(MINUTES, Scene::asleep());
    assert_eq!(once.moods(), [Relaxed]);
    for scene in
        [Scene::walking().with(Growl).for_seconds_in(2, 10), Scene::walking().looking(ANGRY)]
    {
        let day = Day::owner_away().then(10 * MINUTES, scene);
        assert_eq!(day.moods(), [Relaxed, Angry]);
        assert_eq!(day.actions().count(), 0);
    }
}

#[test]
fn barks_beside_a_dog_that_does_not_stir_are_anothers() {
    let day = Day::owner_away()
        .then(HOURS, Scene::asleep().with(Bark))
        .then(HOURS, Scene::asleep().with(Howl));
    assert_eq!(day.bouts(), [(Bark, false), (Howl, false)]);
    assert_eq!(day.moods(), [Relaxed]);
}

#[test]
fn the_tail_of_anothers_howl_is_not_this_dogs_whine() {
    let day =
        Day::owner_away().then(4, Scene::asleep().with(Howl)).then(1, Scene::asleep().with(Whine));
    let day = day.then(MINUTES, Scene::asleep()).then(2, Scene::asleep().with(Whine));
    assert_eq!(day.bouts(), [(Howl, false), (Whine, false), (Whine, true)]);
}

#[test]
fn a_bark_waits_for_the_late_keyframe_that_shows_the_dog_got_up() {
    let mut day = Day::owner_away();
    day.keyframes = 10;
    let day = day.then(61, Scene::asleep()).then(15, Scene::walking().with(Bark));
    assert_eq!(day.bouts(), [(Bark, true)]);
}

#[test]
fn a_whine_counts_unless_speech_comes_with_it() {
    let whining = Scene::asleep().with(Whine);
    assert_eq!(
        Day::owner_away().then(HOURS, whining.clone().with_speech()).bouts(),
        [(Whine, false)]
    );
    assert_eq!(
        Day::owner_away().then(2 * MINUTES, whining).alerts(),
        [AlertKind::Mood(Distressed)]
    );
}

#[test]
fn two_microphones_do_not_double_a_sound() {
    let mut day = Day::owner_away();
    day.cameras.push("kitchen".into());
    assert_eq!(day.then(HOURS, Scene::walking().with(Howl).for_seconds_in(2, 10)).alerts(), []);
}

#[test]
fn time_not_observed_is_never_calm() {
    let day = Day::new()
        .then(MINUTES, Scene::asleep())
        .then(MINUTES, Scene::dark())
        .then_no_stream(MINUTES);
    let day = day.then(MINUTES, Scene::empty()).finish();
    assert_eq!(day.moods(), [Relaxed, Unseen]);
    let spent: Vec<_> = day
        .events
        .iter()
        .filter_map(|event| match event {
            Event::Affect(affect::Event::Minute(minute)) => {
                Activity::ALL.into_iter().find(|activity| minute.seconds[*activity as usize] == 60)
            }
            _ => None,
        })
        .collect();
    assert_eq!(
        spent,
        [Activity::Resting, Activity::Unobserved, Activity::Unobserved, Activity::OutOfView]
    );
}

#[test]
fn nothing_is_done_while_someone_is_home() {
    let howling = Scene::walking().with(Howl);
    let seen = Day::new().then(HOURS, howling.clone().with_person());
    let heard = Day::new().then(50 * MINUTES, howling.clone().with_speech());
    let mut told = Day::new();
    told.carer.set_alone(Some(false));
    for day in [seen, heard, told.then(HOURS, howling)] {
        assert!(day.moods().contains(&Distressed) && day.actions().count() == 0);
    }
}

#[test]
fn speech_with_no_person_for_an_hour_is_a_television() {
    let day = Day::new()
        .then(MINUTES, Scene::empty().with_person())
        .then(63 * MINUTES, Scene::asleep().with_speech());
    assert!(!day.is_alone());
    let day = day.then(3 * MINUTES, Scene::asleep().with_speech());
    assert!(day.is_alone());
    assert!(!day.then(2, Scene::asleep().with_person()).is_alone());
}

#[test]
fn darkness_neither_starts_nor_ends_being_alone() {
    assert!(!Day::new().then(HOURS, Scene::dark()).is_alone());
    assert!(Day::new().then(6 * MINUTES, Scene::asleep()).then(HOURS, Scene::dark()).is_alone());
}

#[test]
fn a_flapping_camera_is_reported_lost_once_and_back_once() {
    let mut day =
        Day::new().then(6 * MINUTES, Scene::asleep()).then_no_stream(100).then(10, Scene::asleep());
    assert_eq!(day.alerts(), []);
    for _ in 0..5 {
        day = day.then_no_stream(3 * MINUTES).then(30, Scene::asleep());
    }
    assert_eq!(
        day.then(HOURS, Scene::asleep()).alerts(),
        [AlertKind::CameraLost, AlertKind::CameraBack]
    );
}

#[test]
fn a_camera_switched_off_by_someone_at_home_is_not_lost() {
    let mut day = Day::new().then(MINUTES, Scene::empty().with_person()).then_no_stream(HOURS);
    day.carer.set_alone(Some(true));
    assert_eq!(day.then_no_stream(HOURS).alerts(), []);
}

#[test]
fn a_smoke_alarm_is_one_alert_even_with_someone_home() {
    let mut alarm = Scene::empty().with_person().for_seconds_in(3, 20);
    alarm.hearing.smoke_alarm = true;
    assert_eq!(Day::new().then(10 * MINUTES, alarm).alerts(), [AlertKind::SmokeAlarm]);
}

#[test]
fn a_jump_of_years_is_passed_over() {
    let mut day = Day::new().then(MINUTES, Scene::asleep());
    assert!(day.carer.advance(MediaTime::from_secs(1e12)).len() < 2000);
}

fn any_scene() -> impl Strategy<Value = Scene> {
    let views = vec![
        Scene::empty(),
        Scene::dark(),
        Scene::asleep().looking(SAD),
        Scene::walking(),
        Scene::walking().looking(ANGRY),
        Scene::walking().with_person(),
    ];
    (prop::sample::select(views), prop::option::of(prop::sample::select(&Voice::ALL[..])), 1..10u64)
        .prop_map(|(view, voice, sounding)| {
            voice.into_iter().fold(view, Scene::with).for_seconds_in(sounding, 10)
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn moods_tile_any_day_and_only_a_bored_dog_left_alone_calls(script in prop::collection::vec((1..600u64, any_scene()), 1..12)) {
        let day = script.iter().cloned().fold(Day::new(), |day, (seconds, scene)| day.then(seconds, scene)).finish();
        let (mut reached, mut open, mut mood, mut alone) = (MediaTime::ZERO, 0, Unseen, false);
        for event in &day.events {
            match event {
                Event::Affect(affect::Event::Began(episode)) => {
                    open += 1;
                    if let EpisodeKind::Mood(began) = episode.kind {
                        prop_assert_eq!(episode.start, reached);
                        mood = began;
                    }
                }
                Event::Affect(affect::Event::Ended(episode)) => {
                    open -= 1;
                    prop_assert!(episode.start < episode.end);
                    if matches!(episode.kind, EpisodeKind::Mood(_)) {
                        reached = episode.end;
                    }
                }
                Event::Alone { alone: now, .. } => alone = *now,
                Event::Act { action, .. } => {
                    prop_assert!(alone);
                    prop_assert!(action.response() != Response::Call || mood == Bored);
                }
                Event::Affect(affect::Event::Minute(_)) => {}
            }
        }
        prop_assert_eq!((open, reached.millis() / 1000), (0, script.iter().map(|step| step.0).sum()));
    }
}
