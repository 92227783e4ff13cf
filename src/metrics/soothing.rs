//! Metrics of soothing.

use std::sync::LazyLock;

use prometheus::{
    HistogramVec, IntCounter, IntCounterVec, IntGauge, register_histogram_vec,
    register_int_counter, register_int_counter_vec, register_int_gauge,
};

const UNIQUE: &str = "the name is valid and unique";

pub static PLAYING: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_soothe_playing", "1 while something soothing plays.")
        .expect(UNIQUE)
});

pub static ENDED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Things that were played, by how they ended.";
    register_int_counter_vec!("barkline_soothe_plays_total", help, &["ending"]).expect(UNIQUE)
});

pub static SETTLED: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help =
        "The share of each try for which the dog was calm, with and without anything played.";
    let buckets = vec![0.0, 0.25, 0.5, 0.75];
    register_histogram_vec!("barkline_soothe_settled_ratio", help, &["mood", "played"], buckets)
        .expect(UNIQUE)
});

pub static UPLOADS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Uploads to the library.";
    register_int_counter_vec!("barkline_soothe_uploads_total", help, &["result"]).expect(UNIQUE)
});

pub static DROPPED: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Requests to soothe that came while too many were waiting.";
    register_int_counter!("barkline_soothe_requests_dropped_total", help).expect(UNIQUE)
});

pub(super) fn register() {
    LazyLock::force(&PLAYING);
    LazyLock::force(&DROPPED);
    for result in ["taken", "refused"] {
        UPLOADS.with_label_values(&[result]);
    }
}
