//! The listening side: RTMP, RTMPS and HTTP-FLV on one port, told apart by their first byte.

mod feed;
mod flv;
mod refusal;
mod rtmp;
mod strangers;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use socket2::{Domain, Socket, TcpKeepalive, Type};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;

pub(super) use self::feed::Audience;
use self::feed::Feed;
use self::refusal::{Refusal, RefusalLog};
use self::strangers::{Stranger, Strangers};
use super::directory::{Directory, Grant};
use super::rtmp::Transport;
use crate::config::Config;
use crate::hub::{Hub, StreamName};
use crate::metrics::relay::CONNECTIONS;
use crate::rtmp::Mode;
use crate::store::cameras::KeyKind;

/// Leaves file descriptors and memory for the rest of barkline, whatever holders of keys do.
const MAX_CONNECTIONS: usize = 10_000;

/// Connections wait here while the room for strangers is full.
const BACKLOG: i32 = 4096;

/// Without this the kernel queues megabytes for a stalled player, all of it stale when it resumes.
const MAX_UNSENT_BYTES: u32 = 256 << 10;

/// Finds players that vanished while their stream was idle.
const KEEPALIVE: Duration = Duration::from_secs(60);

/// After a failure to accept, such as running out of descriptors, trying again at once would spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

const TLS_HANDSHAKE: u8 = 0x16;

pub(super) struct Listeners {
    any: std::net::TcpListener,
    tls_only: Option<std::net::TcpListener>,
    tls: TlsAcceptor,
}

impl Listeners {
    pub fn bind(config: &Config, data_dir: &Path) -> Result<Self> {
        // The usual soft limit of 1024 open files is a courtesy to select(), which is not used.
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;
        let tls = match (&config.rtmp.certificate, &config.rtmp.key) {
            (Some(certificate), Some(key)) => crate::tls::server(certificate, key)?,
            (None, None) => crate::tls::household(data_dir, config)?,
            _ => bail!("[rtmp] needs both a certificate and a key, or neither"),
        };
        let any = listen(config.rtmp.listen, "listen")?;
        let tls_only = config.rtmp.tls_listen.map(|at| listen(at, "tls_listen")).transpose()?;
        Ok(Self { any, tls_only, tls: tls.into() })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.any.local_addr()?)
    }

    pub async fn serve(self, hub: Hub, directory: Arc<Directory>, audience: Audience) {
        let shared = Arc::new(Shared {
            hub,
            directory,
            tls: self.tls,
            strangers: Strangers::default(),
            audience,
            connections: Semaphore::new(MAX_CONNECTIONS),
            refusals: RefusalLog::default(),
        });
        if let Some(listener) = self.tls_only {
            tokio::spawn(accept(listener, true, shared.clone()));
        }
        accept(self.any, false, shared).await;
    }
}

/// Accepted sockets inherit the options set here.
fn listen(address: SocketAddr, setting: &str) -> Result<std::net::TcpListener> {
    let listen = || {
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        socket.set_reuse_address(true)?;
        socket.set_nonblocking(true)?;
        socket.set_tcp_nodelay(true)?;
        socket.set_tcp_notsent_lowat(MAX_UNSENT_BYTES)?;
        socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
        socket.bind(&address.into())?;
        socket.listen(BACKLOG).map(|()| socket.into())
    };
    listen().with_context(|| format!("cannot listen for RTMP on {address} ([rtmp] {setting})"))
}

struct Shared {
    hub: Hub,
    directory: Arc<Directory>,
    tls: TlsAcceptor,
    strangers: Strangers,
    audience: Audience,
    connections: Semaphore,
    refusals: RefusalLog,
}

async fn accept(listener: std::net::TcpListener, tls_only: bool, shared: Arc<Shared>) {
    let listener = TcpListener::from_std(listener).expect("the relay's runtime does I/O");
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                let (stranger, verdict) = shared.strangers.enter(peer.ip()).await;
                let visit = Visit { shared: shared.clone(), peer, stranger };
                tokio::spawn(async move { visit.run(socket, tls_only, verdict).await });
            }
            Err(error) => {
                tracing::warn!("cannot accept an RTMP connection: {error}");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

/// One connection.
struct Visit {
    shared: Arc<Shared>,
    peer: SocketAddr,
    stranger: Stranger,
}

impl Visit {
    async fn run(
        &self,
        socket: TcpStream,
        tls_only: bool,
        verdict: impl Future<Output = Option<Refusal>>,
    ) {
        let Ok(_permit) = self.shared.connections.try_acquire() else {
            return self.report(&Refusal::Full(MAX_CONNECTIONS).into());
        };
        CONNECTIONS.inc();
        let result = tokio::select! {
            result = self.decrypt(socket, tls_only) => result,
            Some(refusal) = verdict => Err(refusal.into()),
        };
        CONNECTIONS.dec();
        if let Err(error) = result {
            self.report(&error);
        }
    }

    fn feed(&self, name: StreamName) -> Feed {
        Feed::new(&self.shared.hub, self.shared.audience.clone(), name)
    }

    fn report(&self, error: &anyhow::Error) {
        self.shared.refusals.report(self.peer, error);
    }

    async fn decrypt(&self, socket: TcpStream, tls_only: bool) -> Result<()> {
        let mut first = [0];
        socket.peek(&mut first).await?;
        if first != [TLS_HANDSHAKE] && !tls_only {
            return self.serve(socket).await;
        }
        // Boxed, so that plain connections do not carry room for TLS's state.
        Box::pin(async {
            let decrypted = self.shared.tls.accept(socket).await.map_err(Refusal::Tls)?;
            self.serve(decrypted).await
        })
        .await
    }

    async fn serve(&self, mut io: impl Transport) -> Result<()> {
        match io.read_u8().await? {
            b'G' => flv::serve(self, io).await,
            first => rtmp::serve(self, io, first).await,
        }
    }

    /// Finds the key in `path`. From then on the peer is no stranger.
    async fn authorize(&self, path: &str, mode: Mode) -> Result<(Grant, StreamName), Refusal> {
        let grant = self.shared.directory.find_key(path).await.ok_or(Refusal::WrongKey)?;
        let name = match (grant.kind, mode) {
            (KeyKind::Publish, Mode::Publish) | (KeyKind::Play, Mode::Play) => StreamName::Camera,
            (KeyKind::Screen, Mode::Play) => StreamName::Screen,
            (KeyKind::Station, _) => return Err(Refusal::WrongKey),
            (KeyKind::Publish, Mode::Play) => return Err(Refusal::KeyIsForPublishing),
            (_, Mode::Publish) => return Err(Refusal::KeyIsForPlaying),
        }(grant.camera.clone());
        self.stranger.admit();
        Ok((grant, name))
    }

    /// Runs `work` for as long as the key stays valid.
    async fn while_granted(
        &self,
        grant: &Grant,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        tokio::select! {
            biased;
            () = self.shared.directory.revoked(&grant.key) => Err(Refusal::Revoked.into()),
            result = work => result,
        }
    }
}
