//! Live streams through the real models, published faster than real time.

use std::path::Path;

use barkline::store::history::EpisodeRecord;
use jiff::Timestamp;

use crate::rig::{Home, Process, eventually, ffmpeg, publish};

const EVER: std::ops::Range<Timestamp> = Timestamp::MIN..Timestamp::MAX;

fn quick_home() -> Home {
    let home = Home::new()
        .config("moods = { bored_window = '10s', distressed_window = '20s' }")
        .with_analysis()
        .start();
    home.run(&["away"]);
    home
}

/// Publishes the file as fast as it goes, and waits until all of it has been judged.
fn play(home: &Home, file: &Path, url: &str) {
    let before = episodes(home).len();
    assert!(
        Process::spawn(ffmpeg("-i").arg(file).args(["-c", "copy", "-f", "flv", url]))
            .wait()
            .success()
    );
    eventually("the stream has been judged", || {
        episodes(home).len() > before && home.status()["reason"] == "no camera is streaming"
    });
}

fn episodes(home: &Home) -> Vec<EpisodeRecord> {
    home.store().episodes(EVER).unwrap()
}

#[test]
fn a_still_dog_an_empty_room_and_a_cat_cause_no_call_and_no_alert() {
    let mut home = quick_home();
    let cast = "{ picture = 'tiger', height = 0.25, acts = [{ at = 0, does = 'pace' }] }";
    let scenes = [
        ("seconds = 25".to_owned(), "empty"),
        (
            format!(
                "seconds = 25\nactors = [{cast}]\nsounds = [{{ clip = 'meow', at = 1, until = 24, pause = 1 }}]"
            ),
            "cat",
        ),
    ];
    let _others = scenes.map(|(script, name)| {
        let file = home.stage(&format!("{name}.flv"), &script);
        Process::spawn(ffmpeg("-i").arg(file).args([
            "-c",
            "copy",
            "-f",
            "flv",
            &home.camera(name).publish_url,
        ]))
    });
    let still = home.stage(
        "still.flv",
        "seconds = 25\nactors = [{}]\nsounds = [{ clip = 'howl', at = 2, until = 24 }]",
    );
    play(&home, &still, &home.camera("still").publish_url);
    home.stop();
    assert_eq!(home.store().actions(EVER).unwrap(), []);
    let seen: Vec<_> =
        episodes(&home).into_iter().filter(|episode| episode.kind.name() == "relaxed").collect();
    assert!(
        !seen.is_empty() && seen.iter().all(|episode| episode.camera.as_deref() == Some("still")),
        "{seen:?}"
    );
}

#[test]
fn a_howling_dog_is_one_alert_and_sigterm_loses_nothing() {
    let mut home = quick_home();
    let script = "seconds = 30\nactors = [{ acts = [{ at = 0, does = 'fidget' }] }]\nsounds = [{ clip = 'howl', at = 1, until = 28 }]";
    let file = home.stage("howl.flv", script);
    let url = home.camera("hall").publish_url;
    let _publisher = Process::spawn(
        ffmpeg("-readrate 4 -stream_loop -1 -i").arg(file).args(["-c", "copy", "-f", "flv", &url]),
    );
    eventually("the dog is distressed", || home.status()["mood"] == "distressed");
    let log = home.stop();
    let episodes = episodes(&home);
    assert!(episodes.iter().all(|episode| !episode.ongoing));
    assert!(
        ["howl", "distressed"]
            .iter()
            .all(|kind| episodes.iter().any(|episode| episode.kind.name() == *kind))
    );
    assert_eq!(
        home.store()
            .actions(EVER)
            .unwrap()
            .iter()
            .filter(|action| action.action == "alert")
            .count(),
        1
    );
    assert!(!log.contains(url.rsplit('/').next().unwrap()));
}

#[test]
fn damaged_video_in_one_stream_disturbs_no_other() {
    let home = quick_home();
    let file = home.stage("dog.flv", "seconds = 4\nactors = [{}]");
    let (bad, good) = (home.camera("bad"), home.camera("good"));
    let mut garbled = ffmpeg("-re -stream_loop -1 -i");
    let _bad = Process::spawn(garbled.arg(&file).args([
        "-c",
        "copy",
        "-bsf:v",
        "noise=amount=3",
        "-f",
        "flv",
        &bad.publish_url,
    ]));
    eventually("the damage is counted", || {
        home.metric("barkline_analysis_unreadable_total{camera=\"bad\"") > 0.0
    });
    let _good = publish(&file, &good.publish_url);
    eventually("the other camera sees its dog", || home.status()["cameras"][1]["dog"] == true);
    assert_eq!(home.metric("barkline_analysis_unreadable_total{camera=\"good\""), 0.0);
}
