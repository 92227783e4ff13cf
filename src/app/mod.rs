//! `barkline serve`: wiring and shutdown.

mod control;
mod scrape;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use self::scrape::Scrape;
use crate::config::Config;
use crate::household::Household;
use crate::store::Store;
use crate::web::{Listener, Welcome};

/// How long a shutdown waits for a peer or a disk that hangs.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(15);

/// Runs until SIGTERM or SIGINT, then ends calls and stores what is pending. Once the pages are
/// up, `announce` is told where.
pub fn serve(config: Config, store: Store, announce: impl FnOnce(&Welcome)) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(run(Arc::new(config), store, announce));
    // A download or an inference may still be under way, and nothing depends on it.
    runtime.shutdown_background();
    served
}

async fn run(config: Arc<Config>, store: Store, announce: impl FnOnce(&Welcome)) -> Result<()> {
    let shutdown = on_signal()?;
    crate::metrics::register();
    // Binding comes first, so that a busy port fails at once and early commands wait their turn.
    let (commands, _lock) = control::bind(store.dir())?;
    let scrape = Scrape::bind(&config.metrics).await?;
    let web = Listener::bind(&config, &store)?;
    let starting = Household::start(config, store, shutdown.clone());
    let Some(home) = shutdown.run_until_cancelled(starting).await.transpose()? else {
        return Ok(());
    };
    tokio::spawn(scrape.serve());
    tracing::info!("barkline is ready: RTMP is on {}", home.gateway.address());
    announce(web.welcome());
    let recorder = crate::recorder::start(home.clone(), shutdown.clone());
    let pages = tokio::spawn(web.serve(home.clone(), shutdown.clone()));

    shutdown.run_until_cancelled(control::serve(commands, home.clone())).await;
    if tokio::time::timeout(SHUTDOWN_LIMIT, join(home.closed(), recorder)).await.is_err() {
        tracing::warn!("stopping without waiting any longer for calls and connections to end");
    }
    pages.await?
}

/// A token that SIGTERM or SIGINT cancels.
pub fn on_signal() -> Result<CancellationToken> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = CancellationToken::new();
    let trigger = shutdown.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        trigger.cancel();
    });
    Ok(shutdown)
}
