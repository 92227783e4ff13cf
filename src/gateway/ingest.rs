//! Moves a camera's packets into the hub, wherever they come from.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use tokio::time::{sleep, timeout};

use super::rtmp::{Connection, Receiver, Transport};
use crate::hub::Publisher;
use crate::media::Packet;
use crate::rtmp::Session;

/// A camera that loses power says no goodbye, and would look live for hours.
const MAX_SILENCE: Duration = Duration::from_secs(15);
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("no media came for {MAX_SILENCE:?}")]
pub(super) struct Silent;

pub(super) trait Source {
    /// `None` at the end of the stream.
    async fn next_packet(&mut self) -> Result<Option<Packet>>;
}

impl<T: Transport, S: Session> Source for Connection<T, S> {
    async fn next_packet(&mut self) -> Result<Option<Packet>> {
        self.packet().await
    }
}

impl<T: Transport, S: Session> Source for Receiver<T, S> {
    async fn next_packet(&mut self) -> Result<Option<Packet>> {
        self.next().await
    }
}

/// Waits for a stream to begin.
pub(super) async fn first(source: &mut impl Source) -> Result<Option<Packet>> {
    timeout(MAX_SILENCE, source.next_packet()).await.map_err(|_| Silent)?
}

/// Runs until the source ends, falls silent or is replaced.
pub(super) async fn run(source: &mut impl Source, publisher: &Publisher) -> Result<()> {
    let heard = AtomicBool::new(false);
    let relay = async {
        while let Some(packet) = source.next_packet().await? {
            heard.store(true, Relaxed);
            publisher.send(packet)?;
        }
        Ok(())
    };
    // Looking once a second costs less than setting a timer for each packet.
    let silence = async {
        let mut quiet = Duration::ZERO;
        while quiet < MAX_SILENCE {
            sleep(LOOK_INTERVAL).await;
            quiet = if heard.swap(false, Relaxed) { Duration::ZERO } else { quiet + LOOK_INTERVAL };
        }
    };
    tokio::select! {
        biased;
        result = relay => result,
        () = silence => Err(Silent.into()),
        replaced = publisher.replaced() => Err(replaced.into()),
    }
}
