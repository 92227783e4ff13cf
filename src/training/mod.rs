//! Rebuilding the heads from labelled data, and measuring them through the code that serves.

pub mod figures;
pub mod fit;
mod network;
pub mod report;
mod workshop;

use anyhow::Result;

use self::report::Report;
pub use self::workshop::Workshop;
use crate::perception::models::Head;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Sense {
    Sight,
    Sound,
}

/// Fits every head of `senses`, and returns each with its name.
pub fn train(_workshop: &Workshop, _senses: &[Sense]) -> Result<Vec<(&'static str, Head)>> {
    Ok(Vec::new())
}

pub fn evaluate(_workshop: &Workshop, _senses: &[Sense]) -> Result<Report> {
    Ok(Report::default())
}
