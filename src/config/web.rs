//! The `[web]` section.

use std::net::{Ipv4Addr, SocketAddr};

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    pub listen: SocketAddr,
}

impl Default for Web {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::UNSPECIFIED, 8443).into() }
    }
}
