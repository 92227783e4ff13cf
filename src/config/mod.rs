//! The settings of `config.toml`. That file documents every key, and is tested equal to the defaults.

pub mod alerts;
pub mod care;
pub mod duration;
pub mod friends;
mod hours;
pub mod models;
pub mod rtmp;
pub mod web;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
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
    pub models: models::Models,
    pub moods: care::Moods,
    pub presence: care::Presence,
    pub actions: care::Actions,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the config file {}", path.display()))?;
        Self::parse(&text).with_context(|| format!("bad config file {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        // The parser's own message quotes the line, which may hold a password.
        let config: Self = toml::from_str(text).map_err(|mut error: toml::de::Error| {
            let line = error.span().map_or(1, |span| text[..span.start].split('\n').count());
            error.set_input(None);
            anyhow!("line {line}: {}", error.to_string().trim().replace('\n', " "))
        })?;
        config.moods.check()?;
        config.actions.check()?;
        let Metrics { listen, token } = &config.metrics;
        ensure!(
            listen.ip().is_loopback() || !token.is_empty(),
            "[metrics] listen = \"{listen}\" is beyond loopback, so it needs a token: metrics show when the home is empty"
        );
        Ok(config)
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
    /// Zero for one on each core.
    pub threads: u8,
}

impl Default for Analysis {
    fn default() -> Self {
        Self { enabled: true, threads: 0 }
    }
}
