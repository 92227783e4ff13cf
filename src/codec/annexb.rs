//! H.264 and HEVC between start codes (Annex B: encoders, RTSP, WebRTC) and length prefixes with a
//! configuration record (ISO 14496-15: FLV, MP4).

use bytes::{BufMut, Bytes};

use crate::media::VideoCodec;

const START_CODE: [u8; 4] = [0, 0, 0, 1];

pub fn starts_with_code(data: &[u8]) -> bool {
    data.starts_with(&START_CODE) || data.starts_with(&START_CODE[1..])
}

/// The non-empty NAL units of Annex B data.
pub fn units(data: &[u8]) -> impl Iterator<Item = &[u8]> {
    let code = &START_CODE[1..];
    let find = move |data: &[u8]| data.windows(code.len()).position(|window| window == code);
    let mut rest = find(data).map(|at| &data[at + code.len()..]);
    std::iter::from_fn(move || {
        let data = rest?;
        let end = find(data);
        rest = end.map(|at| &data[at + code.len()..]);
        let unit = &data[..end.unwrap_or(data.len())];
        Some(&unit[..unit.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)])
    })
    .filter(|unit| !unit.is_empty())
}

/// Each unit behind its four-byte length.
pub fn to_prefixed(data: &[u8]) -> Bytes {
    let mut out = Vec::with_capacity(data.len() + 16);
    for unit in units(data) {
        out.put_u32(unit.len() as u32);
        out.put_slice(unit);
    }
    out.into()
}

/// The configuration record for the parameter sets in Annex B `data`, if it has them all.
pub fn record(codec: VideoCodec, data: &[u8]) -> Option<Bytes> {
    let of_kind = |wanted: u8| {
        let kind = |unit: &[u8]| {
            if codec == VideoCodec::H264 { unit[0] & 0x1f } else { unit[0] >> 1 & 0x3f }
        };
        let sets: Vec<_> = units(data)
            .filter(|unit| kind(unit) == wanted && unit.len() < 1 << 16)
            .take(31)
            .collect();
        Some(sets).filter(|sets| !sets.is_empty())
    };
    let put_sets = |out: &mut Vec<u8>, sets: &[&[u8]]| {
        for set in sets {
            out.put_u16(set.len() as u16);
            out.put_slice(set);
        }
    };
    let mut out = vec![1];
    match codec {
        VideoCodec::H264 => {
            let (sequences, pictures) = (of_kind(7)?, of_kind(8)?);
            out.put_slice(sequences[0].get(1..4)?);
            out.put_slice(&[0xff, 0xe0 | sequences.len() as u8]);
            put_sets(&mut out, &sequences);
            out.put_u8(pictures.len() as u8);
            put_sets(&mut out, &pictures);
        }
        VideoCodec::Hevc => {
            let sets = [(32, of_kind(32)?), (33, of_kind(33)?), (34, of_kind(34)?)];
            out.put_slice(unescaped(sets[1].1[0]).get(3..15)?); // profile, tier and level
            // 8-bit 4:2:0 with four-byte lengths; decoders take the truth from the sets themselves.
            out.put_slice(&[0xf0, 0, 0xfc, 0xfd, 0xf8, 0xf8, 0, 0, 0x0f, 3]);
            for (kind, sets) in &sets {
                out.put_u8(0x80 | kind);
                out.put_u16(sets.len() as u16);
                put_sets(&mut out, sets);
            }
        }
        _ => return None,
    }
    Some(out.into())
}

/// An H.264 picture as Annex B, with the parameter sets of `record` before a keyframe.
pub fn h264_from_prefixed(record: &[u8], mut data: &[u8], keyframe: bool) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(data.len() + record.len() + 16);
    let mut copy_unit = |from: &mut &[u8], length_bytes: usize| {
        let length = from
            .split_off(..length_bytes)?
            .iter()
            .fold(0, |sum, byte| sum << 8 | usize::from(*byte));
        let unit = from.split_off(..length)?;
        if !unit.is_empty() {
            out.put_slice(&START_CODE);
            out.put_slice(unit);
        }
        Some(())
    };
    let length_bytes = usize::from(record.get(4)? & 3) + 1;
    if keyframe {
        let mut sets = &record[5..];
        for count_mask in [0x1f, 0xff] {
            for _ in 0..sets.split_off_first()? & count_mask {
                copy_unit(&mut sets, 2)?;
            }
        }
    }
    while !data.is_empty() {
        copy_unit(&mut data, length_bytes)?;
    }
    Some(out)
}

/// Without the bytes that keep a unit from imitating a start code.
fn unescaped(unit: &[u8]) -> Vec<u8> {
    let is_escape = |at: usize| unit[..=at].ends_with(&[0, 0, 3]);
    (0..unit.len()).filter(|at| !is_escape(*at)).map(|at| unit[at]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_keyframe_survives_the_trip_to_lengths_and_back() {
        let (sets, slice) =
            ([0, 0, 0, 1, 0x67, 66, 0, 31, 9, 0, 0, 0, 1, 0x68, 7], [0, 0, 0, 1, 0x65, 1, 2]);
        let record = record(VideoCodec::H264, &sets).unwrap();
        let back = h264_from_prefixed(&record, &to_prefixed(&slice[1..]), true).unwrap();
        assert_eq!(back, [&sets[..], &slice].concat());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_bytes_keep_their_units(data in prop::collection::vec(prop::sample::select(vec![0, 0, 1, 3, 0x40, 0x42, 0x44, 0x67, 0x68]), 0..80)) {
            let _ = (record(VideoCodec::H264, &data), record(VideoCodec::Hevc, &data), h264_from_prefixed(&data, &data, true));
            let back = h264_from_prefixed(&[1, 0, 0, 0, 0xff], &to_prefixed(&data), false).unwrap();
            prop_assert!(units(&back).eq(units(&data)));
        }
    }
}
