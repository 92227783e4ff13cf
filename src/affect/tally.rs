//! How long something has held within a sliding window.

use std::collections::VecDeque;
use std::time::Duration;

use crate::media::MediaTime;

pub struct Tally {
    window: Duration,
    entries: VecDeque<(MediaTime, Duration)>,
    total: Duration,
}

impl Tally {
    pub fn over(window: Duration) -> Self {
        Self { window, entries: VecDeque::new(), total: Duration::ZERO }
    }

    /// Adds `length`, and forgets what has left the window that ends at `now`.
    pub fn add(&mut self, now: MediaTime, length: Duration) {
        if !length.is_zero() {
            self.entries.push_back((now, length));
            self.total += length;
        }
        while let Some(&(at, length)) = self.entries.front()
            && now.since(at) >= self.window
        {
            self.entries.pop_front();
            self.total -= length;
        }
    }

    /// Counts the step that ends at `now` if `held`.
    pub fn mark(&mut self, now: MediaTime, held: bool) {
        self.add(now, if held { super::STEP } else { Duration::ZERO });
    }

    pub fn total(&self) -> Duration {
        self.total
    }

    /// The share of the window.
    pub fn share(&self) -> f32 {
        self.total.div_duration_f32(self.window).min(1.0)
    }

    /// The share of the time that `whole` counted, or zero if that is none.
    pub fn share_of(&self, whole: &Self) -> f32 {
        if whole.total.is_zero() { 0.0 } else { self.total.div_duration_f32(whole.total) }
    }
}
