//! Bounded AMF0 decoding, for RTMP commands and FLV metadata.
//!
//! `rml_amf0` does the encoding. Its decoder recurses and allocates without limit, and refuses
//! dates, long strings and text that is not UTF-8, all of which real encoders send.

use std::collections::HashMap;

use bytes::{Buf, TryGetError};
pub use rml_amf0::Amf0Value as Value;

/// Deeper nesting would let a few kilobytes overflow the stack. Real messages nest three deep.
pub const MAX_DEPTH: usize = 16;

/// A one-byte null takes 56 bytes once decoded, so the count is bounded as well as the size.
pub const MAX_VALUES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("AMF values are nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("a message holds more than {MAX_VALUES} AMF values")]
    TooMany,
    #[error("an AMF value is cut short")]
    Truncated,
    #[error("AMF type {0} is not supported")]
    Unsupported(u8),
}

impl Error {
    /// Whether a limit was passed, as opposed to a value being unreadable.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::TooDeep | Self::TooMany)
    }
}

impl From<TryGetError> for Error {
    fn from(_: TryGetError) -> Self {
        Self::Truncated
    }
}

/// Yields the values of one message, and stops after the first error.
pub struct Reader<'a> {
    rest: &'a [u8],
    values: usize,
}

impl<'a> Reader<'a> {
    pub fn new(message: &'a [u8]) -> Self {
        Self { rest: message, values: 0 }
    }

    /// The bytes not yet decoded.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    fn value(&mut self, depth: usize) -> Result<Value, Error> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(Error::TooMany);
        }
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        // The markers are those of the AMF0 specification, section 2.1.
        Ok(match self.rest.try_get_u8()? {
            0 => Value::Number(self.rest.try_get_f64()?),
            1 => Value::Boolean(self.rest.try_get_u8()? != 0),
            2 => Value::Utf8String(self.text(2)?),
            3 => self.properties(depth)?,
            5 => Value::Null,
            6 | 13 => Value::Undefined,
            // A reference is not followed: a few of them could describe an enormous tree.
            7 => self.rest.try_get_u16().map(|_| Value::Undefined)?,
            // An ECMA array's count is often wrong, so its end marker decides.
            8 => {
                self.rest.try_get_u32()?;
                self.properties(depth)?
            }
            10 => {
                let items = (0..self.rest.try_get_u32()?).map(|_| self.value(depth + 1));
                Value::StrictArray(items.collect::<Result<_, _>>()?)
            }
            // A date, followed by a reserved time zone.
            11 => {
                let millis = self.rest.try_get_f64()?;
                self.rest.try_get_u16()?;
                Value::Number(millis)
            }
            12 | 15 => Value::Utf8String(self.text(4)?),
            // An object with a class name.
            16 => {
                self.text(2)?;
                self.properties(depth)?
            }
            marker => return Err(Error::Unsupported(marker)),
        })
    }

    fn text(&mut self, length_bytes: usize) -> Result<String, Error> {
        let length = self.rest.try_get_uint(length_bytes)? as usize;
        let text = self.rest.split_off(..length).ok_or(Error::Truncated)?;
        Ok(String::from_utf8_lossy(text).into_owned())
    }

    fn properties(&mut self, depth: usize) -> Result<Value, Error> {
        const END: &[u8] = &[0, 0, 9];
        let mut properties = HashMap::new();
        // Some encoders let the end of the message stand for the end marker.
        while !self.rest.is_empty() {
            if let Some(rest) = self.rest.strip_prefix(END) {
                self.rest = rest;
                break;
            }
            properties.insert(self.text(2)?, self.value(depth + 1)?);
        }
        Ok(Value::Object(properties))
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Value, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        Some(self.value(0).inspect_err(|_| self.rest = &[]))
    }
}

/// The values up to the first unreadable one. Only passing a limit is an error.
pub fn decode(message: &[u8]) -> Result<Vec<Value>, Error> {
    Reader::new(message).filter(|value| value.as_ref().err().is_none_or(|e| e.is_limit())).collect()
}

/// Panics on a string over 64 KiB, so callers bound any text that they did not write.
pub fn encode(values: Vec<Value>) -> Vec<u8> {
    rml_amf0::serialize(&values).expect("strings are shorter than 64 KiB")
}

pub fn text(text: &str) -> Value {
    Value::Utf8String(text.to_owned())
}

pub fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Object(properties.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

pub fn as_text(value: &Value) -> Option<&str> {
    match value {
        Value::Utf8String(text) => Some(text),
        _ => None,
    }
}

pub fn property<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    match object {
        Value::Object(properties) => properties.get(name),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn nesting_and_count_are_limited() {
        let nested = |depth| [b"\x0a\0\0\0\x01".repeat(depth), vec![5]].concat();
        assert!(decode(&nested(MAX_DEPTH)).is_ok());
        assert_eq!(decode(&nested(MAX_DEPTH + 1)), Err(Error::TooDeep));
        assert_eq!(decode(&[5; MAX_VALUES]).unwrap().len(), MAX_VALUES);
        assert_eq!(decode(&[5; MAX_VALUES + 1]), Err(Error::TooMany));
    }

    #[test]
    fn reads_dates_long_strings_and_text_that_is_not_utf8() {
        let message = b"\x0b\x40\0\0\0\0\0\0\0\0\0\x0c\0\0\0\x02hi\x02\0\x01\xff";
        assert_eq!(decode(message), Ok(vec![Value::Number(2.0), text("hi"), text("\u{fffd}")]));
    }

    #[test]
    fn keeps_what_precedes_an_unreadable_value() {
        assert_eq!(decode(b"\x05\x11\x05"), Ok(vec![Value::Null]));
        assert_eq!(decode(b"\x05\x0a\xff\xff\xff\xff"), Ok(vec![Value::Null]));
    }

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::Boolean),
            any::<i32>().prop_map(|number| Value::Number(number.into())),
            any::<String>().prop_map(Value::Utf8String),
        ];
        leaf.prop_recursive(4, 32, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::StrictArray),
                prop::collection::hash_map(any::<String>(), inner, 0..4).prop_map(Value::Object),
            ]
        })
    }

    proptest! {
        #[test]
        fn decodes_whatever_rml_amf0_encodes(values in prop::collection::vec(values(), 0..4)) {
            prop_assert_eq!(decode(&encode(values.clone())), Ok(values));
        }
    }
}
