//! Home Assistant's MQTT discovery: one retained message for each entity of one device.

use serde_json::{Value, json};

use super::topics::Topics;
use crate::affect::Mood;
use crate::perception::Voice;
use crate::store::outbox;

/// Each entity's topic and configuration.
pub fn announcements(topics: &Topics) -> Vec<(String, Value)> {
    let Some(prefix) = &topics.discovery else { return Vec::new() };
    let node = topics.prefix.replace(['/', '.'], "_");
    let version = env!("CARGO_PKG_VERSION");
    let announce = |(component, id, name, mut config): (&str, &str, &str, Value)| {
        config["name"] = json!(name);
        config["unique_id"] = json!(format!("{node}_{id}"));
        config["availability_topic"] = json!(topics.availability());
        config["origin"] = json!({ "name": "barkline", "sw_version": version });
        config["device"] = json!({
            "identifiers": [node],
            "name": topics.prefix,
            "model": "barkline",
            "sw_version": version,
        });
        (format!("{prefix}/{component}/{node}/{id}/config"), config)
    };
    entities(topics).into_iter().map(announce).collect()
}

/// Each entity's component, id, name and settings of its own.
fn entities(topics: &Topics) -> Vec<(&'static str, &'static str, &'static str, Value)> {
    let reading = |expression: &str, mut config: Value| {
        config["state_topic"] = json!(topics.state());
        config["value_template"] = json!(format!("{{{{ {expression} }}}}"));
        config
    };
    let flag = |key: &str, config| reading(&format!("'ON' if value_json.{key} else 'OFF'"), config);
    let attribute = |key: &str, mut config: Value| {
        config["json_attributes_topic"] = json!(topics.state());
        config["json_attributes_template"] =
            json!(format!("{{{{ {{'{key}': value_json.{key}}} | tojson }}}}"));
        config
    };
    let moods = Mood::ALL.map(Mood::name);
    let sounds = [&["quiet"][..], &Voice::ALL.map(Voice::name)].concat();
    let alerts = [&moods[..], &outbox::OTHER_KINDS].concat();

    let mood = json!({ "device_class": "enum", "options": moods, "icon": "mdi:dog" });
    let sound = json!({ "device_class": "enum", "options": sounds, "icon": "mdi:waveform" });
    let health = json!({ "state_class": "measurement", "icon": "mdi:heart-pulse" });
    let call = attribute("friend", json!({ "icon": "mdi:video" }));
    let away = json!({
        "command_topic": topics.set_presence(),
        "payload_on": "away",
        "payload_off": "home",
        "state_on": "ON",
        "state_off": "OFF",
        "icon": "mdi:home-export-outline",
    });
    let presence =
        json!({ "command_topic": topics.set_presence(), "options": ["auto", "home", "away"] });
    let camera = json!({ "device_class": "connectivity" });
    let alert = json!({ "state_topic": topics.alert(), "event_types": alerts });
    let picture = json!({ "image_topic": topics.picture(), "content_type": "image/jpeg" });
    vec![
        ("sensor", "mood", "Mood", reading("value_json.mood", attribute("reason", mood))),
        ("sensor", "sound", "Sound", reading("value_json.sound", sound)),
        ("sensor", "health", "Health score", reading("value_json.health_score", health)),
        ("binary_sensor", "call", "In a call", flag("in_call", call)),
        ("binary_sensor", "dog", "Dog in view", flag("dog_in_view", json!({ "icon": "mdi:paw" }))),
        ("binary_sensor", "camera", "Camera", flag("camera_live", camera)),
        ("switch", "away", "Away", flag("alone", away)),
        ("select", "presence", "Presence", reading("value_json.presence", presence)),
        ("event", "alert", "Alert", alert),
        ("image", "picture", "Alert picture", picture),
    ]
}
