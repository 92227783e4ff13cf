//! What the browser takes for its camera and microphone.

use std::path::Path;

use crate::rig::{Process, ffmpeg};

/// Chromium reads only raw video, so the file is kept short and small.
const AS_CAMERA: &str = "-t 10 -r 10 -vf scale=-2:min(360\\,ih) -pix_fmt yuv420p camera.y4m";
const AS_MICROPHONE: &str = "-t 10 -ac 1 -ar 48000 microphone.wav";

pub enum Devices<'a> {
    /// The machine has neither.
    Missing,
    /// The user says no when asked.
    Denied,
    /// A moving test card, and a wavering tone near 440 Hz.
    Pattern,
    /// The first ten seconds of a file with picture and sound, over and over.
    File(&'a Path),
}

impl Devices<'_> {
    /// Writes the files into `dir`, and returns Chromium's flags for them.
    pub(super) fn prepare(&self, dir: &Path) -> Vec<String> {
        let (allow, fake) =
            ("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream");
        let mut convert = ffmpeg("");
        match self {
            Self::Missing => return vec![allow.into(), format!("{fake}=device-count=0")],
            Self::Denied => return vec!["--deny-permission-prompts".into(), fake.into()],
            Self::Pattern => {
                let pattern = "testsrc2=s=320x180:r=10[out0];sine=440,volume=4,vibrato[out1]";
                convert.args(["-f", "lavfi", "-i", pattern])
            }
            Self::File(file) => convert.arg("-i").arg(std::path::absolute(file).unwrap()),
        };
        convert.args(AS_CAMERA.split(' ')).args(AS_MICROPHONE.split(' ')).current_dir(dir);
        let mut convert = Process::spawn(&mut convert);
        assert!(convert.wait().success(), "cannot make the fake devices' files");
        vec![
            allow.into(),
            fake.into(),
            format!("--use-file-for-fake-video-capture={}/camera.y4m", dir.display()),
            format!("--use-file-for-fake-audio-capture={}/microphone.wav", dir.display()),
        ]
    }
}
