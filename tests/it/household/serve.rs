//! Starting, stopping and asking the server.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use reqwest::blocking::Client;
use serde_json::json;

use crate::rig::{Home, eventually, publish_pattern};

#[test]
fn each_busy_port_is_named() {
    for port in [1935, 8443, 9935] {
        let home = Home::new();
        let _taken = TcpListener::bind(home.address(port)).unwrap();
        let error = home.fails(&["serve"]);
        assert!(
            error.contains(&home.address(port).to_string()) && error.contains("in use"),
            "{error}"
        );
    }
}

#[test]
fn a_misspelt_key_is_named() {
    let error = Home::new().config("moods.board_window = '1m'").fails(&["serve"]);
    assert!(error.contains("board_window") && error.contains("config.toml"), "{error}");
}

#[test]
fn a_data_folder_has_one_server_and_commands_say_when_it_has_none() {
    let mut home = Home::new().start();
    assert!(home.fails(&["serve"]).contains("another `barkline serve`"));
    assert_eq!(home.status()["alone"], false);
    home.stop();
    assert!(home.fails(&["status"]).contains("no server is running"));
}

#[test]
fn the_data_folder_is_private() {
    let home = Home::new().start();
    for name in ["", "barkline.db", "barkline.db-wal", "run"] {
        let mode = home.data_dir().join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
}

#[test]
fn status_follows_the_cameras() {
    let home = Home::new().start();
    let camera = home.camera("hall");
    let status = home.json(&["status"]);
    assert_eq!((&status["cameras"][0]["live"], &status["call"]), (&json!(false), &json!(null)));
    let publisher = publish_pattern(&camera.publish_url);
    eventually("the camera is live", || home.status()["cameras"][0]["live"] == true);
    drop(publisher);
    eventually("it has stopped", || home.status()["cameras"][0]["live"] == false);
}

#[test]
fn away_outlasts_a_restart_and_a_crash_invents_no_time() {
    let mut home = Home::new().start();
    assert_eq!(home.json(&["away"])["alone"], true);
    let absences = |home: &Home| home.store().absences(Timestamp::MIN..Timestamp::MAX).unwrap();
    eventually("the absence is stored", || absences(&home).len() == 1);
    home.kill();
    let killed = Timestamp::now();
    home.serve();
    assert_eq!(home.status()["alone"], true);
    assert_eq!(home.json(&["home"])["alone"], false);
    home.stop();
    let absences = absences(&home);
    assert!(
        absences.len() == 2
            && absences[0].end <= killed
            && absences.iter().all(|absence| !absence.ongoing)
    );
}

#[test]
fn metrics_need_their_token_or_a_loopback_name() {
    let (open, guarded) =
        (Home::new().start(), Home::new().config("metrics.token = 'sesame'").start());
    let scrape = |home: &Home| Client::new().get(format!("http://{}/metrics", home.address(9935)));
    let answers = [
        scrape(&open),
        scrape(&open).header("host", "rebound.example.org"),
        scrape(&guarded),
        scrape(&guarded).bearer_auth("sesam"),
        scrape(&guarded).bearer_auth("sesame"),
    ];
    assert_eq!(
        answers.map(|request| request.send().unwrap().status().as_u16()),
        [200, 401, 401, 401, 200]
    );
}

#[test]
fn promtool_accepts_the_metrics() {
    let home = Home::new().with_analysis().start();
    let _publisher = publish_pattern(&home.camera("hall").publish_url);
    eventually("a model has run", || home.metric("barkline_inference_seconds_count") > 0.0);
    let metrics = home.metrics();
    for subject in ["stream_live", "received_bytes", "dropped", "mood_score", "call", "alerts"] {
        assert!(
            metrics.lines().any(|line| line.starts_with("barkline_") && line.contains(subject)),
            "{subject}"
        );
    }
    let mut promtool =
        Command::new("promtool").args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
    promtool.stdin.take().unwrap().write_all(metrics.as_bytes()).unwrap();
    assert!(promtool.wait().unwrap().success());
}
