//! Moves a camera's packets into the hub, wherever they come from.

use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;

use super::rtmp::{Connection, Receiver, Transport};
use crate::hub::Publisher;
use crate::media::Packet;
use crate::rtmp::Session;

/// A camera that loses power says no goodbye, and would look live for hours.
const MAX_SILENCE: Duration = Duration::from_secs(15);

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

/// The source's next packet, unless it falls silent.
pub(super) async fn next(source: &mut impl Source) -> Result<Option<Packet>> {
    timeout(MAX_SILENCE, source.next_packet()).await.map_err(|_| Silent)?
}

/// Runs until the source ends, falls silent or is replaced.
pub(super) async fn run(source: &mut impl Source, publisher: &Publisher) -> Result<()> {
    let relay = async {
        while let Some(packet) = next(source).await? {
            publisher.send(packet)?;
        }
        Ok(())
    };
    tokio::select! {
        biased;
        result = relay => result,
        replaced = publisher.replaced() => Err(replaced.into()),
    }
}
