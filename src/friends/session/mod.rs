//! The media of one call, both ways, for as long as the [`Session`] lives.
//!
//! It costs two threads: one decodes the camera, guards and encodes; one decodes the friend.

mod inbound;
mod outbound;
mod thinner;
mod transcoder;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use self::inbound::Inbound;
use self::outbound::Capture;
use super::Home;
use super::line::{Call, LEASE};
use super::link::MediaStream;
use crate::gateway::rtmp::{self, Dialled, Sender};
use crate::media::Packet;
use crate::rtmp::Address;
use crate::screen::{Showing, Source};
use crate::store::friends::calls::Ending;

/// A friend that sends nothing for this long is not in the call, and must not go on watching it.
/// This is longer than the lease, so that a cut link is reported as that.
const NO_MEDIA: Duration = LEASE.saturating_add(Duration::from_secs(4));

/// A friend that hangs up closes its streams too, and its reason may arrive just after.
const LAST_WORD: Duration = Duration::from_secs(1);

/// Another server may have nothing to play until it has seen this home's stream.
const PLAY_AGAIN: Duration = Duration::from_millis(500);

pub enum Route {
    Link,
    /// The other server has accepted this home's stream, and has its own at `receive`.
    Rtmp {
        sender: Box<Sender<Dialled>>,
        receive: Address,
    },
}

pub struct Session {
    showing: Arc<Showing>,
    barks: Arc<AtomicU32>,
    incoming: Option<oneshot::Sender<MediaStream>>,
    task: AbortOnDropHandle<Ending>,
}

impl Session {
    /// Starts with the screen's sound off. `decided` is when the call was offered or accepted.
    pub fn start(
        home: &Arc<Home>,
        call: Call,
        camera: &str,
        route: Route,
        decided: Instant,
    ) -> Self {
        let showing = Arc::new(home.parts.screens.show(camera, Source::Call));
        showing.set_volume(0.0);
        let barks = Arc::default();
        let (capture, packets) = Capture::start(&home.parts, camera, Arc::clone(&barks));
        let inbound = Inbound::start(Arc::downgrade(&showing), decided);
        let (incoming, stream) = oneshot::channel();
        let exchange = exchange(home.clone(), call, route, packets, stream, inbound);
        let task = tokio::spawn(async move {
            let failure = tokio::select! {
                // First, so that nothing more is sent once a person has been seen.
                biased;
                ended = capture.run() => match ended {
                    Ok(ending) => return ending,
                    Err(failure) => failure,
                },
                failure = exchange => failure,
            };
            tokio::time::sleep(LAST_WORD).await;
            tracing::warn!("a call's media failed: {failure:#}");
            Ending::MediaFailed
        });
        Self { showing, barks, incoming: Some(incoming), task: AbortOnDropHandle::new(task) }
    }

    /// Takes the friend's direction of the call. Any later stream is dropped.
    pub fn attach(&mut self, stream: MediaStream) {
        if let Some(incoming) = self.incoming.take() {
            drop(incoming.send(stream));
        }
    }

    pub fn sound_on(&self) {
        self.showing.chime();
        self.showing.set_volume(1.0);
    }

    /// This dog's barks so far.
    pub fn barks(&self) -> u32 {
        self.barks.load(Ordering::Relaxed)
    }

    /// Completes if the media cannot go on. Cancel safe.
    pub async fn ended(&mut self) -> Ending {
        (&mut self.task).await.unwrap_or(Ending::MediaFailed)
    }
}

/// Returns the failure of whichever direction stops first.
async fn exchange(
    home: Arc<Home>,
    call: Call,
    route: Route,
    mut packets: mpsc::Receiver<Packet>,
    stream: oneshot::Receiver<MediaStream>,
    inbound: Inbound,
) -> anyhow::Error {
    let packets = futures_util::stream::poll_fn(|context| packets.poll_recv(context));
    let ended = match route {
        Route::Link => {
            let send = async {
                rtmp::push(home.link.open_media(call.friend, call.number).await?, packets).await
            };
            let receive = async {
                let stream =
                    timeout(NO_MEDIA, stream).await.context("the friend sent no stream")??;
                inbound.show(rtmp::receive(stream).await?).await
            };
            either(send, receive).await
        }
        Route::Rtmp { sender, receive } => {
            let receive = async { inbound.show(play_when_ready(&receive).await?).await };
            either(sender.send_all(packets), receive).await
        }
    };
    ended.err().unwrap_or_else(|| anyhow!("a stream ended"))
}

async fn either(
    send: impl Future<Output = Result<()>>,
    receive: impl Future<Output = Result<()>>,
) -> Result<()> {
    tokio::select! {
        sent = send => sent.context("cannot send to the friend"),
        received = receive => received.context("cannot receive from the friend"),
    }
}

async fn play_when_ready(
    address: &Address,
) -> Result<rtmp::Receiver<Dialled, crate::rtmp::Client>> {
    let give_up = Instant::now() + NO_MEDIA;
    loop {
        match rtmp::play(address).await {
            Err(_) if Instant::now() < give_up => tokio::time::sleep(PLAY_AGAIN).await,
            played => return played,
        }
    }
}
