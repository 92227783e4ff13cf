//! Metrics of inference.

use std::sync::LazyLock;

use prometheus::{HistogramVec, exponential_buckets, register_histogram_vec};

pub static SECONDS: LazyLock<HistogramVec> = LazyLock::new(|| {
    register_histogram_vec!(
        "barkline_inference_seconds",
        "Time that a model took for one crop or sound window.",
        &["model"],
        exponential_buckets(0.002, 2.0, 10).expect("the buckets grow")
    )
    .expect("the name is unique")
});

pub(super) fn register() {
    for model in ["sight", "sound"] {
        SECONDS.with_label_values(&[model]);
    }
}
