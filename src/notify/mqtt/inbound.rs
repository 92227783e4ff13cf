//! What barkline listens to. A new topic needs a filter in `filters`, a case in `parse`, and a
//! receiver in the bridge.

use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use rumqttc::Publish;

use super::topics::Topics;
use crate::care::Presence;

#[derive(Debug, PartialEq)]
pub enum Inbound {
    Presence(Presence),
    /// Days of counts, as JSON. Each has its date, so a replay changes nothing.
    Collar(Bytes),
}

pub fn filters(topics: &Topics) -> Vec<String> {
    vec![topics.set_presence(), topics.collar()]
}

pub fn parse(topics: &Topics, publish: &Publish) -> Result<Inbound> {
    let text = String::from_utf8_lossy(&publish.payload).trim().to_lowercase();
    match &publish.topic {
        topic if *topic == topics.set_presence() => {
            // The broker replays it at each connection, which would undo the owner's later choice.
            ensure!(!publish.retain, "it is an old, retained command");
            Ok(Inbound::Presence(match text.as_str() {
                "home" => Presence::Home,
                // `not_home` is the state of a person in Home Assistant.
                "away" | "not_home" => Presence::Away,
                "auto" => Presence::Auto,
                _ => bail!("expected home, away or auto"),
            }))
        }
        topic if *topic == topics.collar() => Ok(Inbound::Collar(publish.payload.clone())),
        _ => bail!("barkline did not subscribe to it"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rumqttc::QoS;

    use super::*;
    use crate::config::alerts::Mqtt;

    fn command(payload: &[u8], retain: bool) -> Option<Inbound> {
        let topics = Topics::new(&Mqtt::default());
        let publish = Publish::new(topics.set_presence(), QoS::AtLeastOnce, payload);
        parse(&topics, &Publish { retain, ..publish }).ok()
    }

    #[test]
    fn a_fresh_command_counts_and_a_retained_one_does_not() {
        assert_eq!(command(b" Away\n", false), Some(Inbound::Presence(Presence::Away)));
        assert_eq!(command(b"away", true), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn noise_is_no_command(noise: Vec<u8>) {
            prop_assert_eq!(command(&noise, false), None);
        }
    }
}
