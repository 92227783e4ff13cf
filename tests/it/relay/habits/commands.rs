use std::io::{Read, Write};
use std::net::TcpStream;

use barkline::media::amf::{self, Value};

use super::Relay;
use crate::relay::peer::{COMMAND, Peer, VIDEO, key, picture, split};

#[track_caller]
fn is_relayed(relay: &mut Relay, camera: &mut Peer) {
    camera.send(VIDEO, 0, &key(1));
    relay.player.gets(&[&key(1)]);
}

#[test]
fn haivision_waits_for_a_reply_to_fcpublish() {
    let mut relay = Relay::start();
    let (address, name) = split(&relay.publish_url);
    let mut camera = Peer::join(address, "live");
    camera.call("releaseStream", [Value::Null, amf::text(name)]);
    camera.command("FCPublish", 3.0, [Value::Null, amf::text(name)]);
    let status = camera.reply("onFCPublish");
    assert_eq!(amf::property(&status[3], "code"), Some(&amf::text("NetStream.Publish.Start")));
    assert_eq!(camera.reply("_result")[1], Value::Number(3.0));
    camera.request("publish", name);
    is_relayed(&mut relay, &mut camera);
}

#[test]
fn haishinkit_sends_fcpublish_late() {
    let (mut relay, mut camera) = Relay::live();
    camera.command("FCPublish", 0.0, [Value::Null, amf::text(split(&relay.publish_url).1)]);
    is_relayed(&mut relay, &mut camera);
}

#[test]
fn the_mode_is_in_capitals_or_missing() {
    let mut relay = Relay::start();
    for mode in [amf::text("LIVE"), Value::Undefined] {
        let (address, name) = split(&relay.publish_url);
        let mut camera = Peer::join(address, "live");
        camera.command("publish", 5.0, [Value::Null, amf::text(name), mode]);
        assert_eq!(camera.status(), "NetStream.Publish.Start");
        is_relayed(&mut relay, &mut camera);
    }
}

#[test]
fn connect_lists_codecs_in_a_strict_array() {
    let relay = Relay::start();
    let codecs = Value::StrictArray(["av01", "vp09", "hvc1"].map(amf::text).into());
    let mut camera = Peer::connect(split(&relay.publish_url).0);
    let result = camera.call("connect", [amf::object([("fourCcList", codecs)])]);
    let Some(Value::StrictArray(ours)) = amf::property(&result[2], "fourCcList") else {
        panic!("no codecs in {result:?}");
    };
    assert!(ours.contains(&amf::text("hvc1")));
}

#[test]
fn the_key_is_found_however_the_url_is_cut() {
    let mut relay = Relay::start();
    let url = relay.publish_url.clone();
    let cuts = [
        ("", "KEY"),
        ("", "live/KEY"),
        ("live/KEY", ""),
        ("live/", "/KEY"),
        ("live?user=rex", "KEY"),
        ("live", "KEY?bitrate=2000&x=a/b"),
        ("live", "dog?key=KEY"),
    ];
    for (application, name) in cuts {
        let fill = |text: &str| text.replace("KEY", split(&url).1);
        let mut camera = Peer::join(split(&url).0, &fill(application));
        assert_eq!(camera.request("publish", &fill(name)), "NetStream.Publish.Start", "{name}");
        is_relayed(&mut relay, &mut camera);
    }
}

#[test]
fn close_stream_has_no_argument_and_the_connection_is_used_again() {
    let (mut relay, mut camera) = Relay::live();
    camera.send(COMMAND, 0, &amf::encode(vec![amf::text("closeStream")]));
    assert_eq!(camera.status(), "NetStream.Unpublish.Success");
    camera.send(VIDEO, 0, &key(9));
    camera.create_stream();
    camera.request("publish", split(&relay.publish_url).1);
    is_relayed(&mut relay, &mut camera);
}

#[test]
fn commands_come_as_amf3_or_cut_short() {
    let mut relay = Relay::start();
    let (address, name) = split(&relay.publish_url);
    let mut camera = Peer::join(address, "live");
    for stub in [&b""[..], b"\x05", b"\x02\0\x07connect", b"\x02\0\x09conn"] {
        camera.send(COMMAND, 0, stub);
    }
    let publish = vec![amf::text("publish"), Value::Number(0.0), Value::Null, amf::text(name)];
    camera.send(17, 0, &[&[0], &amf::encode(publish)[..]].concat());
    assert_eq!(camera.status(), "NetStream.Publish.Start");
    is_relayed(&mut relay, &mut camera);
}

#[test]
fn media_comes_on_stream_0_without_waiting_for_any_reply() {
    let mut relay = Relay::start();
    let (address, name) = split(&relay.publish_url);
    let mut camera = Peer::connect(address);
    camera.command("connect", 1.0, [Value::Null]);
    camera.command("publish", 0.0, [Value::Null, amf::text(name)]);
    let large = picture(true, 1, 200_000);
    camera.send(VIDEO, 0, &large);
    relay.player.gets(&[&large]);
}

#[test]
fn a_player_gets_media_on_whichever_stream_it_created() {
    let (mut relay, mut camera) = Relay::live();
    is_relayed(&mut relay, &mut camera);
    let (address, name) = split(&relay.play_url);
    let mut player = Peer::join(address, "watch");
    player.create_stream();
    player.request("play", name);
    let frame = player.media();
    assert_eq!((frame.stream_id, &frame.body[..]), (2, &key(1)[..]));
}

#[test]
fn larix_needs_replies_on_the_conventional_chunk_streams() {
    let relay = Relay::start();
    let (address, name) = split(&relay.publish_url);
    let mut camera = Peer::connect(address);
    camera.command("connect", 1.0, [Value::Null]);
    let mut next = || (camera.receive().unwrap().type_id, camera.first_byte);
    assert_eq!([next(), next(), next(), next()], [(5, 2), (6, 2), (1, 2), (COMMAND, 3)]);
    camera.create_stream();
    assert_eq!(camera.first_byte, 3);
    camera.request("publish", name);
    assert_eq!(camera.first_byte, 5);
}

#[test]
fn moblin_sets_its_bitrate_by_running_totals() {
    let (_relay, mut camera) = Relay::live();
    camera.set_chunk_size(60_000);
    camera.send_on(2, 5, 0, &10_000_u32.to_be_bytes());
    for _ in 0..5 {
        let before = camera.sent;
        camera.send(VIDEO, 0, &picture(true, 1, 10_000));
        let total = u32::from_be_bytes(camera.receive_of(&[3]).body[..].try_into().unwrap());
        assert!((before..=camera.sent).contains(&total.into()), "{total} after {before}");
    }
}

#[test]
fn streamlabs_needs_its_handshake_echoed() {
    let relay = Relay::start();
    let mut socket = TcpStream::connect(split(&relay.publish_url).0).unwrap();
    // Its version field is not zero, yet it carries no digest.
    let challenge = [&[0, 0, 0, 0, 9, 0, 124, 2][..], &[7; 1528]].concat();
    socket.write_all(&[&[3], &challenge[..]].concat()).unwrap();
    let mut answer = [0; 1 + 2 * 1536];
    socket.read_exact(&mut answer).unwrap();
    assert_eq!(answer[1537..], challenge);
}
