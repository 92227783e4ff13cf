//! What the outbox holds.

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};

use crate::secret::Secret;
use crate::store::Millis;

pub const SMOKE_ALARM: &str = "smoke-alarm";
pub const CAMERA_LOST: &str = "camera-lost";
pub const CAMERA_BACK: &str = "camera-back";
pub const CALL_REQUEST: &str = "call-request";
pub const DIGEST: &str = "digest";
pub const TEST: &str = "test";
/// Every kind of message that is not named after a mood.
pub const OTHER_KINDS: [&str; 6] =
    [SMOKE_ALARM, CAMERA_LOST, CAMERA_BACK, CALL_REQUEST, DIGEST, TEST];

/// What a channel sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The same on every channel and in every attempt.
    pub id: String,
    pub at: Timestamp,
    /// A mood's name, or one of [`OTHER_KINDS`].
    pub kind: String,
    pub title: String,
    pub body: String,
    pub camera: Option<String>,
    /// A JPEG.
    #[serde(skip)]
    pub picture: Option<Vec<u8>>,
}

impl Message {
    pub fn new(kind: &str, title: &str, body: &str, at: Timestamp) -> Self {
        // A title goes into headers, where a line break in a dog's name would start a new one.
        let words = title.split(char::is_control).flat_map(str::split_whitespace);
        Self {
            id: Secret::generate().expose().to_owned(),
            at,
            kind: kind.to_owned(),
            title: words.collect::<Vec<_>>().join(" "),
            body: body.to_owned(),
            camera: None,
            picture: None,
        }
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("message_id")?,
            at: row.get::<_, Millis>("at")?.0,
            kind: row.get("kind")?,
            title: row.get("title")?,
            body: row.get("body")?,
            camera: row.get("camera")?,
            picture: None,
        })
    }
}

/// An alert of the history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastAlert {
    #[serde(flatten)]
    pub message: Message,
    pub has_picture: bool,
    /// It came during a snooze, and was sent to nobody.
    pub snoozed: bool,
    pub deliveries: Vec<Delivery>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub channel: String,
    pub state: State,
    pub attempts: u32,
    pub attempted_at: Option<Timestamp>,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

impl Delivery {
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            channel: row.get("channel")?,
            state: row.get("state")?,
            attempts: row.get("attempts")?,
            attempted_at: row.get::<_, Option<Millis>>("attempted_at")?.map(|at| at.0),
            error: row.get("error")?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Still being tried.
    Pending,
    Delivered,
    /// No longer tried.
    Failed,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Delivered => "delivered",
            Self::Failed => "failed",
        }
    }
}

impl FromSql for State {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        let mut all = [Self::Pending, Self::Delivered, Self::Failed].into_iter();
        all.find(|state| state.name() == name).ok_or(FromSqlError::InvalidType)
    }
}
