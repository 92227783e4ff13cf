//! Noticing televisions, so that the dogs and people on them are not taken for the household's.
//!
//! Nothing alive changes a whole rectangle at once, out to its corners, time after time between the
//! same four edges. A screen does so at every cut or pan.

use std::time::Duration;

use super::motion::Change;
use crate::media::{Area, MediaTime};

/// Changes of one rectangle that make it a screen. Fewer could be a cupboard opened and shut.
const CHANGES: u32 = 3;
/// A rectangle that has not changed for this long is forgotten: the set is off, or has been moved.
const MEMORY: Duration = Duration::from_secs(30 * 60);
/// The same for one that is not yet a screen, so that a day's odd changes do not add up.
const SUSPECT_MEMORY: Duration = Duration::from_secs(60);
/// Rectangles remembered, however much a picture flickers.
const MAX_RECTANGLES: usize = 8;

/// The shares of the picture that a screen may cover. A smaller one has no corners to speak of.
const SIZES: std::ops::Range<f32> = 0.008..0.5;
/// Width over height, allowing for a set seen from the side. Doorways are taller.
const ASPECTS: std::ops::Range<f32> = 1.0..2.5;
/// The share of a rectangle, and of a corner, that a cut changes at least.
const FILLED: f32 = 0.55;
/// A corner's side over the rectangle's. An oval reaches none of it.
const CORNER: f32 = 0.15;
/// Two rectangles this alike have the same edges.
const SAME: f32 = 0.8;

#[derive(Default)]
pub(super) struct Screens {
    rectangles: Vec<Rectangle>,
}

struct Rectangle {
    area: Area,
    changes: u32,
    changed_at: MediaTime,
}

impl Screens {
    /// Takes the change over the last second or more, in a picture of that size.
    pub fn observe(&mut self, change: &Change, size: (u32, u32), now: MediaTime) {
        self.rectangles.retain(|known| {
            now.since(known.changed_at)
                < if known.changes >= CHANGES { MEMORY } else { SUSPECT_MEMORY }
        });
        for &area in change.regions.iter().filter(|&&region| is_cut(change, region, size)) {
            if let Some(known) =
                self.rectangles.iter_mut().find(|known| known.area.likeness(area) >= SAME)
            {
                let changes = known.changes.saturating_add(1);
                *known = Rectangle { area: known.area.union(area), changes, changed_at: now };
            } else if self.rectangles.len() < MAX_RECTANGLES {
                self.rectangles.push(Rectangle { area, changes: 1, changed_at: now });
            }
        }
    }

    /// With a margin for the edge, which lies part in and part out.
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        self.rectangles
            .iter()
            .filter(|known| known.changes >= CHANGES)
            .map(|known| known.area.scaled(1.1))
    }
}

fn is_cut(change: &Change, region: Area, size: (u32, u32)) -> bool {
    let (width, height) = region.pixels(size);
    // The picture's own edges would give a dog close to the camera its corners.
    let borders = [region.x0, region.y0, 1.0 - region.x1, 1.0 - region.y1]
        .into_iter()
        .filter(|gap| *gap < 0.01);
    let far = 1.0 - CORNER;
    let corners = [(0.0, 0.0), (far, 0.0), (0.0, far), (far, far)]
        .map(|(x0, y0)| region.part(Area { x0, y0, x1: x0 + CORNER, y1: y0 + CORNER }));
    SIZES.contains(&region.size())
        && ASPECTS.contains(&(width / height))
        && borders.count() < 2
        && change.share(region) >= FILLED
        && corners.into_iter().filter(|&corner| change.share(corner) >= FILLED).count() >= 3
}

#[cfg(test)]
mod tests {
    use super::super::motion::tests::room;
    use super::*;

    const SET: Area = Area { x0: 0.6, y0: 0.2, x1: 0.85, y1: 0.45 };

    /// The screens found after `shape` has changed its shade once a second, `changes` times.
    fn after(changes: u64, shape: impl Fn((f32, f32)) -> bool) -> Screens {
        let picture = |n: u64| room(n, 1.0, |at| shape(at).then_some([20, 220][n as usize % 2]));
        let mut screens = Screens::default();
        for n in 1..=changes {
            screens.observe(
                &picture(n).since(&picture(n - 1), &[]),
                (1280, 720),
                MediaTime::from_secs(n as f64),
            );
        }
        screens
    }

    #[test]
    fn three_cuts_make_a_screen_until_it_has_long_been_still() {
        assert_eq!(after(2, |at| SET.holds(at)).areas().count(), 0);
        let mut screens = after(3, |at| SET.holds(at));
        assert!(screens.areas().any(|area| SET.share_in(area) > 0.99 && area.likeness(SET) > 0.7));
        let still = room(1, 1.0, |_| None);
        screens.observe(&still.since(&still, &[]), (1280, 720), MediaTime::from_secs(3.0) + MEMORY);
        assert_eq!(screens.areas().count(), 0);
    }

    #[test]
    fn a_dog_that_rolls_about_in_one_place_is_no_screen() {
        let oval = |(x, y): (f32, f32)| (x - 0.5).hypot(y - 0.6) < 0.12;
        assert_eq!(after(10, oval).areas().count(), 0);
    }
}
