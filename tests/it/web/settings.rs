//! Logging in and changing things, through a proxy that passes only HTTPS.

use serde_json::{Value, json};

use super::pages::inspect;
use super::visitor::{PASSWORD, Visitor};
use super::{owner_browser, press, value_of};
use crate::browser::{self, LAN};
use crate::rig::{Home, eventually, publish_pattern};

#[test]
fn the_owner_logs_in_watches_and_changes_settings_through_nginx() {
    browser::isolated(|| {
        let (home, friend) = (Home::new().start(), Home::new().start());
        let (_nginx, _camera) =
            (browser::proxy(&home), publish_pattern(&home.camera("hall").publish_url));
        let get = |path: &str| home.api().get::<Value>(path).unwrap();
        let owner = owner_browser(&home);
        let open = |path: &str| owner.go(&format!("https://{LAN}:4443{path}"));

        open("/");
        owner.fill("[name=password]", PASSWORD);
        press(&owner, "Log in");
        owner
            .wait("document.querySelector('video').getVideoPlaybackQuality().totalVideoFrames > 5");
        press(&owner, "Away");
        owner.sees("Home alone");
        assert!(owner.text(".obstacles").contains("There are no friends yet."));

        open("/cameras");
        press(&owner, "Masks");
        owner.wait("document.querySelector('.mask-canvas img').naturalWidth");
        let corner = owner
            .run("return document.querySelector('.mask-canvas').getBoundingClientRect().toJSON()");
        let at = |start: &str, size: &str, share: f64| {
            corner[start].as_f64().unwrap() + corner[size].as_f64().unwrap() * share
        };
        for (kind, share) in [("mousePressed", 0.5), ("mouseMoved", 0.75), ("mouseReleased", 0.75)]
        {
            let (x, y) = (at("x", "width", share), at("y", "height", share));
            owner.devtools(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            );
        }
        inspect(&owner, "dialog-masks", "Left %");
        press(&owner, "Save");
        owner.sees("1 mask");
        let mask = &get("/api/cameras/hall")["masks"][0];
        assert_eq!(
            ["x0", "y1"].map(|edge| (mask[edge].as_f64().unwrap() * 20.0).round()),
            [10.0, 15.0]
        );
        press(&owner, "Options");
        inspect(&owner, "dialog-options", "Make new keys");
        owner.click("option[value='180']");
        eventually("the picture is turned", || get("/api/cameras/hall")["rotation"] == 180);

        let invitation: Value = friend
            .api()
            .post("/api/invitations", &json!({ "profile": { "dog": "Luna" } }))
            .unwrap();
        open(&format!(
            "/friends#invite={}",
            invitation["link"].as_str().unwrap().replace('+', "%2B")
        ));
        inspect(&owner, "dialog-accept", "Their invitation");
        assert_eq!(get("/api/friends"), json!([]), "a link alone accepts nothing");
        press(&owner, "Accept");
        press(&owner, "Automatic: settings of Luna");
        owner.click("[value=ask]");
        inspect(&owner, "dialog-friend", "Ask me first");
        press(&owner, "Save");
        press(&owner, "Ask me first: settings of Luna");
        press(&owner, "Remove");
        press(&owner, "Remove");
        owner.sees("No friends yet");

        open("/alerts");
        press(&owner, "4 hours");
        owner.sees("Alerts are snoozed until");
        press(&owner, "Switch on");
        eventually("the digest is on", || get("/api/alerts/digest")["time"] == "20:00");

        open("/access");
        owner.fill("[name=name]", "script");
        press(&owner, "Make a token");
        let (token, visitor) = (value_of(&owner, "Token"), Visitor::of(&home));
        let works =
            || visitor.get("/api/status").bearer_auth(&token).send().unwrap().status().is_success();
        assert!(works());
        press(&owner, "Close");
        press(&owner, "Revoke");
        press(&owner, "Revoke");
        eventually("the token is revoked", || !works());
        assert_eq!(owner.errors(), [""; 0]);
    });
}
