//! Metrics of friends, calls and screens.

use std::sync::LazyLock;

use prometheus::{
    Histogram, IntCounter, IntCounterVec, IntGauge, register_histogram, register_int_counter,
    register_int_counter_vec, register_int_gauge,
};

const VALID: &str = "the name is valid and unique";

/// A counter with one label, exported from the start for each of `values`.
fn counters(name: &str, help: &str, label: &str, values: &[&str]) -> IntCounterVec {
    let counters = register_int_counter_vec!(name, help, &[label]).expect(VALID);
    for value in values {
        counters.with_label_values(&[value]);
    }
    counters
}

pub static OFFERS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Calls offered to or by this home, or not placed, by how that turned out.";
    let outcomes = ["connected", "refused", "unanswered", "not-placed", "asked-owner"];
    counters("barkline_call_offers_total", help, "outcome", &outcomes)
});

pub static ENDED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counters("barkline_calls_total", "Calls, by how they ended.", "ending", &["time-up"])
});

pub static ACTIVE: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_call_active", "Whether a call is going on.").expect(VALID)
});

pub static BYTES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counters("barkline_call_bytes_total", "Media of calls.", "direction", &["sent", "received"])
});

pub static WITHHELD: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Pictures and pieces of sound that were silenced or not sent to the friend.";
    let reasons = ["silenced", "unchecked", "slow-link"];
    counters("barkline_call_withheld_total", help, "reason", &reasons)
});

pub static FIRST_FRAME: LazyLock<Histogram> = LazyLock::new(|| {
    let help = "From offering or accepting a call to the friend's first decoded picture.";
    let buckets = vec![1.1, 1.25, 1.5, 2.0, 3.0, 5.0];
    register_histogram!("barkline_call_first_frame_seconds", help, buckets).expect(VALID)
});

pub static CONNECTED: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_friends_connected", "Friends with a link up.").expect(VALID)
});

pub static REFUSED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Connections to the friends' port that were refused or closed.";
    let reasons = ["stranger", "invitation", "malformed", "flood"];
    counters("barkline_friends_refused_total", help, "reason", &reasons)
});

pub static SCREEN_GAPS: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Breaks in a screen's sound: it came late, or was skipped to catch up.";
    register_int_counter!("barkline_screen_sound_gaps_total", help).expect(VALID)
});

pub(super) fn register() {
    for counters in [&OFFERS, &ENDED, &BYTES, &WITHHELD, &REFUSED] {
        LazyLock::force(counters);
    }
    LazyLock::force(&ACTIVE);
    LazyLock::force(&FIRST_FRAME);
    LazyLock::force(&CONNECTED);
    LazyLock::force(&SCREEN_GAPS);
}
