//! The first evening, from the printed link to a call, with a browser for a camera.

use serde_json::Value;

use super::pages::inspect;
use super::{owner_browser, press, tap, value_of};
use crate::alerts::receivers::{SMTP_PORT, Smtp};
use crate::browser::{self, Browser, Devices, LAN};
use crate::rig::{Home, eventually, publish};

const NAME: &str = "<script>Rex";

#[test]
fn the_first_evening_ends_with_a_delivered_alert_and_a_call() {
    browser::isolated(|| {
        let home = Home::new().with_analysis().config(&format!("web.listen = '{LAN}:8443'"));
        let scene = home.stage(
            "dog.flv",
            "seconds = 10\nhiss = -40\nactors = [{ acts = [{ at = 0, does = 'fidget' }] }]",
        );
        let (home, friend) = (home.start(), Home::new().with_analysis().start());
        let smtp = Smtp::start(&home, "");

        let owner = owner_browser(&home);
        owner.fill("[name=name]", NAME);
        inspect(&owner, "welcome-dog", "Who is staying home?");
        press(&owner, "Continue");
        press(&owner, "Add camera");
        owner.wait("document.querySelector('.qr img').naturalWidth");
        inspect(&owner, "welcome-camera", "Waiting for kitchen");

        let station = Browser::open(Devices::File(&scene));
        station.go(&value_of(&owner, "Station link"));
        station.click("button.primary");
        owner
            .wait("document.querySelector('video').getVideoPlaybackQuality().totalVideoFrames > 5");
        assert_eq!(owner.text(".box"), NAME);
        owner.wait("document.querySelector('.meter').ariaValueNow > -60");
        owner.wait(
            "!['unseen', undefined].includes(document.querySelector('.mood h2').dataset.mood)",
        );
        inspect(&owner, "welcome-look", "The camera is on");
        press(&owner, "Continue");

        press(&owner, "Set up Email");
        owner.fill("[name=to]", "owner@example.org");
        owner.fill("[name=host]", &home.ip.to_string());
        owner.fill("[name=port]", &(SMTP_PORT + 1).to_string());
        press(&owner, "Save and send a test");
        inspect(&owner, "welcome-email", "The test was not delivered");
        owner.fill("[name=port]", &SMTP_PORT.to_string());
        press(&owner, "Save and send a test");
        inspect(&owner, "welcome-alerts", "A test alert was delivered");
        assert_eq!(smtp.first()["headers"]["to"], "owner@example.org");
        press(&owner, "Continue");

        let _camera = publish(&scene, &friend.camera("hall").publish_url);
        friend.run(&["away"]);
        press(&owner, "Use this");
        press(&owner, "Invite a friend");
        press(&owner, "Make an invitation");
        friend.run(&["friend", "accept", &value_of(&owner, "Invitation")]);
        inspect(&owner, "welcome-invite", "It works once");
        press(&owner, "Close");
        assert_eq!(friend.api().get::<Value>("/api/friends").unwrap()[0]["profile"]["dog"], NAME);

        eventually("the friend's dog is seen", || friend.status()["mood"] != "unseen");
        inspect(&owner, "welcome-friend", "Connected");
        tap(&owner, "[data-call]");
        owner.sees("In a call with");
        eventually("the friend is in the call", || !friend.status()["call"].is_null());
        press(&owner, "Finish");
        inspect(&owner, "call", "In a call with");
        press(&owner, "Hang up");
        eventually("the call has ended", || friend.status()["call"].is_null());
        assert_eq!(owner.errors(), [""; 0]);
    });
}
