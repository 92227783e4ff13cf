//! Fits and calibrates a head. The same examples and recipe always give the same head.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::network::Descent;
use crate::perception::models::{Head, Layer, softmax};

/// A generator whose sequence is fixed for all time, unlike that of `StdRng`.
pub type Seeded = Xoshiro256PlusPlus;

const BATCH: usize = 128;
const CALIBRATION_FOLDS: usize = 3;

/// Anchors in a head. Each adds a byte a feature to the binary.
const ANCHORS: usize = 240;

#[derive(Clone, Debug)]
pub struct Example {
    pub features: Vec<f32>,
    /// An index into the head's labels.
    pub label: usize,
    pub weight: f32,
    /// Examples of one photo or recording share a group, and never straddle two folds.
    pub group: u64,
}

impl Example {
    pub fn new(features: Vec<f32>, label: usize, group: &str) -> Self {
        Self { features, label, weight: 1.0, group: hash(group) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Units in the hidden layer, or 0 for a linear head.
    pub hidden: usize,
    pub epochs: usize,
    /// The peak learning rate.
    pub rate: f32,
    /// Each step shrinks the weights by `rate * decay`.
    pub decay: f32,
    /// The share of features hidden at each step.
    pub dropout: f32,
    /// Gives every label the same weight in all, however few its examples.
    pub balance: bool,
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { hidden: 0, epochs: 30, rate: 1e-3, decay: 1.0, dropout: 0.2, balance: true, seed: 1 }
    }
}

/// A number that depends on `name` alone, for groups and seeds.
pub fn hash(name: &str) -> u64 {
    u64::from_le_bytes(Sha256::digest(name).as_chunks().0[0])
}

pub fn fold_of(group: u64, folds: usize) -> usize {
    (group % folds as u64) as usize
}

/// # Panics
/// If there are no examples, or they differ in length.
pub fn fit(labels: &[&str], examples: &[&Example], recipe: &Recipe) -> Head {
    let features: Vec<&[f32]> = examples.iter().map(|example| &example.features[..]).collect();
    resume(untrained(labels, standardisation(&features), recipe), examples, recipe)
}

/// [`fit`] for features that are centred already, and whose sizes tell how much each matters.
pub fn fit_unscaled(labels: &[&str], examples: &[&Example], recipe: &Recipe) -> Head {
    let inputs = examples[0].features.len();
    resume(
        untrained(labels, (Array1::zeros(inputs), Array1::ones(inputs)), recipe),
        examples,
        recipe,
    )
}

fn untrained(labels: &[&str], (mean, scale): (Array1<f32>, Array1<f32>), recipe: &Recipe) -> Head {
    let mut rng = Seeded::seed_from_u64(recipe.seed);
    let mut layers = Vec::new();
    let mut inputs = mean.len();
    if recipe.hidden > 0 {
        layers.push(random_layer(inputs, recipe.hidden, &mut rng));
        inputs = recipe.hidden;
    }
    let mut output = random_layer(inputs, labels.len(), &mut rng);
    // Hidden units must start out leaning every way, or all come to vote for the commonest label.
    output.weights *= if layers.is_empty() { 0.0 } else { 2.0 };
    layers.push(output);
    Head::new(labels, mean, scale, layers)
}

/// Goes on fitting `head` from where it stands. The recipe's `hidden` plays no part.
pub fn resume(mut head: Head, examples: &[&Example], recipe: &Recipe) -> Head {
    let mut rng = Seeded::seed_from_u64(recipe.seed + 1);
    let labels = head.labels().len();
    let weights = weights(examples, labels, recipe.balance);
    // Drawing a number for every feature of every batch would cost more than the step itself, so
    // each row takes its mask from a random place in one long pattern.
    let kept = 1.0 - recipe.dropout;
    let pattern: Vec<f32> =
        (0..head.inputs() * 16).map(|_| f32::from(rng.random::<f32>() < kept) / kept).collect();

    let mut descent = Descent::new(std::mem::take(&mut head.layers));
    let mut order: Vec<usize> = (0..examples.len()).collect();
    let batches = examples.len().div_ceil(BATCH);
    for epoch in 0..recipe.epochs {
        order.shuffle(&mut rng);
        for (number, batch) in order.chunks(BATCH).enumerate() {
            let mut inputs = stack(batch.iter().map(|&index| &examples[index].features[..]));
            let mut targets = Array2::zeros((batch.len(), labels));
            for (row, &index) in batch.iter().enumerate() {
                let from = rng.random_range(0..pattern.len() - head.inputs());
                ndarray::azip!((
                    x in inputs.row_mut(row),
                    mean in &head.mean,
                    scale in &head.scale,
                    mask in &pattern[from..][..head.inputs()]
                ) *x = (*x - mean) * scale * mask);
                targets[[row, examples[index].label]] = weights[index];
            }
            let progress = (epoch * batches + number) as f32 / (recipe.epochs * batches) as f32;
            descent.step(inputs, &targets, recipe.rate * schedule(progress), recipe.decay);
        }
    }
    head.layers = descent.layers;
    head
}

/// [`fit`], [`calibrated`].
pub fn fit_calibrated(labels: &[&str], examples: &[&Example], recipe: &Recipe) -> Head {
    calibrated(|examples| fit(labels, examples, recipe), examples, recipe.balance)
}

/// The head that `fit` makes, as confident as those it makes without each group turn out to be right.
pub fn calibrated(
    fit: impl Fn(&[&Example]) -> Head + Sync,
    examples: &[&Example],
    balance: bool,
) -> Head {
    let folds: Vec<_> = (0..CALIBRATION_FOLDS)
        .into_par_iter()
        .map(|fold| {
            let (held, rest): (Vec<&Example>, Vec<_>) =
                examples.iter().partition(|e| fold_of(e.group, CALIBRATION_FOLDS) == fold);
            if held.is_empty() || rest.is_empty() {
                return Vec::new();
            }
            let logits = logits(&fit(&rest), &held);
            held.into_iter().zip(logits).collect()
        })
        .collect();
    let (held, logits): (Vec<_>, Vec<_>) = folds.into_iter().flatten().unzip();
    let mut head = fit(examples);
    sharpen(&mut head, sharpness(&logits, &held, balance));
    head
}

/// Makes `head` as confident as it is right on examples that it was not fitted on.
pub fn calibrate(head: &mut Head, held_out: &[&Example]) {
    sharpen(head, sharpness(&logits(head, held_out), held_out, false));
}

/// Keeps a sample of `examples` in `head`, as many for each label. An owner's corrections can only
/// teach a head that has them. They come from the harder half, which a refit would lose first.
pub fn anchor(head: &mut Head, examples: &[&Example]) {
    let mut scores = logits(head, examples);
    scores.iter_mut().for_each(|scores| softmax(scores.view_mut()));
    let labels = head.labels().len();
    for label in 0..labels {
        let mut own: Vec<_> =
            examples.iter().zip(&scores).filter(|(e, _)| e.label == label).collect();
        own.sort_by(|(_, a), (_, b)| a[label].total_cmp(&b[label]));
        own.truncate((own.len() / 2).max(ANCHORS / labels));
        own.shuffle(&mut Seeded::seed_from_u64(0));
        for (example, _) in own.into_iter().take(ANCHORS / labels) {
            head.add_anchor(label, &example.features);
        }
    }
}

/// The head's logits for each example.
pub fn logits(head: &Head, examples: &[&Example]) -> Vec<Array1<f32>> {
    let of_batch = |batch: &[&Example]| {
        let logits =
            head.logits_of(stack(batch.iter().map(|example| &example.features[..])).view());
        let logits = logits.expect("the examples have the head's features");
        logits.outer_iter().map(|row| row.to_owned()).collect::<Vec<_>>()
    };
    examples.chunks(BATCH).flat_map(of_batch).collect()
}

/// The index of the highest score.
pub fn best<'a>(scores: impl IntoIterator<Item = &'a f32>) -> usize {
    scores.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(index, _)| index)
}

fn sharpen(head: &mut Head, factor: f32) {
    let output = head.output_mut();
    output.weights *= factor;
    output.bias *= factor;
}

/// The factor on the logits, from 1/4 to 4, that gives the true labels the most likelihood.
fn sharpness(logits: &[Array1<f32>], examples: &[&Example], balance: bool) -> f32 {
    let Some(first) = logits.first() else { return 1.0 };
    let weights = weights(examples, first.len(), balance);
    let surprise = |factor: f32| -> f32 {
        let each = logits.iter().zip(examples).zip(&weights).map(|((logits, example), weight)| {
            let mut scores = logits * factor;
            softmax(scores.view_mut());
            -weight * scores[example.label].max(1e-6).ln()
        });
        each.sum()
    };
    let trials = (-20..=20).map(|step| (step as f32 / 10.0).exp2()).map(|f| (f, surprise(f)));
    trials.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |(factor, _)| factor)
}

/// Each example's weight, scaled to a mean of 1.
fn weights(examples: &[&Example], labels: usize, balance: bool) -> Vec<f32> {
    let mut totals = vec![0.0; labels];
    examples.iter().for_each(|example| totals[example.label] += example.weight);
    let share = |e: &&Example| if balance { e.weight / totals[e.label] } else { e.weight };
    let mean = examples.iter().map(share).sum::<f32>() / examples.len() as f32;
    examples.iter().map(|example| share(example) / mean).collect()
}

/// Rises over the first twentieth, then falls to nothing.
fn schedule(progress: f32) -> f32 {
    (0.1 + progress * 18.0).min(1.0) * (1.0 - progress)
}

/// Each feature's mean, and the factor that gives it a deviation of 1.
pub fn standardisation(vectors: &[&[f32]]) -> (Array1<f32>, Array1<f32>) {
    let rows = || vectors.iter().copied().map(ArrayView1::from);
    let (zeros, count) = (Array1::<f32>::zeros(vectors[0].len()), vectors.len() as f32);
    let mean = rows().fold(zeros.clone(), |sum, row| sum + row) / count;
    let variance = rows().fold(zeros, |sum, row| sum + (&row - &mean).pow2()) / count;
    // A feature that never varies tells nothing, and would blow up the first time that it did.
    (mean, variance.mapv(|variance| if variance > 1e-12 { variance.sqrt().recip() } else { 0.0 }))
}

fn random_layer(inputs: usize, outputs: usize, rng: &mut Seeded) -> Layer {
    let reach = (inputs as f32).sqrt().recip();
    let weights =
        Array2::from_shape_simple_fn((outputs, inputs), || rng.random_range(-reach..reach));
    Layer { weights, bias: Array1::zeros(outputs) }
}

/// A row for each vector.
pub fn stack<'a>(vectors: impl IntoIterator<Item = &'a [f32]>) -> Array2<f32> {
    let rows: Vec<_> = vectors.into_iter().map(ArrayView1::from).collect();
    ndarray::stack(Axis(0), &rows).expect("all examples have the same features")
}

#[cfg(test)]
mod tests {
    use super::*;

    const LABELS: [&str; 2] = ["no", "yes"];
    const QUICK: Recipe = Recipe {
        hidden: 0,
        epochs: 25,
        rate: 0.05,
        decay: 0.0,
        dropout: 0.0,
        balance: true,
        seed: 1,
    };

    /// Points in a square, labelled by `rule`.
    fn points(seed: u64, rule: impl Fn(f32, f32, &mut Seeded) -> bool) -> Vec<Example> {
        let mut rng = Seeded::seed_from_u64(seed);
        let point = |number: u32| {
            let (x, y) = (rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0));
            let label = usize::from(rule(x, y, &mut rng));
            Example::new(vec![100.0 + x, y * 50.0], label, &number.to_string())
        };
        (0..500).map(point).collect()
    }

    fn all(examples: &[Example]) -> Vec<&Example> {
        examples.iter().collect()
    }

    fn right(head: &Head, examples: &[Example]) -> usize {
        examples.iter().filter(|e| best(&head.scores(&e.features).unwrap()) == e.label).count()
    }

    #[test]
    fn only_a_hidden_layer_learns_exclusive_or() {
        let [train, test] = [1, 2].map(|seed| points(seed, |x, y, _| x * y > 0.0));
        assert!(right(&fit(&LABELS, &all(&train), &QUICK), &test) < 350);
        assert!(right(&fit(&LABELS, &all(&train), &Recipe { hidden: 8, ..QUICK }), &test) > 460);
    }

    #[test]
    fn the_seed_alone_decides_the_head() {
        let train = points(1, |x, _, _| x > 0.0);
        let head = |seed| fit(&LABELS, &all(&train), &Recipe { seed, dropout: 0.1, ..QUICK });
        assert_eq!(head(1), head(1));
        assert_ne!(head(1), head(2));
    }

    #[test]
    fn calibration_tempers_a_head_that_is_too_sure() {
        let odds =
            |x: f32, _, rng: &mut Seeded| rng.random::<f32>() < 1.0 / (1.0 + (-2.0 * x).exp());
        let mut head = fit(&LABELS, &all(&points(1, odds)), &QUICK);
        sharpen(&mut head, 3.0);
        let yes = |head: &Head| head.scores(&[100.5, 0.0]).unwrap()[1];
        assert!(yes(&head) > 0.9);
        calibrate(&mut head, &all(&points(2, odds)));
        assert!((yes(&head) - 0.73).abs() < 0.07, "{}", yes(&head));
    }
}
