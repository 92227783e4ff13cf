//! Why a connection was closed, as QUIC's application error code.

use iroh::endpoint::{Connection, ConnectionError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Farewell {
    Leaving = 0,
    Replaced = 1,
    NotFriends = 2,
    Misbehaved = 3,
}

impl Farewell {
    pub fn close(self, connection: &Connection) {
        connection.close((self as u32).into(), b"");
    }

    /// What the other home gave as its reason, if it was the one to close.
    pub fn received(connection: &Connection) -> Option<Self> {
        let ConnectionError::ApplicationClosed(close) = connection.close_reason()? else {
            return None;
        };
        let known = [Self::Replaced, Self::NotFriends, Self::Misbehaved];
        let is_it = |farewell: &Self| *farewell as u64 == close.error_code.into_inner();
        Some(known.into_iter().find(is_it).unwrap_or(Self::Leaving))
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Leaving | Self::Replaced => "its server closed the link",
            Self::NotFriends => {
                "its owner has removed this home: pairing again takes a new invitation"
            }
            Self::Misbehaved => {
                "its server did not understand this one: upgrade the older barkline"
            }
        }
    }
}
