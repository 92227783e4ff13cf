//! The kinds of channel, and what each does with its settings.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::failure::Failure;
use super::{email, http, mqtt, ntfy, webhook};
use crate::config::Config;
use crate::config::alerts::{Email, Mqtt, Ntfy, Webhook};
use crate::secret::Secret;
use crate::store::outbox::Message;

/// Bounds a whole attempt, so that a receiver that hangs or trickles cannot hold its channel.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Email,
    Ntfy,
    Webhook,
    Mqtt,
}

impl Channel {
    pub const ALL: [Self; 4] = [Self::Email, Self::Ntfy, Self::Webhook, Self::Mqtt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Email => "email",
            Self::Ntfy => "ntfy",
            Self::Webhook => "webhook",
            Self::Mqtt => "mqtt",
        }
    }

    /// Its section of the config file.
    pub(super) fn section(self) -> String {
        if self == Self::Mqtt { "[mqtt]".into() } else { format!("[alerts.{self}]") }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Channel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|channel| channel.name() == name);
        known.ok_or_else(|| format!("{name:?} is not a channel: use email, ntfy, webhook or mqtt"))
    }
}

/// A channel with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Destination {
    Email(Email),
    Ntfy(Ntfy),
    Webhook(Webhook),
    Mqtt(Mqtt),
}

impl Destination {
    pub fn from_config(channel: Channel, config: &Config) -> Option<Self> {
        match channel {
            Channel::Email => config.alerts.email.clone().map(Self::Email),
            Channel::Ntfy => config.alerts.ntfy.clone().map(Self::Ntfy),
            Channel::Webhook => config.alerts.webhook.clone().map(Self::Webhook),
            Channel::Mqtt => config.mqtt.clone().map(Self::Mqtt),
        }
    }

    /// Reads settings from the API. Since secrets are never read back, one that is left out is kept
    /// from `old`, but only for the same receiver: a new address must not be sent an old password.
    pub fn from_json(channel: Channel, settings: Value, old: Option<&Self>) -> Result<Self> {
        ensure!(settings.is_object(), "the settings must be a JSON object");
        let keep = |key: &str, new: &mut Secret, old: &Secret| {
            if settings.get(key).is_none() {
                *new = old.clone();
            }
        };
        let mut destination = serde_json::from_value(json!({ channel.name(): settings }))?;
        match (&mut destination, old) {
            (Self::Email(new), Some(Self::Email(old))) => {
                let login =
                    |e: &Email| (e.host.clone(), e.port(), e.security(), e.username.clone());
                if login(new) == login(old) {
                    keep("password", &mut new.password, &old.password);
                }
            }
            (Self::Mqtt(new), Some(Self::Mqtt(old))) => {
                let login = |m: &Mqtt| (m.host.clone(), m.port(), m.tls, m.username.clone());
                if login(new) == login(old) {
                    keep("password", &mut new.password, &old.password);
                }
            }
            (Self::Ntfy(new), Some(Self::Ntfy(old))) => {
                keep("url", &mut new.url, &old.url);
                if http::origin(&new.url) == http::origin(&old.url) {
                    keep("token", &mut new.token, &old.token);
                }
            }
            (Self::Webhook(new), Some(Self::Webhook(old))) => {
                keep("url", &mut new.url, &old.url);
                // It only signs, and is never sent.
                keep("secret", &mut new.secret, &old.secret);
            }
            _ => {}
        }
        Ok(destination)
    }

    /// Finds the mistakes that show without asking the receiver.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Email(settings) => {
                check_server(&settings.host, &settings.username, &settings.password)?;
                email::check(settings)
            }
            Self::Ntfy(settings) => ntfy::check(settings),
            Self::Webhook(settings) => webhook::check(settings),
            Self::Mqtt(settings) => {
                check_server(&settings.host, &settings.username, &settings.password)?;
                mqtt::check(settings)
            }
        }
    }

    /// The settings as the API shows them: of a secret, only whether there is one.
    pub fn public(&self) -> Value {
        match self {
            Self::Email(email) => json!({
                "host": email.host,
                "port": email.port(),
                "security": email.security(),
                "username": email.username,
                "has_password": !email.password.is_empty(),
                "from": email.from,
                "to": email.to,
            }),
            Self::Ntfy(ntfy) => {
                json!({ "server": http::origin(&ntfy.url), "has_token": !ntfy.token.is_empty() })
            }
            Self::Webhook(webhook) => json!({ "server": http::origin(&webhook.url) }),
            Self::Mqtt(mqtt) => json!({
                "host": mqtt.host,
                "port": mqtt.port(),
                "tls": mqtt.tls,
                "username": mqtt.username,
                "has_password": !mqtt.password.is_empty(),
                "topic": mqtt.topic,
                "discovery": mqtt.discovery,
            }),
        }
    }

    /// Makes one attempt. `Ok` means that the receiver has taken the message.
    pub async fn send(&self, message: &Message) -> Result<(), Failure> {
        let attempt = async {
            match self {
                Self::Email(settings) => email::send(settings, message).await,
                Self::Ntfy(settings) => ntfy::send(settings, message).await,
                Self::Webhook(settings) => webhook::send(settings, message).await,
                Self::Mqtt(settings) => mqtt::send(settings, message).await,
            }
        };
        tokio::time::timeout(SEND_TIMEOUT, attempt).await.unwrap_or_else(|_| {
            Err(Failure::unavailable(format!(
                "no answer within {} seconds: check the address, the port and the TLS setting",
                SEND_TIMEOUT.as_secs()
            )))
        })
    }
}

fn check_server(host: &str, username: &str, password: &Secret) -> Result<()> {
    // The host is not repeated, since a URL given in its place may hold a password.
    ensure!(
        host.parse::<std::net::IpAddr>().is_ok() || url::Host::parse(host).is_ok(),
        "`host` must be a host name or an IP address, with no scheme or port"
    );
    ensure!(password.is_empty() || !username.is_empty(), "a `password` needs a `username`");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(channel: Channel, settings: Value, old: Option<&Destination>) -> Destination {
        Destination::from_json(channel, settings, old).unwrap()
    }

    fn holds(destination: &Destination, secret: &str) -> bool {
        json!(destination).to_string().contains(secret)
    }

    #[test]
    fn a_password_left_out_is_kept_only_for_the_same_server() {
        let login = json!({ "host": "a.example", "username": "me", "to": "me@example.org" });
        let with = |key: &str, value: Value| {
            let mut settings = login.clone();
            settings[key] = value;
            settings
        };
        let old = read(Channel::Email, with("password", json!("hunter2")), None);
        let kept =
            |key, value| holds(&read(Channel::Email, with(key, value), Some(&old)), "hunter2");
        assert!(kept("to", json!("you@example.org")));
        assert!(kept("port", json!(587)));
        assert!(!kept("password", json!("")));
        assert!(!kept("host", json!("b.example")));
        assert!(!kept("security", json!("none")));
    }

    #[test]
    fn a_token_left_out_is_kept_only_for_the_same_server() {
        let old =
            read(Channel::Ntfy, json!({ "url": "https://a.example/x", "token": "tk_1" }), None);
        let kept = |settings| holds(&read(Channel::Ntfy, settings, Some(&old)), "tk_1");
        assert!(kept(json!({})));
        assert!(kept(json!({ "url": "https://a.example/y" })));
        assert!(!kept(json!({ "url": "http://a.example/x" })));
    }

    #[test]
    fn no_secret_is_shown_or_printed() {
        let url = "https://me:SECRET@a.example/SECRET?key=SECRET";
        let all = [
            json!({ "host": "a", "username": "me", "password": "SECRET", "to": "me@example.org" }),
            json!({ "url": url, "token": "SECRET" }),
            json!({ "url": url, "secret": "SECRET" }),
            json!({ "host": "a", "username": "me", "password": "SECRET" }),
        ];
        for (channel, settings) in Channel::ALL.into_iter().zip(all) {
            let destination = read(channel, settings, None);
            let shown = format!("{} {destination:?}", destination.public());
            assert!(holds(&destination, "SECRET") && !shown.contains("SECRET"), "{shown}");
        }
    }

    #[test]
    fn a_mistake_in_the_settings_is_named() {
        let cases = [
            (
                Channel::Email,
                json!({ "host": "a", "to": "rex" }),
                "\"rex\" is not an email address",
            ),
            (Channel::Email, json!({ "host": "a", "to": "a@b.c\r\nBcc: d@e.f" }), "not an email"),
            (Channel::Email, json!({ "host": "a", "to": [] }), "`to` needs"),
            (Channel::Email, json!({ "host": "smtp://a:25", "to": "a@b.c" }), "`host` must"),
            (Channel::Email, json!({ "host": "a", "too": "a@b.c" }), "unknown field `too`"),
            (Channel::Ntfy, json!({ "url": "https://a.example" }), "must end in a topic"),
            (Channel::Ntfy, json!({ "url": "file:///topic" }), "starts with https://"),
            (Channel::Webhook, json!({ "url": "https://a.example" }), "at least 16"),
            (Channel::Mqtt, json!({ "host": "a", "topic": "dogs/#" }), "`topic` must"),
            (Channel::Mqtt, json!({}), "`host` must"),
            (Channel::Mqtt, json!([]), "JSON object"),
        ];
        for (channel, settings, expected) in cases {
            let checked = Destination::from_json(channel, settings, None).and_then(|d| d.check());
            let error = checked.unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
