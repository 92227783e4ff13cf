//! How the owner finds the pages: the link that `serve` prints.

use std::fmt;
use std::net::SocketAddr;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::config::Config;
use crate::store::Store;
use crate::{addresses, qr};

/// Where the owner reaches the pages, as `https://HOST:PORT`.
pub fn origin(config: &Config) -> String {
    let listen = config.web.listen;
    match &config.web.url {
        Some(url) => url.origin().ascii_serialization(),
        None => {
            format!("https://{}", SocketAddr::new(addresses::reachable(listen.ip()), listen.port()))
        }
    }
}

/// It may hold the set-up code, so it is for standard output and not for the log.
#[derive(Serialize)]
pub struct Welcome {
    pub url: String,
    /// The one-time link, while there is no password.
    pub setup_url: Option<String>,
}

impl Welcome {
    pub fn new(config: &Config, store: &Store) -> Result<Self> {
        let (url, code) = (origin(config), store.setup_code(Timestamp::now())?);
        let setup_url = code.map(|code| format!("{url}/setup?code={}", code.expose()));
        Ok(Self { url, setup_url })
    }
}

impl fmt::Display for Welcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(link) = &self.setup_url else {
            return write!(f, "The pages are at {}", self.url);
        };
        writeln!(
            f,
            "To choose a password, scan this or open the link. It works once, for a day.\n"
        )?;
        writeln!(f, "{}\n", qr::terminal(link).unwrap_or_default())?;
        writeln!(f, "  {link}\n")?;
        write!(
            f,
            "If the browser warns that it does not know the certificate, go on: set-up shows how to trust it."
        )
    }
}
