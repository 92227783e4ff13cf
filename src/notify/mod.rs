//! Delivering alerts: drains the outbox to email, ntfy, a webhook and MQTT.
//!
//! Each channel has a task of its own, so a receiver that hangs holds up only its own messages.
//! Whether an alert is due is decided in `care`, not here.

mod channel;
mod channels;
mod courier;
pub mod digest;
mod email;
mod failure;
mod http;
mod mqtt;
mod ntfy;
mod snooze;
mod webhook;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use jiff::Timestamp;
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{Instant, interval, interval_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::channel::Channel;
pub use self::channels::{ChangeError, ChannelView, Channels};
use self::courier::Courier;
pub use self::snooze::snooze_end;
use crate::care::{Presence, Status};
use crate::config::Config;
use crate::metrics::alerts as metrics;
use crate::store::Store;

/// Finds a digest that is due, and alerts that came without a wake-up, such as another process's.
const POLL_EVERY: Duration = Duration::from_secs(15);
/// Also the wait before the first tidying, so that what outlasted a long shutdown gets its try.
const TIDY_EVERY: Duration = Duration::from_secs(3600);

pub struct Parts {
    pub config: Arc<Config>,
    pub store: Store,
    pub status: watch::Receiver<Status>,
    /// Where home, away and auto go when they are set over MQTT.
    pub presence: mpsc::Sender<Presence>,
    /// Where a collar's counts go, unread, when they come over MQTT.
    pub collar: mpsc::Sender<Bytes>,
}

#[derive(Clone)]
pub struct Notifier {
    config: Arc<Config>,
    store: Store,
    channels: Channels,
    new_alert: Arc<Notify>,
    tasks: TaskTracker,
}

impl Notifier {
    /// Fails if a channel's settings cannot work. A receiver that is down is no failure.
    pub async fn start(parts: Parts, shutdown: CancellationToken) -> Result<Self> {
        let Parts { config, store, status, presence, collar } = parts;
        let settings = config.clone();
        let channels = store.run(move |store| Channels::load(&settings, store)).await?;
        let notifier =
            Self { config, store, channels, new_alert: Arc::default(), tasks: TaskTracker::new() };
        let routed = watch::Sender::new(());
        for channel in Channel::ALL {
            metrics::register_channel(channel.name());
            let courier = Courier {
                channel,
                store: notifier.store.clone(),
                destination: notifier.channels.watch(channel),
                routed: routed.subscribe(),
                shutdown: shutdown.clone(),
            };
            notifier.tasks.spawn(courier.run());
        }
        let bridge = mqtt::Bridge { status, presence, collar, shutdown: shutdown.clone() };
        notifier.tasks.spawn(bridge.run(notifier.channels.watch(Channel::Mqtt)));
        notifier.tasks.spawn(notifier.clone().dispatch(routed, shutdown));
        notifier.tasks.close();
        Ok(notifier)
    }

    /// Says that an alert has been committed to the outbox. It never blocks.
    pub fn wake(&self) {
        self.new_alert.notify_one();
    }

    pub fn channels(&self) -> &Channels {
        &self.channels
    }

    /// Resolves when delivery has stopped, a few seconds after the shutdown at most.
    pub async fn closed(&self) {
        self.tasks.wait().await;
    }

    /// Hands new alerts to the couriers, and keeps the outbox bounded.
    async fn dispatch(self, routed: watch::Sender<()>, shutdown: CancellationToken) {
        let mut poll = interval(POLL_EVERY);
        let mut tidy = interval_at(Instant::now() + TIDY_EVERY, TIDY_EVERY);
        loop {
            let done = tokio::select! {
                () = shutdown.cancelled() => return,
                () = self.new_alert.notified() => self.route(&routed).await,
                _ = poll.tick() => self.offer_digest().await.and(self.route(&routed).await),
                _ = tidy.tick() => self.tidy().await,
            };
            if let Err(error) = done {
                tracing::error!("cannot update the outbox: {error:#}");
            }
        }
    }

    async fn route(&self, routed: &watch::Sender<()>) -> Result<()> {
        let names: Vec<_> = self.channels.configured().into_iter().map(Channel::name).collect();
        let nowhere = names.is_empty();
        if self.store.run(move |store| store.route_alerts(&names)).await? > 0 {
            if nowhere {
                tracing::warn!("an alert reached nobody: set up email, ntfy, a webhook or MQTT");
            }
            routed.send_replace(());
        }
        Ok(())
    }

    async fn offer_digest(&self) -> Result<()> {
        if self.channels.configured().is_empty() {
            return Ok(());
        }
        let config = self.config.clone();
        self.store.run(move |store| digest::enqueue_if_due(&config, store, Timestamp::now())).await
    }

    async fn tidy(&self) -> Result<()> {
        for channel in self.store.run(|store| store.tidy_outbox(Timestamp::now())).await? {
            tracing::warn!("gave up on an old alert by {channel}");
            metrics::DROPPED.with_label_values(&[&channel]).inc();
        }
        Ok(())
    }
}
