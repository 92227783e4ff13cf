//! The one exchange that a stranger may have with this server: showing an invitation.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use iroh::PublicKey;
use iroh::endpoint::Connection;
use tokio::sync::oneshot;

use super::Link;
use super::endpoint::{DIAL_TIMEOUT, PAIRING_PROTOCOL};
use super::farewell::Farewell;
use crate::friends::allowance::Allowance;
use crate::friends::wire::{self, Introduction, Welcome};

/// Each try costs a database transaction, and anyone may try.
pub(super) const TRIES: Allowance = Allowance::new(20, Duration::from_secs(1));

/// A home that has shown what it says is an invitation.
pub struct Guest {
    pub key: PublicKey,
    pub introduction: Introduction,
    pub answer: oneshot::Sender<Welcome>,
}

impl Link {
    /// Shows an invitation to the home that made it.
    pub async fn introduce(
        &self,
        host: PublicKey,
        addresses: &[String],
        introduction: &Introduction,
    ) -> Result<Welcome> {
        let connection = self.port()?.dial(host, addresses, PAIRING_PROTOCOL).await?;
        let exchange = async {
            let (mut writer, mut reader) = connection.open_bi().await?;
            writer.write_all(&wire::encode(introduction)).await?;
            writer.finish()?;
            anyhow::Ok(reader.read_to_end(wire::MAX_BYTES).await?)
        };
        let answer = tokio::time::timeout(DIAL_TIMEOUT, exchange).await;
        Farewell::Leaving.close(&connection);
        let answer = answer.ok().and_then(Result::ok).context("it broke off: try again")?;
        Ok(wire::decode(&answer)?)
    }

    pub(super) async fn receive_guest(&self, connection: &Connection) -> Result<()> {
        let (mut writer, mut reader) = connection.accept_bi().await?;
        let shown = reader.read_to_end(wire::MAX_BYTES).await?;
        anyhow::ensure!(self.0.pairing_tries.lock().take(Instant::now()), "too many tries");
        // Even a refusal carries this server's version, which tells a newer guest what is wrong.
        let mut welcome = Welcome::Refused;
        if let Ok(introduction) = wire::decode(&shown) {
            let (answer, answered) = oneshot::channel();
            self.0.guests.send(Guest { key: connection.remote_id(), introduction, answer }).await?;
            welcome = answered.await?;
        }
        writer.write_all(&wire::encode(&welcome)).await?;
        writer.finish()?;
        // Closing first could discard the answer.
        connection.closed().await;
        Ok(())
    }
}
