//! The `[friends]` and `[calls]` sections.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::time;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Hours, duration};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Friends {
    pub listen: SocketAddr,
    /// Where the router forwards `listen` from, if it does.
    pub public_address: PublicAddress,
    /// Holds until the owner chooses otherwise on the settings page or with `friend relay`.
    pub relay: Relay,
    #[serde(with = "duration")]
    pub invitations_last: Duration,
}

impl Default for Friends {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::UNSPECIFIED, 1936).into(),
            public_address: PublicAddress::default(),
            relay: Relay::Off,
            invitations_last: Duration::from_hours(48),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calls {
    pub quiet_hours: Hours,
    #[serde(with = "duration")]
    pub length: Duration,
    pub per_day: u32,
    /// From the end of one call to the start of the next.
    #[serde(with = "duration")]
    pub apart: Duration,
    /// How long the dog may be out of view before its call ends.
    #[serde(with = "duration")]
    pub out_of_view: Duration,
    /// How long after a call the mood is noted for its summary.
    #[serde(with = "duration")]
    pub mood_after: Duration,
}

impl Default for Calls {
    fn default() -> Self {
        Self {
            quiet_hours: Hours::between(time(21, 0, 0, 0), time(8, 0, 0, 0)),
            length: Duration::from_mins(3),
            per_day: 3,
            apart: Duration::from_hours(1),
            out_of_view: Duration::from_secs(20),
            mood_after: Duration::from_mins(5),
        }
    }
}

/// `HOST:PORT`, or the empty string for none.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicAddress(pub Option<String>);

impl TryFrom<String> for PublicAddress {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.rsplit_once(':') {
            _ if text.is_empty() => Ok(Self(None)),
            Some((host, port)) if url::Host::parse(host).is_ok() && port.parse::<u16>().is_ok() => {
                Ok(Self(Some(text)))
            }
            _ => Err(format!("{text:?} is not an address such as \"home.example.org:1936\"")),
        }
    }
}

/// The server that carries encrypted traffic between homes that cannot reach each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Relay {
    #[default]
    Off,
    /// The public relays of n0, the makers of iroh.
    N0,
    Own(Url),
}

impl FromStr for Relay {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "" | "off" => Ok(Self::Off),
            "n0" => Ok(Self::N0),
            text => Url::parse(text)
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https"))
                // The address is shown in pages and sent to friends.
                .filter(|url| url.password().is_none() && url.query().is_none())
                .map(Self::Own)
                .ok_or_else(|| {
                    "a relay is \"off\", \"n0\" or an address such as \"https://relay.example.org\""
                        .to_owned()
                }),
        }
    }
}

impl fmt::Display for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Off => "off",
            Self::N0 => "n0",
            Self::Own(url) => url.as_str(),
        })
    }
}

impl TryFrom<String> for Relay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Relay> for String {
    fn from(relay: Relay) -> Self {
        relay.to_string()
    }
}
