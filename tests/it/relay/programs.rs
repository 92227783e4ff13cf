//! Real programs as cameras and players.

use std::process::Command;

use barkline::codec::{AudioDecoder, File, Packer, Unpacker, VideoDecoder};
use barkline::gateway::rtmp;
use barkline::media::{Payload, flv};

use super::peer::{Peer, VIDEO, key};
use super::servers::conda;
use crate::rig::{Home, PATIENCE, Process, decode, eventually, ffmpeg, publish_pattern};

const PATTERN: &str = "-f lavfi -i testsrc2=s=160x90:r=10 -f lavfi -i sine=r=48000";

/// HEVC, AV1 and VP9, each as quickly as it can be made.
const NEW_CODECS: [&str; 3] = [
    "libx265 -preset ultrafast -x265-params log-level=none:pools=none",
    "libaom-av1 -usage realtime -cpu-used 8",
    "libvpx-vp9 -deadline realtime",
];

#[track_caller]
pub fn plays(source: &str) {
    let played = decode(source, 1.0);
    assert!(played.lit_pictures() >= 5 && played.peak() > 0.05, "{source}");
}

#[track_caller]
fn succeeds(command: &mut Command) {
    let mut process = Process::spawn(command);
    assert!(process.wait().success());
}

fn watchers(home: &Home) -> f64 {
    home.metric("barkline_stream_players")
}

#[test]
fn ffmpeg_publishes_and_plays_over_rtmp_rtmps_and_http() {
    let home = Home::new().start();
    let hall = home.json(&["camera", "add", "hall"]);
    let url = |name: &str| hall[name].as_str().unwrap();
    let secure = |name| url(name).replace("rtmp:", "rtmps:").replace("http:", "https:");
    let _camera = publish_pattern(&secure("publish_url"));
    std::thread::scope(|scope| {
        for source in
            [url("play_url").into(), url("flv_url").into(), secure("play_url"), secure("flv_url")]
        {
            scope.spawn(move || plays(&source));
        }
    });
    eventually("the players are gone", || watchers(&home) == 0.0);

    let mut refused =
        Process::spawn(&mut ffmpeg(&format!("{PATTERN} -f flv {}0", url("publish_url"))));
    assert!(!refused.wait().success());
    assert!(refused.output().contains("wrong stream key"));
    let answer = reqwest::blocking::get(url("flv_url").replace(".flv", "0.flv")).unwrap();
    assert_eq!(answer.status(), 404);
}

#[test]
fn gstreamer_publishes_and_rtmpdump_records() {
    let home = Home::new().start();
    let hall = home.camera("hall");
    let (clip, recording) = (home.path("clip.flv"), home.path("recording.flv"));
    succeeds(ffmpeg(&format!("{PATTERN} -t 3 -c:v libx264 -preset ultrafast -c:a aac")).arg(&clip));
    let mut rtmpdump = Command::new("rtmpdump");
    let mut rtmpdump =
        Process::spawn(rtmpdump.args(["-v", "-r", &hall.play_url, "-o"]).arg(&recording));
    eventually("rtmpdump is waiting", || watchers(&home) == 1.0);
    let pipeline = format!(
        "filesrc location={} ! flvdemux name=in flvmux name=out streamable=true ! rtmp2sink \
         location={} in.video ! queue ! h264parse ! out. in.audio ! queue ! aacparse ! out.",
        clip.display(),
        hall.publish_url
    );
    succeeds(Command::new("gst-launch-1.0").args(pipeline.split_whitespace()));
    eventually("rtmpdump has two seconds", || rtmpdump.output().contains("kB / 2."));
    rtmpdump.terminate();
    plays(recording.to_str().unwrap());
}

#[test]
fn publishing_at_twenty_times_real_time_is_relayed_whole_also_to_a_crowd() {
    let home = Home::new().start();
    let (hall, clip) = (home.camera("hall"), home.path("clip.flv"));
    succeeds(ffmpeg(&format!("{PATTERN} -t 30 -c:v libx264 -preset veryfast -c:a aac")).arg(&clip));
    let players: Vec<_> = (0..30).map(|_| Peer::player(&hall.play_url)).collect();
    succeeds(ffmpeg("-readrate 20 -i").arg(&clip).args([
        "-c",
        "copy",
        "-f",
        "flv",
        &hall.publish_url,
    ]));

    let file = std::fs::read(clip).unwrap();
    let mut rest = &file[flv::HEADER.len()..];
    // The metadata is the publishing ffmpeg's own, and it leaves out the end-of-sequence mark.
    let mut tags: Vec<_> = std::iter::from_fn(|| flv::read_tag(&mut rest)).skip(1).collect();
    tags.pop();
    let bodies: Vec<_> = tags.iter().map(|tag| tag.body).collect();
    for mut player in players {
        player.media();
        let times = player.gets(&bodies);
        assert!(times.iter().eq(tags.iter().map(|tag| &tag.timestamp)));
    }
}

#[test]
fn ffmpeg_plays_on_while_the_camera_reconnects() {
    let home = Home::new().start();
    let hall = home.camera("hall");
    let mut player = Process::spawn(&mut ffmpeg(&format!(
        "-xerror -analyzeduration 500000 -i {} -an -vsync passthrough -frames:v 30 -f null -",
        hall.play_url
    )));
    eventually("the player is waiting", || watchers(&home) == 1.0);
    for _ in 0..2 {
        let encode = "-t 2 -c:v libx264 -preset ultrafast -c:a aac -f flv";
        succeeds(&mut ffmpeg(&format!("{PATTERN} {encode} {}", hall.publish_url)));
    }
    assert!(player.wait().success());
    assert_eq!(player.output(), "");
}

#[test]
fn a_screen_key_does_not_show_the_camera() {
    let home = Home::new().start();
    let hall = home.camera("hall");
    let mut camera = Peer::publisher(&hall.publish_url);
    camera.send(VIDEO, 0, &key(1));
    let _screen = Peer::player(&hall.screen_url);
    let players = |stream| {
        home.metric(&format!("barkline_stream_players{{camera=\"hall\",stream=\"{stream}"))
    };
    assert_eq!((players("camera"), players("screen")), (0.0, 1.0));
}

/// Debian's ffmpeg can make these codecs but cannot put them in FLV, so barkline's client does.
#[test]
fn enhanced_rtmp_is_relayed_and_decoded() {
    let home = Home::new().start();
    for (index, codec) in NEW_CODECS.iter().enumerate() {
        let (camera, clip) = (home.camera(&index.to_string()), home.path("clip.mkv"));
        succeeds(ffmpeg(&format!("{PATTERN} -t 1.5 -c:v {codec} -c:a libopus")).arg(&clip));
        let mut packer = Packer::default();
        let packets = File::open(&clip).unwrap().flat_map(|coded| packer.pack(&coded.unwrap()));
        let packets: Vec<_> = packets.collect();
        let address = camera.publish_url.parse().unwrap();
        decodes(&camera.play_url, rtmp::push_to(&address, futures_util::stream::iter(packets)));
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_new_ffmpeg_publishes_and_plays_enhanced_rtmp() {
    let home = Home::new().start();
    let new_ffmpeg = |args: String| {
        let mut command = Command::new(conda("ffmpeg"));
        Process::spawn(command.args(["-nostdin", "-v", "error"]).args(args.split_whitespace()))
    };
    for (index, codec) in NEW_CODECS.iter().chain(&["libx264"]).enumerate() {
        let camera = home.camera(&index.to_string());
        // The second sound is a further track, which the relay leaves out.
        let _camera = new_ffmpeg(format!(
            "-re {PATTERN} -map 0 -map 1 -map 1 -g 10 -c:v {codec} -c:a libopus -f flv {}",
            camera.publish_url
        ));
        decodes(&camera.play_url, async { Ok(()) });
        let copy = home.path(&format!("{index}.mkv"));
        let play =
            format!("-analyzeduration 1M -t 2 -i {} -c copy {}", camera.play_url, copy.display());
        assert!(new_ffmpeg(play).wait().success());
        plays(copy.to_str().unwrap());
    }
}

/// Plays `url` while `publish` runs, until the decoders that analysis uses have made ten
/// pictures and some sound of it.
fn decodes(url: &str, publish: impl Future<Output = anyhow::Result<()>>) {
    let play = async {
        let mut player = rtmp::play(&url.parse().unwrap()).await.unwrap();
        publish.await.unwrap();
        let mut unpacker = Unpacker::default();
        let (mut video, mut audio) = (VideoDecoder::new(), AudioDecoder::new(16_000));
        let (mut pictures, mut heard) = (0, false);
        while pictures < 10 || !heard {
            let packet = player.next().await.unwrap().unwrap();
            match (unpacker.unpack(&packet), packet.payload()) {
                (Some(coded), Payload::Video { .. }) => {
                    pictures += video.decode(&coded).unwrap().len()
                }
                (Some(coded), _) => {
                    heard |=
                        audio.decode(&coded).unwrap().samples.iter().any(|sample| *sample > 0.05);
                }
                (None, _) => {}
            }
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { tokio::time::timeout(PATIENCE, play).await }).unwrap();
}
