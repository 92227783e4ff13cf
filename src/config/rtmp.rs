//! The `[rtmp]` section.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rtmp {
    /// Takes RTMP, RTMPS and HTTP-FLV, told apart by their first byte.
    pub listen: SocketAddr,
    /// A second port that takes TLS only, for forwarding from outside the home.
    pub tls_listen: Option<SocketAddr>,
    /// PEM files. Without them, TLS uses the same certificate as the web pages.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Default for Rtmp {
    fn default() -> Self {
        let listen = (Ipv4Addr::UNSPECIFIED, 1935).into();
        Self { listen, tls_listen: None, certificate: None, key: None }
    }
}
