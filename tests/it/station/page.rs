//! The station's page, from the tap to the revoked link.

use super::{add_camera, check, count_playing, is_live, share_near, start_station};
use crate::browser::{Browser, DESKTOP, Devices, LAN, isolated};
use crate::rig::{Home, Process, decode, eventually, ffmpeg};

/// The formats and the keyframes of some seconds of a stream, as ffmpeg lists them.
fn probe(url: &str, seconds: u32) -> String {
    let command = format!("-analyzeduration 500000 -t {seconds} -i {url} -c copy -f framecrc -");
    let mut player = Process::spawn(&mut ffmpeg(&command));
    assert!(player.wait().success());
    player.output()
}

#[test]
fn one_tap_makes_a_camera_that_stays_black_comes_back_and_can_be_revoked() {
    isolated(|| {
        let mut home = Home::new().config("web.listen = '0.0.0.0:8443'").start();
        let (camera, link) = add_camera(&home, "Kitchen");
        assert!(link.starts_with(&format!("https://{LAN}:8443/")));
        let browser = Browser::open(Devices::Pattern);
        browser.go(&link);
        browser.sees("Kitchen station");
        browser.screenshot("station-start");
        start_station(&browser, &link);
        for name in ["camera", "microphone", "sound", "awake"] {
            check(&browser, name, "good");
        }
        browser.screenshot("station-ready");

        let player = std::thread::spawn({
            let url = camera.play_url.clone();
            move || decode(&url, 3.0)
        });
        let listing = probe(&camera.play_url, 5);
        assert!(listing.contains(": h264") && listing.contains(": aac"), "{listing}");
        let is_keyframe = |line: &&str| line.starts_with("0,") && !line.contains("F=");
        assert!(listing.lines().filter(is_keyframe).count() >= 2, "{listing}");
        let played = player.join().unwrap();
        assert!(played.lit_pictures() >= 5, "{} pictures", played.lit_pictures());
        assert!(share_near(440.0, &played.sound) > 0.5, "the tone was lost");

        browser.click("#dim");
        count_playing(&browser, "#screen");
        browser.wait("seen.frames >= 5");
        assert_eq!(browser.run("return [seen.lit, seen.sound]"), serde_json::json!([0, 0]));
        assert_eq!(browser.run("return document.body.innerText.trim()"), "");
        browser.screenshot("station-dark");
        assert_eq!(browser.errors(), [""; 0]);

        let key = link.trim_end_matches('/').rsplit('/').next().unwrap();
        assert!(!home.stop().contains(key), "the log holds the key");
        browser.wait("document.body.dataset.level === 'bad'");
        home.serve();
        eventually("the station sends again", || is_live(&home));
        count_playing(&browser, "#screen");
        browser.wait("document.body.dataset.level === 'good'");
        browser.wait("seen.frames >= 5");

        browser.run("window.camera = document.querySelector('#preview').srcObject.getTracks()[0]");
        home.run(&["camera", "revoke", "Kitchen", "--key", "station"]);
        browser.sees("This link was revoked");
        assert_eq!(browser.run("return camera.readyState"), "ended");
        eventually("its sessions end", || home.metric("barkline_webrtc_sessions") == 0.0);
        assert!(!is_live(&home));
    });
}

#[test]
fn a_station_without_h264_sends_vp9_and_gives_way_to_another_camera() {
    isolated(|| {
        let home = Home::new().start();
        let (camera, link) = add_camera(&home, "Kitchen");
        let browser = Browser::open(Devices::Pattern);
        browser.go(&link);
        browser.run(
            "const codecs = RTCRtpSender.getCapabilities('video').codecs;
             RTCRtpSender.getCapabilities = () =>
                 ({ codecs: codecs.filter((codec) => codec.mimeType !== 'video/H264') })",
        );
        browser.click("#start");
        check(&browser, "sending", "good");
        let owner = Browser::open(Devices::Missing);
        super::owner::watch(&owner, &home, &format!("https://{}", home.address(8443)));
        owner.wait("seen.lit >= 5");
        assert_eq!(home.metric("barkline_live_viewers{picture=\"converted\""), 1.0);
        drop(owner);

        let mut other = crate::rig::publish_pattern(&camera.publish_url);
        assert!(check(&browser, "sending", "bad").contains("Another device is sending"));
        assert!(other.is_running(), "the station took the camera back");
        drop(other);
        check(&browser, "sending", "good");

        // As when another app takes the camera for a while.
        browser.run("window.taken = preview.srcObject.getTracks()[0]; taken.stop()");
        browser.wait("preview.srcObject.getTracks().some((track) => track !== taken)");
        check(&browser, "sending", "good");
        browser.run("location.reload()");
        browser.wait(
            "document.body.dataset.view === 'dark' && document.body.dataset.level === 'good'",
        );
    });
}

#[test]
fn the_self_check_says_what_to_fix_and_a_screen_needs_no_camera() {
    isolated(|| {
        let home = Home::new().start();
        let (_, link) = add_camera(&home, "Kitchen");
        let browser = Browser::open(Devices::Denied);
        browser.go(&link);
        // Stands in for a firewall: the browser is told a port at which nothing answers.
        browser.run(
            "const { prototype } = RTCPeerConnection, set = prototype.setRemoteDescription;
             prototype.setRemoteDescription = function ({ type, sdp }) {
                 return set.call(this, { type, sdp: sdp.replaceAll(' 8443 typ', ' 8444 typ') });
             }",
        );
        browser.click("#start");
        assert!(check(&browser, "camera", "bad").contains("Allow the camera"));
        assert!(check(&browser, "microphone", "bad").contains("Allow the microphone"));
        assert!(check(&browser, "screen", "bad").contains("allow UDP port 8443"));
        browser.set_dark(true);
        browser.screenshot("station-problems");
        browser.click("#stop");

        browser.go("about:blank");
        browser.go(&format!("{}#screen", link.trim_end_matches('/')));
        browser.resize(DESKTOP);
        browser.click("#start-screen.primary");
        browser.sees("Ready");
        browser.screenshot("station-screen-only");
        assert_eq!(
            home.metric("barkline_stream_players{camera=\"Kitchen\",stream=\"screen\""),
            1.0
        );
        assert!(!is_live(&home));
        browser.go("about:blank");
        eventually("the screen is let go", || home.metric("barkline_stream_players") == 0.0);
    });
}
