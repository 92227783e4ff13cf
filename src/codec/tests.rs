use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::*;
use crate::media::{Area, AudioCodec, MediaTime, Packet};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const TOP: Area = Area { x0: 0.0, y0: 0.0, x1: 1.0, y1: 0.4 };
const LEFT: Area = Area { x0: 0.0, y0: 0.0, x1: 0.4, y1: 1.0 };

/// Red on the left, blue on the right.
fn flag() -> Picture {
    let row = [RED.repeat(64), BLUE.repeat(64)].concat();
    Picture::from_rgb(128, 64, &row.repeat(64))
}

fn is_red(picture: &Picture, area: Area) -> bool {
    let pixels = picture.rgb(area, 4, 4).unwrap();
    pixels.chunks(3).all(|pixel| pixel[0] > 200 && pixel[2] < 60)
}

/// Two seconds of the flag and a tone.
fn encoded(codec: AudioCodec) -> Vec<Packet> {
    let keyframe_interval = Duration::from_secs(1);
    let settings = VideoSettings {
        size: (128, 64),
        fps: 10,
        bitrate: 200_000,
        keyframe_interval,
        preset: "ultrafast",
    };
    let mut video = VideoEncoder::new(settings).unwrap();
    let mut audio = AudioEncoder::new(codec, 48_000, 48_000).unwrap();
    let tone: Vec<f32> =
        (0..4800).map(|n| (n as f32 * std::f32::consts::TAU / 96.0).sin() / 2.0).collect();
    (0..20)
        .map(|frame| MediaTime::from_millis(5000 + frame * 100))
        .flat_map(|time| {
            let sound = Sound { time, samples: tone.clone() };
            [video.encode(&flag(), time).unwrap(), audio.encode(&sound).unwrap()].concat()
        })
        .collect()
}

fn write(path: &Path, packets: &[Packet]) -> Duration {
    let mut muxer = Muxer::create(path, Container::Mp4).unwrap();
    packets.iter().for_each(|packet| muxer.write(packet).unwrap());
    muxer.finish().unwrap()
}

fn ffmpeg(input: &Path, options: &str, output: &Path) {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-i"]).arg(input).args(options.split(' ')).arg(output);
    assert!(command.status().unwrap().success());
}

#[test]
fn what_is_encoded_survives_a_file() {
    for codec in [AudioCodec::Aac, AudioCodec::Opus] {
        let dir = tempfile::tempdir().unwrap();
        let (path, packets) = (dir.path().join("clip.mp4"), encoded(codec));
        assert_eq!(packets.iter().filter(|packet| packet.is_keyframe()).count(), 2);
        assert!((1.8..2.1).contains(&write(&path, &packets).as_secs_f64()));
        assert!(is_red(&read_picture(&path).unwrap(), LEFT));
        let sound = read_sound(&path, 16_000).unwrap();
        assert!((30_000..33_000).contains(&sound.len()), "{}", sound.len());
        assert!((0.45..0.6).contains(&sound[8000..].iter().copied().fold(0.0, f32::max)));
    }
}

#[test]
fn a_rotated_video_is_read_upright_from_a_file_and_from_a_stream() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("clip.mp4");
    write(&path, &encoded(AudioCodec::Aac));
    // The first track's matrix, as a phone held upright writes it.
    let mut bytes = std::fs::read(&path).unwrap();
    let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let quarter_turn = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).concat();
    bytes[matrix..][..quarter_turn.len()].copy_from_slice(&quarter_turn);
    std::fs::write(&path, bytes).unwrap();
    let by_ffmpeg = dir.path().join("upright.png");
    ffmpeg(&path, "-frames:v 1", &by_ffmpeg);

    let (mut packer, mut unpacker) = (Packer::default(), Unpacker::default());
    let packets = File::open(&path).unwrap().flat_map(|coded| packer.pack(&coded.unwrap()));
    let first =
        packets.filter_map(|packet| unpacker.unpack(&packet)).find(Coded::is_video).unwrap();
    let live = VideoDecoder::new().decode(&first).unwrap().remove(0);
    std::fs::write(dir.path().join("still.jpg"), live.jpeg(100).unwrap()).unwrap();
    let still = read_picture(&dir.path().join("still.jpg")).unwrap();
    assert_eq!((live.size(), still.size()), ((64, 128), (50, 100)));
    for picture in [read_picture(&by_ffmpeg).unwrap(), read_picture(&path).unwrap(), live, still] {
        assert!(is_red(&picture, TOP) && !is_red(&picture, LEFT));
    }
}

#[test]
fn annex_b_becomes_packets_that_decode() {
    for encoder in ["libx264", "libx265 -x265-params log-level=none"] {
        let dir = tempfile::tempdir().unwrap();
        let (clip, stream) = (dir.path().join("clip.mp4"), dir.path().join("clip.ts"));
        write(&clip, &encoded(AudioCodec::Aac));
        ffmpeg(&clip, &format!("-an -c:v {encoder}"), &stream);
        let (mut packer, mut unpacker, mut decoder) =
            (Packer::default(), Unpacker::default(), VideoDecoder::new());
        let mut pictures: Vec<_> = File::open(&stream)
            .unwrap()
            .flat_map(|coded| packer.pack(&coded.unwrap()))
            .filter_map(|packet| unpacker.unpack(&packet))
            .flat_map(|coded| decoder.decode(&coded).unwrap())
            .collect();
        pictures.extend(decoder.flush());
        assert!(pictures.len() >= 20 && pictures.iter().all(|picture| is_red(picture, LEFT)));
        assert!(pictures.is_sorted_by_key(|picture| picture.time));
    }
}

#[test]
fn text_and_playlists_are_not_media() {
    let dir = tempfile::tempdir().unwrap();
    write(&dir.path().join("clip.mp4"), &encoded(AudioCodec::Aac));
    let playlist = format!("ffconcat version 1.0\nfile {}/clip.mp4\n", dir.path().display());
    for (name, text) in [("notes.txt", "walk at five\n".repeat(500)), ("list.mp4", playlist)] {
        std::fs::write(dir.path().join(name), text).unwrap();
        let error = File::open(&dir.path().join(name)).err().unwrap();
        assert!(error.to_string().contains("not a picture, sound or video"), "{error}");
    }
}
