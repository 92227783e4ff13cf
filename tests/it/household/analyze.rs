//! `barkline analyze`.

use std::path::Path;

use serde_json::Value;

use crate::rig::{Home, ffmpeg};

fn analyze(home: &Home, files: &[&Path]) -> (Vec<Value>, Option<i32>) {
    let output = home.command(&["analyze", "--json"]).args(files).output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    (lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), output.status.code())
}

fn names(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
}

#[test]
fn each_file_gets_a_line_in_order_and_a_bad_one_spoils_no_other() {
    let home = Home::new();
    let video =
        home.stage("dog.mp4", "seconds = 4\nactors = [{}]\nsounds = [{ clip = 'bark', at = 1 }]");
    let (picture, sound, notes) =
        (home.path("dog.jpg"), home.path("bark.wav"), home.path("notes.txt"));
    assert!(
        ffmpeg("-i")
            .arg(&video)
            .args(["-frames:v", "1"])
            .arg(&picture)
            .arg(&sound)
            .status()
            .unwrap()
            .success()
    );
    std::fs::write(&notes, "walk at five\n".repeat(100)).unwrap();

    let (lines, status) = analyze(&home, &[&picture, &notes, &home.path("gone.mp4"), &sound]);
    assert_eq!((lines.len(), status), (4, Some(1)));
    assert!(lines[0]["dog"].as_f64().unwrap() >= 0.5 && lines[0]["sound"].is_null());
    assert!(lines[1]["error"].as_str().unwrap().contains("not a picture, sound or video"));
    assert!(lines[2]["error"].as_str().unwrap().contains("No such file"));
    assert!(lines[3]["dog"].is_null() && lines[3]["expression"].is_null());
    assert!(lines[3]["sound"]["dog"].as_f64().unwrap() >= 0.5);
    assert!(names(&lines[3]["episodes"], "kind").contains(&"bark".into()));
    assert_eq!(lines[3]["path"], sound.to_str().unwrap());
}

#[test]
fn a_recording_shows_the_call_and_the_alert_that_it_would_cause() {
    let home = Home::new().config("moods = { bored_window = '10s', distressed_window = '20s' }");
    let script = "seconds = 45\nactors = [{ acts = [{ at = 0, does = 'pace' }, { at = 14, does = 'fidget' }] }]
                  sounds = [{ clip = 'howl', at = 15, until = 44 }]";
    let (lines, status) = analyze(&home, &[&home.stage("day.mp4", script)]);
    assert_eq!(status, Some(0));
    let kinds = names(&lines[0]["episodes"], "kind");
    assert!(
        ["bored", "howl", "distressed"].iter().all(|kind| kinds.contains(&kind.to_string())),
        "{kinds:?}"
    );
    assert_eq!(names(&lines[0]["actions"], "action"), ["call", "alert", "soothe"]);
}

#[test]
fn a_recording_that_is_cut_off_is_analysed_as_far_as_it_goes() {
    let home = Home::new();
    let path = home.stage("dog.flv", "seconds = 8\nactors = [{}]");
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
    let (lines, status) = analyze(&home, &[&path]);
    assert_eq!(status, Some(0));
    assert!(
        lines[0]["dog"].as_f64().unwrap() >= 0.5 && lines[0]["seconds"].as_f64().unwrap() < 6.0
    );
}
