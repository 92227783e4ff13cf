//! What crosses in a call, and what must not.

use super::room::{AUDIBLE, Room, Scene, latest_call, peak};
use crate::rig::{eventually, wait_for};

/// What `listener` is played of whatever `make` has sound in the other room.
fn heard_by(listener: &Room, other: &Room, make: impl FnOnce()) -> f32 {
    listener.screen.take_sound();
    make();
    other.camera.until_quiet();
    listener.until_it_shows(other);
    peak(&listener.screen.take_sound())
}

#[test]
fn barks_cross_but_not_speech_howls_a_person_or_anything_from_before_acceptance() {
    let (ada, bo) = Room::two();
    assert!(ada.screen.frames().is_empty() && peak(&ada.screen.take_sound()) == 0.0);
    let before = [ada.camera.frame(), bo.camera.frame()];
    ada.home.run(&["call", "Bo"]);
    assert_eq!(ada.home.json(&["status"])["call"]["friend"], "Bo");
    ada.until_it_shows(&bo);
    bo.until_it_shows(&ada);
    assert!(bo.screen.frames()[0].0 > before[0] && ada.screen.frames()[0].0 > before[1]);
    let chime = peak(&ada.screen.take_sound());
    assert!((AUDIBLE..0.2).contains(&chime), "the chime peaks at {chime}");

    let barks = heard_by(&ada, &bo, || (0..4).for_each(|_| bo.camera.sound("bark", 0.4)));
    assert!(barks > 5.0 * AUDIBLE, "barks came through at {barks}");
    for clip in ["speech", "howl"] {
        let leaked = heard_by(&ada, &bo, || bo.camera.sound(clip, 0.3));
        assert!(leaked < AUDIBLE, "{clip} came through at {leaked}");
    }

    let last_without = bo.camera.cut_to(Scene::Company);
    assert_eq!([bo.ending(), ada.ending()], ["person-seen", "friend-ended"]);
    eventually("the screens go black", || ada.screen.is_black() && bo.screen.is_black());
    assert!(ada.screen.frames().iter().all(|(number, _)| *number <= last_without));

    // Both owners get both dogs' moods and barks.
    let finished = |room: &Room| {
        let call = latest_call(&room.home);
        (call["ours"]["after"].is_string() && call["theirs"]["after"].is_string()).then_some(call)
    };
    let [hers, his] = [&ada, &bo].map(|room| wait_for("the summary is whole", || finished(room)));
    assert_eq!((&hers["ours"], &hers["theirs"]), (&his["theirs"], &his["ours"]));
    assert!(hers["ours"]["barks"] == 0 && hers["theirs"]["barks"].as_u64() >= Some(2), "{hers}");
    assert!(bo.home.run(&["friend", "calls"]).contains("a person came into view"));
}

#[test]
fn a_friends_barks_in_the_speaker_are_not_this_dogs_and_are_not_sent_back() {
    let (ada, bo) = (Room::lively(), Room::lively());
    ada.befriend(&bo);
    ada.camera.hear_the_screen(0.8);
    ada.home.run(&["call", "Bo"]);
    // Twice, so that the chime and the fade are over.
    (0..2).for_each(|_| ada.until_it_shows(&bo));
    ada.screen.take_sound();
    let returned = heard_by(&bo, &ada, || {
        [0.3, 0.9, 0.5, 1.2, 0.4].into_iter().for_each(|pause| bo.camera.sound("bark", pause));
        bo.camera.until_quiet();
        ada.until_it_shows(&bo);
        ada.until_it_shows(&bo);
    });
    assert!(peak(&ada.screen.take_sound()) > 5.0 * AUDIBLE);
    assert!(returned < AUDIBLE, "the barks came back at {returned}");
    assert_eq!(ada.home.metric("barkline_episodes_total{kind=\"bark\""), 0.0);

    // The same bark from this dog itself does count.
    let own = heard_by(&bo, &ada, || (0..3).for_each(|_| ada.camera.sound("bark", 0.1)));
    assert!(own > 5.0 * AUDIBLE, "its own barks came through at {own}");
    ada.home.run(&["hangup"]);
    assert_eq!([ada.ending(), bo.ending()], ["hung-up", "friend-ended"]);
    let barks = latest_call(&ada.home)["ours"]["barks"].as_u64().unwrap();
    assert!((1..=4).contains(&barks), "{barks} barks were counted");
}
