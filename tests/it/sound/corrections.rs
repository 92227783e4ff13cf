//! An owner corrects a bout, and the household's own heads learn from it.

use std::path::Path;

use barkline::affect::EpisodeKind;
use barkline::perception::Voice;
use barkline::perception::hearing::HearingModel;
use barkline::training::corrections::restore;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{hear, library, stock, to_aac};
use crate::rig::{Home, publish, wait_for};

/// What a freshly started barkline would hear in `file`, with this home's heads.
fn voices(home: &Home, file: &Path) -> Vec<Voice> {
    let library = library();
    HearingModel::load(&library).unwrap();
    restore(&home.store(), &library).unwrap();
    hear(file, &library, false).iter().filter_map(|it| it.calls.voice()).collect()
}

#[test]
fn a_sound_that_the_owner_disowns_is_no_longer_a_dog_until_they_go_back() {
    let mut home = Home::new().with_analysis().start();
    let (television, dog) = (home.path("television.flv"), home.path("dog.flv"));
    to_aac(&stock("yap"), "apad=whole_dur=1", &television);
    to_aac(&stock("howl"), "anull", &dog);
    assert!(home.fails(&["train"]).contains("no corrections"));

    let bout = || {
        let episodes = home.store().episodes(Timestamp::UNIX_EPOCH..Timestamp::MAX).unwrap();
        episodes.into_iter().find(|episode| matches!(episode.kind, EpisodeKind::Sound { .. }))
    };
    let correct = |id: i64, was: &str| {
        home.api().put::<Value>(&format!("/api/episodes/{id}/correction"), &json!({ "was": was }))
    };
    let camera = publish(&television, &home.camera("den").publish_url);
    let id = wait_for("a bout", bout).id;
    assert!(correct(id, "television").unwrap_err().to_string().contains("still going on"));
    drop(camera);
    wait_for("its end", || bout().filter(|bout| !bout.ongoing));

    assert!(correct(id, "asleep").unwrap_err().to_string().contains("a sound can be"));
    assert!(correct(id + 1000, "bark").unwrap_err().to_string().contains("no such episode"));
    assert_eq!(correct(id, "television").unwrap()["was"], "television");
    assert!(voices(&home, &television).contains(&Voice::Bark));

    let outcome = home.json(&["train"]);
    assert_eq!(
        (&outcome["head"], &outcome["kept"]),
        (&json!("sound-dog"), &json!(true)),
        "{outcome}"
    );
    assert_eq!(voices(&home, &television), []);
    assert!(voices(&home, &dog).contains(&Voice::Howl));
    assert_eq!(home.api().get::<Value>("/api/refits").unwrap()[0]["heads"], json!(["sound-dog"]));

    home.stop();
    assert_eq!(home.json(&["train"])["kept"], false, "there is nothing new to learn");
    home.run(&["train", "--undo"]);
    assert!(voices(&home, &television).contains(&Voice::Bark));
    assert!(home.fails(&["train", "--undo"]).contains("no refit to undo"));
}
