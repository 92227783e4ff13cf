//! Rest and activity from a collar's raw accelerometer. It claims no scratching or licking, for
//! which there is no public data.

use std::io::Read;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use crate::store::health::Motion;

/// Samples a second, unless told otherwise.
pub const RATE: u32 = 50;
/// Slower sampling misses a stride, and no collar is faster.
const RATES: std::ops::RangeInclusive<u32> = 10..=1000;
/// Long enough for a few strides.
pub const WINDOW_SECONDS: u32 = 2;
/// A window is active from this [`agitation`] up. It is the best threshold on the first 60% of each
/// recording that `barkline health eval` reads, which scores it on the rest.
pub const ACTIVE: f32 = 0.064;

/// The length of an acceleration, which does not depend on how the collar sits.
pub fn magnitude([x, y, z]: [f32; 3]) -> f32 {
    (x * x + y * y + z * z).sqrt()
}

/// The magnitudes of a CSV file with the columns `ax`, `ay` and `az`, in any unit, with gravity in.
pub fn read(file: impl Read) -> Result<Vec<f32>> {
    let mut table = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(file);
    let header = table.headers()?;
    let column = |name: &str| {
        let found = header.iter().position(|title| title.eq_ignore_ascii_case(name));
        found.with_context(|| {
            format!("the first line must name the columns ax, ay and az: {name} is missing")
        })
    };
    let columns = [column("ax")?, column("ay")?, column("az")?];
    let sample = |row: csv::Result<csv::StringRecord>| {
        let (row, mut axes) = (row?, [0.0; 3]);
        for (axis, column) in axes.iter_mut().zip(columns) {
            let value = row[column].parse().ok().filter(|value: &f32| value.is_finite());
            *axis = value.with_context(|| {
                let line = row.position().map_or(0, csv::Position::line);
                format!("line {line}: {:?} is not a number", &row[column])
            })?;
        }
        Ok(magnitude(axes))
    };
    table.records().map(sample).collect()
}

/// How much the magnitude varies, as a share of its mean, so that the unit does not matter.
/// `None` for a sensor that is stuck or silent: even a sleeping dog breathes.
pub fn agitation(window: &[f32]) -> Option<f32> {
    let count = window.len() as f32;
    let mean = window.iter().sum::<f32>() / count;
    let variance = window.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
    let alive = window.iter().any(|value| *value != window[0]);
    Some(variance.sqrt() / mean).filter(|agitation| alive && agitation.is_finite())
}

/// A recording, minute by minute.
pub struct Recording {
    pub minutes: Vec<Motion>,
    length: Duration,
}

impl Recording {
    pub fn new(magnitudes: &[f32], rate: u32) -> Result<Self> {
        ensure!(
            RATES.contains(&rate),
            "the rate must be from {} to {} Hz",
            RATES.start(),
            RATES.end()
        );
        let window = (rate * WINDOW_SECONDS) as usize;
        ensure!(magnitudes.len() >= window, "there are under {WINDOW_SECONDS} seconds of samples");
        let minute = |samples: &[f32]| {
            let mut motion = Motion::default();
            for agitation in samples.chunks_exact(window).filter_map(agitation) {
                let doing =
                    if agitation < ACTIVE { &mut motion.resting } else { &mut motion.active };
                *doing += WINDOW_SECONDS;
            }
            motion
        };
        Ok(Self {
            minutes: magnitudes.chunks(rate as usize * 60).map(minute).collect(),
            length: Duration::from_millis((magnitudes.len() as u64 * 1000).div_ceil(rate.into())),
        })
    }

    pub fn total(&self) -> Motion {
        Motion {
            resting: self.minutes.iter().map(|minute| minute.resting).sum(),
            active: self.minutes.iter().map(|minute| minute.active).sum(),
        }
    }

    /// The time that it fills if it began at `start`, which must have passed.
    pub fn span(&self, start: Timestamp, now: Timestamp) -> Result<Range<Timestamp>> {
        ensure!(start <= now, "the start, {start}, is in the future");
        Ok(start..start.checked_add(self.length)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swaying(seconds: usize, gravity: f32, share: f32) -> impl Iterator<Item = f32> {
        (0..seconds * 50).map(move |at| gravity * (1.0 + share * (at as f32 / 4.0).sin()))
    }

    #[test]
    fn any_unit_reads_the_same_and_a_stuck_sensor_is_not_rest() {
        for gravity in [1.0, 9.81, 16384.0] {
            let parts = [(70, 0.01), (20, 0.4), (30, 0.0)];
            let samples: Vec<_> = parts
                .iter()
                .flat_map(|(seconds, share)| swaying(*seconds, gravity, *share))
                .collect();
            let recording = Recording::new(&samples, 50).unwrap();
            assert_eq!(recording.total(), Motion { resting: 70, active: 20 });
            assert_eq!(recording.minutes[0], Motion { resting: 60, active: 0 });
        }
    }

    #[test]
    fn a_bad_sample_is_named_with_its_line() {
        assert_eq!(read("t,AZ,ax,ay\n0, 4,3,0\n".as_bytes()).unwrap(), [5.0]);
        let error = read("ax,ay,az\n0,0,1\n0,x,1\n".as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "line 3: \"x\" is not a number");
    }
}
