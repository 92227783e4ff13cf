//! A rate limit that allows a burst.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    burst: u32,
    refill: Duration,
    /// When all that has been spent will have been earned back.
    full_at: Option<Instant>,
}

impl Allowance {
    /// Allows `burst` at once, and then one for each `refill`.
    pub const fn new(burst: u32, refill: Duration) -> Self {
        Self { burst, refill, full_at: None }
    }

    pub fn take(&mut self, now: Instant) -> bool {
        let full_at = self.full_at.map_or(now, |at| at.max(now)) + self.refill;
        let allowed = full_at <= now + self.refill * self.burst;
        if allowed {
            self.full_at = Some(full_at);
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_for_each_refill() {
        let (mut allowance, start) = (Allowance::new(3, Duration::from_secs(10)), Instant::now());
        let passed =
            [0, 0, 0, 0, 9, 10, 10].map(|at| allowance.take(start + Duration::from_secs(at)));
        assert_eq!(passed, [true, true, true, false, false, true, false]);
    }
}
