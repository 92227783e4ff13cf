//! FLV's framing of tags, as used in HTTP-FLV and inside RTMP's aggregate messages.

use bytes::{Buf, BufMut};

use super::Packet;

/// Announces audio and video, and ends with the size of the tag before the first: zero.
pub const HEADER: &[u8] = b"FLV\x01\x05\0\0\0\x09\0\0\0\0";

const TAG_HEADER_BYTES: usize = 11;

#[derive(Debug, PartialEq, Eq)]
pub struct Tag<'a> {
    pub type_id: u8,
    pub timestamp: u32,
    pub body: &'a [u8],
}

/// Takes one tag from the front of `input`, or returns `None` if it is cut short.
pub fn read_tag<'a>(input: &mut &'a [u8]) -> Option<Tag<'a>> {
    let mut header = input.split_off(..TAG_HEADER_BYTES)?;
    let type_id = header.get_u8();
    let size = header.get_uint(3) as usize;
    // The timestamp's high byte comes last.
    let timestamp = header.get_u32().rotate_right(8);
    let body = input.split_off(..size)?;
    // Some servers leave out an aggregate's last back pointer.
    *input = input.get(4..).unwrap_or_default();
    Some(Tag { type_id, timestamp, body })
}

pub fn write_tag(packet: &Packet, output: &mut impl BufMut) {
    output.put_u8(packet.kind as u8);
    output.put_uint(packet.body.len() as u64, 3);
    output.put_u32(packet.timestamp().rotate_left(8));
    output.put_bytes(0, 3);
    output.put_slice(&packet.body);
    output.put_u32((TAG_HEADER_BYTES + packet.body.len()) as u32);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::{Kind, MediaTime};

    #[test]
    fn a_tag_is_framed_as_the_specification_says() {
        let time = MediaTime::from_millis(0x0102_0304);
        let mut framed = Vec::new();
        write_tag(&Packet { time, kind: Kind::Video, body: "ab".into() }, &mut framed);
        assert_eq!(framed, b"\x09\0\0\x02\x02\x03\x04\x01\0\0\0ab\0\0\0\x0d");
        let expected = Tag { type_id: 9, timestamp: 0x0102_0304, body: b"ab" };
        assert_eq!(read_tag(&mut &framed[..]), Some(expected));
        assert_eq!(read_tag(&mut &framed[..12]), None);
    }
}
