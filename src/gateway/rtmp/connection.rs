//! Drives an RTMP session over a byte stream.

use std::io;
use std::time::Duration;

use anyhow::Result;
use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::media::Packet;
use crate::rtmp::{Event, Session};

/// Enough for commands and acknowledgements, and small because every player has one.
const SMALL_READ_BYTES: usize = 512;

/// Takes most frames in one system call.
const MEDIA_READ_BYTES: usize = 64 << 10;

/// How long a peer gets to read our last words and hang up.
const LINGER: Duration = Duration::from_secs(2);

pub trait Transport: AsyncRead + AsyncWrite + Unpin {}

impl<T: AsyncRead + AsyncWrite + Unpin> Transport for T {}

pub(in crate::gateway) struct Connection<T, S> {
    pub io: T,
    pub session: S,
    input: BytesMut,
}

impl<T: Transport, S: Session> Connection<T, S> {
    /// `input` is what has already been read from `io`.
    pub fn new(io: T, session: S, input: &[u8]) -> Self {
        Self { io, session, input: input.into() }
    }

    /// `None` once the peer has hung up. Cancel safe.
    pub async fn event(&mut self) -> Result<Option<Event>> {
        self.next(SMALL_READ_BYTES).await
    }

    /// `None` once the peer has ended the stream or hung up. Cancel safe.
    pub async fn packet(&mut self) -> Result<Option<Packet>> {
        match self.next(MEDIA_READ_BYTES).await? {
            Some(Event::Packet(packet)) => Ok(Some(packet)),
            _ => Ok(None),
        }
    }

    async fn next(&mut self, read_bytes: usize) -> Result<Option<Event>> {
        loop {
            if let Some(event) = self.session.poll(&mut self.input)? {
                return Ok(Some(event));
            }
            // A fast publisher may be gone while its last frames still wait to be read, so a
            // failure to answer it is left for the read to report.
            if self.flush().await.is_err() {
                self.session.link().output.clear();
            }
            self.input.reserve(read_bytes);
            match self.io.read_buf(&mut self.input).await? {
                0 => return Ok(None),
                // More is waiting. Players get their turn first, or a burst would overrun them.
                read if read >= read_bytes => tokio::task::yield_now().await,
                _ => {}
            }
        }
    }

    /// Sends what the session has queued. Cancel safe.
    pub async fn flush(&mut self) -> io::Result<()> {
        self.io.write_all_buf(&mut self.session.link().output).await?;
        self.io.flush().await
    }

    /// Frees the buffers that the handshake needed.
    pub fn shrink(&mut self) {
        self.input = self.input[..].into();
        let output = &mut self.session.link().output;
        *output = output[..].into();
    }

    pub async fn close(mut self) {
        let last_words = self.session.link().output.split();
        close(self.io, &last_words).await;
    }
}

/// Closing a socket with input unread resets it, and the peer may then lose what we sent last.
pub(in crate::gateway) async fn close(mut io: impl Transport, last_words: &[u8]) {
    let close = async {
        io.write_all(last_words).await?;
        io.shutdown().await?;
        tokio::io::copy(&mut io, &mut tokio::io::sink()).await
    };
    // The connection is over either way.
    let _ = tokio::time::timeout(LINGER, close).await;
}
