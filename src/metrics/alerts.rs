//! Metrics of alerts. The label `channel` is `email`, `ntfy`, `webhook` or `mqtt`.

use std::sync::LazyLock;

use prometheus::{
    IntCounterVec, IntGauge, IntGaugeVec, register_int_counter_vec, register_int_gauge,
    register_int_gauge_vec,
};

pub static DELIVERED: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("barkline_alerts_delivered_total", "Alerts that a receiver took."));

pub static FAILURES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("barkline_alert_failures_total", "Attempts to deliver an alert that failed.")
});

pub static DROPPED: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("barkline_alerts_dropped_total", "Alerts given up on, or whose channel was removed.")
});

pub static PENDING: LazyLock<IntGaugeVec> =
    LazyLock::new(|| gauge("barkline_alerts_pending", "Alerts waiting in the outbox."));

pub static CONFIGURED: LazyLock<IntGaugeVec> =
    LazyLock::new(|| gauge("barkline_alert_channel_configured", "1 if the channel is set up."));

pub static MQTT_CONNECTED: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_mqtt_connected", "1 while connected to the MQTT broker.")
        .expect("the name is unique")
});

fn counter(name: &str, help: &str) -> IntCounterVec {
    register_int_counter_vec!(name, help, &["channel"]).expect("the name is unique")
}

fn gauge(name: &str, help: &str) -> IntGaugeVec {
    register_int_gauge_vec!(name, help, &["channel"]).expect("the name is unique")
}

/// Exports the series of `channel` at zero, so that a rate sees their first step.
pub fn register_channel(channel: &str) {
    for counter in [&DELIVERED, &FAILURES, &DROPPED] {
        counter.with_label_values(&[channel]);
    }
    for gauge in [&PENDING, &CONFIGURED] {
        gauge.with_label_values(&[channel]);
    }
}

pub(super) fn register() {
    LazyLock::force(&MQTT_CONNECTED);
}
