//! The sockets: HTTPS, and plain HTTP on loopback for a reverse proxy.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Extension;
use axum_server::Handle;
use axum_server::accept::Accept;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use futures_util::future::BoxFuture;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;

use super::access::Proxied;
use super::{Welcome, history};
use crate::config::Config;
use crate::household::Household;
use crate::store::Store;
use crate::tls;

/// Keeps visitors from using up the file descriptors that cameras and the database need.
const MAX_CONNECTIONS: usize = 256;
/// A connection that says nothing gives up its place after this.
const SILENCE: Duration = Duration::from_secs(10);
/// How long requests get to finish at shutdown. Live views never would.
const GRACE: Duration = Duration::from_millis(500);
/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;

pub struct Listener {
    https: TcpListener,
    proxy: Option<TcpListener>,
    tls: RustlsConfig,
    welcome: Welcome,
}

impl Listener {
    /// Takes the ports and loads the certificate, so that a fault in either shows at once.
    pub fn bind(config: &Config, store: &Store) -> Result<Self> {
        let bind = |key: &str, address: SocketAddr| {
            TcpListener::bind(address)
                .with_context(|| format!("cannot listen on {address} ([web] {key})"))
        };
        let https = bind("listen", config.web.listen)?;
        let proxy = config.web.proxy_listen.map(|at| bind("proxy_listen", at)).transpose()?;
        let mut tls = Arc::unwrap_or_clone(tls::household(store.dir(), config)?);
        // Browsers open six HTTP/1.1 connections at most, and each live view holds one.
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let tls = RustlsConfig::from_config(tls.into());
        Ok(Self { https, proxy, tls, welcome: Welcome::new(config, store)? })
    }

    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// Serves until `shutdown`.
    pub async fn serve(self, household: Household, shutdown: CancellationToken) -> Result<()> {
        let summarising = history::keep_up(household.store.clone());
        let site = super::site(household);
        let handles = [Handle::new(), Handle::new()];
        let doorman = Doorman { handle: handles[0].clone(), url: self.welcome.url.into() };
        let https = axum_server::from_tcp(self.https)?
            .acceptor(RustlsAcceptor::new(self.tls).handshake_timeout(SILENCE).acceptor(doorman))
            .first_request_timeout(SILENCE)
            .handle(handles[0].clone())
            .serve(site.clone().into_make_service_with_connect_info::<SocketAddr>());
        let proxy = async {
            let Some(listener) = self.proxy else { return Ok(()) };
            let site = site.layer(Extension(Proxied));
            axum_server::from_tcp(listener)?
                .first_request_timeout(SILENCE)
                .handle(handles[1].clone())
                .serve(site.into_make_service_with_connect_info::<SocketAddr>())
                .await
        };
        let stop = async {
            shutdown.run_until_cancelled(summarising).await;
            handles.iter().for_each(|handle| handle.graceful_shutdown(Some(GRACE)));
            Ok(())
        };
        tokio::try_join!(https, proxy, stop).context("the web server failed")?;
        Ok(())
    }
}

/// Comes before TLS. It turns away a crowd, and redirects a browser that left out the `s` of `https`.
#[derive(Clone)]
struct Doorman {
    handle: Handle<SocketAddr>,
    url: Arc<str>,
}

impl<S: Send + 'static> Accept<TcpStream, S> for Doorman {
    type Stream = TcpStream;
    type Service = S;
    type Future = BoxFuture<'static, io::Result<(TcpStream, S)>>;

    fn accept(&self, mut stream: TcpStream, service: S) -> Self::Future {
        let (crowded, url) = (self.handle.connection_count() > MAX_CONNECTIONS, self.url.clone());
        Box::pin(async move {
            if crowded {
                return Err(io::ErrorKind::ConnectionRefused.into());
            }
            stream.set_nodelay(true)?;
            let mut first = [0];
            tokio::time::timeout(SILENCE, stream.peek(&mut first)).await??;
            if first == [TLS_HANDSHAKE] {
                return Ok((stream, service));
            }
            // Closing with the request unread would reset the connection and lose the answer.
            stream.read_buf(&mut Vec::with_capacity(8192)).await?;
            let answer = format!(
                "HTTP/1.1 302 Found\r\nlocation: {url}/\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
            );
            stream.write_all(answer.as_bytes()).await?;
            Err(io::ErrorKind::InvalidData.into())
        })
    }
}
