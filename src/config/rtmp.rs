//! The `[rtmp]` section.

use std::net::{Ipv4Addr, SocketAddr};

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rtmp {
    pub listen: SocketAddr,
}

impl Default for Rtmp {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::UNSPECIFIED, 1935).into() }
    }
}
