//! Friends across a simulated internet.

use std::process::Command;

use super::internet::{Host, ROUTER, shell, simulated};
use super::room::{Format, Room, Scene, first_friend};
use crate::rig::{Home, Process, eventually};

const ON_EVERY_ADDRESS: &str = "friends.listen = '0.0.0.0:1936'";

fn room(host: &Host) -> Room {
    host.run(|| Room::open(Room::home().config(ON_EVERY_ADDRESS), Format::SMALL, Scene::Resting))
}

fn call_both_ways(ada: &Room, bo: &Room, link: &str) {
    eventually(link, || first_friend(&ada.home)["link"] == link);
    ada.home.run(&["call", "Bo"]);
    ada.until_it_shows(bo);
    bo.until_it_shows(ada);
    assert_eq!(first_friend(&ada.home)["link"], link);
    ada.home.run(&["hangup"]);
}

#[test]
fn a_reachable_home_calls_one_behind_nat_with_no_relay() {
    simulated(|| {
        let (ada, bo) = (room(&Host::public(1)), room(&Host::behind_nat(2)));
        ada.befriend(&bo);
        call_both_ways(&ada, &bo, "direct");
    });
}

#[test]
fn two_homes_behind_nat_are_told_what_to_do() {
    simulated(|| {
        let start =
            |number| Host::behind_nat(number).run(|| Home::new().config(ON_EVERY_ADDRESS).start());
        let (ada, bo) = (start(1), start(2));
        let invite = ada.json(&["friend", "invite"]);
        let error = bo.fails(&["friend", "accept", invite["invite"].as_str().unwrap()]);
        assert!(error.contains("192.168.1.2:1936") && error.contains("choose a relay"), "{error}");
    });
}

#[test]
#[ignore = "needs iroh-relay, which takes minutes to build: see docs/friends.md"]
fn two_homes_behind_nat_call_through_a_relay_and_heal_by_themselves() {
    simulated(|| {
        let dir = tempfile::tempdir().unwrap();
        let settings = dir.path().join("relay.toml");
        std::fs::write(
            &settings,
            format!("http_bind_addr = '{ROUTER}:3340'\nenable_metrics = false"),
        )
        .unwrap();
        let start_relay =
            || Process::spawn(Command::new("iroh-relay").arg("--config-path").arg(&settings));
        let relay = start_relay();
        let hosts = [1, 2].map(Host::behind_nat);
        let [ada, bo] = hosts.each_ref().map(room);
        for room in [&ada, &bo] {
            room.home.run(&["friend", "relay", &format!("http://{ROUTER}:3340")]);
        }
        ada.befriend(&bo);
        call_both_ways(&ada, &bo, "relayed");

        hosts[1].run(|| {
            shell(
                "ip address flush dev wan
                 ip address add 192.168.2.77/24 dev wan
                 ip route replace default via 192.168.2.1",
            );
        });
        let is_stored = || format!("{:?}", ada.home.store().friends().unwrap()).contains(".2.77");
        eventually("the new address is known", is_stored);
        call_both_ways(&ada, &bo, "relayed");

        drop(relay);
        eventually("the relay is blamed", || {
            first_friend(&ada.home)["problem"].to_string().contains("the relay http://")
        });
        let _relay = start_relay();
        call_both_ways(&ada, &bo, "relayed");

        let mut restarted = bo.home;
        restarted.kill();
        eventually("the link is down", || first_friend(&ada.home)["link"] == "down");
        hosts[1].run(|| restarted.serve());
        eventually("the link is back", || first_friend(&ada.home)["link"] == "relayed");
    });
}
