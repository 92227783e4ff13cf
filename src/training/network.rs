//! Gradient descent on a head's layers: backpropagation and AdamW.

use ndarray::{Array, Array2, Axis, Dimension, Zip};

use crate::perception::models::{Layer, softmax};

const MOMENTUM: f32 = 0.9;
const VARIANCE_MEMORY: f32 = 0.999;

pub struct Descent {
    pub layers: Vec<Layer>,
    /// Running means of each layer's gradient, and of its square.
    moments: Vec<[Layer; 2]>,
    steps: i32,
}

impl Descent {
    pub fn new(layers: Vec<Layer>) -> Self {
        let zeros =
            |layer: &Layer| Layer { weights: &layer.weights * 0.0, bias: &layer.bias * 0.0 };
        let moments = layers.iter().map(|layer| [zeros(layer), zeros(layer)]).collect();
        Self { layers, moments, steps: 0 }
    }

    /// One step down the cross-entropy of a batch. Each row of `targets` is a distribution over the
    /// labels, multiplied by the weight of its example.
    pub fn step(&mut self, inputs: Array2<f32>, targets: &Array2<f32>, rate: f32, decay: f32) {
        let gradients = self.gradients(inputs, targets);
        self.steps += 1;
        let unbias =
            (1.0 - VARIANCE_MEMORY.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        for ((layer, [mean, square]), gradient) in
            self.layers.iter_mut().zip(&mut self.moments).zip(gradients)
        {
            let (step, keep) = (rate * unbias, 1.0 - rate * decay);
            let moments = [&mut mean.weights, &mut square.weights];
            update(&mut layer.weights, moments, &gradient.weights, step, keep);
            update(&mut layer.bias, [&mut mean.bias, &mut square.bias], &gradient.bias, step, 1.0);
        }
    }

    fn gradients(&self, inputs: Array2<f32>, targets: &Array2<f32>) -> Vec<Layer> {
        let (output, hidden) = self.layers.split_last().expect("a head has a layer");
        let mut activations = vec![inputs];
        for (depth, layer) in hidden.iter().enumerate() {
            activations.push(layer.apply(activations[depth].view()).mapv_into(|x| x.max(0.0)));
        }
        let mut scores = output.apply(activations[hidden.len()].view());
        scores.rows_mut().into_iter().for_each(softmax);
        let weights = targets.sum_axis(Axis(1)).insert_axis(Axis(1));
        let mut error = (scores * weights - targets) / targets.nrows() as f32;

        let mut gradients = Vec::new();
        for (depth, (layer, input)) in self.layers.iter().zip(&activations).enumerate().rev() {
            gradients.push(Layer { weights: error.t().dot(input), bias: error.sum_axis(Axis(0)) });
            if depth > 0 {
                error = error.dot(&layer.weights) * input.mapv(|x| f32::from(x > 0.0));
            }
        }
        gradients.reverse();
        gradients
    }
}

fn update<D: Dimension>(
    values: &mut Array<f32, D>,
    [means, squares]: [&mut Array<f32, D>; 2],
    gradient: &Array<f32, D>,
    step: f32,
    keep: f32,
) {
    // Keeps the moments of a dead unit from fading into subnormal numbers, which are very slow.
    const TRICKLE: f32 = 1e-15;
    Zip::from(values).and(means).and(squares).and(gradient).for_each(|value, mean, square, &g| {
        let g = g + TRICKLE;
        *mean += (1.0 - MOMENTUM) * (g - *mean);
        *square += (1.0 - VARIANCE_MEMORY) * (g * g - *square);
        *value = *value * keep - step * *mean / (square.sqrt() + 1e-8);
    });
}
