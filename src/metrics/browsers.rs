//! Metrics of media in browsers: stations, and the owner's live picture and voice.

use std::sync::LazyLock;

use prometheus::{
    Counter, IntCounterVec, IntGauge, IntGaugeVec, register_counter, register_int_counter_vec,
    register_int_gauge_vec,
};

const VALID: &str = "the name is valid and unique";

pub static SESSIONS: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "WebRTC sessions, in which a station either publishes or plays.";
    register_int_gauge_vec!("barkline_webrtc_sessions", help, &["direction"]).expect(VALID)
});

pub static DROPPED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Pictures, frames of sound and datagrams left out, and stray datagrams ignored.";
    register_int_counter_vec!("barkline_webrtc_dropped_total", help, &["kind"]).expect(VALID)
});

pub static REFUSED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Stations and viewers refused for a wrong key, a bad offer or a limit.";
    register_int_counter_vec!("barkline_browser_refused_total", help, &["reason"]).expect(VALID)
});

pub static VIEWERS: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "Live pictures being sent to the owner, either copied or converted.";
    register_int_gauge_vec!("barkline_live_viewers", help, &["picture"]).expect(VALID)
});

pub static TALK_SECONDS: LazyLock<Counter> = LazyLock::new(|| {
    register_counter!("barkline_talk_seconds_total", "The owner's voice sent to screens.")
        .expect(VALID)
});

/// Counts one in a gauge until it is dropped.
pub struct Held(IntGauge);

impl Held {
    pub fn new(gauge: IntGauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub(super) fn register() {
    for direction in ["publish", "play"] {
        SESSIONS.with_label_values(&[direction]);
    }
    for picture in ["copied", "converted"] {
        VIEWERS.with_label_values(&[picture]);
    }
    DROPPED.with_label_values(&["picture"]);
    REFUSED.with_label_values(&["wrong_key"]);
    LazyLock::force(&TALK_SECONDS);
}
