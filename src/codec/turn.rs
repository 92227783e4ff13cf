//! Marks a finished MP4 file as lying on its side. FFmpeg's own call for that differs from one
//! release to the next, and the file format (ISO 14496-12) does not.

use std::fs::File;
use std::os::unix::fs::FileExt;

use anyhow::{Result, ensure};

/// One, as a matrix entry.
const ONE: i32 = 1 << 16;

/// Has players turn the first track clockwise by `degrees`.
pub(super) fn turn_first_track(file: &File, degrees: u16) -> Result<()> {
    let mut at = 0;
    for name in [b"moov", b"trak", b"tkhd"] {
        at = enter(file, at, name)?;
    }
    // The second version of the header has three times of eight bytes in place of four.
    let [version] = read(file, at)?;
    let matrix_at = at + if version == 0 { 40 } else { 52 };
    let (sin, cos) = f32::from(degrees).to_radians().sin_cos();
    let (sin, cos) = (sin.round() as i32 * ONE, cos.round() as i32 * ONE);
    Ok(file
        .write_all_at([cos, sin, 0, -sin, cos].map(i32::to_be_bytes).as_flattened(), matrix_at)?)
}

/// Where the content starts of the first box called `name`, among those from `at` on.
fn enter(file: &File, mut at: u64, name: &[u8; 4]) -> Result<u64> {
    while read(file, at + 4)? != *name {
        let size = match u32::from_be_bytes(read(file, at)?) {
            1 => u64::from_be_bytes(read(file, at + 8)?),
            size => size.into(),
        };
        ensure!(size >= 8, "the file is damaged");
        at += size;
    }
    Ok(at + 8)
}

fn read<const N: usize>(file: &File, at: u64) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, at)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::codec::{Container, Muxer, Picture, VideoEncoder, VideoSettings, read_picture};
    use crate::media::MediaTime;

    #[test]
    fn a_clip_from_a_phone_on_its_side_reads_upright() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("clip.mp4");
        let white_on_the_left = [[255; 32 * 3], [0; 32 * 3]].concat().repeat(32);
        let picture = Picture::from_rgb(64, 32, &white_on_the_left);
        for (degrees, size, white) in [(90, (32, 64), 0), (180, (64, 32), 3), (270, (32, 64), 3)] {
            let settings = VideoSettings {
                size: (64, 32),
                fps: 10,
                bitrate: 100_000,
                keyframe_interval: Duration::from_secs(1),
                preset: "ultrafast",
            };
            let mut muxer = Muxer::create(&path, Container::Mp4).unwrap();
            muxer.set_rotation(Some(degrees));
            let mut encoder = VideoEncoder::new(settings).unwrap();
            for time in [0, 100].map(MediaTime::from_millis) {
                let packets = encoder.encode(&picture, time).unwrap();
                packets.iter().for_each(|packet| muxer.write(packet).unwrap());
            }
            muxer.finish().unwrap();
            let read = read_picture(&path).unwrap();
            let corners = read.luma(2, 2).unwrap();
            assert_eq!(read.size(), size);
            assert!(corners[white] > 160 && corners[3 - white] < 96, "{degrees}: {corners:?}");
        }
    }
}
