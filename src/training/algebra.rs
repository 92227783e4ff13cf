//! The linear algebra behind the face reader and the sound heads.

use ndarray::{Array2, ArrayView2, Axis};
use rand::RngExt;

use crate::training::fit::{Seeded, best};

const CLUSTER_ROUNDS: usize = 30;
const SUBSPACE_ROUNDS: usize = 25;
const MAX_SOLVER_STEPS: usize = 400;
/// The solver stops when the squared residual has fallen to this share.
const SOLVED: f32 = 1e-7;

fn normalise(rows: &mut Array2<f32>) {
    for mut row in rows.rows_mut() {
        let length = row.dot(&row).sqrt().max(f32::EPSILON);
        row /= length;
    }
}

/// The unit centres of `count` clusters of `points` by direction: spherical k-means.
pub fn directions(mut points: Array2<f32>, count: usize, rng: &mut Seeded) -> Array2<f32> {
    normalise(&mut points);
    let first: Vec<_> = (0..count)
        .map(|n| n * points.nrows() / count + rng.random_range(0..points.nrows() / count))
        .collect();
    let mut centres = points.select(Axis(0), &first);
    for _ in 0..CLUSTER_ROUNDS {
        let cosines = points.dot(&centres.t());
        for (point, cosines) in points.rows().into_iter().zip(cosines.rows()) {
            centres.row_mut(best(cosines)).scaled_add(1.0, &point);
        }
        normalise(&mut centres);
    }
    centres
}

/// Orthonormal rows that span the `count` directions in which the centred `points` vary most.
pub fn principal_subspace(points: ArrayView2<f32>, count: usize, rng: &mut Seeded) -> Array2<f32> {
    rough_subspace(points, count, SUBSPACE_ROUNDS, rng)
}

/// [`principal_subspace`] after only so many `rounds` of orthogonal iteration.
pub fn rough_subspace(
    points: ArrayView2<f32>,
    count: usize,
    rounds: usize,
    rng: &mut Seeded,
) -> Array2<f32> {
    let covariance = points.t().dot(&points);
    let mut basis =
        Array2::from_shape_simple_fn((count, points.ncols()), || rng.random_range(-1.0..1.0));
    for _ in 0..rounds {
        basis = basis.dot(&covariance);
        for row in 0..count {
            let (done, mut rest) = basis.view_mut().split_at(Axis(0), row);
            let mut row = rest.row_mut(0);
            for earlier in done.rows() {
                let along = row.dot(&earlier);
                row.scaled_add(-along, &earlier);
            }
            let length = row.dot(&row).sqrt();
            row /= length.max(f32::MIN_POSITIVE);
        }
    }
    basis
}

/// For each row `t` of `targets`, the `x` with `x (kernel + ridge I) = t`, by conjugate gradients.
pub fn solve(kernel: &Array2<f32>, ridge: f32, targets: Array2<f32>) -> Array2<f32> {
    let inner = |a: &Array2<f32>, b: &Array2<f32>| {
        (a * b).sum_axis(Axis(1)).insert_axis(Axis(1)) + f32::MIN_POSITIVE
    };
    let (mut solution, mut direction, mut residual) =
        (Array2::zeros(targets.dim()), targets.clone(), targets);
    let mut error = inner(&residual, &residual);
    let goal = error.sum() * SOLVED;
    for _ in 0..MAX_SOLVER_STEPS {
        let image = direction.dot(kernel) + &direction * ridge;
        let step = &error / inner(&direction, &image);
        solution += &(&direction * &step);
        residual -= &(image * step);
        let previous = std::mem::replace(&mut error, inner(&residual, &residual));
        if error.sum() <= goal {
            break;
        }
        direction = direction * (&error / previous) + &residual;
    }
    solution
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_solution_satisfies_the_equations() {
        let kernel = array![[1.0, 0.5, 0.2], [0.5, 1.0, 0.4], [0.2, 0.4, 1.0]];
        let targets = array![[1.0, 0.0, -1.0], [0.3, 2.0, 0.0]];
        let solution = solve(&kernel, 0.1, targets.clone());
        let error = solution.dot(&kernel) + &solution * 0.1 - targets;
        assert!(error.iter().all(|error| error.abs() < 1e-3), "{error}");
    }

    #[test]
    fn the_subspace_leaves_out_the_direction_that_varies_least() {
        let points = array![
            [5.0, 0.0, 0.0],
            [-5.0, 0.0, 0.0],
            [0.0, 0.1, 0.0],
            [0.0, 0.0, 2.0],
            [0.0, -0.1, -2.0]
        ];
        let basis = principal_subspace(points.view(), 2, &mut Seeded::seed_from_u64(1));
        assert!(basis.column(1).iter().all(|part| part.abs() < 0.05), "{basis}");
    }

    #[test]
    fn clusters_go_by_direction_and_not_by_length() {
        let points = array![[1.0, 0.1], [9.0, -0.9], [0.1, 1.0], [-0.9, 9.0]];
        let centres = directions(points, 2, &mut Seeded::seed_from_u64(1));
        assert!((centres - Array2::<f32>::eye(2)).iter().all(|error| error.abs() < 0.01));
    }
}
