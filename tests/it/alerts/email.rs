//! Email, against aiosmtpd.

use barkline::care::AlertKind;
use serde_json::json;

use super::receivers::{PASSWORD, SMTP_PORT, Smtp, make_certificate, trusting_its_certificate};
use super::{DISTRESS, REASON, delivered, delivery, history, picture, raise, test_error};
use crate::rig::{Home, eventually, publish_pattern};

pub(super) fn mailing(settings: &str) -> Home {
    Home::new()
        .config(&format!("[alerts.email]\nhost = '$IP'\nport = {SMTP_PORT}\nto = 'me@example.org'"))
        .config(&format!("[alerts.email]\n{settings}"))
}

fn secure(security: &str) -> (Home, Smtp) {
    let home =
        mailing(&format!("security = '{security}'\nusername = 'owner'\npassword = '{PASSWORD}'"));
    make_certificate(&home);
    let options = format!("--security {security} --certificate certificate.pem --key key.pem");
    let smtp = Smtp::start(&home, &options);
    (home, smtp)
}

#[test]
fn an_alert_is_one_mail_with_its_reason_and_picture_and_names_stay_text() {
    let mut home = mailing("to = ['nobody@example.org', 'Me <me@example.org>']");
    let smtp = Smtp::start(&home, "");
    raise(&home, DISTRESS, "Zoë <script>\r\nBcc: other@example.org");
    home.serve();

    let title = "Zoë <script> Bcc: other@example.org";
    delivered(&home, title, "email");
    let mail = smtp.first();
    assert_eq!(mail["recipients"], json!(["me@example.org"]));
    assert_eq!(mail["picture"], json!(picture()));
    let (text, html) = (mail["text"].as_str().unwrap(), mail["html"].as_str().unwrap());
    assert!(text.contains(REASON) && text.contains("kitchen"), "{text}");
    assert!(html.contains(REASON) && html.contains("cid:") && !html.contains("<script"), "{html}");
    assert_eq!(home.metric("barkline_alerts_delivered_total{channel=\"email\""), 1.0);

    // A restart sends what is new, and nothing twice.
    home.stop();
    raise(&home, DISTRESS, "Later");
    home.serve();
    delivered(&home, "Later", "email");
    assert_eq!(smtp.subjects(), [title, "Later"]);
}

#[test]
fn mail_goes_over_either_kind_of_tls_with_a_login_and_only_to_a_trusted_server() {
    for security in ["starttls", "tls"] {
        let (home, smtp) = secure(security);
        let error = test_error(&home);
        assert!(error.contains("certificate"), "{error}");

        let home = trusting_its_certificate(home);
        assert_eq!(home.run(&["alerts", "test"]), "email: delivered\n");
        let mail = smtp.first();
        assert_eq!((&mail["tls"], &mail["logged_in"]), (&json!(true), &json!(true)));
        assert_eq!(smtp.mails().len(), 1);
    }
}

#[test]
fn a_test_shows_the_real_error_and_no_password() {
    let (home, _smtp) = secure("starttls");
    let home = trusting_its_certificate(home).config("alerts.email.password = 'wrong-horse'");
    raise(&home, DISTRESS, "Howling");
    raise(&home, DISTRESS, "Still howling");
    let mut home = home.start();
    let error = test_error(&home);
    assert!(error.contains("535") && error.contains("credentials invalid"), "{error}");
    delivery(&home, "Howling", "email", |delivery| delivery["attempts"] != 0);
    let log = home.stop();
    // A backlog must not multiply the wrong logins.
    assert_eq!(home.store().past_alerts(None, 9).unwrap()[1].deliveries[0].attempts, 0);
    assert!(log.contains("535") && !log.contains("wrong-horse"), "{log}");

    let home = mailing("to = ['me@example.org', 'nobody@example.org']");
    assert!(test_error(&home).contains("Connection refused"));
    let smtp = Smtp::start(&home, "");
    assert!(test_error(&home).contains("550 5.1.1 No such mailbox"));
    let error = test_error(&home.config("alerts.email.security = 'starttls'"));
    assert!(error.contains("STARTTLS is not supported"), "{error}");
    assert!(smtp.mails().is_empty());
}

#[test]
fn a_bad_address_stops_the_server_from_starting() {
    let error = mailing("to = 'me.example.org'").fails(&["serve"]);
    assert!(error.contains("[alerts.email]") && error.contains("me.example.org"), "{error}");
}

#[test]
fn an_outage_and_a_kill_lose_nothing_and_keep_the_order() {
    let mut home = mailing("");
    raise(&home, AlertKind::CameraLost, "Lost");
    raise(&home, AlertKind::CameraBack, "Back");
    home.serve();
    let failing = delivery(&home, "Lost", "email", |delivery| delivery["attempts"] != 0);
    assert!(failing["error"].as_str().unwrap().contains("Connection refused"), "{failing}");
    assert_eq!(home.metric("barkline_alerts_pending{channel=\"email\""), 2.0);

    home.kill();
    home.serve();
    eventually("it fails again", || home.metric("barkline_alert_failures_total") > 0.0);
    let smtp = Smtp::start(&home, "");
    delivered(&home, "Back", "email");
    assert_eq!(smtp.subjects(), ["Lost", "Back"]);
}

#[test]
fn a_mail_cut_off_by_a_kill_is_repeated_with_the_same_id() {
    let mut home = mailing("");
    let smtp = Smtp::start(&home, "--never-confirm");
    raise(&home, DISTRESS, "Howling");
    home.serve();
    let first = smtp.first();
    home.kill();
    drop(smtp);

    let smtp = Smtp::start(&home, "");
    home.serve();
    let id = format!("<{}@barkline>", history(&home)[0]["id"].as_str().unwrap());
    assert_eq!(first["headers"]["message-id"], id);
    assert_eq!(smtp.first()["headers"]["message-id"], id);
}

#[test]
fn a_mail_that_is_refused_does_not_hold_up_the_next() {
    let mut home = mailing("");
    let smtp = Smtp::start(&home, "");
    raise(&home, DISTRESS, "Taken for spam");
    raise(&home, DISTRESS, "Howling");
    home.serve();
    delivered(&home, "Howling", "email");
    assert_eq!(smtp.subjects(), ["Howling"]);
    let listed = home.run(&["alerts", "list"]);
    assert!(listed.contains("email: pending") && listed.contains("554 5.7.1"), "{listed}");
}

#[test]
fn a_snooze_lets_only_a_smoke_alarm_through() {
    let mut home = mailing("");
    let smtp = Smtp::start(&home, "");
    assert!(home.fails(&["alerts", "snooze", "25h"]).contains("24 hours at most"));
    home.run(&["alerts", "snooze", "2h"]);
    raise(&home, DISTRESS, "Snoozed");
    raise(&home, AlertKind::SmokeAlarm, "Smoke");
    home.run(&["alerts", "resume"]);
    raise(&home, DISTRESS, "Awake");
    home.serve();
    delivered(&home, "Awake", "email");
    assert_eq!(smtp.subjects(), ["Smoke", "Awake"]);
    assert_eq!(history(&home)[0]["snoozed"], true);
}

#[test]
fn the_digest_arrives_once_its_time_has_come() {
    let mut home = mailing("").env("TZ", "UTC");
    let smtp = Smtp::start(&home, "");
    home.run(&["alerts", "digest", &jiff::Timestamp::now().strftime("%H:%M").to_string()]);
    home.serve();
    let mail = smtp.first();
    assert_eq!(mail["headers"]["subject"], "Your dog's day");
    assert!(mail["text"].as_str().unwrap().contains("no time alone"), "{mail}");
}

#[test]
fn a_camera_that_stops_and_returns_while_the_owner_is_away_brings_a_mail_each() {
    let home = mailing("").config("actions.camera_lost_after = '2s'").start();
    let smtp = Smtp::start(&home, "");
    let camera = home.camera("kitchen");
    let publisher = publish_pattern(&camera.publish_url);
    eventually("the camera is live", || home.status()["cameras"][0]["live"] == true);
    home.run(&["away"]);
    drop(publisher);
    delivered(&home, "The camera kitchen has stopped", "email");
    let _publisher = publish_pattern(&camera.publish_url);
    delivered(&home, "The camera kitchen is back", "email");
    assert_eq!(smtp.mails().len(), 2);
}
