//! The lasting connection to the broker: it publishes the state and takes commands.

use std::time::Duration;

use bytes::Bytes;
use rumqttc::{AsyncClient, ClientError, Event, EventLoop, LastWill, Packet, Publish, QoS};
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::inbound::{self, Inbound};
use super::topics::{self, Topics};
use super::{broker, discovery};
use crate::care::{Presence, Status};
use crate::config::alerts::Mqtt;
use crate::metrics::alerts::MQTT_CONNECTED;
use crate::notify::channel::Destination;
use crate::notify::failure::Failure;

/// Keeps a broker that is down, or that refuses the login, from being hammered.
const RECONNECT_AFTER: Duration = Duration::from_secs(3);
/// The reason holds figures that change with every frame, and Home Assistant stores each change.
const MIN_STATE_GAP: Duration = Duration::from_secs(1);
/// Publishes that may wait for a slow broker. Past that, only the newest state goes when it can.
const QUEUE: usize = 8;

pub struct Bridge {
    pub status: watch::Receiver<Status>,
    pub presence: mpsc::Sender<Presence>,
    pub collar: mpsc::Sender<Bytes>,
    pub shutdown: CancellationToken,
}

impl Bridge {
    /// Stays connected to the broker of the moment. Dropping a connection makes the broker publish
    /// the will, so a shutdown and a crash both show as `offline`.
    pub(in crate::notify) async fn run(
        self,
        mut destination: watch::Receiver<Option<Destination>>,
    ) {
        loop {
            let current = destination.borrow_and_update().clone();
            let connected = async {
                match &current {
                    Some(Destination::Mqtt(settings)) => self.stay_connected(settings).await,
                    _ => std::future::pending().await,
                }
            };
            tokio::select! {
                () = self.shutdown.cancelled() => return,
                () = connected => {}
                Ok(()) = destination.changed() => MQTT_CONNECTED.set(0),
            }
        }
    }

    async fn stay_connected(&self, settings: &Mqtt) {
        let mut logged = String::new();
        loop {
            let failure = self.session(settings).await.to_string();
            if MQTT_CONNECTED.get() == 1 || failure != logged {
                tracing::warn!("MQTT is down, and barkline will keep trying: {failure}");
            }
            logged = failure;
            MQTT_CONNECTED.set(0);
            sleep(RECONNECT_AFTER).await;
        }
    }

    /// Runs one connection until it fails.
    async fn session(&self, settings: &Mqtt) -> Failure {
        let topics = Topics::new(settings);
        let mut options = match broker::options(settings) {
            Ok(options) => options,
            Err(failure) => return failure,
        };
        let will = LastWill::new(topics.availability(), "offline", QoS::AtLeastOnce, true);
        options.set_last_will(will);
        let (client, connection) = AsyncClient::new(options, QUEUE);
        tokio::select! {
            error = self.listen(connection, &topics) => broker::explain(settings, &error),
            Err(error) = self.speak(&client, &topics) => Failure::unavailable(error),
        }
    }

    async fn listen(&self, mut connection: EventLoop, topics: &Topics) -> rumqttc::ConnectionError {
        loop {
            match connection.poll().await {
                Ok(Event::Incoming(Packet::ConnAck(_))) => {
                    tracing::info!("connected to the MQTT broker");
                    MQTT_CONNECTED.set(1);
                }
                Ok(Event::Incoming(Packet::Publish(publish))) => self.obey(topics, &publish).await,
                Ok(_) => {}
                Err(error) => return error,
            }
        }
    }

    async fn obey(&self, topics: &Topics, publish: &Publish) {
        match inbound::parse(topics, publish) {
            // These fail only when the household has stopped.
            Ok(Inbound::Presence(presence)) => drop(self.presence.send(presence).await),
            Ok(Inbound::Collar(json)) => drop(self.collar.send(json).await),
            Err(error) => tracing::warn!("ignored a message on {:?}: {error}", publish.topic),
        }
    }

    async fn speak(&self, client: &AsyncClient, topics: &Topics) -> Result<(), ClientError> {
        let retain = |topic, text: String| client.publish(topic, QoS::AtLeastOnce, true, text);
        for filter in inbound::filters(topics) {
            client.subscribe(filter, QoS::AtLeastOnce).await?;
        }
        for (topic, config) in discovery::announcements(topics) {
            retain(topic, config.to_string()).await?;
        }
        let mut status = self.status.clone();
        let mut published: Value = topics::state(&status.borrow_and_update());
        // The state first, or the one retained from before would pass for current.
        retain(topics.state(), published.to_string()).await?;
        retain(topics.availability(), "online".into()).await?;
        while status.changed().await.is_ok() {
            let state = topics::state(&status.borrow_and_update());
            if state != published {
                retain(topics.state(), state.to_string()).await?;
                published = state;
                sleep(MIN_STATE_GAP).await;
            }
        }
        Ok(())
    }
}
