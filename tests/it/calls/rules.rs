//! When calls are placed, accepted and ended.

use serde_json::{Value, json};

use super::room::{AUDIBLE, Camera, Format, Room, Scene, Screen, latest_call, latest_entry, peak};
use crate::rig::{Home, eventually};

fn is_logged(home: &Home, outcome: &str, reason: &str) -> bool {
    let entry = latest_entry(home);
    entry["outcome"] == outcome && entry["reason"].as_str().is_some_and(|why| why.contains(reason))
}

#[test]
fn every_refusal_sounds_the_same_and_uses_no_quota() {
    let rationed = Room::home().config("calls = { per_day = 1, length = '2s' }");
    let (ada, bo) = (Room::new(), Room::open(rationed, Format::SMALL, Scene::Resting));
    ada.befriend(&bo);
    let refusal = |reason: &str| {
        let told = ada.home.fails(&["call", "Bo"]);
        eventually(reason, || is_logged(&bo.home, "refused", reason));
        told
    };

    bo.home.run(&["home"]);
    let mut told = vec![refusal("alone")];
    bo.home.run(&["away"]);
    bo.home.run(&["friend", "set", "Ada", "--mode", "never"]);
    told.push(refusal("never"));

    // Asking the owner is a refusal too, until a yes calls back.
    bo.home.run(&["friend", "set", "Ada", "--mode", "ask"]);
    told.push(ada.home.fails(&["call", "Bo"]));
    eventually("the owner is asked", || bo.home.run(&["friend", "requests"]).contains("Ada"));
    eventually("and told", || bo.home.run(&["alerts", "list"]).contains("Ada would like to call"));
    assert!(ada.screen.frames().is_empty() && latest_call(&bo.home).is_null());
    bo.home.run(&["friend", "allow", "Ada"]);
    assert_eq!([ada.ending(), bo.ending()], ["time-up", "time-up"]);

    told.push(refusal("used up"));
    told.dedup();
    assert!(told.len() == 1 && told[0].contains("did not take the call"), "{told:?}");
    assert!(bo.home.status()["call_prevented_by"].to_string().contains("1 a day"));
}

#[test]
fn a_resting_dog_hears_nothing_until_it_stirs_and_a_call_ends_when_it_leaves() {
    let patient = Room::home().config("calls.out_of_view = '3s'");
    let (ada, bo) = (Room::new(), Room::open(patient, Format::SMALL, Scene::Resting));
    ada.befriend(&bo);
    ada.home.run(&["call", "Bo"]);
    let bark = || {
        (0..3).for_each(|_| ada.camera.sound("bark", 0.4));
        ada.camera.until_quiet();
        bo.until_it_shows(&ada);
        peak(&bo.screen.take_sound())
    };
    bo.until_it_shows(&ada);
    assert_eq!(bark(), 0.0);
    bo.camera.cut_to(Scene::Stirring);
    eventually("the barks are played", || bark() > 10.0 * AUDIBLE);

    bo.camera.cut_to(Scene::Empty);
    assert_eq!([bo.ending(), ada.ending()], ["dog-left", "friend-ended"]);
}

#[test]
fn a_crash_a_shutdown_and_a_removal_each_end_the_call_at_both_ends() {
    let (ada, mut bo) = Room::two();
    let reopen = |bo: &mut Room| {
        bo.home.serve();
        let speaker = bo.screen.speaker();
        bo.camera = Camera::publish(&bo.urls.publish_url, Format::SMALL, Scene::Resting, speaker);
        bo.until_dog_is_seen();
    };
    let call = |bo: &Room| {
        ada.home.run(&["call", "Bo"]);
        eventually("both are in the call", || {
            !ada.screen.is_black() && bo.home.status()["call"].is_object()
        });
    };

    call(&bo);
    bo.home.kill();
    assert_eq!(ada.ending(), "link-lost");
    reopen(&mut bo);
    assert_eq!(bo.ending(), "crashed");

    call(&bo);
    bo.home.stop();
    assert_eq!(ada.ending(), "friend-ended");
    reopen(&mut bo);
    assert_eq!(bo.ending(), "stopped");

    call(&bo);
    bo.home.run(&["friend", "remove", "Ada"]);
    assert_eq!(bo.home.status()["call"], Value::Null);
    assert_eq!([bo.ending(), ada.ending()], ["not-allowed", "friend-ended"]);
    assert!(ada.home.fails(&["call", "Bo"]).contains("removed this home"));
}

#[test]
fn a_mood_calls_a_plain_rtmp_friend_once_the_screen_has_a_player() {
    // Any RTMP server will do. This one has a stream to publish to, and another to play.
    let other = Home::new().start();
    let (inbox, outbox) = (other.camera("inbox"), other.camera("outbox"));
    let shown = Screen::play(&inbox.play_url);
    let _dog = Camera::publish(&outbox.publish_url, Format::SMALL, Scene::Resting, shown.speaker());

    let eager = "actions = { relaxed = ['call'], happy = ['call'], offer_every = '1s' }";
    let mut ada = Room::open(Room::home().config(eager), Format::SMALL, Scene::Resting);
    ada.screen = Screen::play(&ada.urls.play_url);
    let friend =
        json!({ "name": "Bo", "send_url": inbox.publish_url, "receive_url": outbox.play_url });
    eventually("no player is left", || {
        ada.home.status()["call_prevented_by"].to_string().contains("nothing is playing")
    });
    let listed: Value = ada.home.api().post("/api/rtmp-friends", &friend).unwrap();
    assert!(listed["link"] == "rtmp" && !listed.to_string().contains("rtmp://"));
    eventually("it holds back", || is_logged(&ada.home, "not-placed", "nothing is playing"));
    assert!(shown.frames().is_empty());

    let before = ada.camera.frame();
    ada.screen = Screen::play(&ada.urls.screen_url);
    eventually("both are shown", || !ada.screen.is_black() && !shown.is_black());
    assert_eq!(latest_call(&ada.home)["origin"], "automatic");

    // The same guard stands before it.
    ada.camera.sound("speech", 0.3);
    ada.camera.until_quiet();
    let spoken = ada.camera.frame();
    eventually("that part is sent", || shown.frames().iter().any(|(number, _)| *number > spoken));
    let last_without = ada.camera.cut_to(Scene::Company);
    assert_eq!(ada.ending(), "person-seen");
    assert!(peak(&shown.take_sound()) < AUDIBLE);
    assert!(shown.frames().iter().all(|(number, _)| (before + 1..=last_without).contains(number)));
    let key = inbox.publish_url.rsplit('/').next().unwrap();
    assert!(!ada.home.stop().contains(key));
}
