//! The owner's live picture and voice, through a proxy that passes only HTTPS.

use serde_json::{Value, json};

use super::sources::{B_FRAMES, HEVC, PATTERN, publish_reordered, record};
use super::{add_camera, count_playing, is_live, share_near};
use crate::browser::{Browser, Devices, LAN, isolated, proxy};
use crate::rig::{Home, Process, decode, eventually};

/// Logs in at `site`, and counts what the Live page's picture plays.
pub fn watch(browser: &Browser, home: &Home, site: &str) {
    let setup = home.json(&["password", "reset"]);
    let setup = setup["setup_url"].as_str().unwrap();
    browser.go(&format!("{site}{}", &setup[setup.find("/setup").unwrap()..]));
    browser.fill("[name=password]", "a long enough password");
    browser.click("button");
    browser.wait("location.pathname !== '/setup'");
    browser.go(site);
    browser.click("[aria-label=Listen]");
    count_playing(browser, "video");
}

/// Waits for two more seconds of picture and sound at `size`, which must all come in order.
#[track_caller]
fn plays(browser: &Browser, size: (u32, u32)) {
    let video = "document.querySelector('video')";
    browser
        .wait(&format!("{video}.videoWidth === {} && {video}.videoHeight === {}", size.0, size.1));
    browser.run("seen.lit = 0");
    browser.wait("seen.lit > 0");
    browser.run("seen.lit = seen.sound = seen.backwards = 0");
    browser.wait("seen.lit >= 20 && seen.sound >= 10");
    assert_eq!(browser.run("return seen.backwards"), 0);
}

fn viewers(home: &Home) -> [f64; 2] {
    ["copied", "converted"]
        .map(|how| home.metric(&format!("barkline_live_viewers{{picture=\"{how}")))
}

#[test]
fn b_frames_and_hevc_show_through_nginx_and_are_converted_only_when_needed() {
    isolated(|| {
        let home = Home::new().start();
        let (camera, _) = add_camera(&home, "Kitchen");
        let _proxy = proxy(&home);
        let obs = publish_reordered(&record(&home, PATTERN, B_FRAMES), &camera.publish_url);
        let browser = Browser::open(Devices::Missing);
        watch(&browser, &home, &format!("https://{LAN}:4443"));
        plays(&browser, (320, 180));
        assert_eq!(viewers(&home), [1.0, 0.0]);

        drop(obs);
        let _phone = publish_reordered(&record(&home, PATTERN, HEVC), &camera.publish_url);
        eventually("HEVC is converted", || viewers(&home) == [0.0, 1.0]);
        plays(&browser, (320, 180));

        let turn = json!({ "degrees": 90 });
        home.api().put::<Value>("/api/cameras/Kitchen/rotation", &turn).unwrap();
        plays(&browser, (180, 320));

        browser.run("document.querySelector('video').hidden = true");
        eventually("nothing is sent out of view", || viewers(&home) == [0.0, 0.0]);
    });
}

#[test]
fn a_slow_connection_gets_a_smaller_picture() {
    isolated(|| {
        let home = Home::new().start();
        let (camera, _) = add_camera(&home, "Kitchen");
        let heavy = format!("{B_FRAMES} -b:v 3M -maxrate 3M -bufsize 1M -x264-params filler=1");
        let _obs = publish_reordered(&record(&home, PATTERN, &heavy), &camera.publish_url);
        eventually("the camera sends", || is_live(&home));
        let browser = Browser::open(Devices::Missing);
        let bytes_a_second = 800_000 / 8;
        let link = json!({ "offline": false, "latency": 0, "downloadThroughput": bytes_a_second, "uploadThroughput": -1 });
        browser.devtools("Network.enable", json!({}));
        browser.devtools("Network.emulateNetworkConditions", link);
        watch(&browser, &home, &format!("https://{}", home.address(8443)));
        eventually("the picture is converted", || viewers(&home) == [0.0, 1.0]);
        plays(&browser, (320, 180));
    });
}

#[test]
fn the_owner_is_heard_through_nginx_only_while_the_button_is_held() {
    isolated(|| {
        let home = Home::new().start();
        let (camera, _) = add_camera(&home, "Kitchen");
        let _camera = crate::rig::publish_pattern(&camera.publish_url);
        let _proxy = proxy(&home);
        let browser = Browser::open(Devices::Pattern);
        watch(&browser, &home, &format!("https://{LAN}:4443"));
        browser.wait("seen.lit > 0");
        browser.hold(".talk", || browser.sees("the dog cannot hear you"));

        let screen = format!("-i {} -c copy -f null -", camera.screen_url);
        let _screen = Process::spawn(&mut crate::rig::ffmpeg(&screen));
        let players = "barkline_stream_players{camera=\"Kitchen\",stream=\"screen\"";
        eventually("the screen plays", || home.metric(players) == 1.0);
        browser.hold(".talk", || {
            eventually("the voice is on the screen", || {
                let heard = decode(&camera.screen_url, 1.0);
                heard.peak() > 0.02 && share_near(440.0, &heard.sound) > 0.5
            });
        });
        browser.wait("document.querySelector('.talk').ariaPressed === 'false'");
        let spoken = home.metric("barkline_talk_seconds_total");
        eventually("the screen is quiet again", || decode(&camera.screen_url, 1.0).peak() < 0.001);
        assert_eq!(home.metric("barkline_talk_seconds_total"), spoken);
    });
}
