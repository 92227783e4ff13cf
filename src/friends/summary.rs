//! A call as its owner is shown it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ranking::{self, Went};
use crate::store::friends::calls::{Ending, Origin, Report, StoredCall};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: i64,
    pub friend: String,
    pub origin: Origin,
    pub started: Timestamp,
    pub why_started: String,
    /// `None` while it lasts, and after a crash.
    pub seconds: Option<u64>,
    pub ending: Option<Ending>,
    pub why_ended: Option<String>,
    pub went: Went,
    pub ours: Report,
    /// `None` until the other home has sent it. A plain RTMP friend never does.
    pub theirs: Option<Report>,
}

impl From<StoredCall> for Summary {
    fn from(StoredCall { id, record, .. }: StoredCall) -> Self {
        let ending = record.ending();
        let timed = ending.is_some_and(|ending| ending != Ending::Crashed);
        Self {
            id,
            origin: record.origin,
            started: record.started,
            seconds: timed.then(|| record.length().as_secs_f32().round() as u64),
            ending,
            why_ended: ending.map(|ending| ending.to_string()),
            went: ranking::went(&record),
            ours: record.ours,
            theirs: record.theirs,
            friend: record.friend,
            why_started: record.reason,
        }
    }
}
