//! A few hundred directions in place of thousands of features.
//!
//! Neighbouring features say much the same, and a network fitted on them all learns the loudest
//! directions and the noise. Fitted on the main directions, evened out, it learns better and faster.

use ndarray::{Array1, Array2, Axis};
use rand::SeedableRng;

use super::algebra::rough_subspace;
use super::fit::{self, Seeded};
use crate::perception::models::Head;

/// Vectors that the directions are found from. More change them little, and cost in proportion.
const SAMPLE: usize = 6000;
const ROUNDS: usize = 4;

pub struct Basis {
    mean: Array1<f32>,
    scale: Array1<f32>,
    /// A row for each direction.
    directions: Array2<f32>,
}

impl Basis {
    pub fn learn(vectors: &[&[f32]], count: usize) -> Self {
        let sample: Vec<_> =
            vectors.iter().copied().step_by(vectors.len().div_ceil(SAMPLE)).collect();
        let (mean, scale) = fit::standardisation(&sample);
        let points = (fit::stack(sample) - &mean) * &scale;
        let count = count.min(mean.len());
        let mut directions =
            rough_subspace(points.view(), count, ROUNDS, &mut Seeded::seed_from_u64(1));
        // Halfway to whitening: all the way would make the faintest direction as loud as the first.
        let deviations = points.dot(&directions.t()).std_axis(Axis(0), 0.0) + 1e-6;
        let typical = deviations.sum() / count as f32;
        directions /= &(deviations * typical).sqrt().insert_axis(Axis(1));
        Self { mean, scale, directions }
    }

    pub fn project(&self, vectors: &[&[f32]]) -> Vec<Vec<f32>> {
        let project = |batch: &[&[f32]]| {
            let points = (fit::stack(batch.iter().copied()) - &self.mean) * &self.scale;
            points
                .dot(&self.directions.t())
                .outer_iter()
                .map(|row| row.to_vec())
                .collect::<Vec<_>>()
        };
        vectors.chunks(1024).flat_map(project).collect()
    }

    /// Turns a head that reads projections, unscaled, into one that reads the features themselves.
    pub fn widen(&self, mut head: Head) -> Head {
        head.layers[0].weights = head.layers[0].weights.dot(&self.directions);
        (head.mean, head.scale) = (self.mean.clone(), self.scale.clone());
        head
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::training::fit::{Example, Recipe};

    #[test]
    fn a_widened_head_scores_features_as_it_did_their_projections() {
        let mut rng = Seeded::seed_from_u64(1);
        let vectors: Vec<[f32; 6]> = (0..200).map(|_| rng.random()).collect();
        let vectors: Vec<&[f32]> = vectors.iter().map(|vector| &vector[..]).collect();
        let basis = Basis::learn(&vectors, 3);
        let example = |p: Vec<f32>| Example::new(p.clone(), usize::from(p[0] > 0.0), "");
        let examples: Vec<_> = basis.project(&vectors).into_iter().map(example).collect();
        let recipe = Recipe { hidden: 4, rate: 0.05, ..Recipe::default() };
        let narrow = fit::fit_unscaled(&["no", "yes"], &Vec::from_iter(&examples), &recipe);

        let wide = basis.widen(narrow.clone());
        for (vector, example) in vectors.iter().zip(&examples) {
            let drift =
                wide.scores(vector).unwrap()[1] - narrow.scores(&example.features).unwrap()[1];
            assert!(drift.abs() < 1e-4);
        }
    }
}
