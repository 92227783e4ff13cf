//! What a station's key opens, and what the routes for browsers refuse.

use std::time::Instant;

use reqwest::blocking::{Client, RequestBuilder};
use str0m::Rtc;
use str0m::media::{Direction, MediaKind};

use super::{add_camera, is_live};
use crate::rig::{Home, Process, eventually, ffmpeg, publish_pattern};

fn client() -> Client {
    let client = Client::builder().tls_danger_accept_invalid_certs(true).no_proxy();
    client.redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

fn offer() -> String {
    let mut peer = Rtc::new(Instant::now());
    let mut changes = peer.sdp_api();
    changes.add_media(MediaKind::Video, Direction::SendOnly, None, None, None);
    changes.apply().unwrap().0.to_sdp_string()
}

#[track_caller]
fn refused(request: RequestBuilder, status: u16, cause: &str) {
    let response = request.send().unwrap();
    assert_eq!(response.status(), status);
    let text = response.text().unwrap();
    assert!(text.contains(cause), "{text}");
}

fn key_of(url: &str) -> &str {
    url.trim_end_matches('/').rsplit('/').next().unwrap()
}

#[test]
fn the_key_opens_its_own_station_and_nothing_else() {
    let (home, client) = (Home::new().start(), client());
    let (camera, link) = add_camera(&home, "Kitchen");
    let (_, other_link) = add_camera(&home, "Hall");
    let (site, key) = (format!("https://{}", home.address(8443)), key_of(&link));

    for path in ["status", "cameras", "cameras/Kitchen/live.mp4", "cameras/Kitchen/station"] {
        let response = client.get(format!("{site}/api/{path}")).bearer_auth(key).send().unwrap();
        assert_eq!(response.status(), 401, "{path}");
    }
    let as_rtmp = |url: &str| url.replace(key_of(url), key);
    assert!(!publish_pattern(&as_rtmp(&camera.publish_url)).wait().success());
    let mut player = ffmpeg(&format!("-i {} -f null -", as_rtmp(&camera.screen_url)));
    assert!(!Process::spawn(&mut player).wait().success());

    for url in [&camera.publish_url, &camera.play_url, &camera.screen_url] {
        let link = link.replace(key, key_of(url));
        refused(client.get(&link), 401, "wrong or was revoked");
        refused(client.post(format!("{link}whep")).body(offer()), 401, "wrong or was revoked");
    }

    let opened = client.post(format!("{link}whip")).body(offer()).send().unwrap();
    assert_eq!(opened.status(), 201);
    let session = format!("{site}{}", opened.headers()["location"].to_str().unwrap());
    refused(client.delete(session.replace(key, key_of(&other_link))), 404, "ended");
    assert_eq!(client.delete(&session).send().unwrap().status(), 200);

    home.run(&["camera", "rotate", "Kitchen", "--key", "station"]);
    refused(client.get(&link), 401, "wrong or was revoked");
    let _camera = publish_pattern(&camera.publish_url);
    let live = || home.metric("barkline_stream_live{camera=\"Kitchen\",stream=\"camera\"") == 1.0;
    eventually("the other keys still work", live);
}

#[test]
fn bad_offers_and_too_many_are_refused_and_disturb_no_camera() {
    let (home, client) = (Home::new().start(), client());
    let (camera, link) = add_camera(&home, "Kitchen");
    let mut publisher = publish_pattern(&camera.publish_url);
    eventually("the camera sends", || is_live(&home));
    let whip = |body: String| client.post(format!("{link}whip")).body(body);
    refused(whip("woof".into()), 400, "does not parse");
    refused(whip("a".repeat(40_000)), 413, "at most 32768 bytes");
    for _ in 0..8 {
        assert_eq!(whip(offer()).send().unwrap().status(), 201);
    }
    refused(whip(offer()), 429, "at most 8 sessions");
    assert!(publisher.is_running() && is_live(&home));
}

#[test]
fn watching_and_talking_say_why_they_cannot() {
    let (home, client) = (Home::new().start(), client());
    let (camera, _) = add_camera(&home, "Kitchen");
    let token = home.run(&["token", "add", "script"]);
    let url = |path: &str| format!("https://{}/api/cameras/{path}", home.address(8443));
    let watch = |path: &str| client.get(url(path)).bearer_auth(token.trim());
    let talk =
        |bytes| client.post(url("Kitchen/talk")).bearer_auth(token.trim()).body(vec![0; bytes]);

    refused(watch("Attic/live.mp4"), 404, "no camera named");
    refused(watch("Kitchen/live.mp4"), 409, "not sending");
    refused(talk(3200), 409, "cannot hear you");
    refused(talk(3), 400, "16-bit samples");
    refused(talk(64_002), 413, "up to two seconds");

    let _screen =
        Process::spawn(&mut ffmpeg(&format!("-i {} -c copy -f null -", camera.screen_url)));
    eventually("talk is taken", || talk(3200).send().unwrap().status() == 200);
    eventually("a flood of talk is refused", || talk(64_000).send().unwrap().status() == 429);

    let _camera = publish_pattern(&camera.publish_url);
    eventually("the camera sends", || is_live(&home));
    let open = |path: &str| watch(path).send().unwrap().error_for_status().unwrap();
    let mut viewers: Vec<_> = (0..3).map(|_| open("Kitchen/live.mp4?low=true")).collect();
    refused(watch("Kitchen/live.mp4?low=true"), 429, "has to be converted: at most 3");
    viewers.extend((3..16).map(|_| open("Kitchen/live.mp4")));
    refused(watch("Kitchen/live.mp4"), 429, "at most 16");
    drop(viewers);
    eventually("nothing is converted for nobody", || home.metric("barkline_live_viewers") == 0.0);
}
