//! Reading a dog's expression, by likeness to the training photos.
//!
//! The patches of a crop are pooled into parts, such as eyes, muzzle and ears, so that a small
//! mouth counts as much as a large coat. The parts are projected onto a short description, and a
//! Gaussian kernel machine scores that. A look unlike any photo scores near zero for everything,
//! which the expression head turns into even odds.

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};

use super::{SUMMARIES, View};

const MAGIC: &[u8] = b"barkline faces 1\n";

/// How strongly a part favours the patches most like it, per unit of cosine.
const SHARPNESS: f32 = 30.0;

/// Turns a view into a description.
pub struct Describer {
    /// A unit vector for each part: the patch that is typical of it.
    pub parts: Array2<f32>,
    /// For each row that [`pool`] gives, the directions kept of it, one to a row.
    pub projections: Vec<Array2<f32>>,
}

pub struct Faces {
    pub describer: Describer,
    /// The description of each training photo, one to a row.
    examples: Array2<f32>,
    /// For each expression, each example's vote.
    votes: Array2<f32>,
    /// The squared length of each example.
    lengths: Array1<f32>,
}

/// The view's summaries, then a row for each of `parts`: the mean of the patches most like it.
pub fn pool(view: &View, parts: &Array2<f32>) -> Array2<f32> {
    let patches = view.patches();
    let lengths = squared_lengths(patches).mapv(|squared| squared.sqrt().max(f32::EPSILON));
    let mut weights = (parts.dot(&patches.t()) / lengths).mapv(|cosine| (SHARPNESS * cosine).exp());
    weights /= &weights.sum_axis(Axis(1)).insert_axis(Axis(1));
    concatenate![Axis(0), view.summaries(), weights.dot(&patches)]
}

/// The kernel between each row of `a` and each of `b`.
pub fn likeness(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    gaussian(a, b, &squared_lengths(b))
}

fn gaussian(a: ArrayView2<f32>, b: ArrayView2<f32>, b_lengths: &Array1<f32>) -> Array2<f32> {
    let distances = a.dot(&b.t()) * -2.0 + b_lengths + squared_lengths(a).insert_axis(Axis(1));
    distances.mapv_into(|squared| (-squared / 2.0).exp())
}

fn squared_lengths(rows: ArrayView2<f32>) -> Array1<f32> {
    rows.map_axis(Axis(1), |row| row.dot(&row))
}

impl Describer {
    pub fn describe(&self, view: &View) -> Result<Vec<f32>> {
        ensure!(
            view.tokens.ncols() == self.parts.ncols(),
            "sight-faces.bin was made for another backbone: run `barkline train` with a data folder"
        );
        Ok(self.project(pool(view, &self.parts).view()))
    }

    pub fn project(&self, pooled: ArrayView2<f32>) -> Vec<f32> {
        let rows = self.projections.iter().enumerate();
        rows.flat_map(|(row, directions)| directions.dot(&pooled.slice(s![row..=row, ..]).t()))
            .collect()
    }
}

impl Faces {
    pub fn new(describer: Describer, examples: Array2<f32>, votes: Array2<f32>) -> Self {
        Self { describer, lengths: squared_lengths(examples.view()), examples, votes }
    }

    /// An uncalibrated score for each expression.
    pub fn vote(&self, description: &[f32]) -> Result<Vec<f32>> {
        let description = ArrayView2::from_shape((1, self.examples.ncols()), description)?;
        let likeness = gaussian(description, self.examples.view(), &self.lengths);
        Ok(likeness.dot(&self.votes.t()).into_iter().collect())
    }

    /// Each matrix as its two sizes, then each column as its lowest value, its step and a byte for
    /// each entry: a quarter of the size, at no cost in accuracy.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let first = [self.examples.view(), self.votes.t(), self.describer.parts.t()];
        for matrix in first
            .into_iter()
            .chain(self.describer.projections.iter().map(|directions| directions.t()))
        {
            bytes.extend(
                [matrix.nrows(), matrix.ncols()]
                    .map(|size| (size as u32).to_le_bytes())
                    .as_flattened(),
            );
            for column in matrix.columns() {
                let low = column.fold(f32::INFINITY, |low, &value| low.min(value));
                let step =
                    column.fold(f32::MIN_POSITIVE, |step, &value| step.max((value - low) / 255.0));
                bytes.extend([low, step].map(f32::to_le_bytes).as_flattened());
                bytes.extend(column.iter().map(|value| ((value - low) / step).round() as u8));
            }
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes)
            .context("sight-faces.bin is damaged, or from another version of barkline")
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let rest = &mut bytes.strip_prefix(MAGIC)?;
        let (examples, votes, parts) =
            (transposed(rest)?.reversed_axes(), transposed(rest)?, transposed(rest)?);
        let projections: Vec<_> =
            (0..SUMMARIES + parts.nrows()).map(|_| transposed(rest)).collect::<Option<_>>()?;
        let fits = rest.is_empty()
            && votes.ncols() == examples.nrows()
            && projections.iter().all(|directions| directions.ncols() == parts.ncols())
            && projections.iter().map(Array2::nrows).sum::<usize>() == examples.ncols();
        fits.then(|| Self::new(Describer { parts, projections }, examples, votes))
    }
}

/// Reads one matrix of [`Faces::to_bytes`], with its columns as rows.
fn transposed(rest: &mut &[u8]) -> Option<Array2<f32>> {
    let word = |rest: &mut &[u8]| rest.split_off(..4)?.first_chunk::<4>().copied();
    let (length, count) =
        (u32::from_le_bytes(word(rest)?) as usize, u32::from_le_bytes(word(rest)?) as usize);
    let mut values = Vec::new();
    for _ in 0..count {
        let (low, step) = (f32::from_le_bytes(word(rest)?), f32::from_le_bytes(word(rest)?));
        values.extend(rest.split_off(..length)?.iter().map(|&level| low + step * f32::from(level)));
    }
    Array2::from_shape_vec((count, length), values).ok()
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use proptest::prelude::*;

    use super::*;

    /// Two examples, of which each votes for its own expression.
    fn faces() -> Faces {
        let projections = vec![array![[1.0, 0.0]]; SUMMARIES + 1];
        let examples = array![[0.0, 0.0, 0.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0, 1.0]];
        Faces::new(Describer { parts: array![[0.6, 0.8]], projections }, examples, Array2::eye(2))
    }

    #[test]
    fn the_nearer_example_wins_and_a_stranger_gets_no_votes() {
        let faces = Faces::from_bytes(&faces().to_bytes()).unwrap();
        let near = faces.vote(&[0.9; 5]).unwrap();
        assert!(near[1] > 0.9 && near[0] < 0.2, "{near:?}");
        assert!(faces.vote(&[9.0; 5]).unwrap().iter().all(|vote| vote.abs() < 1e-6));
    }

    proptest! {
        #[test]
        fn a_damaged_file_is_refused_or_usable(at: prop::sample::Index, byte: u8) {
            let mut bytes = faces().to_bytes();
            let at = at.index(bytes.len());
            prop_assert!(Faces::from_bytes(&bytes[..at]).is_err());
            bytes[at] = byte;
            if let Ok(faces) = Faces::from_bytes(&bytes) {
                prop_assert!(faces.vote(&[0.0; 5]).is_ok());
            }
        }
    }
}
