//! Prometheus metrics: statics in the default registry, one file for each subject.
//!
//! Each file's `register` touches its metrics, so that they are exported before they first change.

pub mod alerts;
pub mod browsers;
pub mod calls;
pub mod clips;
pub mod health;
pub mod household;
pub mod inference;
pub mod relay;
pub mod soothing;

pub fn register() {
    alerts::register();
    browsers::register();
    calls::register();
    clips::register();
    health::register();
    household::register();
    inference::register();
    relay::register();
    soothing::register();
}

/// Every metric, in Prometheus's text format.
pub fn render() -> anyhow::Result<String> {
    Ok(prometheus::TextEncoder::new().encode_to_string(&prometheus::gather())?)
}
