//! The client's side of a connection: publishing one stream, or playing one.

use bytes::BytesMut;
use rml_rtmp::handshake::PeerType;
use rml_rtmp::messages::{RtmpMessage, UserControlEventType};

use super::link::{Command, Incoming, WINDOW, four_cc_list};
use super::{Address, Error, Event, Framing, Link, Mode, Session};
use crate::media::amf::{self, Value};
use crate::media::{Kind, Packet, Payload};

/// What OBS uses, and so what every streaming service takes.
const CHUNK_SIZE: u32 = 4096;

/// A server's words go into logs, so only this many are kept.
const MAX_REASON_CHARS: usize = 200;

const CONNECT: f64 = 1.0;
const RELEASE_STREAM: f64 = 2.0;
const FC_PUBLISH: f64 = 3.0;
const CREATE_STREAM: f64 = 4.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Handshake,
    Connecting,
    CreatingStream,
    Requesting,
    Started,
}

pub struct Client {
    link: Link,
    address: Address,
    mode: Mode,
    stage: Stage,
    stream_id: u32,
    /// Media that came before the server said that play had started.
    early: Option<Packet>,
}

impl Session for Client {
    fn poll(&mut self, input: &mut BytesMut) -> Result<Option<Event>, Error> {
        if self.stage == Stage::Handshake && self.link.shake_hands(input)? {
            self.connect();
        }
        if let Some(packet) = self.early.take() {
            return Ok(Some(Event::Packet(packet)));
        }
        while let Some(incoming) = self.link.poll(input)? {
            let event = match incoming {
                Incoming::Command(command) => self.obey(command)?,
                Incoming::Packet(packet) if self.stage == Stage::Started => {
                    Some(Event::Packet(packet))
                }
                Incoming::Packet(packet) => {
                    self.early = Some(packet);
                    self.start()
                }
            };
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    fn link(&mut self) -> &mut Link {
        &mut self.link
    }
}

impl Client {
    pub fn new(address: Address, mode: Mode) -> Self {
        let link = Link::new(PeerType::Client);
        Self { link, address, mode, stage: Stage::Handshake, stream_id: 0, early: None }
    }

    /// Queues a packet, once publishing has started.
    pub fn send(&mut self, packet: &Packet) {
        let mut packet = packet.clone();
        if packet.kind == Kind::Data && matches!(packet.payload(), Payload::Metadata { .. }) {
            // This asks the server to keep the metadata for players that join later.
            let request = amf::encode(vec![amf::text("@setDataFrame")]);
            packet.body = [&request[..], &packet.body].concat().into();
        }
        let framing = Framing { chunk_size: CHUNK_SIZE as usize, stream_id: self.stream_id };
        framing.frame(&packet).slices().for_each(|slice| self.link.output.extend_from_slice(slice));
    }

    pub fn stop(&mut self) {
        let values = [Value::Null, Value::Number(self.stream_id.into())];
        self.link.command(0, "deleteStream", 0.0, values);
    }

    fn connect(&mut self) {
        self.stage = Stage::Connecting;
        self.link.set_chunk_size(CHUNK_SIZE);
        let mut properties = vec![
            ("app", amf::text(&self.address.application)),
            ("tcUrl", amf::text(&self.address.application_url())),
            ("flashVer", amf::text("FMLE/3.0 (compatible; barkline)")),
            four_cc_list(),
        ];
        match self.mode {
            Mode::Publish => properties.push(("type", amf::text("nonprivate"))),
            // The bits of every legacy codec.
            Mode::Play => properties.extend([
                ("audioCodecs", Value::Number(4071.0)),
                ("videoCodecs", Value::Number(252.0)),
            ]),
        }
        self.link.command(0, "connect", CONNECT, [amf::object(properties)]);
    }

    fn obey(&mut self, command: Command) -> Result<Option<Event>, Error> {
        let field = |name| {
            let found = command.values.iter().find_map(|value| amf::property(value, name));
            found.and_then(amf::as_text).unwrap_or_default()
        };
        let awaited = match self.stage {
            Stage::Connecting => command.transaction == CONNECT,
            Stage::CreatingStream => command.transaction == CREATE_STREAM,
            _ => false,
        };
        // Many servers answer `releaseStream` and `FCPublish` with errors that mean nothing.
        let optional = [RELEASE_STREAM, FC_PUBLISH].contains(&command.transaction);
        match (command.name.as_str(), field("code")) {
            ("_result", _) if awaited && self.stage == Stage::Connecting => self.create_stream(),
            ("_result", _) if awaited => {
                let id = command.values.into_iter().find_map(Value::get_number);
                self.request(id.map_or(1, |id| id as u32));
            }
            ("_error" | "onStatus", code) if !optional && field("level") == "error" => {
                return Err(self.refusal(code, field("description")));
            }
            ("_error", code) if awaited => return Err(self.refusal(code, field("description"))),
            ("onStatus", "NetStream.Publish.Start" | "NetStream.Play.Start")
                if self.stage == Stage::Requesting =>
            {
                return Ok(self.start());
            }
            ("onStatus", "NetStream.Play.Stop" | "NetStream.Play.UnpublishNotify") => {
                return Ok(Some(Event::Stopped));
            }
            _ => {}
        }
        Ok(None)
    }

    fn create_stream(&mut self) {
        self.stage = Stage::CreatingStream;
        self.link.control(RtmpMessage::WindowAcknowledgement { size: WINDOW });
        if self.mode == Mode::Publish {
            for (name, transaction) in
                [("releaseStream", RELEASE_STREAM), ("FCPublish", FC_PUBLISH)]
            {
                let values = [Value::Null, amf::text(&self.address.stream)];
                self.link.command(0, name, transaction, values);
            }
        }
        self.link.command(0, "createStream", CREATE_STREAM, [Value::Null]);
    }

    fn request(&mut self, stream_id: u32) {
        const LIVE_OR_RECORDED: f64 = -2000.0;
        self.stage = Stage::Requesting;
        self.stream_id = stream_id;
        let (name, argument) = match self.mode {
            Mode::Publish => ("publish", amf::text("live")),
            Mode::Play => ("play", Value::Number(LIVE_OR_RECORDED)),
        };
        let values = [Value::Null, amf::text(&self.address.stream), argument];
        self.link.command(stream_id, name, 0.0, values);
        if self.mode == Mode::Play {
            self.link.take_media();
            self.link.control(RtmpMessage::UserControl {
                event_type: UserControlEventType::SetBufferLength,
                stream_id: Some(stream_id),
                buffer_length: Some(1000),
                timestamp: None,
            });
        }
    }

    fn start(&mut self) -> Option<Event> {
        self.stage = Stage::Started;
        Some(Event::Started)
    }

    /// Servers like to quote the stream name, which is the key.
    fn refusal(&self, code: &str, description: &str) -> Error {
        let reason = self.address.redact(&format!("{description} ({code})"));
        let printable = reason.trim().chars().filter(|c| !c.is_control());
        Error::Refused(printable.take(MAX_REASON_CHARS).collect())
    }
}
