//! The `[soothe]` section.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::duration;

/// Any shorter, and a dog would be started on and dropped over and over.
const MIN_LENGTH: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Soothe {
    /// The highest peak, as a share of full scale.
    pub volume: f32,
    #[serde(with = "duration")]
    pub length: Duration,
    #[serde(with = "duration")]
    pub rest: Duration,
    /// Zero for never.
    pub compare_every: u16,
    pub max_file_mb: u32,
    pub max_library_mb: u32,
}

impl Default for Soothe {
    fn default() -> Self {
        Self {
            volume: 0.3,
            length: Duration::from_mins(5),
            rest: Duration::from_mins(5),
            compare_every: 5,
            max_file_mb: 200,
            max_library_mb: 2000,
        }
    }
}

impl Soothe {
    pub(super) fn check(&self) -> Result<()> {
        let Self { volume, length, compare_every, .. } = *self;
        ensure!(
            (0.0..=1.0).contains(&volume),
            "[soothe] volume is {volume}, but must be from 0 to 1"
        );
        ensure!(length >= MIN_LENGTH, "[soothe] length must be 5 seconds or more");
        ensure!(
            compare_every != 1,
            "[soothe] compare_every = 1 would never play anything: 0 means never compare"
        );
        Ok(())
    }
}
