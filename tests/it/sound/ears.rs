//! The real model on real sounds, through AAC.

use std::path::Path;
use std::process::Command;

use barkline::perception::{Hearing, Voice};

use super::{hear, library, stock, to_aac};

fn heard(sound: &Path, filter: &str, attentive: bool) -> Vec<Hearing> {
    let file = tempfile::NamedTempFile::with_suffix(".flv").unwrap();
    to_aac(sound, filter, file.path());
    hear(file.path(), &library(), attentive)
}

fn likeliest(hearings: &[Hearing]) -> Option<Voice> {
    hearings.iter().max_by(|a, b| a.calls.dog.total_cmp(&b.calls.dog))?.calls.voice()
}

#[test]
fn barks_and_a_howl_are_told_apart() {
    for (name, voice) in
        [("bark", Voice::Bark), ("yap", Voice::Bark), ("woof", Voice::Bark), ("howl", Voice::Howl)]
    {
        assert_eq!(likeliest(&heard(&stock(name), "anull", false)), Some(voice), "{name}");
    }
}

#[test]
fn a_cat_people_music_and_a_test_tone_are_no_dog() {
    for name in ["meow", "chatter", "speech", "music"] {
        assert_eq!(likeliest(&heard(&stock(name), "atrim=0:4", false)), None, "{name}");
    }
    assert_eq!(likeliest(&heard(&stock("meow"), "anullsink;sine=d=3", false)), None);
}

#[test]
fn faint_barks_in_a_noisy_room_are_counted_and_timed() {
    let thrice = "aresample=16000,apad=whole_dur=0.7,aloop=2:11200,volume=-36dB,adelay=8100:all=1[dog];\
                  anoisesrc=d=13:c=pink:a=0.002:r=16000:seed=1[room];[room][dog]amix=normalize=0";
    let hearings = heard(&stock("bark"), thrice, false);
    let barking: Vec<_> =
        hearings.iter().filter(|it| it.calls.voice() == Some(Voice::Bark)).collect();
    assert_eq!(barking.iter().map(|it| it.count).sum::<u16>(), 3, "{barking:?}");
    assert!(barking.iter().all(|it| it.end.secs() > 8.1 && it.start.secs() < 10.2));
    assert!(
        hearings[11..].iter().all(|it| it.features.is_none()),
        "the room alone reached the model"
    );
}

#[test]
fn an_attentive_ear_knows_speech_within_the_second_that_a_call_holds_it() {
    let file = tempfile::NamedTempFile::with_suffix(".wav").unwrap();
    let mut speak = Command::new("espeak-ng");
    assert!(
        speak
            .arg("-w")
            .arg(file.path())
            .arg("The key is under the mat")
            .status()
            .unwrap()
            .success()
    );
    let hearings = heard(file.path(), "adelay=1000", true);
    let first = hearings.iter().find(|it| it.speech >= 0.5).expect("speech is heard");
    assert!((1.0..1.8).contains(&first.end.secs()), "at {:?}", first.end);
    assert_eq!(likeliest(&hearings), None);
}

#[test]
fn music_is_known() {
    assert!(heard(&stock("music"), "atrim=0:4", false).iter().any(|it| it.music >= 0.5));
}
