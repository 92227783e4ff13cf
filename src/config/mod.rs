//! The settings of `config.toml`. That file documents every key, and is tested equal to the defaults.

pub mod alerts;
pub mod duration;
pub mod friends;
mod hours;
pub mod rtmp;
pub mod web;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

pub use self::hours::Hours;
use crate::secret::Secret;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub rtmp: rtmp::Rtmp,
    pub web: web::Web,
    pub friends: friends::Friends,
    pub calls: friends::Calls,
    pub alerts: alerts::Alerts,
    pub mqtt: Option<alerts::Mqtt>,
    pub metrics: Metrics,
    pub analysis: Analysis,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the config file {}", path.display()))?;
        toml::from_str(&text).with_context(|| format!("bad config file {}", path.display()))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Metrics {
    pub listen: SocketAddr,
    pub token: Secret,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 9935).into(), token: Secret::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Analysis {
    pub enabled: bool,
}

impl Default for Analysis {
    fn default() -> Self {
        Self { enabled: true }
    }
}
