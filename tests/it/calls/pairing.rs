//! Invitations, the list of friends, and the link between calls. No model is needed.

use std::net::UdpSocket;

use serde_json::{Value, json};

use super::room::{first_friend, latest_entry, pair};
use crate::rig::{Home, eventually};

fn until_linked(home: &Home) {
    eventually("the link is up", || first_friend(home)["link"] == "direct");
}

fn until_down(home: &Home, because: &str) {
    eventually(because, || first_friend(home)["problem"].to_string().contains(because));
}

#[test]
fn an_invitation_pairs_two_homes_once_and_carries_their_profiles() {
    let [mut ada, bo, cy] = [(); 3].map(|()| Home::new().start());
    ada.run(&["friend", "profile", "--dog", "Ada", "--about", "Likes <b>socks</b>"]);
    bo.run(&["friend", "profile", "--dog", "Bo/2?"]);
    let invite: Value = ada.api().post("/api/invitations", &json!({})).unwrap();
    let [text, link, code] = ["invite", "link", "qr_svg"].map(|key| invite[key].as_str().unwrap());
    assert!(code.contains("<svg"));

    assert!(ada.fails(&["friend", "accept", text]).contains("this home made"));
    assert!(bo.fails(&["friend", "accept", &text[..90]]).contains("cut short"));
    assert!(bo.fails(&["friend", "accept", "hello"]).contains("not an invitation"));
    bo.run(&["friend", "accept", link, "--name", "Next door"]);
    assert!(cy.fails(&["friend", "accept", text]).contains("has been used"));

    until_linked(&ada);
    until_linked(&bo);
    let listed = bo.json(&["friend", "list"]);
    assert_eq!([&listed["name"], &listed["mode"]], ["Next door", "automatic"]);
    assert_eq!(listed["profile"], json!({ "dog": "Ada", "about": "Likes <b>socks</b>" }));
    assert_eq!(ada.json(&["friend", "list"])["name"], "Bo/2?");
    assert_eq!(cy.run(&["friend", "list", "--json"]), "");

    assert!(bo.fails(&["call", "next door"]).contains("analysis is switched off"));
    assert_eq!(latest_entry(&bo)["outcome"], "not-placed");
    assert!(bo.fails(&["call", "Nobody"]).contains("no friend named"));
    assert!(bo.run(&["hangup"]).contains("no call"));

    ada.run(&["friend", "remove", "Bo/2?"]);
    until_down(&bo, "removed this home");
    assert!(!ada.stop().contains(&text[20..60]));
}

#[test]
fn an_invitation_can_be_withdrawn_and_expires() {
    let (mut ada, bo) = (Home::new().start(), Home::new().start());
    let invite = ada.json(&["friend", "invite"]);
    assert_eq!(ada.json(&["friend", "invitations"])["id"], invite["id"]);
    ada.run(&["friend", "withdraw", &invite["id"].to_string()]);
    assert!(
        bo.fails(&["friend", "accept", invite["invite"].as_str().unwrap()]).contains("withdrawn")
    );

    ada.stop();
    let ada = ada.config("friends.invitations_last = '0s'").start();
    let invite = ada.json(&["friend", "invite"]);
    assert!(
        bo.fails(&["friend", "accept", invite["invite"].as_str().unwrap()]).contains("expired")
    );
}

#[test]
fn the_link_heals_after_each_home_in_turn_has_moved() {
    let (ada, bo) = (Home::new().start(), Home::new().start());
    pair(&ada, &bo);
    let relocate = |mut home: Home, other: &Home| {
        until_linked(other);
        home.stop();
        eventually("the link is down", || first_friend(other)["link"] == "down");
        let home = home.config("friends.listen = '$IP:1946'").start();
        let is_stored = || format!("{:?}", other.store().friends().unwrap()).contains(":1946");
        eventually("the new address is known", is_stored);
        home
    };
    let ada = relocate(ada, &bo);
    let bo = relocate(bo, &ada);
    until_linked(&bo);
}

#[test]
fn a_relay_is_chosen_while_running_and_a_dead_one_is_reported() {
    let (ada, bo) = (Home::new().start(), Home::new().start());
    pair(&ada, &bo);
    assert!(ada.fails(&["friend", "relay", "somewhere"]).contains("https://relay.example.org"));
    // This home's own metrics listener answers, but is no relay.
    let chosen = ada.json(&["friend", "relay", &format!("http://{}", ada.address(9935))]);
    assert!(chosen["problem"].as_str().unwrap().contains("the relay http://"), "{chosen}");
    until_linked(&ada);
    let off = ada.json(&["friend", "relay", "off"]);
    assert_eq!((&off["addresses"], &off["problem"]), (&json!([ada.address(1936)]), &Value::Null));
    until_linked(&ada);
}

#[test]
fn a_busy_port_is_named() {
    let home = Home::new();
    let _taken = UdpSocket::bind(home.address(1936)).unwrap();
    let error = home.fails(&["serve"]);
    assert!(error.contains("[friends] listen") && error.contains("in use"), "{error}");
}
