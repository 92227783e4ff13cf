//! The `[alerts]` and `[mqtt]` sections. The API takes and stores channels in the same shapes.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use jiff::civil::Time;
use serde::{Deserialize, Deserializer, Serialize};

use crate::secret::Secret;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    pub digest: DigestTime,
    pub email: Option<Email>,
    pub ntfy: Option<Ntfy>,
    pub webhook: Option<Webhook>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Email {
    pub host: String,
    pub port: Option<u16>,
    pub security: Option<Security>,
    #[serde(default)]
    pub username: String,
    #[serde(default)]
    pub password: Secret,
    /// The sender. If empty, the user name if that is an address, and otherwise the first recipient.
    #[serde(default)]
    pub from: String,
    #[serde(deserialize_with = "one_or_many")]
    pub to: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Security {
    /// TLS from the first byte.
    Tls,
    /// An upgrade to TLS, which the server must offer.
    Starttls,
    None,
}

impl Email {
    /// Mail crosses a network unencrypted only if the owner says so.
    pub fn security(&self) -> Security {
        self.security.unwrap_or(match self.port {
            Some(465) => Security::Tls,
            _ if is_loopback(&self.host) => Security::None,
            _ => Security::Starttls,
        })
    }

    pub fn port(&self) -> u16 {
        self.port.unwrap_or(match self.security() {
            Security::Tls => 465,
            Security::Starttls => 587,
            Security::None => 25,
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ntfy {
    /// The server and topic. Whoever knows an open topic can read it.
    pub url: Secret,
    pub token: Secret,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Webhook {
    /// Many receivers take their path as the password.
    pub url: Secret,
    /// The key that signs each request.
    pub secret: Secret,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mqtt {
    pub host: String,
    pub port: Option<u16>,
    pub tls: bool,
    pub username: String,
    pub password: Secret,
    /// What every topic starts with. Each household on a broker needs its own.
    pub topic: String,
    /// Home Assistant's discovery prefix, or empty to announce nothing.
    pub discovery: String,
}

impl Default for Mqtt {
    fn default() -> Self {
        Self {
            host: String::new(),
            port: None,
            tls: false,
            username: String::new(),
            password: Secret::default(),
            topic: "barkline".into(),
            discovery: "homeassistant".into(),
        }
    }
}

impl Mqtt {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(if self.tls { 8883 } else { 1883 })
    }
}

/// The local time of the daily digest, such as "20:00". The empty string is no digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DigestTime(pub Option<Time>);

impl FromStr for DigestTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "" | "off" => Ok(Self(None)),
            text => Time::strptime("%H:%M", text)
                .map(|time| Self(Some(time)))
                .map_err(|_| format!("{text:?} is not a time of day such as \"20:00\"")),
        }
    }
}

impl fmt::Display for DigestTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |time| write!(f, "{}", time.strftime("%H:%M")))
    }
}

impl TryFrom<String> for DigestTime {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<DigestTime> for String {
    fn from(time: DigestTime) -> Self {
        time.to_string()
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an address or a list of addresses")]
    enum Addresses {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Addresses::deserialize(deserializer)? {
        Addresses::One(address) => vec![address],
        Addresses::Many(addresses) => addresses,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connection(settings: &str) -> (Security, u16) {
        let email: Email = toml::from_str(&format!("to = 'me@example.org'\n{settings}")).unwrap();
        (email.security(), email.port())
    }

    #[test]
    fn mail_is_plain_only_on_loopback_or_when_asked() {
        assert_eq!(connection("host = 'smtp.example.org'"), (Security::Starttls, 587));
        assert_eq!(connection("host = '192.168.1.2'\nport = 25"), (Security::Starttls, 25));
        assert_eq!(connection("host = 'localhost.example.org'"), (Security::Starttls, 587));
        assert_eq!(connection("host = 'smtp.example.org'\nport = 465"), (Security::Tls, 465));
        assert_eq!(connection("host = '::1'"), (Security::None, 25));
        assert_eq!(connection("host = 'nas'\nsecurity = 'none'"), (Security::None, 25));
    }
}
