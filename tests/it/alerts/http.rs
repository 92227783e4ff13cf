//! Webhooks and ntfy, against a server that records what it is sent.

use std::collections::HashMap;
use std::net::TcpListener;

use barkline::care::AlertKind;
use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;

use super::email::mailing;
use super::receivers::{HTTP_PORT, Http, Smtp};
use super::{DISTRESS, REASON, delivered, delivery, picture, raise, test_error};
use crate::rig::Home;

const KEY: &str = "a key of some length";

fn with_webhook(home: Home) -> Home {
    home.config(&format!(
        "[alerts.webhook]\nurl = 'http://$IP:{HTTP_PORT}/private-path'\nsecret = '{KEY}'"
    ))
}

#[test]
fn a_webhook_is_signed_and_repeated_under_one_id() {
    let mut home = with_webhook(Home::new());
    let receiver = Http::start(&home, &[503]);
    raise(&home, DISTRESS, "Howling");
    home.serve();
    assert_eq!(delivered(&home, "Howling", "webhook")["attempts"], 2);

    let requests = receiver.requests();
    assert_eq!(requests[0].1, requests[1].1);
    for (head, body) in requests {
        let header = |name: &str| head.headers[name].to_str().unwrap();
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(KEY.as_bytes()).unwrap();
        mac.update(format!("{}.{}.", header("webhook-id"), header("webhook-timestamp")).as_bytes());
        mac.update(&body);
        let signature = header("webhook-signature").strip_prefix("v1,").unwrap();
        mac.verify_slice(&BASE64.decode(signature.as_bytes()).unwrap()).unwrap();

        let alert: Value = serde_json::from_slice(&body).unwrap();
        assert_eq!(alert["id"], header("webhook-id"));
        assert_eq!([&alert["kind"], &alert["body"]], ["distressed", REASON]);
        assert_eq!(alert["picture"], BASE64.encode(&picture()));
    }
    let log = home.stop();
    assert!(log.contains("503") && !log.contains("private-path") && !log.contains(KEY), "{log}");
}

#[test]
fn a_message_that_crashes_the_receiver_does_not_hold_up_the_next() {
    let mut home = with_webhook(Home::new());
    let receiver = Http::start(&home, &[500]);
    raise(&home, DISTRESS, "First");
    raise(&home, DISTRESS, "Second");
    home.serve();
    delivered(&home, "Second", "webhook");
    let next: Value = serde_json::from_slice(&receiver.requests()[1].1).unwrap();
    assert_eq!(next["title"], "Second");
}

#[test]
fn a_test_shows_the_answer_and_follows_no_redirect() {
    let home = with_webhook(Home::new());
    let error = test_error(&home);
    assert!(error.contains("Connection refused") && !error.contains("private-path"), "{error}");
    let receiver = Http::start(&home, &[403, 307]);
    assert!(test_error(&home).contains("403 Forbidden no luck"));
    assert!(test_error(&home).contains("307 Temporary Redirect"));
    assert_eq!(receiver.requests().len(), 2);
}

#[test]
fn a_hung_receiver_holds_up_neither_other_channels_nor_shutdown() {
    let mut home = with_webhook(mailing(""));
    // It takes connections, and never reads.
    let _hung = TcpListener::bind(home.address(HTTP_PORT)).unwrap();
    let smtp = Smtp::start(&home, "");
    let titles = ["1", "2", "3", "4", "5"];
    titles.iter().for_each(|title| raise(&home, DISTRESS, title));
    home.serve();
    delivered(&home, "5", "email");
    assert_eq!(smtp.subjects(), titles);
    // All that while, the webhook was still on its first attempt.
    assert_eq!(delivery(&home, "1", "webhook", |_| true)["attempts"], 0);
    home.stop();
    assert_eq!(home.store().pending_messages("webhook").unwrap().len(), 5);
}

#[test]
fn ntfy_gets_the_picture_or_at_least_the_words() {
    let mut home = Home::new()
        .config(&format!("[alerts.ntfy]\nurl = 'http://$IP:{HTTP_PORT}/dog'\ntoken = 'tk_1'"));
    // As ntfy answers while attachments are off.
    let server = Http::start(&home, &[400]);
    raise(&home, AlertKind::SmokeAlarm, "Zoë & co");
    home.serve();
    delivered(&home, "Zoë & co", "ntfy");

    let [(head, body), (_, words)] = &server.requests()[..] else { panic!("expected two") };
    let query = url::form_urlencoded::parse(head.uri.query().unwrap().as_bytes());
    let query: HashMap<_, _> = query.into_owned().collect();
    assert_eq!([&query["title"], &query["priority"]], ["Zoë & co", "5"]);
    assert!(query["message"].contains(REASON));
    assert_eq!(head.headers["authorization"], "Bearer tk_1");
    assert_eq!(*body, picture());
    assert!(words.starts_with(REASON.as_bytes()));
}
