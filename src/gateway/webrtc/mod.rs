//! WebRTC for browsers: WHIP (RFC 9725) into the hub, and WHEP out of it.
//!
//! All sessions share one UDP port. barkline is an ICE-lite peer with host candidates alone, so it
//! only ever answers a browser that reached it, and contacts no STUN server. Each session is a
//! task that converts its own sound and copies its pictures.

mod clock;
mod egress;
mod ingest;
mod negotiate;
mod port;
mod session;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use self::port::Port;
use self::session::Session;
use crate::hub::{Hub, StreamName};
use crate::metrics::browsers::REFUSED;

/// What the browser does with the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Publish,
    /// Only for a stream of H.264 without B-frames, as a screen's is.
    Play,
}

impl Direction {
    fn label(self) -> &'static str {
        match self {
            Self::Publish => "publish",
            Self::Play => "play",
        }
    }
}

pub struct Offer<'a> {
    pub stream: StreamName,
    pub direction: Direction,
    pub sdp: &'a str,
    /// The address that the browser used for HTTPS. Behind a container's port mapping, that is
    /// none of this machine's own.
    pub reached_at: Option<IpAddr>,
}

pub struct Answer {
    /// The name of the session, for [`WebRtc::close`].
    pub session: String,
    pub sdp: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("this is no usable WebRTC offer: {0}")]
    BadOffer(String),
    #[error("too many browsers are connected: at most {0} sessions are allowed {1}")]
    Full(usize, &'static str),
}

#[derive(Clone)]
pub struct WebRtc {
    port: Arc<Port>,
    hub: Hub,
    shutdown: CancellationToken,
}

impl WebRtc {
    /// Listens for UDP on `listen` until `shutdown`.
    pub async fn start(listen: SocketAddr, hub: Hub, shutdown: CancellationToken) -> Result<Self> {
        let port = Arc::new(Port::bind(listen).await?);
        tokio::spawn(shutdown.clone().run_until_cancelled_owned(port.clone().distribute()));
        Ok(Self { port, hub, shutdown })
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// Starts a session, which lasts until the browser leaves or `revoked` completes.
    pub fn answer(
        &self,
        offer: Offer<'_>,
        revoked: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Answer, Refusal> {
        let stop = self.shutdown.child_token();
        let seat = self.port.seat(offer.stream.camera(), stop.clone());
        let seat = seat.inspect_err(|_| REFUSED.with_label_values(&["full"]).inc())?;
        let (rtc, sdp, addresses) = negotiate::accept(&offer, seat.name(), self.address())
            .inspect_err(|_| REFUSED.with_label_values(&["bad_offer"]).inc())?;
        let answer = Answer { session: seat.name().to_owned(), sdp };
        let session = Session::new(rtc, seat, addresses, self.hub.clone(), &offer);
        tokio::spawn(session.run(async move {
            stop.run_until_cancelled(revoked).await;
        }));
        Ok(answer)
    }

    /// Ends one of the camera's sessions and waits for that. Returns whether there was one.
    pub async fn close(&self, camera: &str, session: &str) -> bool {
        self.port.evict(camera, session).await
    }
}
