//! MQTT: the household's state out, commands in, and alerts as events.

mod bridge;
mod broker;
mod discovery;
mod inbound;
mod topics;

use anyhow::{Result, ensure};
use rumqttc::{AsyncClient, Event, Outgoing, Packet, QoS};
use serde_json::json;

pub(super) use self::bridge::Bridge;
use self::topics::Topics;
use super::failure::Failure;
use crate::config::alerts::Mqtt;
use crate::store::outbox::Message;

/// Prefixes are repeated all through the discovery messages, which must fit a packet.
const MAX_PREFIX_BYTES: usize = 100;

pub fn check(settings: &Mqtt) -> Result<()> {
    let usable = |prefix: &str| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        prefix.len() <= MAX_PREFIX_BYTES
            && prefix.split('/').all(|level| !level.is_empty() && level.chars().all(allowed))
    };
    let rule = format!(
        "up to {MAX_PREFIX_BYTES} letters, digits, `-`, `_` and `.`, in levels parted by `/`"
    );
    ensure!(usable(&settings.topic), "`topic` must be {rule}");
    ensure!(
        settings.discovery.is_empty() || usable(&settings.discovery),
        "`discovery` must be empty or {rule}"
    );
    Ok(())
}

/// Publishes an alert on a connection of its own, where an acknowledgement can only be this
/// message's, and a failure to connect is this attempt's error.
pub async fn send(settings: &Mqtt, message: &Message) -> Result<(), Failure> {
    let topics = Topics::new(settings);
    let mut event = json!(message);
    event["event_type"] = json!(message.kind);
    // The picture goes first, so that it is there when an automation reacts to the event.
    let picture = message.picture.clone().map(|jpeg| (topics.picture(), jpeg));
    let publishes: Vec<_> =
        picture.into_iter().chain([(topics.alert(), event.to_string().into_bytes())]).collect();

    let mut unacknowledged = publishes.len();
    let (client, mut connection) = AsyncClient::new(broker::options(settings)?, unacknowledged);
    for (topic, payload) in publishes {
        client.try_publish(topic, QoS::AtLeastOnce, false, payload).map_err(Failure::refused)?;
    }
    while unacknowledged > 0 {
        let event = connection.poll().await.map_err(|error| broker::explain(settings, &error))?;
        if let Event::Incoming(Packet::PubAck(_)) = event {
            unacknowledged -= 1;
        }
    }
    if client.try_disconnect().is_ok() {
        while connection.poll().await.is_ok_and(|e| e != Event::Outgoing(Outgoing::Disconnect)) {}
    }
    Ok(())
}
