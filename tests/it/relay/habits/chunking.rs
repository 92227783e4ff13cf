use super::Relay;
use crate::relay::peer::{AUDIO, VIDEO, basic_header, header, key, picture, sound};

#[test]
fn hardware_encoders_interleave_chunk_streams() {
    let (mut relay, mut camera) = Relay::live();
    let video = camera.chunks(6, VIDEO, 0, &key(1));
    let audio = camera.chunks(4, AUDIO, 0, &[&[0x2f][..], &[2; 200]].concat());
    for chunk in [&video[0], &audio[0], &video[1], &audio[1], &video[2]] {
        camera.write(chunk);
    }
    relay.player.gets(&[&[&[0x2f][..], &[2; 200]].concat(), &key(1)]);
}

#[test]
fn gstreamer_starts_a_message_with_type_3_right_after_type_0() {
    let (mut relay, mut camera) = Relay::live();
    let frames = [1, 2, 3].map(|mark| picture(true, mark, 10));
    camera.send_on(6, VIDEO, 40, &frames[0]);
    camera.write(&[&basic_header(3, 6)[..], &frames[1], &basic_header(3, 6), &frames[2]].concat());
    assert_eq!(relay.player.gets(&[&frames[0], &frames[1], &frames[2]]), [40, 80, 120]);
}

#[test]
fn headers_of_types_1_and_2_carry_deltas() {
    let (mut relay, mut camera) = Relay::live();
    let (small, large) = (picture(true, 1, 10), picture(true, 2, 20));
    camera.send_on(6, VIDEO, 100, &small);
    camera.write(&[&basic_header(1, 6)[..], &[0, 0, 33, 0, 0, 30, VIDEO], &large].concat());
    camera.write(&[&basic_header(2, 6)[..], &[0, 0, 34], &large].concat());
    assert_eq!(relay.player.gets(&[&small, &large, &large]), [100, 133, 167]);
}

#[test]
fn ptz_cameras_send_control_messages_on_any_chunk_stream() {
    let (mut relay, mut camera) = Relay::live();
    camera.send_on(7, 1, 0, &200_u32.to_be_bytes());
    camera.chunk_size = 200;
    camera.send_on(5, 4, 0, b"\0\x06ping");
    camera.send(VIDEO, 0, &key(1));
    relay.player.gets(&[&key(1)]);
    assert_eq!(camera.receive_of(&[4]).body, &b"\0\x07ping"[..]);
}

#[test]
fn an_aborted_message_is_forgotten() {
    let (mut relay, mut camera) = Relay::live();
    camera.write(&camera.chunks(6, VIDEO, 0, &picture(true, 1, 999))[0]);
    camera.send_on(2, 2, 0, &6_u32.to_be_bytes());
    camera.send_on(6, VIDEO, 0, &key(2));
    relay.player.gets(&[&key(2)]);
}

#[test]
fn an_aggregate_is_taken_apart_and_its_times_are_relative() {
    let (mut relay, mut camera) = Relay::live();
    let tag = |time: u8, body: &[u8]| {
        let size = (body.len() as u32).to_be_bytes();
        [&[VIDEO][..], &size[1..], &[9, 0, time, 0, 0, 0, 0], body, &[0; 4]].concat()
    };
    camera.send(22, 500, &[tag(0, &key(1)), tag(40, &key(2))].concat());
    assert_eq!(relay.player.gets(&[&key(1), &key(2)]), [500, 540]);
}

#[test]
fn chunk_stream_ids_take_up_to_three_bytes() {
    let (mut relay, mut camera) = Relay::live();
    let streams = [(64, 1), (319, 2), (320, 3), (65_599, 4)];
    let chunks = streams.map(|(id, mark)| camera.chunks(id, VIDEO, 0, &key(mark)));
    (0..3).for_each(|part| chunks.iter().for_each(|message| camera.write(&message[part])));
    relay.player.gets(&[&key(1), &key(2), &key(3), &key(4)]);
}

#[test]
fn the_chunk_size_changes_even_within_a_message() {
    let (mut relay, mut camera) = Relay::live();
    camera.write(&camera.chunks(6, VIDEO, 0, &key(1))[0]);
    camera.set_chunk_size(0x7fff_ffff);
    camera.write(&[&basic_header(3, 6), &key(1)[128..]].concat());
    camera.set_chunk_size(1);
    camera.send(VIDEO, 40, &key(2));
    relay.player.gets(&[&key(1), &key(2)]);
}

#[test]
fn every_chunk_may_have_a_full_header() {
    let (mut relay, mut camera) = Relay::live();
    for part in key(1).chunks(128) {
        camera.write(&[&header(6, VIDEO, 1, 40, key(1).len()), part].concat());
    }
    assert_eq!(relay.player.gets(&[&key(1)]), [40]);
}

#[test]
fn empty_and_unknown_messages_are_passed_over() {
    let (mut relay, mut camera) = Relay::live();
    camera.send(AUDIO, 0, &[]);
    camera.send(VIDEO, 0, &[]);
    camera.send(42, 0, &sound(1));
    camera.send(VIDEO, 0, &key(1));
    relay.player.gets(&[&key(1)]);
}
