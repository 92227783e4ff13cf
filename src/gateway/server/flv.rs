//! Serves an HTTP-FLV player: one GET, answered by an FLV file that never ends.

use anyhow::{Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::Visit;
use super::refusal::Refusal;
use crate::gateway::rtmp::{Transport, close};
use crate::hub::StreamName;
use crate::media::flv;
use crate::rtmp::Mode;

/// A browser's request takes under a kilobyte.
const MAX_REQUEST_BYTES: usize = 16 << 10;

/// Any page may play the stream, since the key in the URL is all that grants it.
const HEADERS: &str =
    "Cache-Control: no-store\r\nAccess-Control-Allow-Origin: *\r\nConnection: close\r\n\r\n";

/// The request's first byte has been read from `io`.
pub(super) async fn serve(visit: &Visit, mut io: impl Transport) -> Result<()> {
    let path = read_path(&mut io).await?;
    match visit.authorize(&path, Mode::Play).await {
        Ok((grant, name)) => visit.while_granted(&grant, play(visit, io, name)).await,
        Err(refusal) => {
            let status = "HTTP/1.1 404 Not Found\r\nContent-Type: text/plain";
            let answer = format!("{status}\r\n{HEADERS}{refusal}\n");
            visit.report(&refusal.into());
            close(io, answer.as_bytes()).await;
            Ok(())
        }
    }
}

async fn read_path(io: &mut impl Transport) -> Result<String> {
    let mut request = b"G".to_vec();
    while !request.ends_with(b"\r\n\r\n") {
        request.reserve(1024);
        let read = io.read_buf(&mut request).await?;
        let is_get = request.iter().zip(b"GET /").all(|(got, expected)| got == expected);
        ensure!(read > 0 && is_get && request.len() <= MAX_REQUEST_BYTES, Refusal::BadRequest);
    }
    let path = request.split(|byte| *byte == b' ').nth(1).unwrap_or_default();
    Ok(String::from_utf8_lossy(path).into_owned())
}

async fn play(visit: &Visit, mut io: impl Transport, name: StreamName) -> Result<()> {
    tracing::debug!("{} plays {name} over HTTP", visit.peer);
    let mut feed = visit.feed(name);
    let head = format!("HTTP/1.1 200 OK\r\nContent-Type: video/x-flv\r\n{HEADERS}");
    io.write_all(&[head.as_bytes(), flv::HEADER].concat()).await?;
    loop {
        io.flush().await?;
        let batch = tokio::select! {
            batch = feed.next() => batch,
            // A player has nothing more to say, so this is its leaving.
            _ = io.read_u8() => return Ok(()),
        };
        let mut tags = Vec::new();
        for entry in batch {
            flv::write_tag(&entry.packet, &mut tags);
        }
        io.write_all(&tags).await?;
    }
}
