//! FFmpeg as a camera and as a player.

use std::path::Path;
use std::process::Command;

use super::Process;

/// `ffmpeg` with `args`, split at white space.
pub fn ffmpeg(args: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-y"]).args(args.split_whitespace());
    command
}

/// Publishes `file` in real time, over and over, without re-encoding.
pub fn publish(file: &Path, url: &str) -> Process {
    Process::spawn(
        ffmpeg("-re -stream_loop -1 -i").arg(file).args(["-c", "copy", "-f", "flv", url]),
    )
}

/// Publishes a small test card and a tone in real time, with a keyframe each second.
pub fn publish_pattern(url: &str) -> Process {
    Process::spawn(&mut ffmpeg(&format!(
        "-re -f lavfi -i testsrc2=s=320x180:r=10 -re -f lavfi -i sine=r=22050 -c:v libx264 \
         -preset ultrafast -tune zerolatency -g 10 -threads 1 -c:a aac -f flv {url}"
    )))
}

/// What a player made of a stream or file.
pub struct Decoded {
    /// Each picture's brightness, at 32 by 18.
    pub pictures: Vec<Vec<u8>>,
    /// One channel at 16 kHz.
    pub sound: Vec<f32>,
}

impl Decoded {
    /// The pictures that are not black.
    pub fn lit_pictures(&self) -> usize {
        self.pictures.iter().filter(|picture| picture.iter().any(|luma| *luma > 48)).count()
    }

    pub fn peak(&self) -> f32 {
        self.sound.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }
}

/// Plays up to `seconds` of a URL or file that has both picture and sound.
#[track_caller]
pub fn decode(source: &str, seconds: f32) -> Decoded {
    let dir = tempfile::tempdir().unwrap();
    let mut player = ffmpeg(&format!(
        "-analyzeduration 500000 -t {seconds} -i {source} \
         -map 0:v -vsync passthrough -s 32x18 -pix_fmt gray -f rawvideo pictures -map 0:a -ac 1 -ar 16000 -f f32le sound"
    ));
    let mut player = Process::spawn(player.current_dir(&dir));
    assert!(player.wait().success(), "cannot play it");
    let read = |name: &str| std::fs::read(dir.path().join(name)).unwrap();
    Decoded {
        pictures: read("pictures").chunks(32 * 18).map(<[u8]>::to_vec).collect(),
        sound: read("sound").as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
    }
}
