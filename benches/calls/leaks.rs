//! How much of each kind of recorded sound the guard lets out, with the real hearing model.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use barkline::codec::{AudioEncoder, Sound, Unpacker, read_sound};
use barkline::friends::guard::{Guard, Piece};
use barkline::media::{AudioCodec, MediaTime};
use barkline::perception::hearing::{Ears, HearingModel, RATE};
use barkline::perception::models::Library;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;

const LABELS: [&str; 5] = ["speech", "howl", "whine", "growl", "bark"];

/// Of the room's hiss before and after each clip, and of the clip at most.
const PAD: usize = 3 * RATE as usize;
const LONGEST: usize = 6 * RATE as usize;
const HISS: f32 = 0.001;

const PIECE_MS: u64 = 20;
/// What analysis takes on an idle machine, with a margin.
const VERDICT_DELAY: Duration = Duration::from_millis(150);

/// A clip of which more of the energy than this leaves counts as heard.
const HEARD: f32 = 0.01;

#[derive(Deserialize)]
struct Row {
    path: String,
    label: String,
    split: String,
}

/// `folder` is the one that `barkline eval` takes. Only its held-out clips are used.
pub fn report(folder: &Path) -> Result<()> {
    let model = Arc::new(HearingModel::load(&Library::open(&Default::default())?)?);
    let mut table =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("sounds.tsv"))?;
    let rows: Vec<Row> = table.deserialize().collect::<Result<_, _>>()?;
    for label in LABELS {
        let clips = rows.iter().filter(|row| row.label == label && row.split == "dev");
        let shares = clips.map(|row| share_let_out(&model, &folder.join(&row.path)));
        let shares: Vec<f32> = shares.collect::<Result<_>>()?;
        let heard = shares.iter().filter(|share| **share > HEARD).count();
        let mean = 100.0 * shares.iter().sum::<f32>() / shares.len() as f32;
        println!("{label}: {heard} of {} clips heard; {mean:.1}% of the energy left", shares.len());
    }
    Ok(())
}

fn share_let_out(model: &Arc<HearingModel>, file: &Path) -> Result<f32> {
    let mut clip = read_sound(file, RATE)?;
    clip.truncate(LONGEST);
    let mut random = StdRng::seed_from_u64(1);
    let mut room = [&[0.0; PAD], &clip[..], &[0.0; PAD]].concat();
    room.iter_mut().for_each(|sample| *sample += random.random_range(-HISS..HISS));

    let (mut ears, mut guard) = (Ears::new(model.clone()), Guard::<()>::new(MediaTime::ZERO));
    ears.set_attentive(true);
    let mut encoder = AudioEncoder::new(AudioCodec::Aac, RATE, 48_000)?;
    let (mut unpacker, start, mut left) = (Unpacker::default(), Instant::now(), Vec::new());
    for (index, samples) in (0..).zip(room.chunks((u64::from(RATE) * PIECE_MS / 1000) as usize)) {
        let time = [index, index + 1].map(|index| MediaTime::from_millis(index * PIECE_MS));
        let now = start + time[1].since(MediaTime::ZERO);
        guard.hold(Piece::Sound { time: time[0]..time[1], samples: samples.to_vec() }, now);
        for packet in encoder.encode(&Sound { time: time[0], samples: samples.to_vec() })? {
            let Some(coded) = unpacker.unpack(&packet) else { continue };
            ears.push(&coded)?.iter().for_each(|hearing| guard.hear(hearing, false));
        }
        // Releasing early is the same to the guard as verdicts that come late.
        while let Some(Piece::Sound { samples, .. }) = guard.release(now + VERDICT_DELAY) {
            left.extend(samples);
        }
    }
    let energy = |samples: &[f32]| samples[PAD..][..clip.len()].iter().map(|s| s * s).sum::<f32>();
    Ok(energy(&left) / energy(&room))
}
