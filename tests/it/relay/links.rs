//! Pulling cameras and sending them on.

use std::net::TcpListener;

use super::peer::{Peer, VIDEO, key, split};
use super::programs::plays;
use super::{rtsp, servers};
use crate::rig::{Home, Process, eventually, ffmpeg, publish_pattern};

/// Waits for the state of the link at `pointer` in the camera's JSON.
#[track_caller]
fn reaches(home: &Home, camera: &str, pointer: &str, state: &str) -> String {
    let mut link = serde_json::Value::Null;
    eventually(&format!("{pointer} of {camera} is {state}"), || {
        link = home.json(&["camera", "show", camera]).pointer(pointer).unwrap().clone();
        link["state"] == state
    });
    link["error"].as_str().unwrap_or_default().to_owned()
}

/// Sends a camera out through another server and pulls it back, across a restart of that server.
fn round_trip(start: impl Fn(&Home) -> Process, pull: &str) {
    let home = Home::new().start();
    let (hall, copy) = (home.camera("hall"), home.camera("copy"));
    let target = format!("rtmp://{}:1940/live/hunter2", home.ip);
    home.run(&["camera", "restream", "hall", &target]);
    home.run(&["camera", "pull", "copy", &pull.replace("$IP", &home.ip.to_string())]);
    reaches(&home, "hall", "/restreams/0", "waiting");
    let _camera = publish_pattern(&hall.publish_url);
    for _ in 0..2 {
        reaches(&home, "hall", "/restreams/0", "retrying");
        reaches(&home, "copy", "/source", "retrying");
        let _server = start(&home);
        reaches(&home, "hall", "/restreams/0", "live");
        reaches(&home, "copy", "/source", "live");
        plays(&copy.play_url);
    }
    assert!(!home.log().contains("hunter2"));
}

#[test]
fn nginx_is_a_target_and_a_source() {
    round_trip(|home| servers::nginx(home, 1940, ""), "rtmp://$IP:1940/live/hunter2");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn mediamtx_is_a_target_and_a_source_of_rtmp_and_rtsp() {
    round_trip(|home| servers::mediamtx(home, 1940), "rtmp://$IP:1940/live/hunter2");
    round_trip(|home| servers::mediamtx(home, 1940), "rtsp://$IP:1941/live/hunter2");
}

#[test]
fn an_rtsp_camera_is_pulled_again_after_it_drops_out() {
    let home = Home::new().start();
    let listener = TcpListener::bind(home.address(8554)).unwrap();
    let hall = home.camera("hall");
    home.run(&["camera", "pull", "hall", &format!("rtsp://admin:hunter2@{}:8554/main", home.ip)]);
    for _ in 0..2 {
        let camera = rtsp::serve_one_viewer(&listener);
        reaches(&home, "hall", "/source", "live");
        plays(&hall.play_url);
        drop(camera);
        reaches(&home, "hall", "/source", "retrying");
    }
    let shown = home.run(&["camera", "list"]) + &home.log();
    assert!(shown.contains(&format!("rtsp://{}:8554", home.ip)) && !shown.contains("hunter2"));
    assert!(home.run(&["camera", "pull", "hall", "--stop"]).lines().all(|l| !l.contains("pulled")));
}

#[test]
fn rtmps_is_served_and_a_restream_checks_the_certificate() {
    let far = Home::new();
    let made = rcgen::generate_simple_self_signed([far.ip.to_string()]).unwrap();
    let (certificate, private) = (far.path("rtmps.crt"), far.path("rtmps.key"));
    std::fs::write(&certificate, made.cert.pem()).unwrap();
    std::fs::write(&private, made.signing_key.serialize_pem()).unwrap();
    let settings = format!("certificate = {certificate:?}\nkey = {private:?}");
    let far = far.config(&format!("[rtmp]\ntls_listen = '$IP:1937'\n{settings}")).start();
    let copy = far.camera("copy");
    let mut player = Peer::player(&copy.play_url);
    let target = format!("rtmps://{}:1937/live/{}", far.ip, split(&copy.publish_url).1);

    let restream = |home: Home, target: &str| {
        let (hall, home) = (home.camera("hall"), home.start());
        home.run(&["camera", "restream", "hall", target]);
        let mut camera = Peer::publisher(&hall.publish_url);
        camera.send(VIDEO, 700, &key(1));
        (home, camera)
    };
    let (wary, _camera) = restream(Home::new(), &target);
    assert!(reaches(&wary, "hall", "/restreams/0", "retrying").contains("certificate"));

    let trusting = || Home::new().env("SSL_CERT_FILE", certificate.to_str().unwrap());
    let (mistaken, _camera) = restream(trusting(), &format!("{target}0"));
    assert!(reaches(&mistaken, "hall", "/restreams/0", "retrying").contains("wrong stream key"));

    let (_home, _camera) = restream(trusting(), &target);
    assert_eq!(player.gets(&[&key(1)]), [0]);

    let plain = format!("-i rtmp://{}:1937/watch/{} -f null -", far.ip, split(&copy.play_url).1);
    assert!(!Process::spawn(&mut ffmpeg(&plain)).wait().success());
}
