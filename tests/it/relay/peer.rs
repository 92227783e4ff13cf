//! An RTMP client that writes its chunks by hand, so that it can have any encoder's habits.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};

use barkline::media::amf::{self, Value};
use barkline::rtmp::{ChunkReader, Message};

use crate::rig::PATIENCE;

pub const AUDIO: u8 = 8;
pub const VIDEO: u8 = 9;
pub const DATA: u8 = 18;
pub const COMMAND: u8 = 20;

/// x264's configuration for 320 by 180.
pub const VIDEO_CONFIG: &[u8] = b"\x17\0\0\0\0\x01\x42\xc0\x0c\xff\xe1\0\x0a\
    \x67\x42\xc0\x0c\xda\x05\x06\x7e\x7c\x04\x01\0\x04\x68\xce\x0f\xc8";
pub const AUDIO_CONFIG: &[u8] = b"\xaf\0\x12\x10";

/// An H.264 tag with one NAL unit, of `size` times the byte `mark`.
pub fn picture(keyframe: bool, mark: u8, size: usize) -> Vec<u8> {
    let (frame_type, unit_type) = if keyframe { (0x17, 0x65) } else { (0x27, 0x41) };
    let length = (size as u32 + 1).to_be_bytes();
    [&[frame_type, 1, 0, 0, 0][..], &length, &[unit_type], &vec![mark; size]].concat()
}

/// A keyframe that takes three chunks of the default size.
pub fn key(mark: u8) -> Vec<u8> {
    picture(true, mark, 300)
}

pub fn sound(mark: u8) -> Vec<u8> {
    [&[0xaf, 1][..], &[mark; 200]].concat()
}

pub fn basic_header(format: u8, chunk_stream: u32) -> Vec<u8> {
    match chunk_stream {
        ..64 => vec![format << 6 | chunk_stream as u8],
        64..320 => vec![format << 6, (chunk_stream - 64) as u8],
        _ => [&[format << 6 | 1][..], &(chunk_stream - 64).to_le_bytes()[..2]].concat(),
    }
}

/// A type-0 header.
pub fn header(chunk_stream: u32, type_id: u8, stream: u32, time: u32, length: usize) -> Vec<u8> {
    let mut header = basic_header(0, chunk_stream);
    header.extend(&time.min(0xff_ffff).to_be_bytes()[1..]);
    header.extend(&(length as u32).to_be_bytes()[1..]);
    header.push(type_id);
    header.extend(stream.to_le_bytes());
    header.extend((time >= 0xff_ffff).then_some(time.to_be_bytes()).iter().flatten());
    header
}

/// A URL's address and key.
pub fn split(url: &str) -> (SocketAddr, &str) {
    let parts: Vec<_> = url.split('/').collect();
    (parts[2].parse().unwrap(), parts[4])
}

pub struct Peer {
    socket: TcpStream,
    reader: ChunkReader,
    unread: Vec<u8>,
    /// The first byte of the latest message received.
    pub first_byte: u8,
    /// Bytes written since the handshake.
    pub sent: u64,
    pub chunk_size: usize,
    pub stream: u32,
    pub repeats_extended_time: bool,
}

impl Peer {
    /// Does the plain handshake, which the server must echo.
    pub fn connect(address: SocketAddr) -> Self {
        let mut socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        let challenge: Vec<u8> = (0..1536).map(|index| (index / 8) as u8).collect();
        socket.write_all(&[&[3], &challenge[..]].concat()).unwrap();
        let mut answer = [0; 1 + 2 * 1536];
        socket.read_exact(&mut answer).unwrap();
        assert_eq!(answer[1537..], challenge);
        socket.write_all(&answer[1..1537]).unwrap();
        let mut reader = ChunkReader::default();
        reader.take_media();
        let (unread, repeats_extended_time) = (Vec::new(), true);
        Self {
            socket,
            reader,
            unread,
            first_byte: 0,
            sent: 0,
            chunk_size: 128,
            stream: 0,
            repeats_extended_time,
        }
    }

    /// Connected to `application`, with a stream created.
    pub fn join(address: SocketAddr, application: &str) -> Self {
        let mut peer = Self::connect(address);
        peer.call("connect", [amf::object([("app", amf::text(application))])]);
        peer.create_stream();
        peer
    }

    pub fn publisher(url: &str) -> Self {
        let mut peer = Self::join(split(url).0, "live");
        assert_eq!(peer.request("publish", split(url).1), "NetStream.Publish.Start");
        peer
    }

    /// Returns once the server has subscribed it.
    pub fn player(url: &str) -> Self {
        let mut peer = Self::join(split(url).0, "watch");
        assert_eq!(peer.request("play", split(url).1), "NetStream.Play.Reset");
        peer.sync();
        peer
    }

    pub fn create_stream(&mut self) {
        self.stream = 0;
        self.stream =
            self.call("createStream", [Value::Null])[3].clone().get_number().unwrap() as u32;
    }

    /// Sends `publish` or `play`, and returns the first status code.
    pub fn request(&mut self, verb: &str, name: &str) -> String {
        self.command(verb, 0.0, [Value::Null, amf::text(name), amf::text("live")]);
        self.status()
    }

    pub fn status(&mut self) -> String {
        let status = self.reply("onStatus");
        amf::as_text(amf::property(&status[3], "code").unwrap()).unwrap().to_owned()
    }

    /// Waits until the server has dealt with all that was sent. Media that comes first is lost.
    pub fn sync(&mut self) {
        self.call("ping", [Value::Null]);
    }

    pub fn call<const N: usize>(&mut self, name: &str, values: [Value; N]) -> Vec<Value> {
        self.command(name, 1.0, values);
        self.reply("_result")
    }

    pub fn command<const N: usize>(&mut self, name: &str, transaction: f64, values: [Value; N]) {
        let values = [amf::text(name), Value::Number(transaction)].into_iter().chain(values);
        self.send_on(3, COMMAND, 0, &amf::encode(values.collect()));
    }

    pub fn reply(&mut self, name: &str) -> Vec<Value> {
        loop {
            let values = amf::decode(&self.receive_of(&[COMMAND]).body).unwrap();
            if values[0] == amf::text(name) {
                return values;
            }
        }
    }

    pub fn set_chunk_size(&mut self, size: usize) {
        self.send_on(2, 1, 0, &(size as u32).to_be_bytes());
        self.chunk_size = size;
    }

    pub fn send(&mut self, type_id: u8, time: u32, body: &[u8]) {
        self.send_on(type_id.into(), type_id, time, body);
    }

    pub fn send_on(&mut self, chunk_stream: u32, type_id: u8, time: u32, body: &[u8]) {
        self.write(&self.chunks(chunk_stream, type_id, time, body).concat());
    }

    pub fn chunks(&self, chunk_stream: u32, type_id: u8, time: u32, body: &[u8]) -> Vec<Vec<u8>> {
        let mut later = basic_header(3, chunk_stream);
        if time >= 0xff_ffff && self.repeats_extended_time {
            later.extend(time.to_be_bytes());
        }
        let (start, rest) = body.split_at(self.chunk_size.min(body.len()));
        let first = [&header(chunk_stream, type_id, self.stream, time, body.len()), start].concat();
        let rest = rest.chunks(self.chunk_size).map(|part| [&later, part].concat());
        [first].into_iter().chain(rest).collect()
    }

    /// The server may have hung up, which the next read will show.
    pub fn write(&mut self, bytes: &[u8]) {
        self.sent += bytes.len() as u64;
        let _ = self.socket.write_all(bytes);
    }

    /// `None` once the server has closed the connection.
    pub fn receive(&mut self) -> Option<Message> {
        let mut first_byte = None;
        loop {
            first_byte = first_byte.or(self.unread.first().copied());
            let mut rest = &self.unread[..];
            let message = self.reader.read(&mut rest).unwrap();
            self.unread.drain(..self.unread.len() - rest.len());
            if message.is_some() {
                self.first_byte = first_byte.unwrap();
                return message;
            }
            let mut buffer = [0; 16 << 10];
            match self.socket.read(&mut buffer) {
                Ok(0) => return None,
                Ok(read) => self.unread.extend_from_slice(&buffer[..read]),
                Err(error) if error.kind() == ErrorKind::ConnectionReset => return None,
                Err(error) => panic!("the server sent nothing: {error}"),
            }
        }
    }

    pub fn receive_of(&mut self, type_ids: &[u8]) -> Message {
        let mut messages = std::iter::from_fn(|| self.receive());
        messages.find(|message| type_ids.contains(&message.type_id)).expect("the server hung up")
    }

    pub fn media(&mut self) -> Message {
        self.receive_of(&[AUDIO, VIDEO, DATA])
    }

    /// Checks the bodies of the next media messages, and returns their times.
    #[track_caller]
    pub fn gets(&mut self, bodies: &[&[u8]]) -> Vec<u32> {
        let messages: Vec<_> = bodies.iter().map(|_| self.media()).collect();
        assert_eq!(messages.iter().map(|message| &message.body[..]).collect::<Vec<_>>(), bodies);
        messages.iter().map(|message| message.timestamp).collect()
    }

    pub fn until_closed(&mut self) {
        while self.receive().is_some() {}
    }
}
