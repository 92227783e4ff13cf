//! Metrics of the recorder.

use std::sync::LazyLock;

use prometheus::{IntCounterVec, register_int_counter_vec};

pub static CLIPS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Clips that were saved, dropped because the disk was behind, or failed.";
    register_int_counter_vec!("barkline_clips_total", help, &["outcome"]).expect("a valid metric")
});

pub(super) fn register() {
    for outcome in ["saved", "dropped", "failed"] {
        CLIPS.with_label_values(&[outcome]);
    }
}
