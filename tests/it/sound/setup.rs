//! `barkline setup` with an empty cache, against a stand-in for the hub.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use barkline::perception::Senses;

use super::library;
use crate::rig::{Home, Process};

/// A home with a cache of its own, a models folder that holds the runtime, and a hub that gives
/// every request the same `answer`.
fn home(answer: &'static str) -> Home {
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::new().env("HF_ENDPOINT", &format!("http://{}", hub.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut client in hub.incoming().flatten() {
            BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
            client.write_all(answer.as_bytes()).unwrap();
        }
    });
    let (folder, cache) = (home.path("models"), home.path("cache"));
    std::fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(
        fetched("onnxruntime", "libonnxruntime.so"),
        folder.join("libonnxruntime.so"),
    )
    .unwrap();
    home.config(&format!("[models]\nfolder = {folder:?}\ncache = {cache:?}"))
}

/// A file in the user's real cache.
fn fetched(folder: &str, file: &str) -> PathBuf {
    let library = library();
    Senses::load(&library).unwrap();
    find(library.cache_dir(), folder, file)
}

fn find(cache: &Path, folder: &str, file: &str) -> PathBuf {
    let mut folders = cache.read_dir().unwrap().flatten();
    folders
        .find(|it| it.file_name().to_string_lossy().starts_with(folder))
        .unwrap()
        .path()
        .join(file)
}

/// Lays out the publisher's file for `backbone`, as far as barkline reads it.
fn supply(home: &Home, backbone: &str, model: &str) {
    let manifest: toml::Table = include_str!("../../../models/manifest.toml").parse().unwrap();
    let start = manifest[backbone]["weights"]["range"][0].as_integer().unwrap();
    std::fs::create_dir(home.path(&format!("models/{model}"))).unwrap();
    let mut file = File::create(home.path(&format!("models/{model}/model.safetensors"))).unwrap();
    file.seek(SeekFrom::Current(start)).unwrap();
    std::io::copy(&mut File::open(fetched(model, "weights.bin")).unwrap(), &mut file).unwrap();
}

const NOT_FOUND: &str = "HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n";

#[track_caller]
fn assert_says(message: &str, phrases: &[&str]) {
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[test]
fn weights_that_cannot_be_had_are_named_with_the_cause() {
    let message = home(NOT_FOUND).fails(&["setup"]);
    assert_says(&message, &["weights.bin is missing", "facebook/dinov2-small", "404", "--models"]);

    let cut = "HTTP/1.1 206 Partial Content\r\ncontent-length: 4\r\n\r\nwoof";
    assert_says(&home(cut).fails(&["setup"]), &["cut short: 4 of"]);
}

#[test]
fn a_folder_serves_several_setups_at_once_and_later_damage_is_named() {
    let home = home(NOT_FOUND);
    supply(&home, "sight", "dinov2-small");
    supply(&home, "sound", "whisper-tiny");
    let mut setups = [(); 3].map(|()| Process::spawn(&mut home.command(&["setup"])));
    assert!(setups.iter_mut().all(|setup| setup.wait().success()));
    let said: String = setups.iter().map(Process::output).collect();
    assert_eq!(said.matches("optimising the sound model").count(), 1, "{said}");

    let weights = find(&home.path("cache"), "whisper-tiny", "weights.bin");
    let damage = || File::options().write(true).open(&weights).unwrap().write_all(b"woof").unwrap();
    damage();
    let repaired = home.try_run(&["setup"]);
    assert!(repaired.status.success());
    assert_says(&String::from_utf8_lossy(&repaired.stderr), &["is damaged", "replacing it"]);

    damage();
    std::fs::remove_dir_all(home.path("models/whisper-tiny")).unwrap();
    assert_says(
        &home.with_analysis().fails(&["serve"]),
        &["weights.bin is damaged", "openai/whisper-tiny"],
    );
}

#[test]
fn a_users_own_files_are_used_and_their_faults_named() {
    let home = Home::new();
    let folder = home.path("models");
    let setup = ["setup", "--models", folder.to_str().unwrap()];
    assert_says(&home.fails(&setup), &["models folder", "does not exist"]);

    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("sound-voice.head"), "woof").unwrap();
    assert_says(&home.fails(&setup), &["sound-voice.head is damaged"]);

    std::fs::write(
        folder.join("sound-voice.head"),
        include_bytes!("../../../models/sound-dog.head"),
    )
    .unwrap();
    assert_says(&home.fails(&setup), &["sound-voice.head tells", "growl"]);
}
