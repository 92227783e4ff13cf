//! Reads and writes the headers of FLV audio and video tag bodies: legacy (FLV 10.1, annex E.4)
//! and Enhanced RTMP (version 2). Reading copies nothing.

use bytes::Buf;

use super::{AudioCodec, Kind, Packet, Payload, VideoCodec};

const ENHANCED_VIDEO: u8 = 0x80;
const ENHANCED_AUDIO: u8 = 9;

const KEYFRAME: u8 = 1;
const INTER_FRAME: u8 = 2;
const COMMAND_FRAME: u8 = 5;

const SEQUENCE_START: u8 = 0;
const CODED_FRAMES: u8 = 1;
const FRAMES_WITHOUT_OFFSET: u8 = 3;
const AUDIO_MULTITRACK: u8 = 5;
const VIDEO_MULTITRACK: u8 = 6;
const MODIFIER: u8 = 7;

const ONE_TRACK: u8 = 0;
const MANY_CODECS: u8 = 2;

/// Legacy ids are four bits wide, so they cannot be mistaken for a FourCC.
const LEGACY_IDS: u32 = 16;

const fn fourcc(name: &[u8; 4]) -> u32 {
    u32::from_be_bytes(*name)
}

/// A codec is written under its first id here. 12 and 13 are unofficial, and common in cameras.
const VIDEO_IDS: [(u32, VideoCodec); 8] = [
    (7, VideoCodec::H264),
    (2, VideoCodec::Sorenson),
    (fourcc(b"hvc1"), VideoCodec::Hevc),
    (fourcc(b"av01"), VideoCodec::Av1),
    (fourcc(b"vp09"), VideoCodec::Vp9),
    (fourcc(b"avc1"), VideoCodec::H264),
    (12, VideoCodec::Hevc),
    (13, VideoCodec::Av1),
];

const AUDIO_IDS: [(u32, AudioCodec); 9] = [
    (10, AudioCodec::Aac),
    (2, AudioCodec::Mp3),
    (7, AudioCodec::ALaw),
    (8, AudioCodec::MuLaw),
    (fourcc(b"Opus"), AudioCodec::Opus),
    (fourcc(b"mp4a"), AudioCodec::Aac),
    (fourcc(b".mp3"), AudioCodec::Mp3),
    (13, AudioCodec::Opus),
    (14, AudioCodec::Mp3),
];

fn codec_of<C: Copy>(ids: &[(u32, C)], id: u32) -> Option<C> {
    ids.iter().find(|entry| entry.0 == id).map(|entry| entry.1)
}

fn id_of<C: PartialEq>(ids: &[(u32, C)], codec: C) -> u32 {
    let entry = ids.iter().find(|entry| entry.1 == codec);
    entry.expect("every named codec has an id").0
}

/// Whether the codec's header has a packet type and a composition offset: in legacy tags all
/// of these do, in enhanced tags only those that reorder frames.
fn has_offset(codec: VideoCodec, legacy: bool) -> bool {
    matches!(codec, VideoCodec::H264 | VideoCodec::Hevc) || legacy && codec == VideoCodec::Av1
}

/// The default track of an enhanced tag.
struct Track<'a> {
    packet_type: u8,
    id: u32,
    data: &'a [u8],
}

/// Skips modifiers and further tracks. `rest` is the body after its first byte.
fn default_track(mut packet_type: u8, multitrack: u8, mut rest: &[u8]) -> Option<Track<'_>> {
    while packet_type == MODIFIER {
        let size = match rest.try_get_u8().ok()? {
            u8::MAX => usize::from(rest.try_get_u16().ok()?),
            size => usize::from(size),
        };
        rest = rest.get(size + 1..)?;
        packet_type = rest.try_get_u8().ok()? & 0x0f;
    }
    if packet_type != multitrack {
        let id = rest.try_get_u32().ok()?;
        return Some(Track { packet_type, id, data: rest });
    }
    let types = rest.try_get_u8().ok()?;
    let (layout, packet_type) = (types >> 4, types & 0x0f);
    let mut id = rest.try_get_u32().ok()?;
    loop {
        let track = rest.try_get_u8().ok()?;
        let size = match layout {
            ONE_TRACK => rest.len(),
            _ => rest.try_get_uint(3).ok()? as usize,
        };
        let data = rest.split_off(..size)?;
        if track == 0 {
            return Some(Track { packet_type, id, data });
        }
        if layout == MANY_CODECS {
            id = rest.try_get_u32().ok()?;
        }
    }
}

pub(super) fn is_multitrack(packet: &Packet) -> bool {
    packet.body.first().is_some_and(|first| match packet.kind {
        Kind::Video => first & 0x8f == ENHANCED_VIDEO | VIDEO_MULTITRACK,
        Kind::Audio => *first == ENHANCED_AUDIO << 4 | AUDIO_MULTITRACK,
        Kind::Data => false,
    })
}

pub(super) fn read_video(body: &[u8]) -> Option<Payload<'_>> {
    let (&first, rest) = body.split_first()?;
    let (frame_type, low) = (first >> 4 & 7, first & 0x0f);
    if frame_type == COMMAND_FRAME {
        return None;
    }
    let legacy = first & ENHANCED_VIDEO == 0;
    let Track { mut packet_type, id, mut data } = if legacy {
        Track { packet_type: CODED_FRAMES, id: low.into(), data: rest }
    } else {
        default_track(low, VIDEO_MULTITRACK, rest)?
    };
    let codec = codec_of(&VIDEO_IDS, id).unwrap_or(VideoCodec::Unknown(id));
    let mut composition_ms = 0;
    if has_offset(codec, legacy) && packet_type == CODED_FRAMES {
        if legacy {
            packet_type = data.try_get_u8().ok()?;
        }
        // Shifting up and back extends the sign of the 24-bit field.
        composition_ms = (data.try_get_uint(3).ok()? as i32) << 8 >> 8;
    }
    match packet_type {
        SEQUENCE_START => Some(Payload::VideoConfig { codec, data }),
        CODED_FRAMES | FRAMES_WITHOUT_OFFSET => {
            Some(Payload::Video { codec, keyframe: frame_type == KEYFRAME, composition_ms, data })
        }
        _ => None,
    }
}

pub(super) fn read_audio(body: &[u8]) -> Option<Payload<'_>> {
    let (&first, rest) = body.split_first()?;
    let legacy = first >> 4 != ENHANCED_AUDIO;
    let Track { mut packet_type, id, mut data } = if legacy {
        Track { packet_type: CODED_FRAMES, id: (first >> 4).into(), data: rest }
    } else {
        default_track(first & 0x0f, AUDIO_MULTITRACK, rest)?
    };
    let codec = codec_of(&AUDIO_IDS, id).unwrap_or(AudioCodec::Unknown(id));
    if legacy && matches!(codec, AudioCodec::Aac | AudioCodec::Opus) {
        packet_type = data.try_get_u8().ok()?;
    }
    match packet_type {
        SEQUENCE_START => Some(Payload::AudioConfig { codec, data }),
        CODED_FRAMES => Some(Payload::Audio { codec, data }),
        _ => None,
    }
}

pub(super) fn video_config(codec: VideoCodec, data: &[u8]) -> Vec<u8> {
    video(codec, KEYFRAME, SEQUENCE_START, 0, data)
}

pub(super) fn video_frame(codec: VideoCodec, key: bool, offset_ms: i32, data: &[u8]) -> Vec<u8> {
    video(codec, if key { KEYFRAME } else { INTER_FRAME }, CODED_FRAMES, offset_ms, data)
}

fn video(codec: VideoCodec, frame_type: u8, packet_type: u8, offset: i32, data: &[u8]) -> Vec<u8> {
    let id = match codec {
        VideoCodec::Unknown(id) => id,
        named => id_of(&VIDEO_IDS, named),
    };
    let offset = &offset.to_be_bytes()[1..];
    if id >= LEGACY_IDS {
        let first = ENHANCED_VIDEO | frame_type << 4 | packet_type;
        let timed = has_offset(codec, false) && packet_type == CODED_FRAMES;
        return [&[first][..], &id.to_be_bytes(), if timed { offset } else { &[] }, data].concat();
    }
    let first = frame_type << 4 | id as u8;
    if has_offset(codec, true) {
        [&[first, packet_type], offset, data].concat()
    } else {
        [&[first], data].concat()
    }
}

pub(super) fn audio(codec: AudioCodec, config: bool, data: &[u8]) -> Vec<u8> {
    const STEREO_44_KHZ: u8 = 0x0f;
    const MONO_8_KHZ: u8 = 0x02;
    let id = match codec {
        AudioCodec::Unknown(id) => id,
        named => id_of(&AUDIO_IDS, named),
    };
    let packet_type = if config { SEQUENCE_START } else { CODED_FRAMES };
    if id >= LEGACY_IDS {
        return [&[ENHANCED_AUDIO << 4 | packet_type][..], &id.to_be_bytes(), data].concat();
    }
    let format = (id as u8) << 4;
    match codec {
        // AAC and MP3 state their own rate and channels, and players ignore these flags.
        AudioCodec::Aac => [&[format | STEREO_44_KHZ, packet_type], data].concat(),
        AudioCodec::ALaw | AudioCodec::MuLaw => [&[format | MONO_8_KHZ], data].concat(),
        _ => [&[format | STEREO_44_KHZ], data].concat(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::media::MediaTime;

    fn frame(codec: VideoCodec, composition_ms: i32, data: &[u8]) -> Payload<'_> {
        Payload::Video { codec, keyframe: true, composition_ms, data }
    }

    #[test]
    fn reads_each_way_of_naming_hevc() {
        let expected = Some(frame(VideoCodec::Hevc, -2, b"nal"));
        assert_eq!(read_video(b"\x1c\x01\xff\xff\xfenal"), expected);
        assert_eq!(read_video(b"\x91hvc1\xff\xff\xfenal"), expected);
        assert_eq!(read_video(b"\x93hvc1nal"), Some(frame(VideoCodec::Hevc, 0, b"nal")));
    }

    #[test]
    fn skips_modifiers_and_further_tracks() {
        let expected = Some(frame(VideoCodec::Av1, 0, b"obu"));
        assert_eq!(read_video(b"\x97\x02\0\0\x09\x01av01obu"), expected);
        assert_eq!(read_video(b"\x96\x11av01\x01\0\0\x01x\0\0\0\x03obu"), expected);
        assert_eq!(read_video(b"\x96\x21vp09\x01\0\0\x01xav01\0\0\0\x03obu"), expected);
        assert_eq!(read_audio(b"\x95\x01mp4a\x01second"), None);
    }

    #[test]
    fn writes_what_old_players_expect() {
        assert_eq!(video_frame(VideoCodec::H264, false, 40, b"x"), b"\x27\x01\0\0\x28x");
        assert_eq!(audio(AudioCodec::Aac, true, b"\x12\x10"), b"\xaf\0\x12\x10");
    }

    proptest! {
        #[test]
        fn what_is_written_reads_back(data: Vec<u8>, offset in -500..500) {
            use {AudioCodec::*, VideoCodec::*};
            let data = &data[..];
            let mut payloads = vec![frame(H264, offset, data), frame(Hevc, offset, data)];
            payloads.extend([Av1, Vp9, Sorenson].map(|codec| frame(codec, 0, data)));
            payloads.extend([H264, Hevc, Av1, Vp9].map(|codec| Payload::VideoConfig { codec, data }));
            payloads.extend([Aac, Opus].map(|codec| Payload::AudioConfig { codec, data }));
            payloads.extend([Aac, Opus, Mp3, ALaw, MuLaw].map(|codec| Payload::Audio { codec, data }));
            payloads.extend([None, Some(270)].map(|rotation| Payload::Metadata { rotation }));
            for payload in payloads {
                let packet = Packet::new(MediaTime::from_millis(0), payload);
                prop_assert_eq!(packet.payload(), payload);
            }
        }
    }
}
