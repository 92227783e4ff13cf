//! Serves an RTMP publisher or player.

use std::io::{self, IoSlice};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

use super::Visit;
use crate::gateway::ingest;
use crate::gateway::rtmp::{Connection, SETUP_TIMEOUT, Transport};
use crate::hub::{Entry, StreamName};
use crate::rtmp::{Event, Framed, Mode, Server, Session};

/// Players give up on a server that says nothing, as it would while their stream is idle.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// `first` is the byte already read from `io`.
pub(super) async fn serve(visit: &Visit, io: impl Transport, first: u8) -> Result<()> {
    let mut connection = Connection::new(io, Server::default(), &[first]);
    let mut event = connection.event().await?;
    while let Some(Event::Requested(request)) = event {
        let (grant, name) = match visit.authorize(&request.path, request.mode).await {
            Ok(granted) => granted,
            Err(refusal) => {
                connection.session.refuse(request.mode, &refusal.to_string());
                visit.report(&refusal.into());
                connection.close().await;
                return Ok(());
            }
        };
        connection.session.accept(request.mode);
        let work = async {
            match request.mode {
                Mode::Publish => Box::pin(publish(visit, &mut connection, name)).await,
                Mode::Play => play(visit, &mut connection, name).await,
            }
        };
        visit.while_granted(&grant, work).await?;
        // Some apps stop and start again on the same connection.
        event = timeout(SETUP_TIMEOUT, connection.event()).await??;
    }
    Ok(())
}

async fn publish(
    visit: &Visit,
    connection: &mut Connection<impl Transport, Server>,
    name: StreamName,
) -> Result<()> {
    let Visit { shared, peer, .. } = visit;
    let takeover = if shared.hub.is_live(&name) { ", in place of another connection" } else { "" };
    tracing::info!("{name} is live from {peer}{takeover}");
    let publisher = shared.hub.publish(name.clone());
    let _ended = Ended(visit, name);
    ingest::run(connection, &publisher).await
}

/// Logs the end of publishing, however it comes.
struct Ended<'a>(&'a Visit, StreamName);

impl Drop for Ended<'_> {
    fn drop(&mut self) {
        tracing::info!("{} stopped coming from {}", self.1, self.0.peer);
    }
}

/// A player is never told that its publisher left, so that it carries on when one comes back.
async fn play(
    visit: &Visit,
    connection: &mut Connection<impl Transport, Server>,
    name: StreamName,
) -> Result<()> {
    tracing::debug!("{} plays {name}", visit.peer);
    let mut feed = visit.feed(name);
    let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut idle = true;
    connection.shrink();
    loop {
        tokio::select! {
            biased;
            event = connection.event() => return event.map(drop),
            batch = feed.next() => {
                idle = false;
                write(connection, batch).await?;
            }
            _ = pings.tick() => {
                if std::mem::replace(&mut idle, true) {
                    connection.session.link().ping();
                }
            }
        }
    }
}

async fn write(
    connection: &mut Connection<impl Transport, Server>,
    batch: &[Arc<Entry>],
) -> io::Result<()> {
    let framing = connection.session.framing();
    let framed: Vec<_> = batch.iter().map(|entry| framing.frame(&entry.packet)).collect();
    let mut slices = Vec::with_capacity(2 * framed.len());
    slices.extend(framed.iter().flat_map(Framed::slices).map(IoSlice::new));
    // A reply that is half sent must be finished first.
    connection.flush().await?;
    let mut unsent = &mut slices[..];
    while !unsent.is_empty() {
        let sent = connection.io.write_vectored(unsent).await?;
        IoSlice::advance_slices(&mut unsent, sent);
    }
    connection.io.flush().await
}
