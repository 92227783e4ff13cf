use anyhow::bail;
use tempfile::TempDir;

use super::*;
use crate::affect::Mood;

const NOON: Timestamp = Timestamp::constant(1_800_000_000, 0);
const HOUR: Duration = Duration::from_secs(3600);
const DISTRESS: AlertKind = AlertKind::Mood(Mood::Distressed);

fn open() -> (TempDir, Store) {
    let dir = TempDir::new().unwrap();
    let store = Store::open(dir.path()).unwrap();
    (dir, store)
}

fn alert(kind: AlertKind, at: Timestamp) -> NewAlert {
    let alert = Alert { kind, title: "Title".into(), reason: "Reason.".into(), camera: None };
    NewAlert { alert, at, picture: Some(vec![1, 2, 3]) }
}

fn pending_kinds(store: &Store, channel: &str) -> Vec<String> {
    let ids = store.pending_messages(channel).unwrap();
    ids.iter().map(|id| store.message(id).unwrap().unwrap().kind).collect()
}

#[test]
fn an_alert_is_stored_only_if_its_event_is() {
    let (_dir, store) = open();
    let event: Result<()> = store.write(|db| {
        enqueue(db, &alert(DISTRESS, NOON))?;
        bail!("the event could not be written")
    });
    assert!(event.is_err());
    assert_eq!(store.route_alerts(&["email"]).unwrap(), 0);
}

#[test]
fn each_channel_has_its_own_queue_with_smoke_alarms_first() {
    let (_dir, store) = open();
    for kind in [AlertKind::CameraLost, AlertKind::CameraBack, AlertKind::SmokeAlarm] {
        store.enqueue_alert(&alert(kind, NOON)).unwrap();
    }
    store.route_alerts(&["email", "ntfy"]).unwrap();
    let first = &store.pending_messages("email").unwrap()[0];
    store.record_attempt(first, "email", NOON, None).unwrap();
    store.record_attempt(first, "ntfy", NOON, Some("down")).unwrap();

    assert_eq!(pending_kinds(&store, "email"), [CAMERA_LOST, CAMERA_BACK]);
    assert_eq!(pending_kinds(&store, "ntfy"), [SMOKE_ALARM, CAMERA_LOST, CAMERA_BACK]);
}

#[test]
fn a_channel_added_later_is_not_sent_old_alerts() {
    let (_dir, store) = open();
    store.enqueue_alert(&alert(DISTRESS, NOON)).unwrap();
    store.route_alerts(&[]).unwrap();
    store.route_alerts(&["email"]).unwrap();
    assert!(pending_kinds(&store, "email").is_empty());
}

#[test]
fn a_snooze_holds_back_all_but_a_smoke_alarm_until_it_ends() {
    let (_dir, store) = open();
    store.set_snooze(Some(NOON + HOUR)).unwrap();
    store.enqueue_alert(&alert(DISTRESS, NOON)).unwrap();
    store.enqueue_alert(&alert(AlertKind::SmokeAlarm, NOON)).unwrap();
    store.enqueue_alert(&alert(AlertKind::CameraLost, NOON + HOUR)).unwrap();
    store.route_alerts(&["email"]).unwrap();

    assert_eq!(pending_kinds(&store, "email"), [SMOKE_ALARM, CAMERA_LOST]);
    let history = store.past_alerts(None, 10).unwrap();
    assert_eq!(history.iter().map(|past| past.snoozed).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn an_alert_outlasts_days_of_outage_and_is_then_given_up_with_its_cause() {
    let (_dir, store) = open();
    store.enqueue_alert(&alert(DISTRESS, NOON)).unwrap();
    store.route_alerts(&["email"]).unwrap();
    let id = &store.pending_messages("email").unwrap()[0];
    store.record_attempt(id, "email", NOON, Some("refused")).unwrap();

    assert!(store.tidy_outbox(NOON + GIVE_UP_AFTER - HOUR).unwrap().is_empty());
    assert_eq!(pending_kinds(&store, "email"), ["distressed"]);
    assert_eq!(store.tidy_outbox(NOON + GIVE_UP_AFTER + HOUR).unwrap(), ["email"]);
    let last = store.last_delivery("email").unwrap().unwrap();
    assert_eq!((last.state, last.error), (State::Failed, Some("given up: refused".into())));
}

#[test]
fn the_history_is_bounded_and_read_in_pages() {
    let (_dir, store) = open();
    let new = alert(DISTRESS, NOON);
    store.write(|db| (0..ALERTS_KEPT + 7).try_for_each(|_| enqueue(db, &new))).unwrap();
    store.tidy_outbox(NOON).unwrap();

    let first = store.past_alerts(None, PICTURES_KEPT).unwrap();
    let rest = store.past_alerts(Some(&first.last().unwrap().message.id), u32::MAX).unwrap();
    assert_eq!(first.len() + rest.len(), ALERTS_KEPT as usize);
    assert!(first.iter().all(|past| past.has_picture));
    assert!(!rest.iter().any(|past| past.has_picture));
}

#[test]
fn a_title_is_one_line() {
    let message = Message::new(TEST, "Rex\r\nBcc: someone@example.org\0", "", NOON);
    assert_eq!(message.title, "Rex Bcc: someone@example.org");
}
