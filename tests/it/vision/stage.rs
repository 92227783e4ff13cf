//! `barkline stage`, checked with ffmpeg.

use serde_json::{Value, json};

use crate::rig::{Home, decode};

const SCRIPT: &str = "
    seconds = 3
    size = [320, 180]
    fps = 5
    actors = [{ acts = [{ at = 1, does = 'pace' }] }, { picture = 'man', acts = [{ at = 2, does = 'away' }] }]
    sounds = [{ clip = 'howl', at = 2 }]
";

/// Stages `script` as `out` in the home's folder, and returns the file's path.
fn stage(home: &Home, script: &str, out: &str, options: &[&str]) -> String {
    let [path, out] = ["scene.toml", out].map(|name| home.path(name).display().to_string());
    std::fs::write(&path, script).unwrap();
    home.run(&[&["stage", &path, &out], options].concat());
    out
}

#[test]
fn a_scene_plays_in_ffmpeg_and_agrees_with_its_truth() {
    let home = Home::new();
    let truth = home.path("truth.jsonl");
    let decoded =
        decode(&stage(&home, SCRIPT, "scene.mp4", &["--truth", truth.to_str().unwrap()]), 3.0);
    assert!(decoded.lit_pictures() >= 15);
    let (quiet, howling) = decoded.sound.split_at(decoded.sound.len() * 6 / 10);
    assert!(
        quiet.iter().all(|sample| sample.abs() < 0.02)
            && howling.iter().any(|sample| sample.abs() > 0.1)
    );

    let truth = std::fs::read_to_string(truth).unwrap();
    let summary = |line: &str| {
        let second: Value = serde_json::from_str(line).unwrap();
        json!([second["actors"][0]["does"], second["actors"][1]["is"], second["sounds"]])
    };
    let expected =
        json!([["rest", "person", []], ["pace", "person", []], ["pace", null, ["howl"]]]);
    assert_eq!(truth.lines().map(summary).collect::<Value>(), expected);
}

#[test]
fn the_seed_alone_decides_the_file() {
    let home = Home::new();
    let bytes = |seed: u32| {
        std::fs::read(stage(&home, &format!("seed = {seed}\n{SCRIPT}"), "scene.flv", &[])).unwrap()
    };
    let first = bytes(1);
    assert!(first == bytes(1) && first != bytes(2));
}

#[test]
fn a_dog_is_cut_out_of_a_photo_and_a_photo_without_one_is_refused() {
    let home = Home::new();
    stage(
        &home,
        "size = [480, 360]\nroom = 'hall'\nactors = [{ picture = 'dingo', height = 0.4 }]",
        "photo.jpg",
        &[],
    );
    let truth = home.path("truth.jsonl");
    let script = "seconds = 1\nsize = [360, 360]\nactors = [{ picture = 'photo.jpg', height = 0.5, x = 0.5 }]";
    stage(&home, script, "moved.jpg", &["--truth", truth.to_str().unwrap()]);
    let truth: Value = serde_json::from_str(&std::fs::read_to_string(truth).unwrap()).unwrap();
    let edge = |name: &str| truth["actors"][0]["area"][name].as_f64().unwrap();
    // The dingo is a little longer than it is high, and the whole photo would be 4 to 3.
    assert!((0.9..1.25).contains(&((edge("x1") - edge("x0")) / 0.5)), "{truth}");

    std::fs::write(home.path("scene.toml"), "actors = [{ picture = 'kitchen' }]").unwrap();
    let error = home.fails(&[
        "stage",
        home.path("scene.toml").to_str().unwrap(),
        home.path("no.jpg").to_str().unwrap(),
    ]);
    assert!(error.contains("kitchen") && error.contains("nothing to cut out"), "{error}");
}

#[test]
fn a_mistake_is_named() {
    let home = Home::new();
    for (script, out, cause) in [
        ("room = 'attic'", "a.mp4", "none of husky"),
        ("fsp = 3", "a.mp4", "fsp"),
        ("", "a.avi", ".flv"),
    ] {
        std::fs::write(home.path("scene.toml"), script).unwrap();
        let error = home.fails(&[
            "stage",
            home.path("scene.toml").to_str().unwrap(),
            home.path(out).to_str().unwrap(),
        ]);
        assert!(error.contains(cause), "{error}");
    }
}
