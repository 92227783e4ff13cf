//! Setting alerts up through the API, as the settings page does.

use serde_json::{Value, json};

use super::email::mailing;
use super::receivers::{PASSWORD, SMTP_PORT, Smtp, make_certificate, trusting_its_certificate};
use super::{DISTRESS, delivered, delivery, raise};
use crate::rig::Home;

const EMAIL: &str = "/api/alerts/channels/email";

fn put(home: &Home, path: &str, body: Value) -> Result<Value, String> {
    home.api().put(path, &body).map_err(|error| error.to_string())
}

#[test]
fn a_channel_outlasts_a_restart_and_its_password_is_never_read_back() {
    let mut home = trusting_its_certificate(Home::new());
    make_certificate(&home);
    let smtp = Smtp::start(&home, "--security tls --certificate certificate.pem --key key.pem");
    home.serve();
    assert!(home.fails(&["alerts", "test"]).contains("no channel is set up"));

    let mut settings = json!({
        "host": home.ip, "port": SMTP_PORT, "security": "tls", "to": "me@example.org",
        "username": "owner", "password": "wrong-horse",
    });
    put(&home, EMAIL, settings.clone()).unwrap();
    let test: Value = home.api().post(&format!("{EMAIL}/test"), &json!({})).unwrap();
    assert!(test["error"].as_str().unwrap().contains("535"), "{test}");

    // Correcting the password sends what was waiting.
    home.stop();
    raise(&home, DISTRESS, "Howling");
    home.serve();
    delivery(&home, "Howling", "email", |delivery| delivery["attempts"] != 0);
    settings["password"] = json!(PASSWORD);
    let answer = put(&home, EMAIL, settings.clone()).unwrap();
    delivered(&home, "Howling", "email");

    settings.as_object_mut().unwrap().remove("password");
    settings["to"] = json!("you@example.org");
    put(&home, EMAIL, settings).unwrap();
    home.run(&["alerts", "test"]);
    assert_eq!(smtp.mails()[1]["recipients"], json!(["you@example.org"]));

    let shown = format!("{answer}{}{}", home.run(&["alerts", "channels", "--json"]), home.stop());
    assert!(shown.contains("\"has_password\":true") && !shown.contains("-horse"), "{shown}");
}

#[test]
fn removing_a_channel_gives_up_on_what_waits_and_counts_it() {
    let mut home = Home::new().start();
    put(&home, EMAIL, json!({ "host": home.ip, "port": SMTP_PORT, "to": "me@example.org" }))
        .unwrap();
    home.stop();
    raise(&home, DISTRESS, "Howling");
    home.serve();
    delivery(&home, "Howling", "email", |delivery| delivery["attempts"] != 0);

    let removed: Value = home.api().delete(EMAIL).unwrap();
    assert_eq!((&removed["settings"], &removed["pending"]), (&Value::Null, &json!(0)));
    delivery(&home, "Howling", "email", |delivery| delivery["state"] == "failed");
    assert_eq!(home.metric("barkline_alerts_dropped_total"), 1.0);
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let home = mailing("").config("alerts.digest = '20:00'").start();
    let cases = [
        (EMAIL, json!({}), "[alerts.email] is set in the config file"),
        ("/api/alerts/digest", json!({ "time": "08:00" }), "set in the config file"),
        ("/api/alerts/digest", json!({ "time": "dusk" }), "not a time of day"),
        ("/api/alerts/channels/pigeon", json!({}), "not a channel"),
        ("/api/alerts/channels/ntfy", json!({ "url": "my-topic" }), "whole address"),
        ("/api/alerts/snooze", json!({ "for": "48h" }), "24 hours at most"),
        ("/api/alerts/snooze", json!({ "for": "a bit" }), "not a duration"),
    ];
    for (path, body, cause) in cases {
        let error = put(&home, path, body).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let error = home.api().get::<Value>("/api/alerts?limit=9999").unwrap_err();
    assert!(error.to_string().contains("at most"), "{error}");
}

#[test]
fn a_snooze_is_set_read_and_ended() {
    let home = Home::new().start();
    let read = || home.api().get::<Value>("/api/alerts/snooze").unwrap();
    let set = put(&home, "/api/alerts/snooze", json!({ "for": "1h" })).unwrap();
    assert!(set["until"].is_string());
    assert_eq!(read(), set);
    home.api().delete::<Value>("/api/alerts/snooze").unwrap();
    assert_eq!(read(), json!({ "until": null }));
}
