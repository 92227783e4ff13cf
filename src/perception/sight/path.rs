//! Where a dog has lately been: its speed, and whether it paces.

use std::collections::VecDeque;
use std::time::Duration;

use crate::media::MediaTime;

/// Long enough for a slow dog to cross a room four times.
const REMEMBERED: Duration = Duration::from_secs(45);
/// Speed is taken over this long, since a single step is mostly the error in placing the dog.
const STRIDE: Duration = Duration::from_secs(1);
/// Turns that make pacing. Going to the bowl and back, and off again, is two.
const TURNS: usize = 3;
/// The shortest leg that counts, in body lengths: less is shuffling on the spot.
const MIN_LEG: f32 = 0.8;
/// Pacing has ended when the dog has gone nowhere for this long.
const PAUSE: Duration = Duration::from_secs(6);

#[derive(Default)]
pub(super) struct Path {
    /// In pixels, oldest first.
    points: VecDeque<(MediaTime, [f32; 2])>,
}

impl Path {
    pub fn extend(&mut self, now: MediaTime, point: [f32; 2]) {
        self.points.push_back((now, point));
        while self.points.front().is_some_and(|(then, _)| now.since(*then) > REMEMBERED) {
            self.points.pop_front();
        }
    }

    /// In pixels a second along the way, so that a turn does not count as a stop.
    pub fn speed(&self) -> f32 {
        let (mut distance, mut time) = (0.0, Duration::ZERO);
        let backwards = self.points.iter().rev();
        for (&(now, [x, y]), &(then, [x0, y0])) in backwards.clone().zip(backwards.skip(1)) {
            distance += (x - x0).hypot(y - y0);
            time += now.since(then);
            if time >= STRIDE {
                break;
            }
        }
        distance / time.as_secs_f32().max(f32::EPSILON)
    }

    /// Whether a dog `body` pixels long is walking to and fro over the same ground.
    pub fn is_pacing(&self, body: f32) -> bool {
        (0..2).any(|axis| {
            let leg = (self.range(axis, REMEMBERED) / 2.0).max(MIN_LEG * body);
            self.range(axis, PAUSE) >= MIN_LEG * body / 2.0 && self.legs(axis, leg) > TURNS
        })
    }

    /// How far apart along `axis` the points of the last `span` lie.
    fn range(&self, axis: usize, span: Duration) -> f32 {
        let now = self.points.back().map_or(MediaTime::ZERO, |last| last.0);
        let recent = self
            .points
            .iter()
            .filter(|(then, _)| now.since(*then) <= span)
            .map(|(_, point)| point[axis]);
        recent.clone().fold(f32::MIN, f32::max) - recent.fold(f32::MAX, f32::min)
    }

    /// Stretches of at least `length` along `axis`, each in the opposite direction to the last.
    fn legs(&self, axis: usize, length: f32) -> usize {
        let (mut low, mut high, mut rising, mut legs) = (f32::MAX, f32::MIN, None, 0);
        for at in self.points.iter().map(|(_, point)| point[axis]) {
            (low, high) = (low.min(at), high.max(at));
            let rose = rising != Some(true) && at - low >= length;
            if rose || (rising != Some(false) && high - at >= length) {
                (low, high, rising, legs) = (at, at, Some(rose), legs + 1);
            }
        }
        legs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: f32 = 100.0;

    fn walk(seconds: u32, x: impl Fn(f32) -> f32) -> Path {
        let mut path = Path::default();
        for t in (0..seconds * 4).map(|sample| sample as f32 / 4.0) {
            path.extend(MediaTime::from_secs(t.into()), [x(t), 500.0]);
        }
        path
    }

    fn to_and_fro(t: f32) -> f32 {
        (t * 80.0 % 800.0 - 400.0).abs()
    }

    #[test]
    fn to_and_fro_is_pacing_until_the_dog_stops() {
        assert!(walk(25, to_and_fro).is_pacing(BODY));
        assert!(!walk(35, |t| to_and_fro(t.min(25.0))).is_pacing(BODY));
    }

    #[test]
    fn crossing_the_room_or_shuffling_is_not_pacing() {
        assert!(!walk(10, to_and_fro).is_pacing(BODY));
        assert!(!walk(40, |t| 30.0 * t.sin()).is_pacing(BODY));
    }

    #[test]
    fn speed_is_in_pixels_a_second_through_a_turn() {
        assert!((walk(4, |t| 80.0 * (t - 3.25).abs()).speed() - 80.0).abs() < 0.1);
    }
}
