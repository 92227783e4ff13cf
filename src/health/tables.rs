//! The paper's Tables 2 and 3, as fuzzy sets. They hold for a collar's counts alone.

use super::memory::{MARKED, MILD, NONE, SEVERE};
use super::{Class, Sign};

/// Neighbouring grades overlap by this share of the boundary between them, on either side.
const OVERLAP: f64 = 0.1;

/// Where each grade after the first begins.
const SCRATCHING: [f64; 3] = [53.0, 120.0, 300.0];
const LICKING: [f64; 3] = [8.0, 20.0, 44.0];
const SWALLOWING: [f64; 2] = [31.0, 60.0];
/// The shares of a good day's sleep that are "a little bit of trouble" and "strikingly little".
const SLEEP: [f64; 2] = [0.8, 0.3];

/// The table has one grade on each side of average swallowing. barkline takes it for marked from
/// a third of the lower bound, and from twice the upper.
const SWALLOWING_MARKED: [f64; 2] = [10.0, 120.0];

/// The table's word for `value`, and how much concern it is. `None` for a sign with no table.
pub(super) fn grade(sign: Sign, value: f64, class: Class) -> Option<(&'static str, f64)> {
    let skin = |bounds: [f64; 3]| {
        let word = ["average", "sometimes", "often", "serious"][passed(&bounds, value)];
        (word, bounds.iter().map(|bound| above(value, *bound)).sum())
    };
    match sign {
        Sign::Scratching => Some(skin(SCRATCHING)),
        Sign::Licking => Some(skin(LICKING)),
        Sign::Swallowing => {
            let word = ["below average", "average", "above average"][passed(&SWALLOWING, value)];
            let beyond = |[low, high]: [f64; 2]| 1.0 - above(value, low) + above(value, high);
            Some((word, class.frailty() * (beyond(SWALLOWING) + beyond(SWALLOWING_MARKED))))
        }
        Sign::Sleep => Some(sleep(value / class.sleep_needed())),
        _ => None,
    }
}

/// The table gives three points and no ranges, so concern runs straight from one to the next.
fn sleep(share: f64) -> (&'static str, f64) {
    let [trouble, striking] = SLEEP;
    let concern = NONE
        + (MILD - NONE) * ramp(share, 1.0, trouble)
        + (SEVERE - MILD) * ramp(share, trouble, striking);
    let word = match concern {
        _ if concern < MILD / 2.0 => "deep sleep",
        _ if concern < MARKED => "a little bit of trouble",
        _ => "strikingly little",
    };
    (word, concern)
}

fn passed(bounds: &[f64], value: f64) -> usize {
    bounds.iter().filter(|bound| value >= **bound).count()
}

/// How far `value` belongs to the grades from `bound` up.
fn above(value: f64, bound: f64) -> f64 {
    ramp(value, bound * (1.0 - OVERLAP), bound * (1.0 + OVERLAP))
}

/// 0 at `from`, 1 at `to`, and level beyond them.
pub(super) fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}
