//! One channel's deliveries: in order, one at a time, again and again until they arrive.
//!
//! The wait between rounds belongs to the channel and not to each message, so that "camera lost"
//! still comes before "camera back" after an outage. A new alert or new settings cut it short.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::channel::{Channel, Destination};
use super::failure::{Failure, Fault};
use crate::metrics::alerts as metrics;
use crate::store::Store;

const FIRST_WAIT: Duration = Duration::from_secs(1);
/// Keeps an alert from lying about for long once the receiver is back.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Providers lock an account that keeps trying a wrong password.
const FIRST_WAIT_IF_REFUSED: Duration = Duration::from_secs(30);
const LONGEST_WAIT_IF_REFUSED: Duration = Duration::from_secs(15 * 60);
/// Lets a message on the wire finish at shutdown, which would otherwise be sent twice.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

pub(super) struct Courier {
    pub channel: Channel,
    pub store: Store,
    pub destination: watch::Receiver<Option<Destination>>,
    /// Changes when alerts have been queued.
    pub routed: watch::Receiver<()>,
    pub shutdown: CancellationToken,
}

impl Courier {
    pub async fn run(mut self) {
        let mut failed_rounds = 0;
        loop {
            self.routed.mark_unchanged();
            let destination = self.destination.borrow_and_update().clone();
            metrics::CONFIGURED
                .with_label_values(&[self.channel.name()])
                .set(destination.is_some().into());
            let failure = {
                let mut round = std::pin::pin!(self.round(destination.as_ref()));
                let mut settings = self.destination.clone();
                tokio::select! {
                                   result = &mut round => result.unwrap_or_else(|error| {
                                       tracing::error!("cannot use the outbox: {error:#}");
                                       Some(Failure::unavailable(error))
                                   }),
                                   // The old receiver may be hanging, and is no longer the owner's choice.
                                   Ok(()) = settings.changed() => {
                failed_rounds = 0;
                continue;
                }
                                   () = self.shutdown.cancelled() => {
                                       let _ = timeout(SHUTDOWN_GRACE, round).await;
                                       return;
                                   }
                               }
            };
            failed_rounds = if failure.is_some() { failed_rounds + 1 } else { 0 };
            let wait = failure.map(|failure| wait_after(failed_rounds, failure.fault));
            tokio::select! {
                () = self.shutdown.cancelled() => return,
                () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
                Ok(()) = self.routed.changed() => {}
                Ok(()) = self.destination.changed() => failed_rounds = 0,
            }
        }
    }

    /// Tries what is pending until something fails that would fail for all. Returns the last failure.
    async fn round(&self, destination: Option<&Destination>) -> Result<Option<Failure>> {
        let channel = self.channel.name();
        let mut refused = HashSet::new();
        let mut last_failure = None;
        loop {
            // Read anew each time, so that a smoke alarm goes ahead of a backlog.
            let pending = self.store.run(move |store| store.pending_messages(channel)).await?;
            metrics::PENDING.with_label_values(&[channel]).set(pending.len() as i64);
            let next = pending.into_iter().find(|id| !refused.contains(id));
            let (Some(id), Some(destination)) = (next, destination) else {
                return Ok(last_failure);
            };
            match self.attempt(destination, id.clone()).await? {
                Some(failure) if failure.fault == Fault::Message => {
                    refused.insert(id);
                    last_failure = Some(failure);
                }
                Some(failure) => return Ok(Some(failure)),
                None => {}
            }
        }
    }

    async fn attempt(&self, destination: &Destination, id: String) -> Result<Option<Failure>> {
        let channel = self.channel.name();
        let Some(message) = self.store.run(move |store| store.message(&id)).await? else {
            return Ok(None);
        };
        let failure = destination.send(&message).await.err();
        if let Some(failure) = &failure {
            tracing::warn!("cannot send an alert by {channel}, and will try again: {failure}");
            metrics::FAILURES.with_label_values(&[channel]).inc();
        } else {
            tracing::info!("sent by {channel}: {}", message.title);
            metrics::DELIVERED.with_label_values(&[channel]).inc();
        }
        let error = failure.as_ref().map(Failure::to_string);
        let record = move |store: &Store| {
            store.record_attempt(&message.id, channel, Timestamp::now(), error.as_deref())
        };
        // A full disk must not turn one alert into a mail a minute: wait for the disk, not resend.
        while let Err(error) = self.store.run(record.clone()).await {
            tracing::error!("cannot note a delivery in the outbox: {error:#}");
            sleep(LONGEST_WAIT).await;
        }
        Ok(failure)
    }
}

/// The wait after `failed_rounds` in a row, which doubles up to a limit.
fn wait_after(failed_rounds: u32, fault: Fault) -> Duration {
    let (first, longest) = match fault {
        Fault::Receiver => (FIRST_WAIT, LONGEST_WAIT),
        Fault::Login | Fault::Message => (FIRST_WAIT_IF_REFUSED, LONGEST_WAIT_IF_REFUSED),
    };
    first.saturating_mul(2u32.saturating_pow(failed_rounds.saturating_sub(1))).min(longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_a_limit_however_long_the_outage() {
        let seconds = |fault| [1, 2, 3, 7, 100, u32::MAX].map(|n| wait_after(n, fault).as_secs());
        assert_eq!(seconds(Fault::Receiver), [1, 2, 4, 60, 60, 60]);
        assert_eq!(seconds(Fault::Login), [30, 60, 120, 900, 900, 900]);
    }
}
