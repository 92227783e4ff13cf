//! MQTT, against mosquitto and its own clients.

use serde_json::Value;

use super::receivers::{Broker, PASSWORD, make_certificate, trusting_its_certificate};
use super::{DISTRESS, REASON, delivered, delivery, history, picture, raise, test_error};
use crate::rig::{Home, eventually};

fn connected() -> Home {
    Home::new()
        .config(&format!("[mqtt]\nhost = '$IP'\nusername = 'owner'\npassword = '{PASSWORD}'"))
}

fn json(payload: &[u8]) -> Value {
    serde_json::from_slice(payload).unwrap()
}

#[test]
fn the_announced_switch_sets_away_and_home_and_a_kill_shows_as_offline() {
    let mut home = connected();
    let broker = Broker::start(&home, "");
    home.serve();
    eventually("it connects", || home.metric("barkline_mqtt_connected") == 1.0);

    let subscriber = broker.subscribe();
    subscriber.wait_for("barkline/availability", |payload| payload == b"online");
    let switch = json(&subscriber.wait_for("homeassistant/switch/barkline/away/config", |_| true));
    let key = |name: &str| switch[name].as_str().unwrap();
    for (payload, alone, presence) in [("payload_on", true, "away"), ("payload_off", false, "home")]
    {
        broker.publish(&format!("-t {} -m nonsense", key("command_topic")));
        broker.publish(&format!("-t {} -m {}", key("command_topic"), key(payload)));
        subscriber.wait_for(key("state_topic"), |state| {
            json(state)["alone"] == alone && json(state)["presence"] == presence
        });
        assert_eq!(home.status()["alone"], alone);
    }

    // Every field that an entity's templates read is in the state.
    let state = json(&subscriber.wait_for("barkline/state", |_| true));
    let messages = subscriber.messages();
    let configs = messages.iter().filter(|(topic, _)| topic.ends_with("/config"));
    let configs: String = configs.map(|(_, config)| String::from_utf8_lossy(config)).collect();
    let fields: Vec<_> = configs.split("value_json.").skip(1).collect();
    assert!(fields.len() >= 4);
    for rest in fields {
        let field = rest.split([' ', '}']).next().unwrap();
        assert!(state.get(field).is_some(), "{field} is not in {state}");
    }

    home.kill();
    subscriber.wait_for(key("availability_topic"), |payload| payload == b"offline");
}

#[test]
fn an_alert_is_an_event_with_a_picture() {
    let mut home = connected().config("mqtt.topic = 'dogs/rex'");
    let broker = Broker::start(&home, "");
    let subscriber = broker.subscribe();
    raise(&home, DISTRESS, "Howling");
    home.serve();
    let event = json(&subscriber.wait_for("dogs/rex/alert", |_| true));
    assert_eq!([&event["event_type"], &event["body"]], ["distressed", REASON]);
    assert_eq!(event["id"], history(&home)[0]["id"]);
    assert_eq!(subscriber.wait_for("dogs/rex/alert/picture", |_| true), picture());
}

#[test]
fn a_broker_that_comes_late_or_restarts_is_told_everything() {
    let mut home = connected();
    raise(&home, DISTRESS, "Howling");
    home.serve();
    delivery(&home, "Howling", "mqtt", |delivery| delivery["attempts"] != 0);
    for _ in 0..2 {
        let broker = Broker::start(&home, "");
        let subscriber = broker.subscribe();
        subscriber.wait_for("barkline/availability", |payload| payload == b"online");
        subscriber.wait_for("homeassistant/sensor/barkline/mood/config", |_| true);
        delivered(&home, "Howling", "mqtt");
    }
}

#[test]
fn a_test_checks_the_certificate_and_the_login() {
    let home = connected().config("[mqtt]\ntls = true\nport = 1883");
    make_certificate(&home);
    let _broker = Broker::start(&home, "certfile certificate.pem\nkeyfile key.pem");
    let error = test_error(&home);
    assert!(error.contains("certificate"), "{error}");
    let home = trusting_its_certificate(home);
    assert_eq!(home.run(&["alerts", "test", "mqtt"]), "mqtt: delivered\n");
    let error = test_error(&home.config("mqtt.password = 'wrong-horse'"));
    assert!(error.contains("refused the user name or password"), "{error}");
}
