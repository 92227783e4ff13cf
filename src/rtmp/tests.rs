use proptest::prelude::*;
use rml_rtmp::chunk_io::ChunkSerializer;
use rml_rtmp::messages::MessagePayload;
use rml_rtmp::time::RtmpTimestamp;

use super::*;

fn messages() -> impl Strategy<Value = Vec<Message>> {
    let time = prop_oneof![0..100_u32, 0xff_fff0..0x100_0010_u32, any::<u32>()];
    let body = prop::collection::vec(any::<u8>(), 1..400);
    let message =
        (8..10_u8, 0..2_u32, time, body).prop_map(|(type_id, stream_id, timestamp, body)| {
            Message { type_id, stream_id, timestamp, body: body.into() }
        });
    prop::collection::vec(message, 0..12)
}

/// Passes bytes between the two until both are quiet. The server answers with `answer`.
fn converse(
    client: &mut Client,
    answer: impl Fn(&mut Server, Request),
) -> Result<Vec<Event>, Error> {
    let (mut server, mut events) = (Server::default(), Vec::new());
    while !client.link().output.is_empty() {
        let mut input = client.link().output.split();
        while let Some(Event::Requested(request)) = server.poll(&mut input)? {
            answer(&mut server, request);
        }
        let mut input = server.link().output.split();
        while let Some(event) = client.poll(&mut input)? {
            events.push(event);
        }
    }
    Ok(events)
}

#[test]
fn a_client_starts_once_the_server_accepts_its_key() {
    for mode in [Mode::Publish, Mode::Play] {
        let mut client = Client::new("rtmp://home/live/hunter2".parse().unwrap(), mode);
        let events = converse(&mut client, |server, request| {
            assert!(request.mode == mode && request.path.contains("hunter2"));
            server.accept(mode);
        });
        assert_eq!(events, Ok(vec![Event::Started]));
    }
}

#[test]
fn a_refusal_reaches_the_client_without_its_key() {
    let mut client = Client::new("rtmp://home/live/hunter2".parse().unwrap(), Mode::Publish);
    let events =
        converse(&mut client, |server, request| server.refuse(request.mode, "no\n hunter2"));
    assert_eq!(events, Err(Error::Refused("no [secret] (NetStream.Publish.BadName)".into())));
}

proptest! {
    #[test]
    fn reads_what_rml_rtmp_writes_however_it_is_split(sent in messages(), piece in 1..200_usize) {
        let mut writer = ChunkSerializer::new();
        let wire: Vec<u8> = sent.iter().flat_map(|message| {
            let payload = MessagePayload {
                timestamp: RtmpTimestamp::new(message.timestamp),
                type_id: message.type_id,
                message_stream_id: message.stream_id,
                data: message.body.clone(),
            };
            writer.serialize(&payload, false, false).unwrap().bytes
        }).collect();

        let (mut reader, mut unread, mut received) = (ChunkReader::default(), Vec::new(), Vec::new());
        for piece in wire.chunks(piece) {
            unread.extend_from_slice(piece);
            let mut rest = &unread[..];
            received.extend(std::iter::from_fn(|| reader.read(&mut rest).unwrap()));
            unread = rest.to_vec();
        }
        prop_assert_eq!(received, sent);
    }
}
