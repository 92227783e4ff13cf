//! Hearing, the models' set-up, and learning from corrections.

mod corrections;
mod ears;
mod setup;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use barkline::codec::File;
use barkline::config::models::Models;
use barkline::perception::Hearing;
use barkline::perception::hearing::{Ears, HearingModel};
use barkline::perception::models::Library;
use barkline::stage::stock;

use crate::rig::ffmpeg;

fn library() -> Library {
    Library::open(&Models::default()).unwrap()
}

/// One of the staging sounds, none of which the heads were trained on.
fn stock(name: &str) -> PathBuf {
    stock::path(library().cache_dir(), name).unwrap().unwrap()
}

/// Encodes `sound` as a phone would, after an FFmpeg `filter`.
fn to_aac(sound: &Path, filter: &str, to: &Path) {
    let mut command = ffmpeg("-i");
    command.arg(sound).args([
        "-filter_complex",
        filter,
        "-ar",
        "44100",
        "-c:a",
        "aac",
        "-b:a",
        "64k",
    ]);
    assert!(command.arg(to).status().unwrap().success());
}

fn hear(file: &Path, library: &Library, attentive: bool) -> Vec<Hearing> {
    let mut ears = Ears::new(Arc::new(HearingModel::load(library).unwrap()));
    ears.set_attentive(attentive);
    let units = File::open(file).unwrap();
    let mut hearings: Vec<_> = units.flat_map(|unit| ears.push(&unit.unwrap()).unwrap()).collect();
    hearings.extend(ears.finish());
    hearings
}
