//! Reads a picture's coded size from a codec's own headers, without decoding anything.
//!
//! A header of a few bytes can make a decoder allocate gigabytes, so sizes are checked where
//! media enters. Field names in the comments are those of each codec's specification.

use bytes::Buf;

use super::VideoCodec;

/// Width and height in pixels, before cropping.
pub type Size = (u64, u64);

/// The sizes that a codec configuration declares.
pub fn in_config(codec: VideoCodec, config: &[u8]) -> Vec<Size> {
    let mut sizes = Vec::new();
    let mut read_units = |rest: &mut &[u8], count| {
        for _ in 0..count {
            let length = rest.try_get_u16().ok()?;
            sizes.extend(in_nal_unit(codec, rest.split_off(..length.into())?));
        }
        Some(())
    };
    let rest = |offset: usize| config.get(offset..).unwrap_or_default();
    match codec {
        VideoCodec::H264 => {
            if let Some((count, mut rest)) = rest(5).split_first() {
                read_units(&mut rest, u16::from(count & 0x1f));
            }
        }
        VideoCodec::Hevc => {
            let mut rest = rest(23);
            while let Some(mut array) = rest.split_off(..3) {
                array.advance(1);
                read_units(&mut rest, array.get_u16());
            }
        }
        VideoCodec::Av1 => sizes.extend(in_keyframe(codec, rest(4))),
        _ => {}
    }
    sizes
}

/// The size in an H.264 or HEVC unit, if that is a sequence parameter set.
pub fn in_nal_unit(codec: VideoCodec, unit: &[u8]) -> Option<Size> {
    match (codec, unit) {
        (VideoCodec::H264, [header, rest @ ..]) if header & 0x1f == 7 => h264(&unescape(rest)),
        (VideoCodec::Hevc, [header, _, rest @ ..]) if header >> 1 == 33 => hevc(&unescape(rest)),
        _ => None,
    }
}

/// The size in a keyframe of a codec that has no NAL units.
pub fn in_keyframe(codec: VideoCodec, frame: &[u8]) -> Option<Size> {
    match codec {
        VideoCodec::Av1 => av1(av1_sequence_header(frame)?),
        VideoCodec::Vp9 => vp9(frame),
        VideoCodec::Sorenson => sorenson(frame),
        _ => None,
    }
}

/// Removes the bytes that keep a NAL unit from containing a start code.
fn unescape(unit: &[u8]) -> Vec<u8> {
    let is_escape = |index: usize| unit[..=index].ends_with(&[0, 0, 3]);
    (0..unit.len()).filter(|&index| !is_escape(index)).map(|index| unit[index]).collect()
}

struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    fn flag(&mut self) -> Option<bool> {
        let byte = self.bytes.get(self.position / 8)?;
        let bit = byte << (self.position % 8) & 0x80;
        self.position += 1;
        Some(bit != 0)
    }

    fn take(&mut self, count: u64) -> Option<u64> {
        (0..count).try_fold(0, |value, _| Some(value << 1 | u64::from(self.flag()?)))
    }

    fn skip(&mut self, count: u64) {
        self.position += count as usize;
    }

    /// Skips `count` bits if the next one is set.
    fn skip_optional(&mut self, count: u64) -> Option<()> {
        self.flag().map(|present| self.skip(count * u64::from(present)))
    }

    /// An unsigned exp-Golomb code.
    fn golomb(&mut self) -> Option<u64> {
        for zeros in 0..32 {
            if self.flag()? {
                return Some((1 << zeros) - 1 + self.take(zeros)?);
            }
        }
        None
    }

    fn skip_golombs(&mut self, count: u64) -> Option<()> {
        (0..count).try_for_each(|_| self.golomb().map(drop))
    }
}

/// H.264, section 7.3.2.1.1.
fn h264(parameters: &[u8]) -> Option<Size> {
    const HIGH_PROFILES: [u64; 13] = [44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244];
    let mut bits = Bits::new(parameters);
    let profile = bits.take(8)?;
    bits.skip(16); // constraint flags, level_idc
    bits.skip_golombs(1)?; // seq_parameter_set_id
    if HIGH_PROFILES.contains(&profile) {
        let full_chroma = bits.golomb()? == 3;
        bits.skip(full_chroma.into());
        bits.skip_golombs(2)?; // bit depths
        bits.skip(1);
        if bits.flag()? {
            for list in 0..if full_chroma { 12 } else { 8 } {
                if bits.flag()? {
                    skip_scaling_list(&mut bits, if list < 6 { 16 } else { 64 })?;
                }
            }
        }
    }
    bits.skip_golombs(1)?; // log2_max_frame_num_minus4
    match bits.golomb()? {
        0 => bits.skip_golombs(1)?,
        1 => {
            bits.skip(1);
            bits.skip_golombs(2)?;
            let cycle = bits.golomb()?;
            bits.skip_golombs(cycle)?;
        }
        _ => {}
    }
    bits.skip_golombs(1)?; // max_num_ref_frames
    bits.skip(1);
    let (columns, rows) = (bits.golomb()? + 1, bits.golomb()? + 1);
    let progressive = bits.flag()?;
    Some((columns * 16, rows * if progressive { 16 } else { 32 }))
}

fn skip_scaling_list(bits: &mut Bits<'_>, length: usize) -> Option<()> {
    let mut scale = 8;
    for _ in 0..length {
        let code = bits.golomb()? as i64;
        scale = (scale + if code % 2 == 1 { (code + 1) / 2 } else { -code / 2 }) % 256;
        if scale == 0 {
            break;
        }
    }
    Some(())
}

/// H.265, section 7.3.2.2.
fn hevc(parameters: &[u8]) -> Option<Size> {
    const PROFILE_BITS: u64 = 88;
    const LEVEL_BITS: u64 = 8;
    let mut bits = Bits::new(parameters);
    bits.skip(4);
    let sub_layers = bits.take(3)?;
    bits.skip(1 + PROFILE_BITS + LEVEL_BITS);
    if sub_layers > 0 {
        let mut present = 0;
        for _ in 0..sub_layers {
            present += bits.take(1)? * PROFILE_BITS + bits.take(1)? * LEVEL_BITS;
        }
        bits.skip((8 - sub_layers) * 2 + present);
    }
    bits.skip_golombs(1)?; // sps_seq_parameter_set_id
    let full_chroma = bits.golomb()? == 3;
    bits.skip(full_chroma.into());
    Some((bits.golomb()?, bits.golomb()?))
}

/// AV1, section 5.3.
fn av1_sequence_header(mut units: &[u8]) -> Option<&[u8]> {
    loop {
        let header = units.try_get_u8().ok()?;
        units.split_off(..usize::from(header & 4 != 0))?;
        let mut size = units.len();
        if header & 2 != 0 {
            let last = units.iter().take(4).position(|byte| byte & 0x80 == 0)?;
            let groups = units.split_off(..=last)?.iter().rev();
            size = groups.fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        }
        let unit = units.split_off(..size)?;
        if header >> 3 & 0x0f == 1 {
            return Some(unit);
        }
    }
}

/// AV1, section 5.5.
fn av1(header: &[u8]) -> Option<Size> {
    let mut bits = Bits::new(header);
    bits.skip(4);
    if bits.flag()? {
        bits.skip(5); // reduced_still_picture_header: only a level
    } else {
        let mut delay_bits = None;
        if bits.flag()? {
            bits.skip(64); // timing_info
            let equal_intervals = bits.take(1)?;
            bits.skip_golombs(equal_intervals)?;
            if bits.flag()? {
                delay_bits = Some(bits.take(5)? + 1); // decoder_model_info
                bits.skip(42);
            }
        }
        let display_delays = bits.flag()?;
        for _operating_point in 0..=bits.take(5)? {
            bits.skip(12);
            let has_tier = bits.take(5)? > 7;
            bits.skip(has_tier.into());
            if let Some(delay_bits) = delay_bits {
                bits.skip_optional(2 * delay_bits + 1)?;
            }
            if display_delays {
                bits.skip_optional(4)?;
            }
        }
    }
    let (width_bits, height_bits) = (bits.take(4)? + 1, bits.take(4)? + 1);
    Some((bits.take(width_bits)? + 1, bits.take(height_bits)? + 1))
}

/// VP9, section 6.2.
fn vp9(frame: &[u8]) -> Option<Size> {
    const SYNC_CODE: u64 = 0x49_8342;
    const RGB: u64 = 7;
    let mut bits = Bits::new(frame);
    bits.skip(2);
    let (subsampling, deep) = (bits.take(1)?, bits.take(1)?);
    bits.skip((subsampling & deep) + 4);
    if bits.take(24)? != SYNC_CODE {
        return None;
    }
    bits.skip(deep);
    let rest_of_colour = if bits.take(3)? == RGB { subsampling } else { 1 + 3 * subsampling };
    bits.skip(rest_of_colour);
    Some((bits.take(16)? + 1, bits.take(16)? + 1))
}

/// SWF 19, chapter 14. Every size but the 16-bit custom one is small.
fn sorenson(frame: &[u8]) -> Option<Size> {
    let mut bits = Bits::new(frame);
    bits.skip(30);
    (bits.take(3)? == 1).then_some((bits.take(16)?, bits.take(16)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::{Payload, tag};

    /// The starts of tags that FFmpeg's encoders wrote for 640 by 352.
    const TAGS: [&str; 8] = [
        // x264: interlaced, and 4:4:4.
        "170000000001640016ffe1001967640016acd940a05b6022000003000200000300143e28532c",
        "170000000001f40016ffe1001a67f40016919b281405b6022000000300200000030141e2c5b2c0",
        "90687663310101600000009000000000003ff000fcfdf8f800000f03200001001840010c01ffff016000000300\
         90000003000003003f959809210001002a42010101600000030090000003000003003fa00502016165959a4932\
         bc05a020000003002000000300a1",
        // libaom: in a keyframe, and with a decoder model.
        "916176303112000a0b0000000cc4ff5f36be4010",
        "906176303181010c000a1e040000000400000015780000000a530000075f915f90bcc4ff5f36be4010",
        // libvpx: profiles 0 and 3.
        "9176703039824983420027f015f600",
        "9176703039b124c1a100013f80afb001",
        "1200008400814000b011",
    ];

    #[test]
    fn reads_the_sizes_that_real_encoders_write() {
        for hex in TAGS {
            let body = data_encoding::HEXLOWER.decode(hex.as_bytes()).unwrap();
            let sizes = match tag::read_video(&body) {
                Some(Payload::VideoConfig { codec, data }) => in_config(codec, data),
                Some(Payload::Video { codec, data, .. }) => {
                    Vec::from_iter(in_keyframe(codec, data))
                }
                other => panic!("{other:?}"),
            };
            assert_eq!(sizes, [(640, 352)], "{hex}");
        }
    }
}
