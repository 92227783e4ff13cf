//! Metrics of alerts.

pub(super) fn register() {}
