//! Past a limit, that connection alone is closed, with a log line and a counter.

use std::io::{Read, Write};
use std::net::TcpStream;

use barkline::media::amf::Value;
use barkline::rtmp::limits::{MAX_CHUNK_STREAMS, MAX_MESSAGE_BYTES};

use super::peer::{COMMAND, DATA, Peer, VIDEO, VIDEO_CONFIG, header, key, picture};
use super::servers::peak_memory_kib;
use crate::rig::{Camera, Home, PATIENCE, eventually};

const MAX_GROWTH_KIB: u64 = 64 << 10;

/// A server on which a bystander's stream must carry on, whatever is done to the camera `hall`.
struct Scene {
    home: Home,
    hall: Camera,
    bystander: (Peer, Peer),
    memory_before: u64,
}

impl Scene {
    fn new() -> Self {
        let home = Home::new().start();
        let (hall, yard) = (home.camera("hall"), home.camera("yard"));
        let bystander = (Peer::publisher(&yard.publish_url), Peer::player(&yard.play_url));
        let memory_before = peak_memory_kib(home.server());
        Self { home, hall, bystander, memory_before }
    }

    fn stranger(&self) -> Peer {
        Peer::connect(self.home.address(1935))
    }

    fn socket(&self) -> TcpStream {
        let socket = TcpStream::connect(self.home.address(1935)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket
    }

    fn camera(&self) -> Peer {
        Peer::publisher(&self.hall.publish_url)
    }

    fn refusals(&self, reason: &str) -> f64 {
        self.home.metric(&format!("barkline_rtmp_refused_total{{reason=\"{reason}\""))
    }

    #[track_caller]
    fn refuses(&mut self, mut peer: Peer, abuse: impl FnOnce(&mut Peer), reason: &str, line: &str) {
        let before = self.refusals(reason);
        abuse(&mut peer);
        peer.until_closed();
        eventually(reason, || self.refusals(reason) == before + 1.0);
        eventually(line, || self.home.log().contains(line));
        self.is_unharmed();
    }

    #[track_caller]
    fn is_unharmed(&mut self) {
        self.bystander.0.send(VIDEO, 0, &key(1));
        self.bystander.1.gets(&[&key(1)]);
        let growth = peak_memory_kib(self.home.server()) - self.memory_before;
        assert!(growth < MAX_GROWTH_KIB, "the server grew by {growth} KiB");
    }
}

#[test]
fn broken_chunks_are_refused() {
    let mut scene = Scene::new();
    let size_zero = |peer: &mut Peer| peer.send_on(2, 1, 0, &[0; 4]);
    scene.refuses(scene.stranger(), size_zero, "protocol", "chunk size 0");
    let headless = |peer: &mut Peer| peer.write(&[0xc9; 20]);
    scene.refuses(scene.stranger(), headless, "protocol", "starts without a header");
    let interrupted = |peer: &mut Peer| {
        peer.write(&peer.chunks(6, VIDEO, 0, &key(1))[0]);
        peer.send_on(6, VIDEO, 0, VIDEO_CONFIG);
    };
    scene.refuses(scene.camera(), interrupted, "protocol", "in the middle of another");

    for (greeting, line) in [(&b"SSH-2.0\r\n"[..], "not speak plain RTMP"), (b"GIT", "not an HTTP")]
    {
        let mut socket = scene.socket();
        socket.write_all(greeting).unwrap();
        assert_eq!(socket.read(&mut [0]).unwrap_or(0), 0);
        eventually(line, || scene.home.log().contains(line));
    }
}

#[test]
fn sizes_and_counts_are_limited() {
    let mut scene = Scene::new();
    let announce = |size| move |peer: &mut Peer| peer.write(&header(6, VIDEO, 1, 0, size));
    scene.refuses(scene.stranger(), announce(65_537), "message_size", "limit of 65536");
    scene.refuses(
        scene.camera(),
        announce(MAX_MESSAGE_BYTES + 1),
        "message_size",
        "limit of 8388608",
    );

    let open = |count: u32, size| {
        move |peer: &mut Peer| {
            (10..10 + count)
                .for_each(|id| peer.write(&[header(id, VIDEO, 1, 0, size), vec![0; 128]].concat()));
        }
    };
    scene.refuses(
        scene.camera(),
        open(2, MAX_MESSAGE_BYTES),
        "message_size",
        "unfinished messages",
    );
    scene.refuses(
        scene.camera(),
        open(MAX_CHUNK_STREAMS as u32, 200),
        "chunk_streams",
        "256 chunk",
    );

    let chatter = |peer: &mut Peer| (0..300).for_each(|_| peer.send(VIDEO, 0, &key(1)));
    scene.refuses(scene.stranger(), chatter, "bytes_without_key", "before any key");

    let config = |peer: &mut Peer| peer.send(VIDEO, 0, &[VIDEO_CONFIG, &[0; 300_000]].concat());
    scene.refuses(scene.camera(), config, "message_size", "codec configuration of");
}

#[test]
fn amf_is_limited_in_depth_and_count() {
    let mut scene = Scene::new();
    let nested = b"\x0a\0\0\0\x01".repeat(10_000);
    scene.refuses(
        scene.stranger(),
        |peer| peer.send(COMMAND, 0, &nested),
        "amf",
        "nested more than",
    );
    scene.refuses(scene.camera(), |peer| peer.send(DATA, 0, &nested), "amf", "nested more than");
    let nulls = |peer: &mut Peer| {
        peer.command("connect", 1.0, [Value::StrictArray(vec![Value::Null; 9000])])
    };
    scene.refuses(scene.stranger(), nulls, "amf", "more than 8192 AMF values");
}

#[test]
fn a_huge_picture_is_refused_in_the_configuration_or_in_a_frame() {
    let mut scene = Scene::new();
    let huge = b"\x67\x42\xc0\x3c\xda\x00\x10\x00\x00\x80\x19";
    let config = [&b"\x17\0\0\0\0\x01\x42\xc0\x3c\xff\xe1\0\x0b"[..], huge].concat();
    let frame = [&b"\x27\x01\0\0\0\0\0\0\x0b"[..], huge].concat();
    for body in [config, frame] {
        scene.refuses(
            scene.camera(),
            |peer| peer.send(VIDEO, 0, &body),
            "picture_size",
            "16384x16384",
        );
    }
}

#[test]
fn silence_is_limited_before_and_after_the_key() {
    let mut scene = Scene::new();
    let (mut mute, mut slow, mut dead) = (scene.socket(), scene.stranger(), scene.camera());
    assert_eq!(mute.read(&mut [0]).unwrap(), 0);
    slow.until_closed();
    scene.is_unharmed();
    dead.until_closed();
    eventually("all are counted", || {
        (scene.refusals("handshake_time"), scene.refusals("silent")) == (2.0, 1.0)
    });
    assert!(scene.home.log().contains("handshake timed out"));
    assert_eq!(scene.home.metric("barkline_stream_live{camera=\"hall\""), 0.0);
}

#[test]
fn a_crowd_of_strangers_does_not_lock_the_camera_out() {
    let mut scene = Scene::new();
    let crowd: Vec<_> = (0..400).map(|_| scene.socket()).collect();
    let _camera = scene.camera();
    assert!(scene.refusals("connections_without_key") >= 144.0);
    assert!(scene.home.log().contains("more are only counted"));
    scene.is_unharmed();
    drop(crowd);
}

#[test]
fn stalled_players_cost_bounded_memory_and_resume_at_a_keyframe() {
    const FRAMES: u8 = 250;
    let mut scene = Scene::new();
    let mut camera = scene.camera();
    let mut stalled: Vec<_> = (0..30).map(|_| Peer::player(&scene.hall.play_url)).collect();
    camera.set_chunk_size(1 << 20);
    for index in 0..=FRAMES {
        camera.send(VIDEO, u32::from(index) * 40, &picture(index % 25 == 0, index, 400_000));
    }
    camera.sync();
    scene.is_unharmed();
    assert!(scene.home.metric("barkline_stream_dropped_packets_total{camera=\"hall\"") > 0.0);

    let mut seen = vec![0];
    stalled[0].media();
    while seen.last() != Some(&FRAMES) {
        seen.push(*stalled[0].media().body.last().unwrap());
    }
    let resumed: Vec<_> = seen.windows(2).filter(|pair| pair[1] != pair[0] + 1).collect();
    assert!(!resumed.is_empty() && resumed.iter().all(|pair| pair[1] % 25 == 0), "{seen:?}");
}
