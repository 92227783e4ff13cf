//! Cameras and their keys, from the command line and through the API.

use serde_json::{Value, json};

use super::peer::{Peer, VIDEO, key, split};
use crate::rig::{Home, eventually};

const BAD_NAME: &str = "NetStream.Publish.BadName";
const NOT_FOUND: &str = "NetStream.Play.StreamNotFound";

fn answer(verb: &str, url: &str) -> String {
    Peer::join(split(url).0, "live").request(verb, split(url).1)
}

fn url<'a>(camera: &'a Value, name: &str) -> &'a str {
    camera[name].as_str().unwrap()
}

#[test]
fn each_key_opens_one_door_and_none_is_logged() {
    let home = Home::new();
    let camera = home.camera("Rex's bed");
    let mut home = home.start();
    assert!(camera.publish_url.starts_with(&format!("rtmp://{}:1935/live/", home.ip)));
    let guess = format!("rtmp://{}/live/{}", home.address(1935), "a".repeat(32));
    for url in [&guess, &camera.play_url, &camera.screen_url] {
        assert_eq!(answer("publish", url), BAD_NAME);
    }
    for url in [&guess, &camera.publish_url] {
        assert_eq!(answer("play", url), NOT_FOUND);
    }
    let _connected = (Peer::publisher(&camera.publish_url), Peer::player(&camera.screen_url));
    assert_eq!(home.metric("barkline_rtmp_refused_total{reason=\"wrong_key\""), 5.0);
    assert_eq!(home.json(&["camera", "list"])["live"], true);

    let log = home.stop();
    assert!(log.contains("wrong stream key"));
    for url in [&camera.publish_url, &camera.play_url, &camera.screen_url, &guess] {
        assert!(!log.contains(split(url).1));
    }
}

#[test]
fn rotating_revoking_and_removing_cut_the_connections_that_they_concern() {
    let home = Home::new().start();
    let old = home.camera("hall");
    let (mut camera, mut player) = (Peer::publisher(&old.publish_url), Peer::player(&old.play_url));

    let new = home.json(&["camera", "rotate", "hall", "--key", "play"]);
    assert_eq!(answer("play", &old.play_url), NOT_FOUND);
    player.until_closed();
    let mut player = Peer::player(url(&new, "play_url"));
    camera.send(VIDEO, 0, &key(1));
    player.gets(&[&key(1)]);

    let revoked = home.json(&["camera", "revoke", "hall", "--key", "publish"]);
    assert_eq!((&revoked["publish_url"], &revoked["play_url"]), (&Value::Null, &new["play_url"]));
    assert_eq!(answer("publish", &old.publish_url), BAD_NAME);
    camera.until_closed();

    // Straight in the store, without telling the server.
    home.store().remove_camera("hall").unwrap();
    player.until_closed();
    eventually("all are counted", || {
        home.metric("barkline_rtmp_refused_total{reason=\"revoked") == 3.0
    });
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let home = Home::new();
    home.camera("hall");
    let before = home.run(&["camera", "list"]);
    let mistakes = [
        ("add hall", "already a camera"),
        ("add ../hall", "starts with a letter"),
        ("add yard --pull file:///etc/passwd", "a source is an rtmp://"),
        ("remove yard", "no camera named \"yard\""),
        ("turn hall 45", "0, 90, 180 or 270"),
        ("mask hall 0.5,0,0.2,1", "x0 < x1"),
        ("mask hall 0,0,1", "four edges"),
        ("restream hall https://localhost/a/b", "must start with rtmp://"),
        ("restream hall --stop 1", "no restream number 1"),
    ];
    for (command, cause) in mistakes {
        let args: Vec<_> = ["camera"].into_iter().chain(command.split(' ')).collect();
        let message = home.fails(&args);
        assert!(message.contains(cause), "{command}: {message}");
    }
    assert_eq!(home.run(&["camera", "list"]), before);
}

#[test]
fn the_api_changes_cameras_as_the_commands_do() {
    let home = Home::new().start();
    let api = home.api();
    let added: Value = api.post("/api/cameras", &json!({ "name": "back yard" })).unwrap();
    let path = |rest: &str| format!("/api/cameras/back%20yard{rest}");
    let masks = json!([{ "x0": 0.0, "y0": 0.0, "x1": 0.5, "y1": 0.25 }]);
    api.put::<Value>(&path("/masks"), &json!({ "masks": masks })).unwrap();
    api.put::<Value>(&path("/rotation"), &json!({ "degrees": 90 })).unwrap();
    let target = format!("rtmp://{}", home.address(9));
    api.post::<Value>(&path("/restreams"), &json!({ "url": format!("{target}/a/key") })).unwrap();
    let mut camera = Peer::publisher(url(&added, "publish_url"));
    api.post::<Value>(&path("/rotate"), &json!({})).unwrap();
    camera.until_closed();

    let shown = home.json(&["camera", "show", "back yard"]);
    assert_eq!((&shown["masks"], &shown["rotation"]), (&masks, &json!(90)));
    assert_eq!(shown["restreams"][0]["server"], target);
    assert_ne!(shown["screen_url"], added["screen_url"]);
    assert_eq!(api.delete::<Value>(&path("/restreams/1")).unwrap()["restreams"], json!([]));

    let refused = api.put::<Value>(&path("/rotation"), &json!({ "degrees": 1 })).unwrap_err();
    assert!(refused.to_string().contains("0, 90, 180 or 270"));
    api.delete::<Value>(&path("")).unwrap();
    assert_eq!(api.get::<Value>("/api/cameras").unwrap(), json!([]));
}
