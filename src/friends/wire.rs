//! Everything that one home can say to another, as versioned JSON of bounded size.
//!
//! There is no way to ask how a home is doing: only to offer a call, and every refusal is the same.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::secret::Secret;
use crate::store::friends::Profile;
use crate::store::friends::calls::Report;

/// Raised only for a change that an older server would misread. New fields and new kinds of
/// [`Message`] are ignored by older servers, and need no new version.
pub const VERSION: u32 = 1;

/// The longest message, so that a friend cannot make this server buffer without end.
pub const MAX_BYTES: usize = 4096;

/// Chosen at random by the caller.
pub type CallNumber = u64;

/// What sets a call up, keeps it alive and ends it. Any of these may be lost, late or repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Offer { call: CallNumber, seconds: u32 },
    Accept { call: CallNumber, seconds: u32 },
    Refuse { call: CallNumber },
    Alive { call: CallNumber },
    End { call: CallNumber, why: Parting },
}

/// As much of the reason for hanging up as the other home is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parting {
    TimeUp,
    Upset,
    #[serde(other)]
    Other,
}

/// Between friends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Message {
    Signal {
        signal: Signal,
    },
    /// Where to find the sender from now on.
    Addresses {
        addresses: Vec<String>,
    },
    Summary {
        call: CallNumber,
        report: Report,
    },
    #[serde(other)]
    Unknown,
}

/// From a home that holds an invitation to the home that made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Introduction {
    pub secret: Secret,
    pub profile: Profile,
    pub addresses: Vec<String>,
}

/// The answer to an [`Introduction`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Welcome {
    Paired { profile: Profile },
    Refused,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum WireError {
    #[error("it sent a message of more than {MAX_BYTES} bytes")]
    TooLong,
    #[error("it sent a malformed message")]
    Malformed,
    #[error("it speaks protocol {0} and this server {VERSION}: upgrade the older barkline")]
    Version(u32),
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    body: T,
}

pub fn encode(body: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Envelope { version: VERSION, body }).expect("messages are plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, WireError> {
    if bytes.len() > MAX_BYTES {
        return Err(WireError::TooLong);
    }
    let Envelope { version, body } =
        serde_json::from_slice(bytes).map_err(|_| WireError::Malformed)?;
    if version != VERSION {
        return Err(WireError::Version(version));
    }
    serde_json::from_value(body).map_err(|_| WireError::Malformed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn message(text: &str) -> Result<Message, WireError> {
        decode(text.as_bytes())
    }

    #[test]
    fn a_refusal_says_nothing_but_which_call() {
        let refusal = Message::Signal { signal: Signal::Refuse { call: u64::MAX } };
        let text = r#"{"version":1,"body":{"type":"signal","signal":{"refuse":{"call":18446744073709551615}}}}"#;
        assert_eq!(encode(&refusal), text.as_bytes());
        assert_eq!(message(text), Ok(refusal));
    }

    #[test]
    fn a_new_kind_of_message_is_ignored_and_a_new_version_is_named() {
        let body = r#"{"type":"postcard","text":"hello"}"#;
        assert_eq!(message(&format!(r#"{{"version":1,"body":{body}}}"#)), Ok(Message::Unknown));
        assert_eq!(message(r#"{"version":2,"body":7}"#), Err(WireError::Version(2)));
    }

    #[test]
    fn long_and_deep_messages_are_refused() {
        assert_eq!(message(&" ".repeat(MAX_BYTES + 1)), Err(WireError::TooLong));
        let deep = format!(r#"{{"version":1,"body":{}{}}}"#, "[".repeat(2000), "]".repeat(2000));
        assert_eq!(message(&deep), Err(WireError::Malformed));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_message_is_refused_or_means_something(
            call: u64, seconds: u32, place: prop::sample::Index, byte: u8,
        ) {
            let offer = Message::Signal { signal: Signal::Offer { call, seconds } };
            let mut bytes = encode(&offer);
            prop_assert_eq!(decode(&bytes), Ok(offer));
            prop_assert!(decode::<Message>(&bytes[..place.index(bytes.len())]).is_err());
            *place.get_mut(&mut bytes) = byte;
            if let Ok(read) = decode::<Message>(&bytes) {
                prop_assert_eq!(decode(&encode(&read)), Ok(read));
            }
        }
    }
}
