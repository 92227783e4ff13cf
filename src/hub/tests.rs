use futures_util::FutureExt;

use super::*;
use crate::media::{AudioCodec, Payload, VideoCodec};

fn name() -> StreamName {
    StreamName::Camera("hall".into())
}

fn config(data: &[u8]) -> Packet {
    Packet::new(MediaTime::ZERO, Payload::VideoConfig { codec: VideoCodec::H264, data })
}

fn picture(millis: u64, keyframe: bool, size: usize) -> Packet {
    let (codec, data) = (VideoCodec::H264, &vec![0; size]);
    let payload = Payload::Video { codec, keyframe, composition_ms: 0, data };
    Packet::new(MediaTime::from_millis(millis), payload)
}

fn key(millis: u64) -> Packet {
    picture(millis, true, 1)
}

fn inter(millis: u64) -> Packet {
    picture(millis, false, 1)
}

fn sound(millis: u64) -> Packet {
    Packet::new(
        MediaTime::from_millis(millis),
        Payload::Audio { codec: AudioCodec::Aac, data: b"a" },
    )
}

fn publish(hub: &Hub, packets: impl IntoIterator<Item = Packet>) -> Publisher {
    let publisher = hub.publish(name());
    packets.into_iter().for_each(|packet| publisher.send(packet).unwrap());
    publisher
}

fn drain(subscription: &mut Subscription) -> Vec<Packet> {
    std::iter::from_fn(|| subscription.try_recv()).collect()
}

#[test]
fn a_late_joiner_starts_at_the_latest_keyframe() {
    let hub = Hub::new();
    let _live = publish(&hub, [config(b"a"), key(0), inter(40), key(80), sound(90), inter(120)]);
    let mut late = hub.subscribe(name(), Role::Player, Start::CachedKeyframe);
    assert_eq!(drain(&mut late), [config(b"a").at(key(80).time), key(80), sound(90), inter(120)]);
}

#[test]
fn starting_now_delivers_no_earlier_frame() {
    let hub = Hub::new();
    let live = publish(&hub, [config(b"a"), key(0), sound(10)]);
    let mut reader = hub.subscribe(name(), Role::Internal, Start::Now);
    [inter(40), sound(50), key(80)].into_iter().for_each(|packet| live.send(packet).unwrap());
    assert_eq!(drain(&mut reader), [config(b"a"), sound(50), key(80)]);
    assert_eq!((reader.dropped(), hub.players(&name())), (0, 0));
}

#[test]
fn a_new_publisher_replaces_the_old_and_readers_carry_on() {
    let hub = Hub::new();
    let mut reader = hub.subscribe(name(), Role::Player, Start::CachedKeyframe);
    let old = publish(&hub, [config(b"a"), key(0), inter(500)]);
    let new = publish(&hub, [config(b"a"), inter(0), key(40)]);
    assert_eq!(old.send(key(540)), Err(Replaced));
    assert_eq!(old.replaced().now_or_never(), Some(Replaced));
    drop(old);
    assert!(hub.is_live(&name()));

    let packets = drain(&mut reader);
    let bodies = [config(b"a"), key(0), inter(0), config(b"a"), key(0)].map(|packet| packet.body);
    assert!(packets.iter().map(|packet| &packet.body).eq(&bodies));
    assert!(packets.is_sorted_by_key(|packet| packet.time));
    drop(new);
    assert!(!hub.is_live(&name()));
    assert_eq!(drain(&mut hub.subscribe(name(), Role::Player, Start::CachedKeyframe)), []);
}

#[test]
fn a_repeated_configuration_is_sent_once_and_a_new_one_empties_the_cache() {
    let hub = Hub::new();
    let mut reader = hub.subscribe(name(), Role::Player, Start::Now);
    let _live = publish(&hub, [config(b"a"), key(0), config(b"a"), config(b"b")]);
    assert_eq!(drain(&mut reader), [config(b"a"), key(0), config(b"b")]);
    let mut late = hub.subscribe(name(), Role::Player, Start::CachedKeyframe);
    assert_eq!(drain(&mut late), [config(b"b")]);
}

#[test]
fn a_stalled_reader_keeps_its_configuration_and_resumes_at_a_keyframe() {
    let hub = Hub::new();
    let mut stalled = hub.subscribe(name(), Role::Internal, Start::Now);
    let flood = (1..=20).map(|index| picture(index, false, MAX_QUEUE_BYTES / 16));
    let _live = publish(&hub, [config(b"a"), key(0)].into_iter().chain(flood).chain([key(40)]));
    assert_eq!(drain(&mut stalled), [config(b"a"), key(40)]);
    assert_eq!(stalled.dropped(), 21);
}

#[test]
fn a_lagging_player_skips_ahead_and_an_internal_reader_does_not() {
    let start = Instant::now();
    let later = start + MAX_PLAYER_LAG * 2;
    let mut stream = Stream::new(&name());
    let player = stream.subscribe(Role::Player, Start::Now, start);
    let internal = stream.subscribe(Role::Internal, Start::Now, start);
    let publisher = stream.publish(CancellationToken::new(), start);
    stream.send(publisher, key(0), start).unwrap();
    stream.send(publisher, key(40), later).unwrap();
    assert_eq!((stream.dropped(player), stream.dropped(internal)), (1, 0));
}

#[tokio::test]
async fn readers_and_watchers_are_woken() {
    let hub = Hub::new();
    let mut changes = hub.changes();
    let mut reader = hub.subscribe(name(), Role::Player, Start::Now);
    changes.changed().await.unwrap();
    let waiting = tokio::spawn(async move { reader.recv().await });
    tokio::task::yield_now().await;
    assert_eq!(hub.players(&name()), 1);
    let _live = publish(&hub, [key(0)]);
    assert_eq!(waiting.await.unwrap(), key(0));
    assert_eq!(hub.players(&name()), 0);
}
