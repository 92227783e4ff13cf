//! Rest against activity on real collar recordings, one file for each thing that a dog did.
//!
//! Neighbouring windows are much alike, so every split is into unbroken stretches of each file.

use std::path::Path;

use anyhow::{Context, Result};

use crate::health::motion::{self, ACTIVE, RATE, WINDOW_SECONDS};
use crate::training::report::{Confusion, Report, Row};

const RECORDINGS: [(&str, bool); 5] = [
    ("lying", false),
    ("sitting", false),
    ("walking", true),
    ("running", true),
    ("climbing", true),
];
const FOLDS: usize = 5;
/// The shipped threshold was fitted on the folds before this one.
const FIRST_HELD_OUT: usize = 3;

struct Window {
    /// Which fifth of its file it is in.
    fold: usize,
    /// `None` is no answer, which counts as a wrong one.
    agitation: Option<f32>,
    active: bool,
}

impl Window {
    fn guess(&self, threshold: f32) -> bool {
        self.agitation.map_or(!self.active, |agitation| agitation >= threshold)
    }
}

pub fn evaluate(folder: &Path, report: &mut Report) -> Result<()> {
    let mut windows = Vec::new();
    for (name, active) in RECORDINGS {
        let path = folder.join(format!("{name}.csv"));
        let read = || motion::read(std::fs::File::open(&path)?);
        let samples = read().with_context(|| format!("cannot read {}", path.display()))?;
        let chunks = samples.chunks_exact((RATE * WINDOW_SECONDS) as usize);
        let count = chunks.len();
        windows.extend(chunks.enumerate().map(|(index, chunk)| Window {
            fold: index * FOLDS / count,
            agitation: motion::agitation(chunk),
            active,
        }));
    }

    let mut held_out = Confusion::new(&["rest", "active"]);
    for window in windows.iter().filter(|window| window.fold >= FIRST_HELD_OUT) {
        held_out.add(window.active.into(), window.guess(ACTIVE).into());
    }
    let title = "Collar motion: rest or active, last 40% of each file";
    let fitted = fit(&windows, |fold| fold < FIRST_HELD_OUT);
    report.add(
        Row::share("health.motion", title, held_out.correct(), held_out.total())
            .reference(&format!("threshold {ACTIVE}; the first 60% give {fitted:.3}")),
    );
    report.matrix(title, held_out);

    let thresholds: [f32; FOLDS] = std::array::from_fn(|out| fit(&windows, |fold| fold != out));
    let right =
        windows.iter().filter(|window| window.guess(thresholds[window.fold]) == window.active);
    let title = "Collar motion: refitted for each of 5 unbroken folds";
    report.add(Row::share("health.motion-folds", title, right.count(), windows.len()));
    Ok(())
}

/// The threshold with the fewest errors on the chosen folds.
fn fit(windows: &[Window], chosen: impl Fn(usize) -> bool) -> f32 {
    let fitted_on = windows.iter().filter(|window| chosen(window.fold));
    let mut known: Vec<_> =
        fitted_on.filter_map(|window| Some((window.agitation?, window.active))).collect();
    known.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Raising the threshold past a window rights a resting one, and wrongs an active one.
    let errors = known.iter().scan(0, |errors, (agitation, active)| {
        *errors += if *active { 1 } else { -1 };
        Some((*errors, *agitation))
    });
    errors.min_by_key(|(errors, _)| *errors).map_or(ACTIVE, |(_, agitation)| agitation)
}
