//! What barkline listens to. A new topic needs a filter in `filters`, a case in `parse`, and a
//! receiver in the bridge.

use anyhow::{Result, bail, ensure};
use rumqttc::Publish;

use super::topics::Topics;
use crate::care::Presence;

#[derive(Debug, PartialEq)]
pub enum Inbound {
    Presence(Presence),
}

pub fn filters(topics: &Topics) -> Vec<String> {
    vec![topics.set_presence()]
}

pub fn parse(topics: &Topics, publish: &Publish) -> Result<Inbound> {
    let text = String::from_utf8_lossy(&publish.payload).trim().to_lowercase();
    match &publish.topic {
        topic if *topic == topics.set_presence() => {
            // The broker replays it at each connection, which would undo the owner's later choice.
            ensure!(!publish.retain, "it is an old, retained command");
            Ok(Inbound::Presence(match text.as_str() {
                "home" => Presence::Home,
                // `not_home` is the state of a person in Home Assistant.
                "away" | "not_home" => Presence::Away,
                "auto" => Presence::Auto,
                _ => bail!("expected home, away or auto"),
            }))
        }
        _ => bail!("barkline did not subscribe to it"),
    }
}
