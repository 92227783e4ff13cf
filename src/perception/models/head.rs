//! A small classifier over a backbone's features, and its file.
//!
//! The file is a line of JSON with the labels and sizes, then little-endian numbers: the features'
//! means and scales, and for each layer its biases, a step for each row, and the rows as int8.
//! Any anchors come last, a byte for each feature.

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// Steps in one standard deviation of an anchor's feature, which leaves room for eight either way.
const ANCHOR_STEPS: f32 = 16.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    labels: Vec<String>,
    /// Features are standardised first: `(x - mean) * scale`.
    pub mean: Array1<f32>,
    pub scale: Array1<f32>,
    /// With ReLU between them. The last gives a logit for each label.
    pub layers: Vec<Layer>,
    /// A few of the examples that it was fitted on, as labels and standardised features, so that a
    /// household's refit can be held to what the head knew before.
    anchors: Vec<(usize, Vec<i8>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// A row for each output.
    pub weights: Array2<f32>,
    pub bias: Array1<f32>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    labels: Vec<String>,
    /// The number of features, then of each layer's outputs.
    sizes: Vec<u16>,
    /// The label of each anchor.
    #[serde(default)]
    anchors: Vec<usize>,
}

impl Layer {
    /// A row of outputs for each row of inputs.
    pub fn apply(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        inputs.dot(&self.weights.t()) + &self.bias
    }
}

impl Head {
    pub fn new(labels: &[&str], mean: Array1<f32>, scale: Array1<f32>, layers: Vec<Layer>) -> Self {
        let labels = labels.iter().map(|&label| label.to_owned()).collect();
        Self { labels, mean, scale, layers, anchors: Vec::new() }
    }

    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// How many features it reads.
    pub fn inputs(&self) -> usize {
        self.mean.len()
    }

    /// A probability for each label.
    pub fn scores(&self, features: &[f32]) -> Result<Vec<f32>> {
        let rows = ArrayView2::from_shape((1, features.len()), features)?;
        Ok(self.scores_of(rows)?.row(0).to_vec())
    }

    /// [`Self::scores`] for each row.
    pub fn scores_of(&self, rows: ArrayView2<f32>) -> Result<Array2<f32>> {
        let mut scores = self.logits_of(rows)?;
        scores.rows_mut().into_iter().for_each(softmax);
        Ok(scores)
    }

    pub fn logits_of(&self, rows: ArrayView2<f32>) -> Result<Array2<f32>> {
        ensure!(
            rows.ncols() == self.inputs(),
            "the head for {:?} reads {} features, and the model gives {}: after a change of model, \
             rebuild the heads with `barkline train`",
            self.labels,
            self.inputs(),
            rows.ncols()
        );
        let mut values = (&rows - &self.mean) * &self.scale;
        for (depth, layer) in self.layers.iter().enumerate() {
            if depth > 0 {
                values.mapv_inplace(|value| value.max(0.0));
            }
            values = layer.apply(values.view());
        }
        Ok(values)
    }

    /// The last layer, where calibration is folded in.
    pub fn output_mut(&mut self) -> &mut Layer {
        self.layers.last_mut().expect("a head has a layer")
    }

    pub fn add_anchor(&mut self, label: usize, features: &[f32]) {
        let steps = (&ArrayView1::from(features) - &self.mean) * &self.scale * ANCHOR_STEPS;
        self.anchors.push((label, steps.iter().map(|steps| steps.round() as i8).collect()));
    }

    /// Removes the anchors, and returns the label and features of each.
    pub fn take_anchors(&mut self) -> Vec<(usize, Vec<f32>)> {
        let step =
            self.scale.mapv(|scale| if scale > 0.0 { 1.0 / (scale * ANCHOR_STEPS) } else { 0.0 });
        let restore = |(label, steps): (usize, Vec<i8>)| {
            (label, (Array1::from(steps).mapv(f32::from) * &step + &self.mean).to_vec())
        };
        self.anchors.drain(..).map(restore).collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let sizes = [self.inputs()].into_iter().chain(self.layers.iter().map(|l| l.bias.len()));
        let sizes = sizes.map(|size| size.try_into().expect("a head is small")).collect();
        let anchors = self.anchors.iter().map(|(label, _)| *label).collect();
        let header = Header { format: FORMAT, labels: self.labels.clone(), sizes, anchors };
        let mut bytes = serde_json::to_vec(&header).expect("a header is plain data");
        bytes.push(b'\n');
        bytes.extend(self.mean.iter().chain(&self.scale).flat_map(|value| value.to_le_bytes()));
        for Layer { weights, bias } in &self.layers {
            let peaks = weights.fold_axis(Axis(1), 1e-30, |peak: &f32, w| peak.max(w.abs()));
            let steps = peaks / f32::from(i8::MAX);
            bytes.extend(bias.iter().chain(&steps).flat_map(|value| value.to_le_bytes()));
            let counts = weights / &steps.insert_axis(Axis(1));
            bytes.extend(counts.iter().map(|count| (count.round() as i8).cast_unsigned()));
        }
        bytes.extend(self.anchors.iter().flat_map(|(_, steps)| steps).map(|n| n.cast_unsigned()));
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let line = bytes.iter().position(|&byte| byte == b'\n').context("it has no header")?;
        let Header { format, labels, sizes, anchors } = serde_json::from_slice(&bytes[..line])?;
        ensure!(format == FORMAT, "it has format {format}, and this barkline reads {FORMAT}");
        let sizes: Vec<usize> = sizes.into_iter().map(usize::from).collect();
        ensure!(sizes.len() > 1 && sizes.last() == Some(&labels.len()), "its sizes do not fit");

        let rest = &mut &bytes[line + 1..];
        let (mean, scale) = (floats(rest, sizes[0])?, floats(rest, sizes[0])?);
        let mut layers = Vec::new();
        for (&inputs, &outputs) in sizes.iter().zip(&sizes[1..]) {
            let (bias, steps) = (floats(rest, outputs)?, floats(rest, outputs)?);
            let counts = ArrayView2::from_shape((outputs, inputs), take(rest, outputs * inputs)?)?;
            let counts = counts.mapv(|count| f32::from(count.cast_signed()));
            layers.push(Layer { weights: counts * steps.insert_axis(Axis(1)), bias });
        }
        let anchor = |label| {
            ensure!(label < labels.len(), "an anchor has no label");
            Ok((label, take(rest, sizes[0])?.iter().map(|step| step.cast_signed()).collect()))
        };
        let anchors = anchors.into_iter().map(anchor).collect::<Result<_>>()?;
        ensure!(rest.is_empty(), "it has {} bytes too many", rest.len());
        Ok(Self { labels, mean, scale, layers, anchors })
    }
}

/// Turns logits into probabilities.
pub fn softmax(mut row: ArrayViewMut1<f32>) {
    let peak = row.fold(f32::MIN, |peak, &logit| peak.max(logit));
    row.mapv_inplace(|logit| (logit - peak).exp());
    row /= row.sum();
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    rest.split_off(..count).context("it is cut short")
}

fn floats(rest: &mut &[u8], count: usize) -> Result<Array1<f32>> {
    let (words, _) = take(rest, count * 4)?.as_chunks();
    let values: Array1<f32> = words.iter().copied().map(f32::from_le_bytes).collect();
    ensure!(values.iter().all(|value| value.is_finite()), "it holds a value that is no number");
    Ok(values)
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use proptest::prelude::*;

    use super::*;

    fn head() -> Head {
        let hidden = Layer { weights: array![[1.0, -0.3], [-1.0, 0.7]], bias: array![0.0, 0.1] };
        let output = Layer { weights: array![[2.0, 0.0], [0.0, 2.0]], bias: array![0.0, 0.0] };
        Head::new(&["dog", "cat"], array![1.0, 0.0], array![0.5, 1.0], vec![hidden, output])
    }

    #[test]
    fn scores_follow_the_layers() {
        // Standardised to (1, 0); hidden (1, 0) after ReLU; logits (2, 0).
        let scores = head().scores(&[3.0, 0.0]).unwrap();
        assert!((scores[0] - 0.8808).abs() < 1e-4 && (scores[1] - 0.1192).abs() < 1e-4);
    }

    #[test]
    fn anchors_survive_saving() {
        let mut head = head();
        head.add_anchor(1, &[3.0, -0.5]);
        let mut saved = Head::from_bytes(&head.to_bytes()).unwrap();
        assert_eq!(saved.take_anchors(), [(1, vec![3.0, -0.5])]);
    }

    #[test]
    fn another_models_features_are_refused() {
        let error = head().scores(&[0.0; 3]).unwrap_err().to_string();
        assert!(error.contains("reads 2 features, and the model gives 3"), "{error}");
    }

    proptest! {
        #[test]
        fn a_saved_head_scores_alike(features in [-3f32..3.0, -3f32..3.0]) {
            let saved = Head::from_bytes(&head().to_bytes()).unwrap();
            let drift = saved.scores(&features).unwrap()[0] - head().scores(&features).unwrap()[0];
            prop_assert!(drift.abs() < 0.01);
        }

        #[test]
        fn a_cut_file_is_refused(cut in 0..head().to_bytes().len()) {
            prop_assert!(Head::from_bytes(&head().to_bytes()[..cut]).is_err());
        }

        #[test]
        fn a_changed_byte_causes_no_panic(at in 0..head().to_bytes().len(), byte: u8) {
            let mut bytes = head().to_bytes();
            bytes[at] = byte;
            if let Ok(head) = Head::from_bytes(&bytes) {
                prop_assert_eq!(head.scores(&[0.0, 0.0]).unwrap().len(), 2);
            }
        }
    }
}
