//! Cameras that send what browsers cannot take over WebRTC.

use std::path::{Path, PathBuf};
use std::time::Duration;

use barkline::codec::{File, Packer};
use barkline::gateway::rtmp::push_to;
use barkline::media::{Packet, Payload};
use futures_util::{StreamExt, stream};
use tokio::runtime::Runtime;
use tokio::time::{Instant, sleep_until};

use crate::rig::{Home, Process, ffmpeg};

pub const PATTERN: &str = "-f lavfi -i testsrc2=s=320x180:r=15 -f lavfi -i sine=r=48000";

/// As OBS sends by default.
pub const B_FRAMES: &str = "libx264 -preset veryfast -profile:v high -bf 2 -b_strategy 0";
pub const HEVC: &str = "libx265 -preset ultrafast -x265-params log-level=none:pools=none";

const LENGTH: Duration = Duration::from_secs(4);

/// The first four seconds of ffmpeg's `input`.
pub fn record(home: &Home, input: &str, encoder: &str) -> PathBuf {
    let path = home.path(&format!("{}.mp4", encoder.split(' ').next().unwrap()));
    let seconds = LENGTH.as_secs();
    let mut command =
        ffmpeg(&format!("{input} -t {seconds} -c:v {encoder} -g 15 -threads 1 -c:a aac"));
    let mut encoder = Process::spawn(command.arg(&path));
    assert!(encoder.wait().success());
    path
}

/// Publishes a recording over and over until it is dropped. Debian's ffmpeg cannot send HEVC.
pub fn publish_reordered(file: &Path, url: &str) -> Runtime {
    let mut packer = Packer::default();
    let packets: Vec<_> =
        File::open(file).unwrap().flat_map(|coded| packer.pack(&coded.unwrap())).collect();
    let is_reordered =
        |packet: &Packet| matches!(packet.payload(), Payload::Video { composition_ms: 100.., .. });
    assert!(packets.iter().any(is_reordered), "the recording has no B-frames");
    let laps = (0..).flat_map(move |lap| {
        packets.clone().into_iter().map(move |packet| packet.at(packet.time + LENGTH * lap))
    });
    let (address, began) = (url.parse().unwrap(), Instant::now());
    let paced = stream::iter(laps).then(move |packet| async move {
        sleep_until(began + Duration::from_millis(packet.time.millis())).await;
        packet
    });
    let runtime = Runtime::new().unwrap();
    runtime.spawn(async move { push_to(&address, paced).await });
    runtime
}
