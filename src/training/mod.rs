//! Rebuilding the heads from labelled data, and measuring them through the code that serves.

pub mod corrections;
mod days;
pub mod figures;
pub mod fit;
mod network;
pub mod refit;
pub mod report;
mod sight;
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
    if senses.contains(&Sense::Sight) {
        sight::evaluate(workshop, &mut report)?;
    }
    if senses.contains(&Sense::Sight) && senses.contains(&Sense::Sound) {
        days::evaluate(workshop, &mut report)?;
    }
    Ok(report)
}
