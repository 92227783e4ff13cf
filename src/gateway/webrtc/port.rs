//! The one UDP socket, and which session each datagram belongs to.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use str0m::ice::StunMessage;
use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Refusal;
use crate::metrics::browsers::DROPPED;
use crate::secret::Secret;

/// Each session converts sound all the time, which must leave the cores to analysis.
const MAX_SESSIONS: usize = 64;

/// A station uses two. One leaked link must not take the sessions of every other camera.
const MAX_SESSIONS_PER_CAMERA: usize = 8;

/// A browser tries from each of its networks. More than this would only fill the table.
const MAX_SOURCES: usize = 16;

/// Holds the burst of a large keyframe, and bounds what a session that is behind can pile up.
const INBOX_DATAGRAMS: usize = 512;

/// Browsers stay under the Ethernet's 1,500 bytes. A longer datagram is cut, and fails its check.
const MAX_DATAGRAM_BYTES: usize = 2000;

pub(super) struct Datagram {
    pub source: SocketAddr,
    pub data: Vec<u8>,
}

pub(super) struct Port {
    socket: UdpSocket,
    address: SocketAddr,
    /// By the session's name, which is also its ICE user name.
    routes: Mutex<HashMap<String, Route>>,
}

struct Route {
    camera: String,
    /// Addresses that have proved to know the session's password, the latest first.
    sources: Vec<SocketAddr>,
    inbox: mpsc::Sender<Datagram>,
    stop: CancellationToken,
}

impl Port {
    pub async fn bind(listen: SocketAddr) -> Result<Self> {
        let socket = UdpSocket::bind(listen).await;
        let socket = socket.with_context(|| {
            format!("cannot listen for stations on UDP {listen}, which is [web] listen")
        })?;
        Ok(Self { address: socket.local_addr()?, socket, routes: Mutex::default() })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub async fn distribute(self: Arc<Self>) {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        loop {
            // An error here is about one earlier datagram, and the socket carries on.
            if let Ok((length, mut source)) = self.socket.recv_from(&mut buffer).await {
                source.set_ip(source.ip().to_canonical());
                self.deliver(source, &buffer[..length]);
            }
        }
    }

    /// Makes room for a session. `stop` is cancelled if it is evicted.
    pub fn seat(self: &Arc<Self>, camera: &str, stop: CancellationToken) -> Result<Seat, Refusal> {
        let mut routes = self.routes.lock();
        let of_camera = routes.values().filter(|route| route.camera == camera).count();
        if of_camera >= MAX_SESSIONS_PER_CAMERA {
            return Err(Refusal::Full(MAX_SESSIONS_PER_CAMERA, "for one camera"));
        }
        if routes.len() >= MAX_SESSIONS {
            return Err(Refusal::Full(MAX_SESSIONS, "in all"));
        }
        let name = Secret::generate().expose().to_owned();
        let (inbox, datagrams) = mpsc::channel(INBOX_DATAGRAMS);
        let route = Route { camera: camera.to_owned(), sources: Vec::new(), inbox, stop };
        routes.insert(name.clone(), route);
        Ok(Seat { port: self.clone(), name, datagrams })
    }

    pub async fn evict(&self, camera: &str, session: &str) -> bool {
        let inbox = match self.routes.lock().get(session) {
            Some(route) if route.camera == camera => {
                route.stop.cancel();
                route.inbox.clone()
            }
            _ => return false,
        };
        inbox.closed().await;
        true
    }

    fn deliver(&self, source: SocketAddr, data: &[u8]) {
        // RFC 7983: of all that shares the port, only STUN starts with so low a byte.
        let is_stun = data.first().is_some_and(|first| *first < 4);
        let check = is_stun.then(|| StunMessage::parse(data).ok()).flatten();
        let routes = self.routes.lock();
        let route = match check.as_ref().and_then(StunMessage::split_username) {
            Some((session, _)) => routes.get(session),
            None => routes.values().find(|route| route.sources.contains(&source)),
        };
        let send = |route: &Route| route.inbox.try_send(Datagram { source, data: data.to_vec() });
        match route.map(send) {
            Some(Ok(())) => {}
            Some(Err(_)) => DROPPED.with_label_values(&["datagram"]).inc(),
            None => DROPPED.with_label_values(&["stray"]).inc(),
        }
    }
}

/// One session's share of the port, until it is dropped.
pub(super) struct Seat {
    port: Arc<Port>,
    name: String,
    pub datagrams: mpsc::Receiver<Datagram>,
}

impl Seat {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sends this session all that comes from `source`, even if another had that address before.
    pub fn claim(&self, source: SocketAddr) {
        for (name, route) in self.port.routes.lock().iter_mut() {
            route.sources.retain(|known| *known != source);
            if *name == self.name {
                route.sources.insert(0, source);
                route.sources.truncate(MAX_SOURCES);
            }
        }
    }

    /// Never waits: to the browser, a full buffer is one more lost packet.
    pub fn send(&self, data: &[u8], to: SocketAddr) {
        if self.port.socket.try_send_to(data, to).is_err() {
            DROPPED.with_label_values(&["datagram"]).inc();
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.port.routes.lock().remove(&self.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn port() -> Arc<Port> {
        Arc::new(Port::bind(([127, 0, 0, 1], 0).into()).await.unwrap())
    }

    #[tokio::test]
    async fn one_camera_cannot_take_every_seat() {
        let port = port().await;
        let seat = |camera: &str| port.seat(camera, CancellationToken::new());
        let mut seats: Vec<_> = std::iter::from_fn(|| seat("hall").ok()).collect();
        assert_eq!(seats.len(), MAX_SESSIONS_PER_CAMERA);
        seats.extend((0..).map_while(|n| seat(&format!("room {n}")).ok()));
        assert_eq!(seats.len(), MAX_SESSIONS);
        seats.swap_remove(0);
        assert!(seat("hall").is_ok());
    }

    #[tokio::test]
    async fn media_goes_only_to_the_session_that_last_claimed_its_source() {
        let port = port().await;
        let [mut old, mut new] =
            [(); 2].map(|()| port.seat("hall", CancellationToken::new()).unwrap());
        let source = ([127, 0, 0, 1], 5000).into();
        port.deliver(source, &[0x80, 1]);
        old.claim(source);
        port.deliver(source, &[0x80, 2]);
        new.claim(source);
        port.deliver(source, &[0x80, 3]);
        let taken = |seat: &mut Seat| -> Vec<u8> {
            std::iter::from_fn(|| seat.datagrams.try_recv().ok()).map(|got| got.data[1]).collect()
        };
        assert_eq!((taken(&mut old), taken(&mut new)), (vec![2], vec![3]));
        assert!(!port.evict("kitchen", new.name()).await);
    }
}
