//! A real server, and at the other end a mock that says whatever a test gives it.

use std::time::Duration;

use data_encoding::BASE32_NOPAD;
use iroh::endpoint::{Connection, ConnectionError, presets};
use iroh::{Endpoint, EndpointAddr, PublicKey, RelayMode};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use super::room::{Room, latest_call, latest_entry, runtime};
use crate::rig::{Home, PATIENCE, eventually};

/// The codes with which a server closes a connection.
const NOT_FRIENDS: u64 = 2;
const MISBEHAVED: u64 = 3;

struct Mock {
    endpoint: Endpoint,
    server: EndpointAddr,
}

impl Mock {
    async fn stranger(home: &Home) -> Self {
        let builder = Endpoint::builder(presets::Minimal).relay_mode(RelayMode::Disabled);
        let builder = builder.clear_ip_transports().bind_addr((home.ip, 0)).unwrap();
        let key: PublicKey =
            home.json(&["friend", "relay"])["key"].as_str().unwrap().parse().unwrap();
        let server = EndpointAddr::new(key).with_ip_addr(home.address(1936));
        Self { endpoint: builder.bind().await.unwrap(), server }
    }

    async fn friend(home: &Home) -> Connection {
        let invite = home.json(&["friend", "invite"])["invite"].as_str().unwrap().to_uppercase();
        let bytes = BASE32_NOPAD.decode(&invite.as_bytes()["barkline1".len()..]).unwrap();
        let mock = Self::stranger(home).await;
        assert_eq!(mock.show(str::from_utf8(&bytes[32..64]).unwrap()).await["type"], "paired");
        let connection = mock.connect("barkline/friend").await;
        // This keeps the endpoint, which nobody dials, for as long as the runtime.
        tokio::spawn(async move { mock.endpoint.accept().await.map(drop) });
        connection
    }

    async fn connect(&self, protocol: &str) -> Connection {
        self.endpoint.connect(self.server.clone(), protocol.as_bytes()).await.unwrap()
    }

    async fn show(&self, secret: &str) -> Value {
        let connection = self.connect("barkline/pairing").await;
        let (mut writer, mut reader) = connection.open_bi().await.unwrap();
        let body = json!({ "secret": secret, "profile": {}, "addresses": [] });
        writer.write_all(&envelope(body)).await.unwrap();
        drop(writer);
        body_of(&reader.read_to_end(4096).await.unwrap())
    }
}

fn envelope(body: Value) -> Vec<u8> {
    json!({ "version": 1, "body": body }).to_string().into()
}

fn signal(signal: Value) -> Vec<u8> {
    envelope(json!({ "type": "signal", "signal": signal }))
}

fn body_of(bytes: &[u8]) -> Value {
    serde_json::from_slice::<Value>(bytes).unwrap()["body"].take()
}

/// Returns whether the server was still listening.
async fn say(connection: &Connection, bytes: &[u8]) -> bool {
    let Ok(mut stream) = connection.open_uni().await else { return false };
    stream.write_all(bytes).await.is_ok()
}

/// Reads up to the next signal of this kind. Nothing but signals and addresses may come.
async fn until_signal(connection: &Connection, kind: &str) -> Value {
    loop {
        let mut stream = connection.accept_uni().await.unwrap();
        let mut body = body_of(&stream.read_to_end(4096).await.unwrap());
        assert!(body["type"] == "signal" || body["type"] == "addresses", "it was told {body}");
        if !body["signal"][kind].is_null() {
            return body["signal"][kind].take();
        }
    }
}

async fn close_code(connection: &Connection) -> u64 {
    match connection.closed().await {
        ConnectionError::ApplicationClosed(close) => close.error_code.into(),
        other => panic!("the connection ended with {other}"),
    }
}

fn play(story: impl Future) {
    runtime().block_on(async { tokio::time::timeout(PATIENCE, story).await.map(drop) }).unwrap();
}

#[test]
fn a_stranger_is_told_nothing() {
    let home = Home::new().start();
    home.run(&["friend", "invite"]);
    play(async {
        let stranger = Mock::stranger(&home).await;
        assert_eq!(stranger.show(&"a".repeat(32)).await, json!({ "type": "refused" }));
        let connection = stranger.connect("barkline/friend").await;
        say(&connection, &signal(json!({ "offer": { "call": 1, "seconds": 60 } }))).await;
        assert!(connection.accept_uni().await.is_err());
        assert_eq!(close_code(&connection).await, NOT_FRIENDS);
    });
    assert_eq!(home.metric("barkline_friends_refused_total"), 2.0);
    assert!(latest_entry(&home).is_null());
}

#[test]
fn malformed_oversized_and_endless_messages_cost_a_friend_its_link_and_nothing_else() {
    let home = Home::new().start();
    play(async {
        let newer = json!({ "version": 2, "body": {} }).to_string();
        for bad in [&b"\xff{{"[..], &[b' '; 100_000], newer.as_bytes()] {
            let friend = Mock::friend(&home).await;
            say(&friend, bad).await;
            assert_eq!(close_code(&friend).await, MISBEHAVED);
        }
        let (pest, mut call) = (Mock::friend(&home).await, 0);
        while say(&pest, &signal(json!({ "offer": { "call": call, "seconds": 60 } }))).await {
            call += 1;
        }
        assert_eq!(close_code(&pest).await, MISBEHAVED);

        let polite = Mock::friend(&home).await;
        say(&polite, &envelope(json!({ "type": "something_new" }))).await;
        say(&polite, &signal(json!({ "offer": { "call": 7, "seconds": 60 } }))).await;
        assert_eq!(until_signal(&polite, "refuse").await, json!({ "call": 7 }));
    });
    let log = home.run(&["friend", "log"]);
    assert!(log.contains("asked too often") && log.lines().count() <= 4, "{log}");
    assert!(home.run(&["friend", "list"]).contains("upgrade the older barkline"));
}

#[test]
fn a_friend_outside_a_call_gets_no_media_and_cannot_use_the_screen() {
    let ada = Room::new();
    ada.until_dog_is_seen();
    play(async {
        let friend = Mock::friend(&ada.home).await;
        let (mut writer, mut reader) = friend.open_bi().await.unwrap();
        writer.write_u64(5).await.unwrap();
        assert_eq!(until_signal(&friend, "end").await["call"], 5);
        assert_eq!(reader.read_to_end(4096).await.unwrap(), b"");

        // An offer that is accepted but never confirmed starts nothing either.
        say(&friend, &signal(json!({ "offer": { "call": 6, "seconds": u32::MAX } }))).await;
        assert_eq!(until_signal(&friend, "accept").await, json!({ "call": 6, "seconds": 180 }));
        assert_eq!(until_signal(&friend, "end").await["call"], 6);
        assert!(tokio::time::timeout(Duration::ZERO, friend.accept_bi()).await.is_err());
    });
    eventually("it is logged", || latest_entry(&ada.home)["outcome"] == "unanswered");
    assert!(latest_call(&ada.home).is_null());
    assert_eq!(ada.home.metric("barkline_call_bytes_total"), 0.0);
}
