//! The stream that every server is sent: real H.264 and AAC, with each picture stamped.

use std::time::Duration;

use barkline::media::{Kind, MediaTime, Packet, Payload, flv};
use bytes::Bytes;

use crate::rig::ffmpeg;

/// The clip's length, which is also the time between keyframes.
pub const LENGTH: Duration = Duration::from_secs(2);

/// A filler NAL unit of 17 bytes, which every server passes on. The rest is 16 hex digits.
const STAMP_HEADER: &[u8] = b"\0\0\0\x11\x0c";

pub struct Clip {
    pub headers: Vec<Packet>,
    pub frames: Vec<Packet>,
}

impl Clip {
    pub fn encode(size: &str, video_kbps: u32, audio_kbps: u32) -> Self {
        let output = ffmpeg(&format!(
            "-f lavfi -i testsrc2=s={size}:r=30,noise=alls=8:allf=t -f lavfi -i anoisesrc=r=44100 \
             -t 2 -c:v libx264 -preset veryfast -tune zerolatency -threads 1 -g 60 \
             -b:v {video_kbps}k -maxrate {video_kbps}k -bufsize {video_kbps}k \
             -c:a aac -ac 2 -b:a {audio_kbps}k -f flv -"
        ))
        .output()
        .expect("ffmpeg is installed");
        let mut rest = &output.stdout[flv::HEADER.len()..];
        let packets = std::iter::from_fn(|| flv::read_tag(&mut rest)).map(|tag| Packet {
            time: MediaTime::from_millis(tag.timestamp.into()),
            kind: Kind::from_type_id(tag.type_id).unwrap(),
            body: Bytes::copy_from_slice(tag.body),
        });
        let in_loop = |packet: &Packet| packet.time < MediaTime::ZERO + LENGTH;
        let (frames, headers) = packets
            .filter(|packet| packet.payload() != Payload::Other && in_loop(packet))
            .partition(|p| matches!(p.payload(), Payload::Video { .. } | Payload::Audio { .. }));
        Self { headers, frames }
    }
}

/// Appends the time of sending to a picture.
pub fn stamp(picture: &mut Packet, sent: Duration) {
    let digits = format!("{:016x}", sent.as_micros());
    picture.body = [&picture.body, STAMP_HEADER, digits.as_bytes()].concat().into();
}

pub fn read_stamp(packet: &Packet) -> Option<Duration> {
    let (rest, digits) = packet.body.split_last_chunk::<16>()?;
    let digits = rest.ends_with(STAMP_HEADER).then_some(digits)?;
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().map(Duration::from_micros)
}
