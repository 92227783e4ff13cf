//! The `[web]` and `[clips]` sections.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use url::{Host, Url};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    pub listen: SocketAddr,
    /// Host names and addresses for the household's certificate, beside this machine's own.
    pub names: Vec<String>,
    /// PEM files, used in place of the household's certificate.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
    /// Plain HTTP for a reverse proxy on this machine.
    pub proxy_listen: Option<SocketAddr>,
    /// Where the owner reaches the pages, if not at `listen`.
    pub url: Option<Url>,
}

impl Default for Web {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::UNSPECIFIED, 8443).into(),
            names: Vec::new(),
            certificate: None,
            key: None,
            proxy_listen: None,
            url: None,
        }
    }
}

impl Web {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.certificate.is_some() == self.key.is_some(),
            "[web] needs both `certificate` and `key`, or neither"
        );
        ensure!(
            self.proxy_listen.is_none_or(|address| address.ip().is_loopback()),
            "[web] proxy_listen is not encrypted, so it must be a loopback address: \
             point a proxy on another machine at the HTTPS port"
        );
        ensure!(
            self.url.as_ref().is_none_or(|url| url.scheme() == "https" && url.path() == "/"),
            "[web] url must be like \"https://dog.example.org\", with no path"
        );
        for name in &self.names {
            // An authority that may sign for a name may sign for all below it, so one for "app"
            // could pose as a whole top-level domain.
            let is_host = Host::parse(name).is_ok_and(|host| host.to_string() == *name)
                && name.trim_matches('.').contains('.')
                && !name.contains('*');
            ensure!(
                is_host || name.parse::<std::net::IpAddr>().is_ok(),
                "[web] names: {name:?} is not an IP address or a lower-case name such as \"dog.home.arpa\""
            );
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Clips {
    /// The oldest clips go to stay under this. Zero records nothing.
    pub max_megabytes: u32,
    pub max_days: u16,
}

impl Default for Clips {
    fn default() -> Self {
        Self { max_megabytes: 2000, max_days: 30 }
    }
}

impl Clips {
    pub fn max_bytes(&self) -> u64 {
        u64::from(self.max_megabytes) * 1_000_000
    }

    pub fn max_age(&self) -> Duration {
        Duration::from_hours(24 * u64::from(self.max_days))
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Config;

    #[test]
    fn unsafe_settings_are_refused_by_name() {
        for (settings, cause) in [
            ("certificate = 'a.pem'", "both"),
            ("proxy_listen = '0.0.0.0:8080'", "loopback"),
            ("url = 'http://dog.example.org'", "https://"),
            ("url = 'https://example.org/dog'", "no path"),
            ("names = ['app']", "\"app\""),
            ("names = ['*.example.org']", "*.example.org"),
        ] {
            let error = Config::parse(&format!("[web]\n{settings}")).unwrap_err().to_string();
            assert!(error.contains(cause), "{settings}: {error}");
        }
        Config::parse("web.names = ['dog.home.arpa', '10.8.0.1', 'fd00::1']").unwrap();
    }
}
