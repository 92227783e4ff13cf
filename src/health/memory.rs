//! The fuzzy associative memory: it recalls a score from the grades of a day's signs.
//!
//! Each sign belongs to one level of concern, or partly to two neighbours: 1.25 is three quarters
//! mild and one quarter marked. The memory associates every pattern of levels with a score. A day
//! fires each pattern by the product of its memberships, and the score is the centroid of what
//! fired. With products, and not minima, a worse sign can never raise the score.

pub(super) const NONE: f64 = 0.0;
pub(super) const MILD: f64 = 1.0;
pub(super) const MARKED: f64 = 2.0;
pub(super) const SEVERE: f64 = 3.0;

/// The score of a pattern, by its worst level. One marked sign is enough to see a vet.
const BY_WORST: [f64; 4] = [10.0, 8.0, 5.0, 3.0];
/// What each other sign takes off that. It takes four mild ones to see a vet.
const EACH_OTHER: [f64; 4] = [0.0, 1.0, 2.0, 2.0];

/// From 1 to 10.
pub(super) fn recall(concerns: &[f64]) -> f64 {
    fire(concerns, 0, 0.0)
}

/// The centroid over the patterns of `concerns`, after signs that have taken `off` between them.
fn fire(concerns: &[f64], worst: usize, off: f64) -> f64 {
    let Some((concern, rest)) = concerns.split_first() else {
        return (BY_WORST[worst] - (off - EACH_OTHER[worst])).max(1.0);
    };
    let concern = concern.clamp(NONE, SEVERE);
    let (lower, upper_share) = (concern as usize, concern.fract());
    [(lower, 1.0 - upper_share), (lower + 1, upper_share)]
        .into_iter()
        .filter(|(_, membership)| *membership > 0.0)
        .map(|(level, membership)| {
            membership * fire(rest, worst.max(level), off + EACH_OTHER[level])
        })
        .sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_crisp_pattern_recalls_its_own_score_and_a_blend_lies_between() {
        assert_eq!(recall(&[NONE; 4]), 10.0);
        assert_eq!(recall(&[MILD, MILD, NONE]), 7.0);
        assert_eq!(recall(&[MILD; 4]), 5.0);
        assert_eq!(recall(&[MILD, MARKED]), 4.0);
        assert_eq!(recall(&[SEVERE; 4]), 1.0);
        assert_eq!(recall(&[1.5]), 6.5);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_worse_sign_never_raises_the_score(
            mut concerns in prop::collection::vec(0.0..3.0, 1..7),
            worse in 0.0..2.0,
        ) {
            let before = recall(&concerns);
            concerns[0] += worse;
            prop_assert!((1.0 - 1e-9..=before + 1e-9).contains(&recall(&concerns)));
        }
    }
}
