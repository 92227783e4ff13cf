//! Frames media as chunks without copying it.
//!
//! `rml_rtmp`'s serialiser copies each body into a new buffer. Keeping those copies for players
//! to share doubles the memory that a stream holds, so media goes around it.

use bytes::BufMut;

use super::chunk::EXTENDED;
use crate::media::{Kind, Packet};

/// How one connection frames the media that it sends.
#[derive(Clone, Copy)]
pub struct Framing {
    pub(super) chunk_size: usize,
    pub(super) stream_id: u32,
}

/// A packet's chunk headers. They depend on no earlier packet, so any packet can be dropped.
pub struct Framed<'a> {
    body: &'a [u8],
    chunk_size: usize,
    first: [u8; 16],
    later: [u8; 5],
    /// How many bytes at the end of both headers are not sent: those of an extended timestamp.
    unused: usize,
}

impl Framing {
    pub fn frame<'a>(&self, packet: &'a Packet) -> Framed<'a> {
        // The chunk streams that nginx-rtmp uses.
        let chunk_stream = match packet.kind {
            Kind::Data => 5,
            Kind::Audio => 6,
            Kind::Video => 7,
        };
        let timestamp = packet.timestamp();
        let mut first = [0; 16];
        let mut fields = &mut first[..];
        fields.put_u8(chunk_stream);
        fields.put_uint(timestamp.min(EXTENDED).into(), 3);
        fields.put_uint(packet.body.len() as u64, 3);
        fields.put_u8(packet.kind as u8);
        fields.put_u32_le(self.stream_id);
        fields.put_u32(timestamp);
        let mut later = [0xc0 | chunk_stream; 5];
        later[1..].copy_from_slice(&timestamp.to_be_bytes());
        let unused = if timestamp < EXTENDED { 4 } else { 0 };
        Framed { body: &packet.body, chunk_size: self.chunk_size, first, later, unused }
    }
}

impl Framed<'_> {
    /// The bytes to send, in order.
    pub fn slices(&self) -> impl Iterator<Item = &[u8]> {
        let headers = std::iter::once(&self.first[..]).chain(std::iter::repeat(&self.later[..]));
        let chunks = headers.zip(self.body.chunks(self.chunk_size));
        chunks.flat_map(|(header, payload)| [&header[..header.len() - self.unused], payload])
    }
}
