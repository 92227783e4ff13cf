//! What servers and clients share: the handshake, control messages, and turning messages into
//! commands and packets and back.

use std::collections::VecDeque;

use bytes::{Buf, Bytes, BytesMut};
use rml_rtmp::chunk_io::ChunkSerializer;
use rml_rtmp::handshake::{Handshake, HandshakeProcessResult, PeerType};
use rml_rtmp::messages::{MessagePayload, RtmpMessage, UserControlEventType};
use rml_rtmp::time::RtmpTimestamp;

use super::limits::MAX_COMMAND_BYTES;
use super::{ChunkReader, Error, Message};
use crate::media::amf::{self, Value};
use crate::media::{Intake, Kind, Packet, Unwrapper, flv};

const USER_CONTROL: u8 = 4;
const WINDOW_SIZE: u8 = 5;
const AMF3_DATA: u8 = 15;
const AMF3_COMMAND: u8 = 17;
const AMF0_COMMAND: u8 = 20;
const AGGREGATE: u8 = 22;

const HANDSHAKE_BYTES: usize = 1 + 2 * 1536;

/// Bytes between acknowledgements, unless the peer asks for another number.
pub(super) const WINDOW: u32 = 2_500_000;

/// A smaller window would let a peer draw more bytes from us than it sends.
const MIN_WINDOW: u32 = 256;

/// The codecs to name in the Enhanced RTMP part of `connect` and of its answer.
pub(super) fn four_cc_list() -> (&'static str, Value) {
    let codecs = ["avc1", "hvc1", "av01", "vp09", "mp4a", "Opus", ".mp3"];
    ("fourCcList", Value::StrictArray(codecs.map(amf::text).into()))
}

pub(super) enum Incoming {
    Command(Command),
    Packet(Packet),
}

pub(super) struct Command {
    pub name: String,
    pub transaction: f64,
    pub stream_id: u32,
    /// The command object and then the arguments, any of which may be missing.
    pub values: Vec<Value>,
}

pub struct Link {
    /// The bytes to send. Whoever owns the socket removes those that it has sent.
    pub output: BytesMut,
    /// With the number of the peer's bytes that it still needs.
    handshake: Option<(Box<Handshake>, usize)>,
    reader: ChunkReader,
    writer: ChunkSerializer,
    received: u64,
    acknowledged: u64,
    window: u32,
    /// Present once the peer may send media.
    intake: Option<(Intake, Unwrapper)>,
    /// The unread rest of an aggregate message, and what to add to its tags' timestamps.
    aggregate: (Bytes, u32),
    packets: VecDeque<Packet>,
}

impl Link {
    pub(super) fn new(role: PeerType) -> Self {
        let speaks_first = role == PeerType::Client;
        let mut handshake = Box::new(Handshake::new(role));
        let mut output = BytesMut::new();
        if speaks_first {
            output.extend(handshake.generate_outbound_p0_and_p1().expect("it has no failing path"));
        }
        Self {
            output,
            handshake: Some((handshake, HANDSHAKE_BYTES)),
            reader: ChunkReader::default(),
            writer: ChunkSerializer::new(),
            received: 0,
            acknowledged: 0,
            window: WINDOW,
            intake: None,
            aggregate: Default::default(),
            packets: VecDeque::new(),
        }
    }

    /// Asks for a sign of life, which also gives the peer one.
    pub fn ping(&mut self) {
        self.user_control(UserControlEventType::PingRequest, 0);
    }

    /// Bytes consumed since the handshake.
    pub(super) fn received(&self) -> u64 {
        self.received
    }

    /// From now on media is passed on rather than ignored, as that of a new publisher.
    pub(super) fn take_media(&mut self) {
        self.reader.take_media();
        self.intake = Some(Default::default());
    }

    /// Consumes the peer's part of the handshake, and returns whether it is over.
    pub(super) fn shake_hands(&mut self, input: &mut BytesMut) -> Result<bool, Error> {
        if let Some((handshake, needed)) = &mut self.handshake
            && !input.is_empty()
        {
            let count = input.len().min(*needed);
            let (HandshakeProcessResult::InProgress { response_bytes }
            | HandshakeProcessResult::Completed { response_bytes, .. }) =
                handshake.process_bytes(&input[..count]).map_err(|_| Error::NotRtmp)?;
            self.output.extend_from_slice(&response_bytes);
            input.advance(count);
            *needed -= count;
            self.handshake.take_if(|(_, needed)| *needed == 0);
        }
        Ok(self.handshake.is_none())
    }

    pub(super) fn poll(&mut self, input: &mut BytesMut) -> Result<Option<Incoming>, Error> {
        if !self.shake_hands(input)? {
            return Ok(None);
        }
        loop {
            if let Some(packet) = self.packets.pop_front() {
                return Ok(Some(Incoming::Packet(packet)));
            }
            if !self.aggregate.0.is_empty() {
                self.unpack_aggregate()?;
                continue;
            }
            let mut rest = &input[..];
            let message = self.reader.read(&mut rest)?;
            let consumed = input.len() - rest.len();
            input.advance(consumed);
            self.acknowledge(consumed);
            let Some(message) = message else { return Ok(None) };
            if let Some(command) = self.dispatch(message)? {
                return Ok(Some(Incoming::Command(command)));
            }
        }
    }

    /// Messages are told apart by type alone: some cameras send control messages on any chunk
    /// stream, and media on message stream 0.
    fn dispatch(&mut self, mut message: Message) -> Result<Option<Command>, Error> {
        // The AMF3 types hold AMF0 in practice, after a zero that selects it.
        if matches!(message.type_id, AMF3_COMMAND | AMF3_DATA) && message.body.starts_with(&[0]) {
            message.body.advance(1);
        }
        match message.type_id {
            AMF0_COMMAND | AMF3_COMMAND => return read_command(&message),
            WINDOW_SIZE => self.window = message.number()?.max(MIN_WINDOW),
            USER_CONTROL => {
                if let Some(Ok(time)) =
                    message.body.strip_prefix(&[0, 6]).map(|mut b| b.try_get_u32())
                {
                    self.user_control(UserControlEventType::PingResponse, time);
                }
            }
            AGGREGATE => {
                if let Some(first) = flv::read_tag(&mut &message.body[..]) {
                    let shift = message.timestamp.wrapping_sub(first.timestamp);
                    self.aggregate = (message.body, shift);
                }
            }
            AMF3_DATA => self.admit(Kind::Data as u8, message.timestamp, message.body)?,
            type_id => self.admit(type_id, message.timestamp, message.body)?,
        }
        Ok(None)
    }

    /// Takes one tag at a time, since an aggregate can hold half a million.
    fn unpack_aggregate(&mut self) -> Result<(), Error> {
        let (tags, shift) = std::mem::take(&mut self.aggregate);
        let mut rest = &tags[..];
        let Some(tag) = flv::read_tag(&mut rest) else { return Ok(()) };
        self.aggregate = (tags.slice_ref(rest), shift);
        // A copy, so that one small queued packet does not pin the whole aggregate.
        self.admit(tag.type_id, tag.timestamp.wrapping_add(shift), Bytes::copy_from_slice(tag.body))
    }

    fn admit(&mut self, type_id: u8, timestamp: u32, body: Bytes) -> Result<(), Error> {
        if let (Some(kind), Some((intake, clock))) = (Kind::from_type_id(type_id), &mut self.intake)
        {
            intake
                .admit(Packet { time: clock.extend(timestamp), kind, body }, &mut self.packets)?;
        }
        Ok(())
    }

    /// Acknowledgements carry the running total, modulo 2^32. Moblin sets its bitrate by them.
    fn acknowledge(&mut self, bytes: usize) {
        self.received += bytes as u64;
        if self.received - self.acknowledged >= self.window.into() {
            self.acknowledged = self.received;
            self.control(RtmpMessage::Acknowledgement { sequence_number: self.received as u32 });
        }
    }

    pub(super) fn set_chunk_size(&mut self, size: u32) {
        let announcement = self.writer.set_max_chunk_size(size, RtmpTimestamp::new(0));
        self.output.extend_from_slice(&announcement.expect("the size is small").bytes);
    }

    pub(super) fn control(&mut self, message: RtmpMessage) {
        let payload = message.into_message_payload(RtmpTimestamp::new(0), 0);
        // A fresh serialiser writes a whole header, which is all that some clients can read here.
        let chunk = ChunkSerializer::new().serialize(
            &payload.expect("control messages hold no text"),
            false,
            true,
        );
        self.output.extend_from_slice(&chunk.expect("control messages are short").bytes);
    }

    /// `value` is a stream id or a time, as the event needs.
    pub(super) fn user_control(&mut self, event_type: UserControlEventType, value: u32) {
        self.control(RtmpMessage::UserControl {
            event_type,
            stream_id: Some(value),
            buffer_length: None,
            timestamp: Some(RtmpTimestamp::new(value)),
        });
    }

    /// The command must fit in one chunk.
    pub(super) fn command<const N: usize>(
        &mut self,
        stream_id: u32,
        name: &str,
        transaction: f64,
        values: [Value; N],
    ) {
        let values = [amf::text(name), Value::Number(transaction)].into_iter().chain(values);
        let payload = MessagePayload {
            timestamp: RtmpTimestamp::new(0),
            type_id: AMF0_COMMAND,
            message_stream_id: stream_id,
            data: amf::encode(values.collect()).into(),
        };
        let mut chunk =
            self.writer.serialize(&payload, false, true).expect("commands are short").bytes;
        // rml_rtmp puts commands on chunk stream 6, where Larix on Android does not look.
        chunk[0] = if stream_id == 0 { 3 } else { 5 };
        self.output.extend_from_slice(&chunk);
    }
}

/// A command with no name is ignored.
fn read_command(message: &Message) -> Result<Option<Command>, Error> {
    if message.body.len() > MAX_COMMAND_BYTES {
        return Err(Error::MessageSize { size: message.body.len(), limit: MAX_COMMAND_BYTES });
    }
    let mut values = amf::decode(&message.body)?.into_iter();
    Ok(values.next().and_then(Value::get_string).map(|name| Command {
        name,
        transaction: values.next().and_then(Value::get_number).unwrap_or(0.0),
        stream_id: message.stream_id,
        values: values.collect(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acknowledgements_go_on_past_four_gigabytes() {
        let mut link = Link::new(PeerType::Server);
        (0..5).for_each(|_| link.acknowledge(1_000_000_000));
        let (mut reader, mut output) = (ChunkReader::default(), &link.output[..]);
        let totals = std::iter::from_fn(|| reader.read(&mut output).unwrap());
        let totals: Vec<_> = totals.map(|message| message.number().unwrap()).collect();
        assert_eq!(totals[3..], [4_000_000_000, (5_000_000_000_u64 - (1 << 32)) as u32]);
    }
}
