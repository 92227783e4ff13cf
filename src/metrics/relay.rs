//! Metrics of streams and of the connections that feed and drain them.

use std::sync::LazyLock;

use prometheus::{
    IntCounter, IntCounterVec, IntGauge, IntGaugeVec, register_int_counter_vec, register_int_gauge,
    register_int_gauge_vec,
};

/// `stream` is `camera` for what a camera sends, and `screen` for what its dog is shown.
const STREAM_LABELS: &[&str] = &["camera", "stream"];

fn counters(name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    register_int_counter_vec!(name, help, labels).expect("the name is valid and unique")
}

fn gauges(name: &str, help: &str, labels: &[&str]) -> IntGaugeVec {
    register_int_gauge_vec!(name, help, labels).expect("the name is valid and unique")
}

static LIVE: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    gauges("barkline_stream_live", "Whether the stream has a publisher.", STREAM_LABELS)
});

static PLAYERS: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    gauges("barkline_stream_players", "Players watching the stream.", STREAM_LABELS)
});

static RECEIVED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counters("barkline_stream_received_bytes_total", "Media published.", STREAM_LABELS)
});

static SENT: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counters("barkline_stream_sent_bytes_total", "Media handed to players.", STREAM_LABELS)
});

static DROPPED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Packets that a slow reader missed. The reader is a player or internal.";
    counters("barkline_stream_dropped_packets_total", help, &["camera", "stream", "reader"])
});

pub static CONNECTIONS: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_rtmp_connections", "Open RTMP, RTMPS and HTTP-FLV connections.")
        .expect("the name is valid and unique")
});

pub static REFUSED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Connections closed for a wrong key, for bad input or for passing a limit.";
    counters("barkline_rtmp_refused_total", help, &["reason"])
});

pub static LINK_FAILURES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Times that a pull or a restream broke or could not connect.";
    counters("barkline_link_failures_total", help, &["camera", "direction"])
});

/// One stream's metrics, looked up once rather than for each packet.
pub struct StreamMetrics {
    pub live: IntGauge,
    pub players: IntGauge,
    pub received_bytes: IntCounter,
    pub sent_bytes: IntCounter,
    pub dropped_for_players: IntCounter,
    pub dropped_internally: IntCounter,
}

impl StreamMetrics {
    pub fn new(camera: &str, stream: &str) -> Self {
        Self {
            live: LIVE.with_label_values(&[camera, stream]),
            players: PLAYERS.with_label_values(&[camera, stream]),
            received_bytes: RECEIVED.with_label_values(&[camera, stream]),
            sent_bytes: SENT.with_label_values(&[camera, stream]),
            dropped_for_players: DROPPED.with_label_values(&[camera, stream, "player"]),
            dropped_internally: DROPPED.with_label_values(&[camera, stream, "internal"]),
        }
    }
}

pub(super) fn register() {
    LazyLock::force(&CONNECTIONS);
    REFUSED.with_label_values(&["wrong_key"]);
}
