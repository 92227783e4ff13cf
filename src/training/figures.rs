//! The committed figures, `models/figures.toml`, that a change must not fall below.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::report::{Report, Row};

/// Another processor rounds differently, which flips a few borderline cases. So a figure may slip
/// by this share of its 95% interval's width, about one standard error, without failing.
const SLACK: f64 = 0.25;

type Figures = BTreeMap<String, f64>;

/// Writes the report's figures to `path`, keeping any others that are there.
pub fn record(report: &Report, path: &Path) -> Result<()> {
    let mut figures = if path.exists() { read(path)? } else { Figures::new() };
    figures
        .extend(report.rows.iter().map(|row| (row.key.clone(), (row.value * 1e4).round() / 1e4)));
    let text = format!("# Written by `barkline eval --record`.\n{}", toml::to_string(&figures)?);
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Fails, naming each, if any of the report's figures is worse than the one in `path` or not there.
pub fn check(report: &Report, path: &Path) -> Result<()> {
    let figures = read(path)?;
    let fault = |row: &Row| match figures.get(&row.key) {
        None => Some(format!("{} is not recorded", row.key)),
        Some(&before) => {
            (row.shortfall(before) > SLACK * (row.interval.1 - row.interval.0)).then(|| {
                format!("{} went from {} to {}", row.key, row.show(before), row.show(row.value))
            })
        }
    };
    let faults: Vec<String> = report.rows.iter().filter_map(fault).collect();
    ensure!(faults.is_empty(), "against {}: {}", path.display(), faults.join("; "));
    Ok(())
}

fn read(path: &Path) -> Result<Figures> {
    let read = || anyhow::Ok(toml::from_str(&std::fs::read_to_string(path)?)?);
    read().with_context(|| format!("cannot read the figures in {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(caught: usize, false_bouts: usize) -> Report {
        let rows = vec![
            Row::share("caught", "", caught, 100),
            Row::per_hour("false", "", false_bouts, 3.0),
        ];
        Report { rows, matrices: Vec::new() }
    }

    #[test]
    fn a_fall_fails_and_a_borderline_case_does_not() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("figures.toml");
        record(&report(90, 3), &path).unwrap();
        check(&report(89, 4), &path).unwrap();
        check(&report(99, 0), &path).unwrap();
        let error = check(&report(85, 9), &path).unwrap_err().to_string();
        assert!(error.ends_with("caught went from 90.0% to 85.0%; false went from 1.0/h to 3.0/h"));
    }
}
