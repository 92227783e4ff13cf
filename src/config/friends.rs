//! The `[friends]` and `[calls]` sections.

use std::net::{Ipv4Addr, SocketAddr};

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Friends {
    pub listen: SocketAddr,
}

impl Default for Friends {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::UNSPECIFIED, 1936).into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calls {
    pub quiet_hours: super::Hours,
}
