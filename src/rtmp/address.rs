//! `rtmp://` and `rtmps://` URLs.

use std::fmt;
use std::str::FromStr;

use url::{Position, Url};

/// Keeps each command within one chunk.
const MAX_URL_BYTES: usize = 1500;

/// Where a client publishes or plays. It prints as its scheme and host, since the rest is secret.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    pub secure: bool,
    /// A name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
    origin: String,
    pub(super) application: String,
    pub(super) stream: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not an RTMP URL such as rtmp://HOST/APP/KEY: {0}")]
pub struct BadAddress(&'static str);

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let url = Url::parse(text).map_err(|_| BadAddress("it does not parse"))?;
        let (secure, port) = match url.scheme() {
            "rtmp" => (false, 1935),
            "rtmps" => (true, 443),
            _ => return Err(BadAddress("it must start with rtmp:// or rtmps://")),
        };
        let host = url.host_str().ok_or(BadAddress("it has no host"))?;
        if url.as_str().len() > MAX_URL_BYTES {
            return Err(BadAddress("it is over 1500 bytes long"));
        }
        if !url.username().is_empty() {
            return Err(BadAddress("give a user and password as the server's query parameters"));
        }
        // As in OBS, the key is the last part of the path, and the query belongs to it.
        let path = url.path().trim_matches('/');
        if path.is_empty() {
            return Err(BadAddress("it has no path"));
        }
        let query = &url[Position::AfterPath..Position::AfterQuery];
        let (application, stream) = match path.rsplit_once('/') {
            Some((application, key)) => (application.to_owned(), format!("{key}{query}")),
            None => (format!("{path}{query}"), String::new()),
        };
        Ok(Self {
            secure,
            host: host.trim_matches(['[', ']']).to_owned(),
            port: url.port().unwrap_or(port),
            origin: url[..Position::BeforePath].to_owned(),
            application,
            stream,
        })
    }
}

impl Address {
    pub(super) fn application_url(&self) -> String {
        format!("{}/{}", self.origin, self.application)
    }

    /// Removes from `text` each part of the URL that is long enough to be a secret.
    pub(super) fn redact(&self, text: &str) -> String {
        let parts = [&self.stream, &self.application].into_iter();
        let secrets =
            parts.flat_map(|part| part.split(['/', '?', '&', '='])).filter(|p| p.len() > 4);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_the_last_part_and_does_not_print() {
        let address: Address = "rtmps://[::1]/live/eu/hunter2?token=a/b".parse().unwrap();
        assert_eq!((address.secure, address.host.as_str(), address.port), (true, "::1", 443));
        assert_eq!(address.application_url(), "rtmps://[::1]/live/eu");
        assert_eq!(address.stream, "hunter2?token=a/b");
        assert_eq!(format!("{address} {address:?}"), "rtmps://[::1] rtmps://[::1]");
        assert_eq!(address.redact("no live stream hunter2"), "no live stream [secret]");
    }

    #[test]
    fn other_urls_are_refused() {
        for text in ["", "http://host/a/b", "rtmp://host", "rtmp:///a/b", "rtmp://u:p@host/a/b"] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
