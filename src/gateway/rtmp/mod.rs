//! One stream over one RTMP connection, on any transport or to a URL.

mod connection;

use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{Stream, StreamExt};
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_util::either::Either;

pub use self::connection::Transport;
pub(super) use self::connection::{Connection, close};
use crate::media::Packet;
use crate::rtmp::{Address, Client, Event, Mode, Server, Session};

/// For a connection to be made and its stream accepted. Peers that say nothing hold a socket.
pub const SETUP_TIMEOUT: Duration = Duration::from_secs(10);

/// A server that takes nothing for this long is dead, though its socket may stay open for hours.
const WRITE_TIMEOUT: Duration = Duration::from_secs(20);

/// A connection made by [`dial`].
pub type Dialled = Either<TcpStream, Box<tokio_rustls::client::TlsStream<TcpStream>>>;

/// Publishes `packets`, with their own times, to a peer that runs [`receive`] and needs no key.
pub async fn push(io: impl Transport, packets: impl Stream<Item = Packet>) -> Result<()> {
    Sender::start(io, &"rtmp://peer/live/stream".parse()?).await?.send_all(packets).await
}

pub async fn push_to(address: &Address, packets: impl Stream<Item = Packet>) -> Result<()> {
    Sender::start(dial(address).await?, address).await?.send_all(packets).await
}

/// Accepts a publisher under any name. The transport must already have authenticated it.
pub async fn receive<T: Transport>(io: T) -> Result<Receiver<T>> {
    let mut connection = Connection::new(io, Server::default(), &[]);
    match first_event(&mut connection).await? {
        Event::Requested(request) if request.mode == Mode::Publish => {}
        _ => bail!("the peer did not ask to publish"),
    }
    connection.session.accept(Mode::Publish);
    connection.flush().await?;
    Ok(Receiver(connection))
}

pub async fn play(address: &Address) -> Result<Receiver<Dialled, Client>> {
    Ok(Receiver(request(dial(address).await?, address, Mode::Play).await?))
}

pub async fn dial(address: &Address) -> Result<Dialled> {
    let dial = async {
        let socket = TcpStream::connect((address.host.as_str(), address.port)).await?;
        socket.set_nodelay(true)?;
        if !address.secure {
            return anyhow::Ok(Either::Left(socket));
        }
        // This reads the system's certificates from disk.
        let connector = TlsConnector::from(tokio::task::spawn_blocking(crate::tls::client).await??);
        let name = ServerName::try_from(address.host.clone())?;
        Ok(Either::Right(Box::new(connector.connect(name, socket).await?)))
    };
    let dialled = timeout(SETUP_TIMEOUT, dial).await.context("no answer").flatten();
    dialled.with_context(|| format!("cannot connect to {address}"))
}

async fn request<T: Transport>(io: T, to: &Address, mode: Mode) -> Result<Connection<T, Client>> {
    let mut connection = Connection::new(io, Client::new(to.clone(), mode), &[]);
    match first_event(&mut connection).await? {
        Event::Started => Ok(connection),
        _ => bail!("the server has no such stream"),
    }
}

async fn first_event(connection: &mut Connection<impl Transport, impl Session>) -> Result<Event> {
    let event = timeout(SETUP_TIMEOUT, connection.event()).await;
    event.context("the stream did not start in time")??.context("the peer hung up at the start")
}

/// The receiving end of a stream.
pub struct Receiver<T, S = Server>(Connection<T, S>);

impl<T: Transport, S: Session> Receiver<T, S> {
    /// `None` at the end of the stream. Times are the sender's. Cancel safe.
    pub async fn next(&mut self) -> Result<Option<Packet>> {
        self.0.packet().await
    }
}

/// The sending end of a stream that the server has accepted.
pub struct Sender<T>(Connection<T, Client>);

impl<T: Transport> Sender<T> {
    pub async fn start(io: T, address: &Address) -> Result<Self> {
        request(io, address, Mode::Publish).await.map(Self)
    }

    /// Ends the stream properly when `packets` ends.
    pub async fn send_all(self, packets: impl Stream<Item = Packet>) -> Result<()> {
        let (Self(mut connection), mut packets) = (self, pin!(packets));
        loop {
            tokio::select! {
                packet = packets.next() => match packet {
                    Some(packet) => connection.session.send(&packet),
                    None => break,
                },
                event = connection.event() => {
                    event?.context("the server hung up")?;
                }
            }
            timeout(WRITE_TIMEOUT, connection.flush())
                .await
                .context("the server has stalled")??;
        }
        connection.session.stop();
        connection.close().await;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::{MediaTime, Payload, VideoCodec};

    #[tokio::test]
    async fn what_is_pushed_is_received_whole_through_a_narrow_pipe() {
        let frame = |index: u64| {
            let (codec, data) = (VideoCodec::Av1, &vec![index as u8; 1 + 3000 * index as usize]);
            let payload = Payload::Video { codec, keyframe: false, composition_ms: 0, data };
            Packet::new(MediaTime::from_millis(0xff_ff00 + 40 * index), payload)
        };
        let metadata = Packet::new(MediaTime::ZERO, Payload::Metadata { rotation: Some(90) });
        let packets: Vec<_> = [metadata].into_iter().chain((0..20).map(frame)).collect();
        let (near, far) = tokio::io::duplex(4096);
        let sender = tokio::spawn(push(near, futures_util::stream::iter(packets.clone())));
        let mut receiver = receive(far).await.unwrap();
        for packet in packets {
            assert_eq!(receiver.next().await.unwrap(), Some(packet));
        }
        assert_eq!(receiver.next().await.unwrap(), None);
        drop(receiver);
        sender.await.unwrap().unwrap();
    }
}
