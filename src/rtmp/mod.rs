//! The RTMP protocol. Pure: a session takes the bytes received, and gives events and bytes to send.
//!
//! `rml_rtmp` does the handshake and writes commands and control messages. Reading and the sessions are done
//! here, because its own cannot take interleaved chunk streams and have no limits.

mod address;
mod chunk;
mod client;
mod error;
mod framing;
pub mod limits;
mod link;
mod server;
#[cfg(test)]
mod tests;

use bytes::BytesMut;

pub use self::address::Address;
pub use self::chunk::{ChunkReader, Message};
pub use self::client::Client;
pub use self::error::Error;
pub use self::framing::{Framed, Framing};
pub use self::link::Link;
pub use self::server::Server;
use crate::media::Packet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Publish,
    Play,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    /// A client wants to publish or play. The server must accept or refuse before it polls again.
    Requested(Request),
    /// The server accepted this client.
    Started,
    Packet(Packet),
    /// The peer ended the stream, though perhaps not the connection.
    Stopped,
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub mode: Mode,
    /// The stream name, application name and URL together. Encoders disagree on where one ends
    /// and the next begins, so the key may be in any of them.
    pub path: String,
}

/// The path holds a key, so it does not print.
impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.mode.fmt(f)
    }
}

/// One end of a connection.
pub trait Session {
    /// Consumes `input` up to the next event. `None` asks for more, and an error is final.
    fn poll(&mut self, input: &mut BytesMut) -> Result<Option<Event>, Error>;

    /// What both ends have in common, including the bytes waiting to be sent.
    fn link(&mut self) -> &mut Link;
}
