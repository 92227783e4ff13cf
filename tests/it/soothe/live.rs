//! A staged dog, through the real models.

use jiff::Timestamp;

use super::state;
use crate::rig::{Home, Process, decode, eventually, ffmpeg, publish};

#[test]
fn a_bored_dog_with_no_friend_and_no_library_gets_a_tune_which_stops_when_it_howls() {
    let home = Home::new()
        .config("moods = { bored_window = '8s', distressed_window = '15s' }")
        .with_analysis()
        .start();
    home.run(&["away"]);
    let camera = home.camera("hall");
    let pacing = "seconds = 12\nactors = [{ acts = [{ at = 0, does = 'pace' }] }]";
    let howling = home.stage(
        "howling.flv",
        &format!("{pacing}\nsounds = [{{ clip = 'howl', at = 0, until = 12 }}]"),
    );
    let phone = publish(&home.stage("pacing.flv", pacing), &camera.publish_url);
    eventually("the tune plays", || state(&home)["playing"]["item"] == 0);
    let shown = decode(&camera.screen_url, 3.0);
    assert!(shown.lit_pictures() > 0 && (0.02..0.3).contains(&shown.peak()), "{}", shown.peak());

    let _television =
        Process::spawn(&mut ffmpeg(&format!("-i {} -c copy -f null -", camera.screen_url)));
    drop(phone);
    let _phone = publish(&howling, &camera.publish_url);
    let outcomes = || {
        let actions = home.store().actions(Timestamp::MIN..Timestamp::MAX).unwrap();
        Vec::from_iter(actions.into_iter().filter(|action| action.action == "soothe"))
    };
    eventually("the distress is answered", || {
        outcomes().iter().any(|action| action.reason.starts_with("distressed"))
    });
    assert!(outcomes()[0].outcome.starts_with("played “A tune"), "{:?}", outcomes());
    let state = state(&home);
    assert!(state["playing"].is_null() && state["recent"][0]["ending"] == "worse", "{state}");
    assert_eq!(home.metric("barkline_soothe_plays_total{ending=\"worse\""), 1.0);
}
