//! The iroh endpoint, set up to contact nobody but friends and the relay that the owner chose.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use iroh::dns::DnsResolver;
use iroh::endpoint::{BindOpts, Connection, QuicTransportConfig, presets};
use iroh::tls::CaTlsConfig;
use iroh::{Endpoint, EndpointAddr, PublicKey, RelayMode, RelayUrl, SecretKey, TransportAddr};
use tokio::time::timeout;

use crate::config::friends::{Friends, Relay};

pub const FRIEND_PROTOCOL: &[u8] = b"barkline/friend";
pub const PAIRING_PROTOCOL: &[u8] = b"barkline/pairing";

/// Addresses kept for a friend, so that it cannot make this server send to a crowd.
const MAX_ADDRESSES: usize = 8;
const MAX_ADDRESS_BYTES: usize = 200;

/// Longer than a handshake through a distant relay, and short enough to wait for.
pub const DIAL_TIMEOUT: Duration = Duration::from_secs(10);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// A link that has missed this many of iroh's five-second keep-alives is dialled afresh.
const IDLE_TIMEOUT: Duration = Duration::from_secs(16);

/// Unread bytes on a stream. This is two thirds of a second of a call, so that a slow link pushes
/// back on the encoder before the call falls far behind.
const STREAM_WINDOW: u32 = 32 << 10;

/// Streams that a peer may have open. With the window, these bound the memory that it can take.
const MAX_MESSAGE_STREAMS: u32 = 16;
const MAX_MEDIA_STREAMS: u32 = 2;

/// An endpoint, and the settings that it was bound with.
#[derive(Clone)]
pub struct Port {
    pub endpoint: Endpoint,
    pub relay: Relay,
    settings: Friends,
}

impl Port {
    pub async fn bind(settings: &Friends, key: &SecretKey, relay: Relay) -> Result<Self> {
        let transport = QuicTransportConfig::builder()
            .max_idle_timeout(Some(IDLE_TIMEOUT.try_into()?))
            .stream_receive_window(STREAM_WINDOW.into())
            .max_concurrent_uni_streams(MAX_MESSAGE_STREAMS.into())
            .max_concurrent_bidi_streams(MAX_MEDIA_STREAMS.into())
            .datagram_receive_buffer_size(None)
            .build();
        let builder = Endpoint::builder(presets::Minimal)
            .secret_key(key.clone())
            .alpns(vec![FRIEND_PROTOCOL.into(), PAIRING_PROTOCOL.into()])
            .transport_config(transport)
            // By default iroh falls back on public name servers.
            .dns_resolver(DnsResolver::builder().with_system_defaults().disable_fallback().build())
            .clear_ip_transports();
        let builder = match &relay {
            Relay::Off => builder.relay_mode(RelayMode::Disabled),
            Relay::N0 => builder.relay_mode(RelayMode::Default),
            Relay::Own(url) => builder
                .relay_mode(RelayMode::custom([url.clone().into()]))
                .ca_tls_config(CaTlsConfig::system()),
        };
        let listen = settings.listen;
        let builder = if listen.ip().is_unspecified() {
            let if_possible = BindOpts::default().set_is_required(false);
            builder
                .bind_addr(SocketAddr::from((Ipv4Addr::UNSPECIFIED, listen.port())))?
                .bind_addr_with_opts(
                    SocketAddr::from((Ipv6Addr::UNSPECIFIED, listen.port())),
                    if_possible,
                )?
        } else {
            builder.bind_addr(listen)?
        };
        let endpoint = builder.bind().await.with_context(|| {
            format!("cannot listen for friends on UDP {listen} ([friends] listen)")
        })?;
        Ok(Self { endpoint, relay, settings: settings.clone() })
    }

    /// Where friends may find this home: a relay's URL, `HOST:PORT` or `IP:PORT`.
    pub fn addresses(&self) -> Vec<String> {
        let found = self.endpoint.addr();
        let relay = match &self.relay {
            Relay::Own(url) => Some(url.to_string()),
            _ => found.relay_urls().next().map(ToString::to_string),
        };
        let public = self.settings.public_address.0.clone();
        let direct = found.ip_addrs().map(ToString::to_string);
        bounded(relay.into_iter().chain(public).chain(direct))
    }

    /// Fails with what the owner can do about it.
    pub async fn dial(
        &self,
        key: PublicKey,
        addresses: &[String],
        protocol: &[u8],
    ) -> Result<Connection> {
        let dial = async {
            let mut routes = Vec::new();
            for address in addresses {
                routes.extend(self.resolve(address).await);
            }
            ensure!(!routes.is_empty());
            Ok(self.endpoint.connect(EndpointAddr::from_parts(key, routes), protocol).await?)
        };
        timeout(DIAL_TIMEOUT, dial).await.context("no answer").flatten().map_err(|error| {
            tracing::debug!("cannot dial {}: {error:#}", key.fmt_short());
            anyhow!(self.no_path(addresses))
        })
    }

    /// Why the chosen relay is of no use at present.
    pub fn relay_problem(&self) -> Option<String> {
        use iroh::Watcher;
        let statuses = self.endpoint.home_relay_status().get();
        if self.relay == Relay::Off || statuses.iter().any(|status| status.is_connected()) {
            return None;
        }
        Some(match statuses.iter().find_map(|status| status.last_error()) {
            Some(error) => format!("the relay {} cannot be used: {error:#}", self.relay),
            None => format!("the relay {} has not answered", self.relay),
        })
    }

    pub fn no_path(&self, addresses: &[String]) -> String {
        let theirs_relayed = addresses.iter().any(|address| is_relay(address));
        let advice = match (&self.relay, self.relay_problem()) {
            _ if self.settings.listen.ip().is_loopback() => {
                "this server listens on loopback, and reaches only servers on this machine".into()
            }
            (_, Some(problem)) => problem,
            (Relay::Off, _) if theirs_relayed => {
                "it uses a relay and this home does not: choose one with `barkline friend relay`"
                    .into()
            }
            (Relay::Off, _) => format!(
                "if both homes are behind NAT, choose a relay in both with `barkline friend relay`, \
                 or forward UDP port {} in one and set its [friends] public_address",
                self.settings.listen.port()
            ),
            _ if theirs_relayed => "it is not at its relay either".into(),
            _ => "it uses no relay: ask its owner to choose one".into(),
        };
        let tried = if addresses.is_empty() { "any address".into() } else { addresses.join(", ") };
        format!("no answer at {tried}. Check that its server is running; {advice}")
    }

    async fn resolve(&self, address: &str) -> Vec<TransportAddr> {
        if is_relay(address) {
            let url = address.parse::<RelayUrl>().ok().filter(|_| self.relay != Relay::Off);
            return url.into_iter().map(TransportAddr::Relay).collect();
        }
        let local_only = self.settings.listen.ip().is_loopback();
        let found: Vec<SocketAddr> = match address.parse() {
            Ok(address) => vec![address],
            Err(_) if local_only => vec![],
            Err(_) => match timeout(LOOKUP_TIMEOUT, tokio::net::lookup_host(address)).await {
                Ok(Ok(found)) => found.take(MAX_ADDRESSES).collect(),
                _ => vec![],
            },
        };
        let reachable = found.into_iter().filter(|found| !local_only || found.ip().is_loopback());
        reachable.map(TransportAddr::Ip).collect()
    }
}

/// As many of a home's addresses as are kept, without any that could not be one.
pub fn bounded(addresses: impl IntoIterator<Item = String>) -> Vec<String> {
    let plausible = |address: &String| {
        address.len() <= MAX_ADDRESS_BYTES && address.bytes().all(|byte| byte.is_ascii_graphic())
    };
    addresses.into_iter().filter(plausible).take(MAX_ADDRESSES).collect()
}

fn is_relay(address: &str) -> bool {
    address.contains("://")
}
