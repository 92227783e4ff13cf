//! Made-up friends, calls and situations for the unit tests.

use std::time::Duration;

use jiff::Timestamp;

use super::book::Known;
use super::ranking::Went;
use crate::affect::Mood;
use crate::care::Situation;
use crate::store::friends::calls::{CallRecord, Ending, Origin, Report, StoredCall};
use crate::store::friends::{Contact, Friend, Mode, Profile};

/// In UTC.
pub const NOON: Timestamp = Timestamp::constant(20_000 * 86_400 + 12 * 3600, 0);

pub fn bored_and_alone() -> Situation {
    Situation {
        alone: true,
        mood: Mood::Bored,
        camera: Some("hall".into()),
        dog_in_view: true,
        ..Situation::default()
    }
}

/// An automatic call of three minutes.
pub fn call(started: Timestamp, went: Went) -> CallRecord {
    let after = match went {
        Went::Well => Mood::Relaxed,
        Went::Unclear => Mood::Bored,
        Went::Badly => Mood::Distressed,
    };
    CallRecord {
        number: 1,
        friend: "Rex".into(),
        origin: Origin::Automatic,
        reason: "bored".into(),
        started,
        ended: Some((started + Duration::from_mins(3), Ending::TimeUp)),
        ours: Report { before: Mood::Bored, during: Mood::Happy, after: Some(after), barks: 4 },
        theirs: None,
    }
}

/// A friend with a call on each day before [`NOON`], newest first.
pub fn known(name: &str, calls: &[Went]) -> Known {
    let stored = |(went, days): (&Went, u64)| StoredCall {
        id: 0,
        friend: Some(1),
        record: call(NOON - Duration::from_hours(24 * days), *went),
    };
    let friend = Friend {
        id: 1,
        name: name.into(),
        contact: Contact::Home { key: String::new(), addresses: vec![] },
        profile: Profile::default(),
        mode: Mode::Automatic,
        added: Timestamp::UNIX_EPOCH,
        resumed: None,
    };
    Known { friend, calls: calls.iter().zip(1..).map(stored).collect() }
}
