//! The paper's eight groups of dogs, and what its vets said of them.

use crate::health::assess_rows;
use crate::store::health::CollarDay;
use crate::training::report::Row;

/// The counts of Table 5, the weight and age of Table 4, and whether the vets of Table 6 wanted an
/// examination.
const GROUPS: [(&str, [f64; 6], bool); 8] = [
    ("Retriever", [122.0, 18.0, 42.0, 9.7, 26.2, 4.8], true),
    ("Siberian Husky", [42.0, 8.0, 58.0, 12.5, 26.6, 5.0], false),
    ("Jindo", [130.0, 22.0, 34.0, 8.7, 17.8, 4.2], true),
    ("Poodle", [53.0, 5.0, 74.0, 13.0, 9.3, 5.3], false),
    ("Beagle", [37.0, 9.0, 26.0, 13.2, 7.8, 3.5], false),
    ("Maltese", [40.0, 7.0, 61.0, 14.2, 4.6, 4.0], false),
    ("Shih Tzu", [144.0, 6.0, 50.0, 10.2, 5.7, 5.0], true),
    ("Other", [46.0, 3.0, 23.0, 12.4, 9.8, 4.5], false),
];

/// A group counts only if it agrees both with its size and age and without them.
pub fn agreement() -> Row {
    let agrees = |(dog, figures, examine): &&(&str, [f64; 6], bool)| {
        let [
            scratches_per_hour,
            licks_per_hour,
            swallows_per_hour,
            sleep_hours,
            weight_kg,
            age_years,
        ] = figures.map(Some);
        let bare = CollarDay {
            dog: (*dog).into(),
            scratches_per_hour,
            licks_per_hour,
            swallows_per_hour,
            sleep_hours,
            ..CollarDay::default()
        };
        let classed = CollarDay { weight_kg, age_years, ..bare.clone() };
        assess_rows(&[&bare, &classed]).iter().all(|day| day.see_vet == Some(*examine))
    };
    let hits = GROUPS.iter().filter(agrees).count();
    Row::share("health.vets", "The paper's groups: agrees with the vets", hits, GROUPS.len())
        .at_least(0.875)
        .reference("the paper: 7 of 8")
}

#[cfg(test)]
mod tests {
    #[test]
    fn all_eight_groups_agree_with_the_vets() {
        assert_eq!(super::agreement().counts, "8 of 8");
    }
}
