//! `onMetaData`: what an encoder says about its stream. It is often absent or wrong, so it is
//! used only for what the media itself does not state.

use super::amf::{self, Value};

/// The AMF string with which a metadata body starts.
pub const NAME: &[u8] = b"\x02\0\x0aonMetaData";

pub(super) struct Metadata(Value);

impl Metadata {
    pub fn read(body: &[u8]) -> Option<Self> {
        let properties = amf::Reader::new(body.strip_prefix(NAME)?).next();
        Some(Self(properties.and_then(Result::ok).unwrap_or(Value::Null)))
    }

    /// FFmpeg passes a container's tags on as text, and phone libraries send numbers.
    pub fn number(&self, name: &str) -> Option<f64> {
        match amf::property(&self.0, name)? {
            Value::Number(number) => Some(*number),
            Value::Boolean(flag) => Some(u8::from(*flag).into()),
            Value::Utf8String(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    /// Degrees clockwise, to the nearest quarter turn.
    pub fn rotation(&self) -> Option<u16> {
        let degrees = self.number("rotate").or_else(|| self.number("rotation"))?;
        Some(((degrees / 90.0).round() as i64).rem_euclid(4) as u16 * 90)
    }
}

pub(super) fn write(rotation: Option<u16>) -> Vec<u8> {
    let rotate = rotation.map(|degrees| ("rotate", Value::Number(degrees.into())));
    amf::encode(vec![amf::text("onMetaData"), amf::object(rotate)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotation_is_read_however_it_is_spelt() {
        let rotation = |name, value| {
            let body = amf::encode(vec![amf::text("onMetaData"), amf::object([(name, value)])]);
            Metadata::read(&body).unwrap().rotation()
        };
        assert_eq!(rotation("rotate", amf::text("90")), Some(90));
        assert_eq!(rotation("rotation", Value::Number(-90.0)), Some(270));
        assert_eq!(rotation("rotation", Value::Number(360.0)), Some(0));
        assert_eq!(rotation("width", Value::Number(90.0)), None);
    }
}
