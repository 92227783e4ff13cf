//! Reassembles messages from RTMP chunks (specification, section 5.3).
//!
//! Each byte is copied once, into a buffer of its message's own size. Chunks are consumed as
//! they arrive, so a huge chunk size costs nothing.

use std::collections::BTreeMap;

use bytes::{Buf, Bytes};

use super::Error;
use super::limits::{
    MAX_CHUNK_STREAMS, MAX_COMMAND_BYTES, MAX_MESSAGE_BYTES, MAX_UNFINISHED_BYTES,
};

const SET_CHUNK_SIZE: u8 = 1;
const ABORT: u8 = 2;

/// In a header's 24-bit time field, this says that the real value follows in 32 bits.
pub(super) const EXTENDED: u32 = 0xff_ffff;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub type_id: u8,
    pub stream_id: u32,
    pub timestamp: u32,
    pub body: Bytes,
}

impl Message {
    /// The number with which a control message starts.
    pub(super) fn number(&self) -> Result<u32, Error> {
        (&self.body[..]).try_get_u32().map_err(|_| Error::ShortControl(self.type_id))
    }
}

#[derive(Clone, Copy, Default)]
struct Header {
    type_id: u8,
    stream_id: u32,
    length: usize,
    timestamp: u32,
    /// The last time field: a delta, or after a type-0 header the timestamp itself, which then
    /// serves as the delta of a type-3 header that starts a message (section 5.3.1.2.4).
    field: u32,
    extended: bool,
}

#[derive(Default)]
struct ChunkStream {
    header: Header,
    unfinished: Option<Vec<u8>>,
}

pub struct ChunkReader {
    streams: BTreeMap<u32, ChunkStream>,
    chunk_size: usize,
    /// The chunk stream whose payload comes next, and how much of the chunk is left.
    current: Option<(u32, usize)>,
    unfinished_bytes: usize,
    takes_media: bool,
}

impl Default for ChunkReader {
    fn default() -> Self {
        Self {
            streams: BTreeMap::new(),
            chunk_size: 128,
            current: None,
            unfinished_bytes: 0,
            takes_media: false,
        }
    }
}

impl ChunkReader {
    /// Raises the limits from those for commands to those for media.
    pub fn take_media(&mut self) {
        self.takes_media = true;
    }

    /// Consumes `input` up to the end of the next message. With `None`, what is left is part of
    /// a header, and must be offered again. Chunk sizes and aborts are obeyed, and also returned.
    pub fn read(&mut self, input: &mut &[u8]) -> Result<Option<Message>, Error> {
        loop {
            let (id, left) = match self.current.take() {
                Some(current) => current,
                None => match self.begin_chunk(input)? {
                    Some(current) => current,
                    None => return Ok(None),
                },
            };
            let stream = self.streams.entry(id).or_default();
            let body = stream.unfinished.get_or_insert_default();
            let (payload, rest) = input.split_at(left.min(input.len()));
            body.extend_from_slice(payload);
            *input = rest;
            if payload.len() < left {
                self.current = Some((id, left - payload.len()));
                return Ok(None);
            }
            let Header { type_id, stream_id, timestamp, length, .. } = stream.header;
            if let Some(body) = stream.unfinished.take_if(|body| body.len() == length) {
                self.unfinished_bytes -= length;
                let message = Message { type_id, stream_id, timestamp, body: body.into() };
                self.obey(&message)?;
                return Ok(Some(message));
            }
        }
    }

    /// Consumes a whole chunk header or nothing, and returns the chunk's stream and size.
    fn begin_chunk(&mut self, input: &mut &[u8]) -> Result<Option<(u32, usize)>, Error> {
        let mut rest = *input;
        let Some((format, id)) = basic_header(&mut rest) else { return Ok(None) };
        let known = self.streams.get(&id);
        // librtmp opens its control stream with a type-1 header, so that much is let through.
        if known.is_none() && format > 1 {
            return Err(Error::MissingHeader(id));
        }
        if known.is_none() && self.streams.len() == MAX_CHUNK_STREAMS {
            return Err(Error::ChunkStreams);
        }
        let previous = known.map(|stream| stream.header).unwrap_or_default();
        let Some(header) = message_header(format, previous, &mut rest) else { return Ok(None) };
        *input = rest;

        let received = match known.and_then(|stream| stream.unfinished.as_ref()).map(Vec::len) {
            // Some encoders repeat a full header on every chunk of a message.
            Some(_) if (header.type_id, header.length) != (previous.type_id, previous.length) => {
                return Err(Error::Interrupted(id));
            }
            Some(received) => received,
            None => {
                let unfinished = Some(self.reserve(header.length)?);
                self.streams.insert(id, ChunkStream { header, unfinished });
                0
            }
        };
        Ok(Some((id, self.chunk_size.min(header.length - received))))
    }

    fn reserve(&mut self, size: usize) -> Result<Vec<u8>, Error> {
        let (limit, total) = match self.takes_media {
            true => (MAX_MESSAGE_BYTES, MAX_UNFINISHED_BYTES),
            false => (MAX_COMMAND_BYTES, MAX_COMMAND_BYTES),
        };
        if size > limit {
            return Err(Error::MessageSize { size, limit });
        }
        self.unfinished_bytes += size;
        if self.unfinished_bytes > total {
            return Err(Error::Unfinished(total));
        }
        Ok(Vec::with_capacity(size))
    }

    fn obey(&mut self, message: &Message) -> Result<(), Error> {
        match message.type_id {
            SET_CHUNK_SIZE => match message.number()? {
                size @ 1..=0x7fff_ffff => self.chunk_size = size as usize,
                size => return Err(Error::ChunkSize(size)),
            },
            ABORT => {
                if let Some(stream) = self.streams.get_mut(&message.number()?)
                    && stream.unfinished.take().is_some()
                {
                    self.unfinished_bytes -= stream.header.length;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The header's format and the chunk stream id, or `None` if more bytes are needed.
fn basic_header(input: &mut &[u8]) -> Option<(u8, u32)> {
    let first = input.try_get_u8().ok()?;
    let id = match first & 0x3f {
        0 => 64 + u32::from(input.try_get_u8().ok()?),
        1 => 64 + u32::from(input.try_get_u16_le().ok()?),
        id => id.into(),
    };
    Some((first >> 6, id))
}

/// The header as if it started a message, or `None` if more bytes are needed.
fn message_header(format: u8, previous: Header, input: &mut &[u8]) -> Option<Header> {
    let mut header = previous;
    if format <= 2 {
        header.field = input.try_get_uint(3).ok()? as u32;
        header.extended = header.field == EXTENDED;
    }
    if format <= 1 {
        header.length = input.try_get_uint(3).ok()? as usize;
        header.type_id = input.try_get_u8().ok()?;
    }
    if format == 0 {
        header.stream_id = input.try_get_u32_le().ok()?;
        header.timestamp = 0;
    }
    if header.extended && format <= 2 {
        header.field = input.try_get_u32().ok()?;
    }
    header.timestamp = header.timestamp.wrapping_add(header.field);
    if header.extended && format == 3 {
        // FFmpeg repeats the extended field here, as the specification says. librtmp and older
        // OBS leave it out, and others write the absolute time. Only its value tells them apart.
        let next = &input[..input.len().min(4)];
        let times = [header.field, previous.timestamp, header.timestamp];
        if times.iter().any(|time| time.to_be_bytes().starts_with(next)) {
            input.try_get_u32().ok()?;
        }
    }
    Some(header)
}
