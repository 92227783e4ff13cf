//! Metrics of the dog's mood, and of the analysis and journal behind it.

use std::sync::LazyLock;

use prometheus::{
    GaugeVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, register_gauge_vec,
    register_int_counter, register_int_counter_vec, register_int_gauge, register_int_gauge_vec,
};

const UNIQUE: &str = "the name is valid and unique";

pub static ALONE: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_dog_alone", "1 while the dog is alone.").expect(UNIQUE)
});

pub static IN_VIEW: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("barkline_dog_in_view", "1 while some camera shows a dog.").expect(UNIQUE)
});

pub static MOOD: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    register_int_gauge_vec!("barkline_mood", "1 for the present mood, 0 for the others.", &["mood"])
        .expect(UNIQUE)
});

pub static MOOD_SCORE: LazyLock<GaugeVec> = LazyLock::new(|| {
    let help = "The fused reading of look and sound. All are 0 while both abstain.";
    register_gauge_vec!("barkline_mood_score", help, &["class"]).expect(UNIQUE)
});

pub static EPISODES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Moods and bouts of the dog's own sounds that have begun.";
    register_int_counter_vec!("barkline_episodes_total", help, &["kind"]).expect(UNIQUE)
});

pub static ACTIONS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Alerts raised, calls offered and soothing asked for.";
    register_int_counter_vec!("barkline_actions_total", help, &["action"]).expect(UNIQUE)
});

pub static LAG: LazyLock<GaugeVec> = LazyLock::new(|| {
    let help = "How far analysis is behind the stream.";
    register_gauge_vec!("barkline_analysis_lag_seconds", help, &["camera"]).expect(UNIQUE)
});

pub static UNREADABLE: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Pictures and sound frames that could not be decoded or analysed.";
    register_int_counter_vec!("barkline_analysis_unreadable_total", help, &["camera"])
        .expect(UNIQUE)
});

pub static OBSERVATIONS_DROPPED: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Observations that came faster than the mood rules took them.";
    register_int_counter!("barkline_observations_dropped_total", help).expect(UNIQUE)
});

pub static JOURNAL_DROPPED: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Events lost because the database could not be written for too long.";
    register_int_counter!("barkline_journal_dropped_total", help).expect(UNIQUE)
});

pub(super) fn register() {
    LazyLock::force(&OBSERVATIONS_DROPPED);
    LazyLock::force(&JOURNAL_DROPPED);
}
