//! An invitation as text: who invites, where to find them, and a secret that works once.

use data_encoding::BASE32_NOPAD;
use iroh::PublicKey;
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::secret::Secret;

/// The digit is the version of the format.
const PREFIX: &str = "barkline1";

/// A scheme that a page may register itself for, so that the link opens on the guest's own server.
const SCHEME: &str = "web+barkline:";

/// Far more than any real invitation, which must fit a QR code.
const MAX_BYTES: usize = 8192;

/// Enough to tell a slip in copying from a refusal.
const CHECK_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Invitation {
    pub key: PublicKey,
    pub secret: Secret,
    pub expires: Timestamp,
    pub addresses: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("that is not an invitation: one starts with \"{PREFIX}\"")]
    Other,
    #[error("the invitation is cut short or mistyped: copy the whole of it again")]
    Damaged,
}

impl Invitation {
    /// Lower-case letters and digits only, so that a double click selects all of it.
    pub fn text(&self) -> String {
        let (secret, expires) = (self.secret.expose(), self.expires.as_second());
        let words = format!("{secret} {expires} {}", self.addresses.join(" "));
        let mut bytes = [self.key.as_bytes(), words.as_bytes()].concat();
        bytes.extend(check(&bytes));
        format!("{PREFIX}{}", BASE32_NOPAD.encode(&bytes).to_lowercase())
    }

    pub fn link(&self) -> String {
        format!("{SCHEME}{}", self.text())
    }

    /// Takes the text or the link, in either case, even if an email has quoted and wrapped it.
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        if text.len() > MAX_BYTES {
            return Err(Unreadable::Other);
        }
        let letters: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
        let letters = letters.to_uppercase();
        let (_, code) = letters.rsplit_once(&PREFIX.to_uppercase()).ok_or(Unreadable::Other)?;
        Self::decode(code).ok_or(Unreadable::Damaged)
    }

    fn decode(code: &str) -> Option<Self> {
        let bytes = BASE32_NOPAD.decode(code.as_bytes()).ok()?;
        let (body, _) = bytes.split_last_chunk().filter(|(body, sum)| check(body) == **sum)?;
        let (key, words) = body.split_first_chunk()?;
        let mut words = str::from_utf8(words).ok()?.split_whitespace();
        Some(Self {
            key: PublicKey::from_bytes(key).ok()?,
            secret: words.next()?.into(),
            expires: Timestamp::from_second(words.next()?.parse().ok()?).ok()?,
            addresses: words.map(str::to_owned).collect(),
        })
    }
}

fn check(bytes: &[u8]) -> [u8; CHECK_BYTES] {
    let digest = Sha256::digest(bytes);
    std::array::from_fn(|index| digest[index])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn invitation() -> Invitation {
        Invitation {
            key: iroh::SecretKey::from_bytes(&[7; 32]).public(),
            secret: "abcdefghijklmnopqrstuvwxyz234567".into(),
            expires: Timestamp::from_second(1_800_000_000).unwrap(),
            addresses: vec!["192.168.1.20:1936".into(), "https://relay.example.org/".into()],
        }
    }

    #[test]
    fn it_survives_links_capitals_and_quoted_mail() {
        let text = invitation().text();
        let wrapped = format!("> {}\r\n> {}\n", &text[..70], &text[70..]);
        for form in [invitation().link(), text.to_uppercase(), wrapped, text] {
            assert_eq!(Invitation::parse(&form), Ok(invitation()));
        }
        assert_eq!(Invitation::parse("rtmp://host/live/key"), Err(Unreadable::Other));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_slip_in_copying_is_noticed(place: prop::sample::Index, letter in "[a-z0-9]") {
            let mut text = invitation().text();
            let place = PREFIX.len() + place.index(text.len() - PREFIX.len());
            prop_assert_eq!(Invitation::parse(&text[..place]), Err(Unreadable::Damaged));
            if text[place..=place] != letter {
                text.replace_range(place..=place, &letter);
                prop_assert_eq!(Invitation::parse(&text), Err(Unreadable::Damaged));
            }
        }
    }
}
