//! Telling that a JPEG or WAV file was cut off, which FFmpeg passes over in silence.

use std::io::Read;
use std::path::Path;

use anyhow::Result;

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
/// A recorder that cannot go back to fill in a WAV file's size writes one at least this large.
const UNKNOWN_SIZE: u32 = 0x7fff_0000;
/// Some writers count the header itself in that size.
const SIZE_SLACK: u64 = 64;

pub fn is_cut_off(path: &Path) -> Result<bool> {
    let (file, mut head) = (std::fs::File::open(path)?, Vec::new());
    (&file).take(8).read_to_end(&mut head)?;
    Ok(match head[..] {
        [0xff, 0xd8, ..] => !jpeg_ends(&std::fs::read(path)?[2..]),
        [b'R', b'I', b'F', b'F', a, b, c, d] => {
            let stated = u32::from_le_bytes([a, b, c, d]);
            stated < UNKNOWN_SIZE && u64::from(stated) > file.metadata()?.len() + SIZE_SLACK
        }
        _ => false,
    })
}

/// Segments before the scan are skipped by their lengths, since a thumbnail has an end of its own.
fn jpeg_ends(mut rest: &[u8]) -> bool {
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        // A marker may be padded with more 0xff.
        let length =
            if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}
