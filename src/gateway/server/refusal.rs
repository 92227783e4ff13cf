//! Why the server closed a connection, counted and logged.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::strangers::MAX_STRANGERS;
use crate::gateway::ingest::Silent;
use crate::gateway::rtmp::SETUP_TIMEOUT;
use crate::metrics::relay::REFUSED;
use crate::rtmp;

/// A flood of bad connections must not fill the disk with log lines. All are still counted.
const LINES_PER_PERIOD: u32 = 20;
const PERIOD: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("wrong stream key: `barkline camera list` shows the URLs")]
    WrongKey,
    #[error("wrong stream key: this one is for publishing, so use the play URL")]
    KeyIsForPublishing,
    #[error("wrong stream key: this one is for playing, so use the publish URL")]
    KeyIsForPlaying,
    #[error("its stream key was revoked")]
    Revoked,
    #[error("the handshake timed out: no key came within {SETUP_TIMEOUT:?}")]
    SetupTime,
    #[error("more than {MAX_STRANGERS} connections have shown no key")]
    Crowded,
    #[error("{0} connections are open already")]
    Full(usize),
    #[error("the TLS handshake failed: {0}")]
    Tls(std::io::Error),
    #[error("not an HTTP request for a stream")]
    BadRequest,
}

impl Refusal {
    fn reason(&self) -> &'static str {
        match self {
            Self::WrongKey | Self::KeyIsForPublishing | Self::KeyIsForPlaying => "wrong_key",
            Self::Revoked => "revoked",
            Self::SetupTime => "handshake_time",
            Self::Crowded => "connections_without_key",
            Self::Full(_) => "connections",
            Self::Tls(_) => "tls",
            Self::BadRequest => "protocol",
        }
    }
}

/// For each reason: when its period began, and how many refusals that has seen.
#[derive(Default)]
pub(super) struct RefusalLog(Mutex<HashMap<&'static str, (Instant, u32)>>);

impl RefusalLog {
    pub fn report(&self, peer: SocketAddr, error: &anyhow::Error) {
        let reason = error.downcast_ref().map(Refusal::reason);
        let reason = reason.or(error.downcast_ref().map(rtmp::Error::reason));
        let Some(reason) = reason.or(error.is::<Silent>().then_some("silent")) else {
            return tracing::debug!("the connection from {peer} ended: {error:#}");
        };
        REFUSED.with_label_values(&[reason]).inc();
        let mut periods = self.0.lock();
        let period = periods.entry(reason).or_insert((Instant::now(), 0));
        if period.0.elapsed() > PERIOD {
            *period = (Instant::now(), 0);
        }
        period.1 = period.1.saturating_add(1);
        if period.1 <= LINES_PER_PERIOD {
            let note = if period.1 == LINES_PER_PERIOD { " (more are only counted)" } else { "" };
            tracing::warn!("closed the connection from {peer}: {error:#}{note}");
        }
    }
}
