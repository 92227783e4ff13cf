//! Rebuilding the heads from labelled data, and measuring them through the code that serves.

mod algebra;
mod basis;
mod chance;
pub mod corrections;
mod days;
pub mod figures;
pub mod fit;
mod fused;
pub mod health;
mod network;
pub mod refit;
pub mod report;
mod sight;
pub mod soothing;
mod sound;
mod workshop;

use anyhow::Result;

use self::report::Report;
pub use self::workshop::Workshop;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Sense {
    Sight,
    Sound,
}

/// Fits every head of `senses`, and returns the name and content of each file.
pub fn train(workshop: &Workshop, senses: &[Sense]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    if senses.contains(&Sense::Sight) {
        files.extend(sight::train(workshop)?);
    }
    if senses.contains(&Sense::Sound) {
        files.extend(sound::train(workshop)?);
    }
    Ok(files)
}

pub fn evaluate(workshop: &Workshop, senses: &[Sense]) -> Result<Report> {
    let mut report = Report::default();
    let looks = senses
        .contains(&Sense::Sight)
        .then(|| sight::evaluate(workshop, &mut report))
        .transpose()?;
    let calls = senses
        .contains(&Sense::Sound)
        .then(|| sound::evaluate(workshop, &mut report))
        .transpose()?;
    if let (Some(looks), Some(calls)) = (looks, calls) {
        fused::evaluate(&looks, &calls, &mut report);
        days::evaluate(workshop, &mut report)?;
    }
    Ok(report)
}
