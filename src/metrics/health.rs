//! Metrics of the health score, and of what feeds it.

use std::sync::LazyLock;

use prometheus::{
    IntCounter, IntCounterVec, IntGaugeVec, register_int_counter, register_int_counter_vec,
    register_int_gauge_vec,
};

const UNIQUE: &str = "the name is valid and unique";

pub static SCORE: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "The latest health score, from 1 to 10. Absent while there is no recent one.";
    register_int_gauge_vec!("barkline_health_score", help, &["dog"]).expect(UNIQUE)
});

pub static CHANGED: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "1 while a sign shows a lasting change from the dog's own baseline.";
    register_int_gauge_vec!("barkline_health_changed", help, &["dog", "sign"]).expect(UNIQUE)
});

pub static COLLAR_DAYS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Days of collar counts that came by the API or MQTT.";
    register_int_counter_vec!("barkline_collar_reports_total", help, &["result"]).expect(UNIQUE)
});

pub static BOWL_VISITS: LazyLock<IntCounter> = LazyLock::new(|| {
    register_int_counter!("barkline_bowl_visits_total", "Visits to the marked bowl.").expect(UNIQUE)
});

pub static BOWL_DROPPED: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Observations that came faster than the watch on the bowl took them.";
    register_int_counter!("barkline_bowl_observations_dropped_total", help).expect(UNIQUE)
});

pub(super) fn register() {
    for result in ["taken", "refused"] {
        COLLAR_DAYS.with_label_values(&[result]);
    }
    LazyLock::force(&BOWL_VISITS);
    LazyLock::force(&BOWL_DROPPED);
}
