//! Rebuilding the heads from labelled data, and measuring them through the code that serves.

pub mod figures;
pub mod fit;
mod network;
pub mod report;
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
pub fn train(_workshop: &Workshop, _senses: &[Sense]) -> Result<Vec<(String, Vec<u8>)>> {
    Ok(Vec::new())
}

pub fn evaluate(_workshop: &Workshop, _senses: &[Sense]) -> Result<Report> {
    Ok(Report::default())
}
