//! Drops pictures to bring a source down to a call's frame rate.

use std::time::Duration;

use crate::media::MediaTime;

pub const FPS: u32 = 15;

#[derive(Default)]
pub struct Thinner {
    next: MediaTime,
}

impl Thinner {
    pub fn keeps(&mut self, time: MediaTime) -> bool {
        let interval = Duration::from_secs(1) / FPS;
        // A little early is on time, or rounding would halve a source that has the same rate.
        // Far too early is a timeline that has started again.
        let early = self.next.since(time);
        let keep = early < interval / 4 || early > 2 * interval;
        if keep {
            self.next = self.next.clamp(time - interval / 2, time + interval / 4) + interval;
        }
        keep
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faster_sources_come_down_to_fifteen_and_slower_ones_are_kept_whole() {
        let kept = [5, 15, 24, 30, 60].map(|fps| {
            let mut thinner = Thinner::default();
            let times = (0..20 * fps).map(|frame| MediaTime::from_millis(frame * 1000 / fps));
            times.filter(|time| thinner.keeps(*time)).count() / 20
        });
        assert_eq!(kept, [5, 15, 15, 15, 15]);
    }
}
