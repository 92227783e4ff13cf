//! FLV tags through the intake and the timeline: what comes out is stable, and moves forward.

#![no_main]

use std::collections::VecDeque;
use std::time::Instant;

use barkline_fuzz::media::{Intake, Kind, Packet, Payload, Timeline, Unwrapper, flv};
use bytes::Bytes;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut rest = file.get(flv::HEADER.len()..).unwrap_or_default();
    let (mut intake, mut clock) = (Intake::default(), Unwrapper::default());
    let (mut timeline, now) = (Timeline::default(), Instant::now());
    let mut admitted = VecDeque::new();
    while let Some(tag) = flv::read_tag(&mut rest) {
        let Some(kind) = Kind::from_type_id(tag.type_id) else { continue };
        let body = Bytes::copy_from_slice(tag.body);
        let packet = Packet { time: clock.extend(tag.timestamp), kind, body };
        if intake.admit(packet, &mut admitted).is_err() {
            break;
        }
    }
    for packet in admitted {
        let mut framed = Vec::new();
        flv::write_tag(&packet, &mut framed);
        assert_eq!(flv::read_tag(&mut &framed[..]).unwrap().body, packet.body);
        let payload = packet.payload();
        Packet::new(packet.time, payload);
        if matches!(payload, Payload::Audio { .. } | Payload::Video { .. }) {
            let before = timeline.current(packet.kind);
            assert!(timeline.place(packet.kind, packet.time, now) >= before);
        }
    }
});
