//! Alerts, from the outbox of a real server to real receivers.
//!
//! Most tests put their alerts into the outbox themselves, since what raises one is tested with the
//! household.

mod api;
mod email;
mod http;
mod monitoring;
mod mqtt;
pub mod receivers;

use barkline::affect::Mood;
use barkline::care::{Alert, AlertKind};
use barkline::store::outbox::NewAlert;
use jiff::Timestamp;
use serde_json::Value;

use crate::rig::{Home, wait_for};

const DISTRESS: AlertKind = AlertKind::Mood(Mood::Distressed);
const REASON: &str = "Howling for 40% of 3 minutes.";

/// Every byte value, so that an encoding that is not binary-safe shows.
fn picture() -> Vec<u8> {
    [0xff, 0xd8, 0xff].into_iter().chain((0..=255).cycle().take(30_000)).collect()
}

fn raise(home: &Home, kind: AlertKind, title: &str) {
    let alert =
        Alert { kind, title: title.into(), reason: REASON.into(), camera: Some("kitchen".into()) };
    let new = NewAlert { alert, at: Timestamp::now(), picture: Some(picture()) };
    home.store().enqueue_alert(&new).unwrap();
}

/// The history, oldest first.
fn history(home: &Home) -> Vec<Value> {
    let alerts: Vec<Value> = home.api().get("/api/alerts").unwrap();
    alerts.into_iter().rev().collect()
}

/// Waits until the delivery by `channel` of the alert called `title` is as `holds` says.
#[track_caller]
fn delivery(home: &Home, title: &str, channel: &str, holds: impl Fn(&Value) -> bool) -> Value {
    wait_for(&format!("{title:?} has got far enough by {channel}"), || {
        let alert = history(home).into_iter().find(|alert| alert["title"] == title)?;
        let mut deliveries = alert["deliveries"].as_array()?.iter();
        deliveries.find(|delivery| delivery["channel"] == channel && holds(delivery)).cloned()
    })
}

#[track_caller]
fn delivered(home: &Home, title: &str, channel: &str) -> Value {
    delivery(home, title, channel, |delivery| delivery["state"] == "delivered")
}

/// What `barkline alerts test` prints about a channel that must fail.
#[track_caller]
fn test_error(home: &Home) -> String {
    let output = home.try_run(&["alerts", "test"]);
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success(), "{printed}");
    printed
}
