//! Measuring the health score: against the paper's vets, on simulated dogs, and on collar recordings.

mod motion;
mod paper;
mod simulation;

use std::path::Path;

use anyhow::Result;

use super::report::Report;

/// `dogs` are simulated of each kind. `data` is a folder with the recordings in its `collar`.
pub fn evaluate(dogs: usize, data: Option<&Path>) -> Result<Report> {
    let mut report = Report::default();
    report.add(paper::agreement());
    report.rows.extend(simulation::evaluate(dogs));
    if let Some(data) = data {
        motion::evaluate(&data.join("collar"), &mut report)?;
    }
    Ok(report)
}
