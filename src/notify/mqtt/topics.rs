//! The names of the topics, and what the state topic holds.

use serde_json::{Value, json};

use crate::care::Status;
use crate::config::alerts::Mqtt;

pub struct Topics {
    pub prefix: String,
    /// Home Assistant's prefix, unless discovery is off.
    pub discovery: Option<String>,
}

impl Topics {
    pub fn new(settings: &Mqtt) -> Self {
        let discovery = Some(settings.discovery.clone()).filter(|prefix| !prefix.is_empty());
        Self { prefix: settings.topic.clone(), discovery }
    }

    /// `online` or `offline`.
    pub fn availability(&self) -> String {
        self.own("availability")
    }

    pub fn state(&self) -> String {
        self.own("state")
    }

    pub fn alert(&self) -> String {
        self.own("alert")
    }

    pub fn picture(&self) -> String {
        self.own("alert/picture")
    }

    pub fn set_presence(&self) -> String {
        self.own("presence/set")
    }

    pub fn collar(&self) -> String {
        self.own("collar")
    }

    fn own(&self, rest: &str) -> String {
        format!("{}/{rest}", self.prefix)
    }
}

/// Flat, so that each entity's template is one look-up.
pub fn state(status: &Status) -> Value {
    json!({
        "mood": status.mood,
        "reason": status.reason,
        "sound": status.sound.map_or("quiet", |voice| voice.name()),
        "alone": status.alone,
        "presence": status.presence,
        "dog_in_view": status.cameras.iter().any(|camera| camera.dog),
        "camera_live": status.cameras.iter().any(|camera| camera.live),
        "health_score": status.health_score,
        "in_call": status.call.is_some(),
        "friend": status.call.as_ref().map(|call| &call.friend),
    })
}
