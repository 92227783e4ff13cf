//! Which channels are set up: by the config file, which wins, or through the API.

use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::watch;

use super::channel::{Channel, Destination};
use crate::config::Config;
use crate::metrics::alerts as metrics;
use crate::store::Store;
use crate::store::outbox::{self, Delivery, Message, State};

#[derive(Clone)]
pub struct Channels {
    store: Store,
    /// In the order of [`Channel::ALL`].
    slots: Arc<[Slot]>,
}

struct Slot {
    in_config_file: bool,
    destination: watch::Sender<Option<Destination>>,
}

/// A channel as the owner sees it. It holds no secret.
#[derive(Debug, Serialize, Deserialize)]
pub struct ChannelView {
    pub channel: Channel,
    /// `None` if it is not set up.
    pub settings: Option<Value>,
    /// It cannot be changed through the API.
    pub in_config_file: bool,
    pub pending: usize,
    pub last_delivery: Option<Delivery>,
}

#[derive(Debug, thiserror::Error)]
pub enum ChangeError {
    #[error("{0} is set in the config file: change it there, and restart barkline")]
    InConfigFile(String),
    #[error("{0:#}")]
    Invalid(anyhow::Error),
    #[error(transparent)]
    Store(#[from] anyhow::Error),
}

impl Channels {
    /// Blocks on the database.
    pub fn load(config: &Config, store: &Store) -> Result<Self> {
        crate::tls::install();
        let slot = |channel: Channel| {
            let from_file = Destination::from_config(channel, config);
            if let Some(destination) = &from_file {
                destination
                    .check()
                    .with_context(|| format!("bad {} in the config file", channel.section()))?;
            }
            let in_config_file = from_file.is_some();
            let stored = store.setting::<Option<Destination>>(&setting(channel))?.flatten();
            Ok(Slot { in_config_file, destination: watch::Sender::new(from_file.or(stored)) })
        };
        let slots = Channel::ALL.into_iter().map(slot).collect::<Result<_>>()?;
        Ok(Self { store: store.clone(), slots })
    }

    pub fn configured(&self) -> Vec<Channel> {
        Channel::ALL.into_iter().filter(|&channel| self.destination(channel).is_some()).collect()
    }

    /// Blocks on the database.
    pub fn views(&self) -> Result<Vec<ChannelView>> {
        Channel::ALL.into_iter().map(|channel| self.view(channel)).collect()
    }

    fn view(&self, channel: Channel) -> Result<ChannelView> {
        Ok(ChannelView {
            channel,
            settings: self.destination(channel).as_ref().map(Destination::public),
            in_config_file: self.slot(channel).in_config_file,
            pending: self.store.pending_messages(channel.name())?.len(),
            last_delivery: self.store.last_delivery(channel.name())?,
        })
    }

    /// Sets a channel up or changes it. What waits on it is tried again at once.
    pub async fn set(&self, channel: Channel, settings: Value) -> Result<ChannelView, ChangeError> {
        self.ensure_changeable(channel)?;
        let destination =
            Destination::from_json(channel, settings, self.destination(channel).as_ref())
                .and_then(|destination| destination.check().map(|()| destination))
                .map_err(ChangeError::Invalid)?;
        Ok(self.replace(channel, Some(destination)).await?)
    }

    /// Removes a channel, and gives up on what waits on it.
    pub async fn remove(&self, channel: Channel) -> Result<ChannelView, ChangeError> {
        self.ensure_changeable(channel)?;
        Ok(self.replace(channel, None).await?)
    }

    /// Sends a test message past the queue and any snooze. `None` if the channel is not set up.
    pub async fn test(
        &self,
        channel: Channel,
        picture: Option<Vec<u8>>,
    ) -> Result<Option<Delivery>> {
        let Some(destination) = self.destination(channel) else { return Ok(None) };
        let body = "This is a test. If your dog needs you, a message like this one will say why.";
        let mut message = Message::new(outbox::TEST, "Test alert", body, Timestamp::now());
        message.picture = picture;
        let error = destination.send(&message).await.err().map(|failure| failure.to_string());
        let delivery = Delivery {
            channel: channel.to_string(),
            state: if error.is_none() { State::Delivered } else { State::Failed },
            attempts: 1,
            attempted_at: Some(Timestamp::now()),
            error,
        };
        message.picture = None;
        let record = move |store: &Store| store.record_test(&message, &delivery).map(|()| delivery);
        self.store.run(record).await.map(Some)
    }

    pub(super) fn watch(&self, channel: Channel) -> watch::Receiver<Option<Destination>> {
        self.slot(channel).destination.subscribe()
    }

    async fn replace(
        &self,
        channel: Channel,
        destination: Option<Destination>,
    ) -> Result<ChannelView> {
        let channels = self.clone();
        // All on one blocking thread, so that a request that is cut off cannot leave it half done.
        let replace = move |store: &Store| {
            store.set_setting(&setting(channel), &destination)?;
            if destination.is_none() {
                let dropped = store.abandon_deliveries(channel.name())?;
                metrics::DROPPED.with_label_values(&[channel.name()]).inc_by(dropped as u64);
            }
            channels.slot(channel).destination.send_replace(destination);
            channels.view(channel)
        };
        self.store.run(replace).await
    }

    fn ensure_changeable(&self, channel: Channel) -> Result<(), ChangeError> {
        if self.slot(channel).in_config_file {
            return Err(ChangeError::InConfigFile(channel.section()));
        }
        Ok(())
    }

    fn destination(&self, channel: Channel) -> Option<Destination> {
        self.slot(channel).destination.borrow().clone()
    }

    fn slot(&self, channel: Channel) -> &Slot {
        &self.slots[channel as usize]
    }
}

fn setting(channel: Channel) -> String {
    format!("alerts.channel.{channel}")
}
