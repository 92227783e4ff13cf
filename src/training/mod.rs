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
pub enum Part {
    Sight,
    Sound,
    /// The mood rules, which are measured but not trained
    Rules,
}

/// Fits every head of `parts`, and returns the name and content of each file.
pub fn train(workshop: &Workshop, parts: &[Part]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    if parts.contains(&Part::Sight) {
        files.extend(sight::train(workshop)?);
    }
    if parts.contains(&Part::Sound) {
        files.extend(sound::train(workshop)?);
    }
    Ok(files)
}

pub fn evaluate(workshop: &Workshop, parts: &[Part]) -> Result<Report> {
    let mut report = Report::default();
    let looks =
        parts.contains(&Part::Sight).then(|| sight::evaluate(workshop, &mut report)).transpose()?;
    let calls =
        parts.contains(&Part::Sound).then(|| sound::evaluate(workshop, &mut report)).transpose()?;
    if let (Some(looks), Some(calls)) = (looks, calls) {
        fused::evaluate(&looks, &calls, &mut report);
    }
    if parts.contains(&Part::Rules) {
        days::evaluate(workshop, &mut report)?;
    }
    Ok(report)
}
