//! The settings of `config.toml`. That file documents every key, and is tested equal to the defaults.

pub mod alerts;
pub mod care;
pub mod duration;
pub mod friends;
mod hours;
pub mod models;
pub mod rtmp;
pub mod soothe;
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
    pub clips: web::Clips,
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
    pub soothe: soothe::Soothe,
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
        config.web.check()?;
        config.moods.check()?;
        config.actions.check()?;
        config.soothe.check()?;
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

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn refusal(text: &str) -> String {
        format!("{:#}", Config::parse(text).unwrap_err())
    }

    #[test]
    fn the_shipped_file_holds_the_defaults() {
        assert_eq!(Config::parse(include_str!("../../config.toml")).unwrap(), Config::default());
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let windows =
            format!("\u{feff}{}", include_str!("../../config.toml").replace('\n', "\r\n"));
        assert_eq!(Config::parse(&windows).unwrap(), Config::default());
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        assert!(
            refusal("\n[moods]\nbored_windw = '5m'")
                .starts_with("line 3: unknown field `bored_windw`")
        );
        assert!(refusal("moods.bored_window = 'soon'").contains("\"soon\" is not a duration"));
        assert!(refusal("moods.bored_active = 60").contains("bored_active is 60"));
        assert!(refusal("actions.distressed = ['call']").contains("never put in a call"));
        assert!(refusal("metrics.listen = '0.0.0.0:9935'").contains("needs a token"));
    }

    #[test]
    fn a_mistake_beside_a_password_does_not_show_it() {
        assert!(!refusal("[alerts.email]\npasword = 'hunter2'").contains("hunter2"));
    }

    #[test]
    fn a_schedule_holds_on_its_days() {
        let config =
            Config::parse("[[presence.away]]\ndays = ['Mon', 'friday']\nhours = '9:00-17:00'")
                .unwrap();
        let away = |day, hour| config.presence.scheduled_away(date(2027, 1, day).at(hour, 0, 0, 0));
        assert_eq!(
            [away(4, 10), away(4, 18), away(5, 10), away(8, 10)],
            [true, false, false, true].map(Some)
        );
        assert_eq!(Config::default().presence.scheduled_away(date(2027, 1, 4).into()), None);
    }
}
