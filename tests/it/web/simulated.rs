//! Simulated history, written straight into the store: a dog that slowly learns to be alone.

use std::time::Duration;

use barkline::affect::{Episode, EpisodeKind, Mood};
use barkline::care::{Alert, AlertKind};
use barkline::config::care::Response;
use barkline::media::MediaTime;
use barkline::store::Store;
use barkline::store::friends::calls::{CallRecord, Ending, LogEntry, Origin, Outcome, Report};
use barkline::store::friends::{Contact, Profile};
use barkline::store::journal::Entry;
use barkline::store::outbox::NewAlert;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const MINUTE: Duration = Duration::from_secs(60);
const DISTRESS: &str = "howling or whining for 41% of the last 3 minutes";

/// A working day and an evening out, on each of the `days` before today. Within them, each
/// restful minute has a bout of barking with a chance of `noisiness`.
pub fn fill(store: &Store, days: u32, noisiness: f64) {
    let zone = TimeZone::system();
    let midnight = zone.to_timestamp(zone.to_datetime(Timestamp::now()).date().into()).unwrap();
    let mut diary = Diary { entries: Vec::new(), random: StdRng::seed_from_u64(5), noisiness };
    let url = "rtmp://127.0.0.1:1/live/luna";
    let contact = Contact::Rtmp { send_url: url.into(), receive_url: url.into() };
    let profile = Profile { dog: "Luna".into(), about: "A whippet who loves to chat".into() };
    let friend = store.add_friend("Luna", &contact, &profile, midnight).unwrap();
    for ago in (1..=days).rev() {
        let (day, unease) = (midnight - MINUTE * 1440 * ago, 4 + 16 * ago / days);
        let [leaves, stays, evening] =
            [490..540, 300..480, 45..150].map(|range| diary.random.random_range(range));
        let bored = diary.absence(day + MINUTE * leaves, stays, unease);
        diary.absence(day + MINUTE * 1140, evening, unease / 2);
        store.record(&std::mem::take(&mut diary.entries), day).unwrap();
        if let Some(at) = bored {
            let call = call(at);
            store.add_call(friend.id, &call).unwrap();
            let (friend, origin, reason) = (Some(call.friend), call.origin, call.reason);
            store
                .log_call(&LogEntry { friend, origin, outcome: Outcome::Connected, reason }, at)
                .unwrap();
        }
    }
}

struct Diary {
    entries: Vec<Entry>,
    random: StdRng,
    noisiness: f64,
}

impl Diary {
    /// Returns when the dog grew bored, if it did.
    fn absence(&mut self, start: Timestamp, minutes: u32, unease: u32) -> Option<Timestamp> {
        let unease = unease + self.random.random_range(0..5);
        let bored = (minutes > 380).then_some(250..268);
        let first = if unease > 13 {
            (Mood::Distressed, DISTRESS)
        } else {
            (Mood::Happy, "lively, with a happy look")
        };
        let mut moods = vec![(0, first), (unease, (Mood::Relaxed, "still or asleep"))];
        if let Some(spell) = &bored {
            moods.push((spell.start, (Mood::Bored, "up or moving for 72% of the last 5 minutes")));
            moods.push((spell.end, (Mood::Relaxed, "still or asleep")));
            let (reason, outcome) = ("bored".into(), "called Luna".into());
            self.entries.push(Entry::Action {
                at: start + MINUTE * (spell.start + 1),
                action: Response::Call,
                reason,
                outcome,
            });
        }
        self.entries.push(Entry::Alone { at: start, alone: true });
        let ends = moods.iter().skip(1).map(|next| next.0).chain([minutes]);
        for ((from, (mood, reason)), to) in moods.iter().zip(ends) {
            self.episode(
                EpisodeKind::Mood(*mood),
                start + MINUTE * *from,
                MINUTE * (to - from),
                reason,
                0,
            );
        }
        if first.0 == Mood::Distressed {
            let (title, camera) = ("Your dog seems distressed".into(), Some("kitchen".into()));
            let alert = Alert {
                kind: AlertKind::Mood(first.0),
                title,
                reason: "It was howling or whining for 41% of the last 3 minutes.".into(),
                camera,
            };
            self.entries.push(Entry::Alert(NewAlert {
                alert,
                at: start + MINUTE * 3,
                picture: None,
            }));
        }
        for minute in 0..minutes {
            let restless =
                minute < unease || bored.as_ref().is_some_and(|spell| spell.contains(&minute));
            let hidden = (minute + unease * 7) % 170 > 155;
            self.minute(start + MINUTE * minute, restless, hidden, minute < unease);
        }
        self.entries.push(Entry::Alone { at: start + MINUTE * minutes, alone: false });
        bored.map(|spell| start + MINUTE * (spell.start + 1))
    }

    fn minute(&mut self, start: Timestamp, restless: bool, hidden: bool, uneasy: bool) {
        let calls = self.random.random_bool(if uneasy { 0.4 } else { self.noisiness });
        let vocal = if calls { self.random.random_range(6..28) } else { 0 };
        if calls {
            let voice = if uneasy {
                ["whine", "whine", "howl", "bark"][self.random.random_range(0..4)]
            } else {
                "bark"
            };
            let (kind, at) = (
                EpisodeKind::from_name(voice, true).unwrap(),
                start + MINUTE / self.random.random_range(2..9),
            );
            self.episode(
                kind,
                at,
                Duration::from_secs(vocal.into()),
                "heard",
                u32::from(vocal) / 3,
            );
        }
        let moving = self.random.random_range(if restless { 8..30 } else { 0..6 });
        let rest = 60 - vocal - moving;
        let seconds = match (restless, hidden) {
            (true, _) => [0, moving, rest, vocal, 0, 0],
            (_, true) => [0, moving, 0, vocal, rest, 0],
            _ => [rest, moving, 0, vocal, 0, 0],
        };
        self.entries.push(Entry::Minute { start, seconds });
    }

    fn episode(
        &mut self,
        kind: EpisodeKind,
        start: Timestamp,
        length: Duration,
        reason: &str,
        count: u32,
    ) {
        let (zero, camera) = (MediaTime::ZERO, Some("kitchen".into()));
        let episode = Episode {
            kind,
            start: zero,
            end: zero,
            camera,
            reason: reason.into(),
            count,
            evidence: Vec::new(),
        };
        self.entries.push(Entry::Began { start, episode: episode.clone() });
        self.entries.push(Entry::Ended { end: start + length, episode });
    }
}

fn call(started: Timestamp) -> CallRecord {
    let side =
        |before, barks| Report { before, during: Mood::Happy, after: Some(Mood::Relaxed), barks };
    CallRecord {
        number: 1,
        friend: "Luna".into(),
        origin: Origin::Automatic,
        reason: "your dog was bored".into(),
        started,
        ended: Some((started + MINUTE * 3, Ending::TimeUp)),
        ours: side(Mood::Bored, 4),
        theirs: Some(side(Mood::Relaxed, 2)),
    }
}
