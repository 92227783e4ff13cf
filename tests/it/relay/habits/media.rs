use barkline::media::amf::{self, Value};

use super::Relay;
use crate::relay::peer::{
    AUDIO, AUDIO_CONFIG, DATA, Peer, VIDEO, VIDEO_CONFIG, key, picture, sound,
};

fn metadata<const N: usize>(properties: [(&str, Value); N]) -> Vec<u8> {
    amf::encode(vec![amf::text("onMetaData"), amf::object(properties)])
}

fn set_data_frame(metadata: &[u8]) -> Vec<u8> {
    [&amf::encode(vec![amf::text("@setDataFrame")]), metadata].concat()
}

/// A player that joins once the server has dealt with all that the camera sent.
fn late_player(relay: &Relay, camera: &mut Peer) -> Peer {
    camera.sync();
    let (address, name) = crate::relay::peer::split(&relay.play_url);
    let mut player = Peer::join(address, "watch");
    player.request("play", name);
    player
}

#[test]
fn there_is_no_metadata_or_dji_lists_no_tracks_in_it() {
    for metadata in [None, Some(metadata([("duration", Value::Number(0.0))]))] {
        let (relay, mut camera) = Relay::live();
        metadata.iter().for_each(|metadata| camera.send(DATA, 0, &set_data_frame(metadata)));
        camera.send(VIDEO, 0, VIDEO_CONFIG);
        camera.send(AUDIO, 0, AUDIO_CONFIG);
        camera.send(VIDEO, 0, &key(1));
        camera.send(AUDIO, 0, &sound(2));
        let mut player = late_player(&relay, &mut camera);
        metadata.iter().for_each(|metadata| drop(player.gets(&[metadata])));
        player.gets(&[VIDEO_CONFIG, AUDIO_CONFIG, &key(1), &sound(2)]);
    }
}

#[test]
fn uniview_puts_stray_numbers_before_its_metadata_which_keeps_its_rotation() {
    let (relay, mut camera) = Relay::live();
    let stray = amf::encode(vec![Value::Number(1.0), Value::Number(0.0)]);
    let metadata = metadata([("rotation", Value::Number(90.0))]);
    camera.send(VIDEO, 700, &key(1));
    camera.send(DATA, 700, &[stray, set_data_frame(&metadata)].concat());
    assert_eq!(late_player(&relay, &mut camera).gets(&[&metadata, &key(1)]), [0, 700]);
}

#[test]
fn odd_metadata_does_not_end_the_stream() {
    let (mut relay, mut camera) = Relay::live();
    let dated = b"\x02\0\x0aonMetaData\x08\0\0\0\0\0\x01d\x0b\0\0\0\0\0\0\0\0\0\0\
                  \0\x01\xff\x0c\0\0\0\x01\xfe\0\x01x\x11";
    camera.send(DATA, 0, &set_data_frame(b""));
    camera.send(DATA, 0, b"\xff\xff");
    camera.send(DATA, 0, &set_data_frame(dated));
    camera.send(VIDEO, 0, &key(1));
    relay.player.gets(&[dated, &key(1)]);
}

#[test]
fn obs_sends_further_tracks_which_players_are_spared() {
    let (mut relay, mut camera) = Relay::live();
    let caption = amf::encode(vec![amf::text("onTextData"), amf::object([])]);
    camera.send(DATA, 0, &set_data_frame(b"\x02\0\x17onExpectAdditionalMedia\x03\0\0\x09"));
    camera.send(DATA, 0, b"\x02\0\x0fadditionalMedia\x03\0\x05media\x11\x0c\x03x\0\0\x09");
    camera.send(AUDIO, 0, b"\x95\x01mp4a\x01second");
    camera.send(VIDEO, 0, b"\x96\x01avc1\x01\0\0\0second");
    camera.send(DATA, 0, &caption);
    camera.send(VIDEO, 0, &key(1));
    relay.player.gets(&[&caption, &key(1)]);
}

#[test]
fn dji_sends_empty_nal_units_and_repeats_its_configuration() {
    let (mut relay, mut camera) = Relay::live();
    for mark in [1, 2] {
        camera.send(VIDEO, 0, VIDEO_CONFIG);
        camera.send(VIDEO, 0, b"\x27\x01\0\0\0\0\0\0\0");
        camera.send(VIDEO, 0, &[&key(mark)[..5], &[0; 4], &key(mark)[5..], &[0; 4]].concat());
    }
    relay.player.gets(&[VIDEO_CONFIG, &key(1), &key(2)]);
}

#[test]
fn the_resolution_changes_in_mid_stream() {
    let (mut relay, mut camera) = Relay::live();
    let larger = b"\x17\0\0\0\0\x01\x42\xc0\x1f\xff\xe1\0\x09\
                   \x67\x42\xc0\x1f\xda\x01\x40\x16\xe4\x01\0\x04\x68\xce\x0f\xc8";
    let stream: [&[u8]; 5] = [VIDEO_CONFIG, &key(1), larger, &key(2), &picture(false, 3, 9)];
    stream.iter().for_each(|body| camera.send(VIDEO, 0, body));
    relay.player.gets(&stream);
    late_player(&relay, &mut camera).gets(&stream[2..]);
}

#[test]
fn aac_without_a_configuration_gets_one_from_the_metadata() {
    let (mut relay, mut camera) = Relay::live();
    let rate = ("audiosamplerate", Value::Number(16_000.0));
    let metadata = metadata([rate, ("stereo", Value::Boolean(false))]);
    camera.send(DATA, 0, &metadata);
    camera.send(AUDIO, 0, b"\xaf\0");
    camera.send(AUDIO, 0, &sound(1));
    relay.player.gets(&[&metadata, b"\xaf\0\x14\x08", &sound(1)]);
}

#[test]
fn aac_in_adts_frames_gets_its_configuration_from_them() {
    let (mut relay, mut camera) = Relay::live();
    camera.send(AUDIO, 0, b"\xaf\x01\xff\xf1\x4c\x80\x01\x5f\xfcaac");
    relay.player.gets(&[b"\xaf\0\x11\x90", b"\xaf\x01aac"]);
}

#[test]
fn there_is_only_audio() {
    let (relay, mut camera) = Relay::live();
    camera.send(AUDIO, 0, AUDIO_CONFIG);
    camera.send(AUDIO, 0, &sound(1));
    let mut player = late_player(&relay, &mut camera);
    player.gets(&[AUDIO_CONFIG]);
    camera.send(AUDIO, 23, &sound(2));
    player.gets(&[&sound(2)]);
}

#[test]
fn there_is_only_video_and_it_is_hevc_by_either_name() {
    let legacy: [&[u8]; 3] = [b"\x1c\0\0\0\0hvcC", b"\x1c\x01\0\0\0key", b"\x2c\x01\0\0\0inter"];
    let enhanced: [&[u8]; 3] = [b"\x90hvc1hvcC", b"\x93hvc1key", b"\xa1hvc1\0\0\x28inter"];
    for [config, key, inter] in [legacy, enhanced] {
        let (relay, mut camera) = Relay::live();
        [config, key, inter, inter, key, inter].iter().for_each(|body| camera.send(VIDEO, 0, body));
        late_player(&relay, &mut camera).gets(&[config, key, inter]);
    }
}
