//! Soothing, through the real binary, with FFmpeg as the dog's television.

mod live;

use std::path::Path;

use serde_json::{Value, json};

use crate::rig::{Home, Process, decode, eventually, ffmpeg};

const LOUD_TONE: &str = "-f lavfi -i aevalsrc=sin(2*PI*330*t):d=3";
const CARD: &str = "-f lavfi -i testsrc2=s=320x180:r=10:d=3";

/// Makes a scratch file with FFmpeg.
pub fn make(home: &Home, name: &str, recipe: &str) -> String {
    let path = home.path(name);
    assert!(Process::spawn(ffmpeg(recipe).arg(&path)).wait().success());
    path.to_str().unwrap().into()
}

fn state(home: &Home) -> Value {
    home.api().get("/api/soothe").unwrap()
}

fn library(home: &Home) -> (String, usize) {
    let files = std::fs::read_dir(home.store().library_dir()).unwrap().count();
    (home.run(&["soothe", "list", "--json"]), files)
}

fn cut(path: &str) -> String {
    let (bytes, cut) = (std::fs::read(path).unwrap(), format!("{path}.cut"));
    std::fs::write(&cut, &bytes[..bytes.len() / 2]).unwrap();
    cut
}

#[test]
fn a_file_that_is_too_large_damaged_or_not_media_is_named_and_leaves_the_library_untouched() {
    let home = Home::new().config("soothe.max_file_mb = 1");
    let good = [
        ("music", make(&home, "tone.mp3", LOUD_TONE)),
        ("music", make(&home, "tone.wav", LOUD_TONE)),
        ("picture", make(&home, "card.png", &format!("{CARD} -frames:v 1"))),
        ("picture", make(&home, "card.jpg", &format!("{CARD} -frames:v 1"))),
        (
            "video",
            make(
                &home,
                "card.mp4",
                &format!("{CARD} {LOUD_TONE} -preset ultrafast -movflags faststart"),
            ),
        ),
        ("video", make(&home, "card.mkv", &format!("{CARD} -preset ultrafast"))),
    ];
    for (kind, file) in &good {
        assert_eq!(home.json(&["soothe", "add", file])["kind"], *kind);
    }
    // With a quiet start and no stated length, FFmpeg guesses that this is far longer than it is.
    let varying =
        make(&home, "varying.mp3", "-f lavfi -i anoisesrc=d=4,adelay=6000 -q:a 2 -write_xing 0");
    assert_eq!(home.json(&["soothe", "add", &varying])["seconds"].as_f64().unwrap().round(), 10.0);
    let before = library(&home);
    assert_eq!(home.json(&["soothe", "add", &good[0].1])["id"], 1);

    let text = |name: &str, text: &str| {
        std::fs::write(home.path(name), text).unwrap();
        home.path(name).to_str().unwrap().to_owned()
    };
    let mut bad = vec![
        (text("notes.mp3", "Walk at six.\n"), "not a picture, sound or video"),
        (text("empty.jpg", ""), "the file is empty"),
        (text("large.mp4", &"x".repeat(2 << 20)), "over 1 MB"),
        (make(&home, "silence.wav", "-f lavfi -i anullsrc=d=1"), "only silence"),
    ];
    bad.extend(good.iter().map(|(_, file)| (cut(file), "damaged")));
    for (file, cause) in bad {
        let error = home.fails(&["soothe", "add", &file]);
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(library(&home), before);
}

#[test]
fn an_item_played_by_hand_reaches_the_screen_under_the_cap_and_ends_by_itself() {
    let home = Home::new().config("soothe.volume = 0.2").start();
    assert!(home.fails(&["soothe", "play"]).contains("there is no camera"));
    let screen = home.camera("hall").screen_url;
    let clicks = "-f lavfi -i aevalsrc=sin(2*PI*330*t)*lt(mod(t\\,1)\\,0.02):d=40";
    let video = make(
        &home,
        "card.mp4",
        &format!("-f lavfi -i testsrc2=s=160x90:r=5:d=40 {clicks} -preset ultrafast"),
    );
    home.run(&["soothe", "add", &video, &make(&home, "tone.wav", LOUD_TONE)]);

    home.run(&["soothe", "play", "1"]);
    let shown = decode(&screen, 3.0);
    assert!(shown.lit_pictures() > 0 && (0.1..0.23).contains(&shown.peak()), "{}", shown.peak());
    home.run(&["soothe", "off"]);
    assert_eq!([&state(&home)["playing"], &state(&home)["enabled"]], [&Value::Null, &json!(false)]);

    home.run(&["soothe", "play", "2"]);
    eventually("it ends", || state(&home)["recent"][0]["item"] == 2);
    let recent = &state(&home)["recent"];
    assert_eq!([&recent[0]["ending"], &recent[1]["ending"]], ["finished", "stopped"]);
    assert_eq!(recent[0]["settled"], Value::Null);

    let file = home.store().soothing_item(2).unwrap().path.unwrap();
    home.run(&["soothe", "remove", "2"]);
    assert!(!Path::exists(&file) && home.fails(&["soothe", "play", "2"]).contains("no item 2"));
}
