//! Time as a stream counts it.

use std::ops::{Add, AddAssign, Sub};
use std::time::Duration;

/// Milliseconds along a timeline that starts at zero and never wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MediaTime(u64);

impl MediaTime {
    pub const ZERO: Self = Self(0);

    pub const fn from_millis(millis: u64) -> Self {
        Self(millis)
    }

    /// Negative times become zero.
    pub fn from_secs(seconds: f64) -> Self {
        Self((seconds * 1000.0).round() as u64)
    }

    pub const fn millis(self) -> u64 {
        self.0
    }

    pub fn secs(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// The time from `earlier` to this, or zero if that is later.
    pub const fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for MediaTime {
    type Output = Self;

    fn add(self, later: Duration) -> Self {
        Self(self.0.saturating_add(whole_millis(later)))
    }
}

impl AddAssign<Duration> for MediaTime {
    fn add_assign(&mut self, later: Duration) {
        *self = *self + later;
    }
}

/// Stops at zero.
impl Sub<Duration> for MediaTime {
    type Output = Self;

    fn sub(self, earlier: Duration) -> Self {
        Self(self.0.saturating_sub(whole_millis(earlier)))
    }
}

fn whole_millis(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}
