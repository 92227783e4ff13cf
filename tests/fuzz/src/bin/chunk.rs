//! Chunks mean the same however TCP splits them, and no session panics on them at any stage.

#![no_main]

use barkline_fuzz::rtmp::{ChunkReader, Client, Error, Event, Message, Mode, Server, Session};
use bytes::{Buf, BytesMut};

fn messages(bytes: &[u8], piece: usize) -> Vec<Result<Message, Error>> {
    let (mut reader, mut input, mut messages) =
        (ChunkReader::default(), BytesMut::new(), Vec::new());
    for piece in bytes.chunks(piece) {
        input.extend_from_slice(piece);
        let mut rest = &input[..];
        while let Some(message) = reader.read(&mut rest).transpose() {
            let failed = message.is_err();
            messages.push(message);
            if failed {
                return messages;
            }
        }
        input.advance(input.len() - rest.len());
    }
    messages
}

fn feed_server(server: &mut Server, mut input: BytesMut) {
    while let Ok(Some(event)) = server.poll(&mut input) {
        if let Event::Requested(request) = event {
            server.accept(request.mode);
        }
    }
}

fn feed_client(client: &mut Client, mut input: BytesMut) {
    while let Ok(Some(_)) = client.poll(&mut input) {}
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let &[choice, ref bytes @ ..] = bytes else { return };
    assert_eq!(messages(bytes, usize::from(choice >> 4) + 1), messages(bytes, usize::MAX));

    // A real exchange goes on for one to four rounds, and then one side turns to nonsense.
    let mode = if choice & 4 == 0 { Mode::Publish } else { Mode::Play };
    let mut client = Client::new("rtmp://host/live/key".parse().unwrap(), mode);
    let mut server = Server::default();
    for _ in 0..=choice & 3 {
        feed_server(&mut server, client.link().output.split());
        feed_client(&mut client, server.link().output.split());
    }
    if choice & 8 == 0 {
        let handshake_end = if choice & 3 == 0 { &[0; 1536][..] } else { &[] };
        feed_server(&mut server, [handshake_end, bytes].concat()[..].into());
    } else {
        feed_client(&mut client, bytes.into());
    }
});
