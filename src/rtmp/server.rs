//! The server's side of a connection, which carries one stream at a time.

use bytes::BytesMut;
use rml_rtmp::handshake::PeerType;
use rml_rtmp::messages::{PeerBandwidthLimitType, RtmpMessage, UserControlEventType};

use super::limits::MAX_STRANGER_BYTES;
use super::link::{Command, Incoming, WINDOW, four_cc_list};
use super::{Error, Event, Framing, Link, Mode, Request, Session};
use crate::media::amf::{self, Value};

/// Most frames fit in one chunk of this size, and clients know it as SRS's default.
const CHUNK_SIZE: u32 = 60_000;

/// Names are echoed and searched for keys, so only this much of each is kept.
const MAX_NAME_CHARS: usize = 1024;

pub struct Server {
    link: Link,
    connected: bool,
    /// The application name and URL that came with `connect`.
    application: String,
    streams_created: u32,
    /// The message stream of the latest request.
    stream_id: u32,
    /// What was accepted and has not been stopped.
    active: Option<Mode>,
    /// Until a request is accepted: the count of received bytes at which patience ends.
    allowance: Option<u64>,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            link: Link::new(PeerType::Server),
            connected: false,
            application: String::new(),
            streams_created: 0,
            stream_id: 0,
            active: None,
            allowance: Some(MAX_STRANGER_BYTES as u64),
        }
    }
}

impl Session for Server {
    fn poll(&mut self, input: &mut BytesMut) -> Result<Option<Event>, Error> {
        loop {
            let incoming = self.link.poll(input)?;
            if self.allowance.is_some_and(|allowance| self.link.received() > allowance) {
                return Err(Error::StrangerBytes);
            }
            let event = match incoming {
                None => return Ok(None),
                Some(Incoming::Command(command)) => self.obey(command),
                Some(Incoming::Packet(packet)) => {
                    (self.active == Some(Mode::Publish)).then_some(Event::Packet(packet))
                }
            };
            if event.is_some() {
                return Ok(event);
            }
        }
    }

    fn link(&mut self) -> &mut Link {
        &mut self.link
    }
}

impl Server {
    /// How to frame a player's media.
    pub fn framing(&self) -> Framing {
        Framing { chunk_size: CHUNK_SIZE as usize, stream_id: self.stream_id }
    }

    pub fn accept(&mut self, mode: Mode) {
        self.active = Some(mode);
        self.allowance = None;
        self.link.user_control(UserControlEventType::StreamBegin, self.stream_id);
        match mode {
            Mode::Publish => {
                self.link.take_media();
                self.report("status", "NetStream.Publish.Start", "Publishing.");
            }
            Mode::Play => {
                self.report("status", "NetStream.Play.Reset", "Resetting.");
                self.report("status", "NetStream.Play.Start", "Playing.");
            }
        }
    }

    /// Clients show `reason` to their user.
    pub fn refuse(&mut self, mode: Mode, reason: &str) {
        let code = match mode {
            Mode::Publish => "NetStream.Publish.BadName",
            Mode::Play => "NetStream.Play.StreamNotFound",
        };
        self.report("error", code, reason);
    }

    fn obey(&mut self, command: Command) -> Option<Event> {
        let Command { name, transaction, stream_id, values } = command;
        // The command object is null for all but `connect`, and some clients leave it out.
        let argument = values.iter().take(2).find_map(amf::as_text).unwrap_or_default();
        let argument: String = argument.chars().take(MAX_NAME_CHARS).collect();
        // Replies must not go out before the chunk size that lets each fit in one chunk.
        if !std::mem::replace(&mut self.connected, true) {
            self.announce_settings();
        }
        match name.as_str() {
            "connect" => self.connect(transaction, values.first().unwrap_or(&Value::Null)),
            "createStream" => {
                self.streams_created = self.streams_created.saturating_add(1);
                self.answer(transaction, Value::Number(self.streams_created.into()));
            }
            // The type that follows the name ("live", "LIVE", "record") changes nothing here.
            "publish" | "play" if self.active.is_none() => {
                self.stream_id = stream_id;
                let mode = if name == "play" { Mode::Play } else { Mode::Publish };
                let path = format!("{argument} {}", self.application);
                return Some(Event::Requested(Request { mode, path }));
            }
            "FCPublish" => {
                // Haivision's encoders wait for this before they publish.
                let status = status("status", "NetStream.Publish.Start", &argument);
                self.link.command(0, "onFCPublish", 0.0, [Value::Null, status]);
                self.answer(transaction, Value::Undefined);
            }
            "FCUnpublish" => return self.stop(0),
            "closeStream" => return self.stop(stream_id),
            "deleteStream" => {
                let named = values.into_iter().find_map(Value::get_number);
                return self.stop(named.map_or(stream_id, |id| id as u32));
            }
            "getStreamLength" => self.answer(transaction, Value::Number(0.0)),
            "_result" | "_error" | "onStatus" | "publish" | "play" => {}
            _ => self.answer(transaction, Value::Undefined),
        }
        None
    }

    fn announce_settings(&mut self) {
        let limit_type = PeerBandwidthLimitType::Dynamic;
        self.link.control(RtmpMessage::WindowAcknowledgement { size: WINDOW });
        self.link.control(RtmpMessage::SetPeerBandwidth { size: WINDOW, limit_type });
        self.link.set_chunk_size(CHUNK_SIZE);
    }

    fn connect(&mut self, transaction: f64, object: &Value) {
        let names = ["app", "tcUrl"].map(|name| amf::property(object, name).and_then(amf::as_text));
        let names = names.into_iter().flatten();
        self.application =
            names.flat_map(|n| n.chars().take(MAX_NAME_CHARS).chain([' '])).collect();
        let properties = amf::object([
            // Clients take this version string as the sign of a server that they know.
            ("fmsVer", amf::text("FMS/3,0,1,123")),
            ("capabilities", Value::Number(31.0)),
            four_cc_list(),
        ]);
        let information = amf::object([
            ("level", amf::text("status")),
            ("code", amf::text("NetConnection.Connect.Success")),
            ("description", amf::text("Connection succeeded.")),
            ("objectEncoding", Value::Number(0.0)),
        ]);
        self.link.command(0, "_result", transaction, [properties, information]);
    }

    /// Stream 0 stands for whichever is active.
    fn stop(&mut self, stream_id: u32) -> Option<Event> {
        let mode = self.active.take_if(|_| [0, self.stream_id].contains(&stream_id))?;
        self.allowance = Some(self.link.received() + MAX_STRANGER_BYTES as u64);
        if mode == Mode::Publish {
            self.report("status", "NetStream.Unpublish.Success", "No longer publishing.");
        }
        Some(Event::Stopped)
    }

    /// Transaction 0 asks for no answer.
    fn answer(&mut self, transaction: f64, value: Value) {
        if transaction != 0.0 {
            self.link.command(0, "_result", transaction, [Value::Null, value]);
        }
    }

    fn report(&mut self, level: &str, code: &str, description: &str) {
        let values = [Value::Null, status(level, code, description)];
        self.link.command(self.stream_id, "onStatus", 0.0, values);
    }
}

fn status(level: &str, code: &str, description: &str) -> Value {
    let fields = [("level", level), ("code", code), ("description", description)];
    amf::object(fields.map(|(name, text)| (name, amf::text(text))))
}
