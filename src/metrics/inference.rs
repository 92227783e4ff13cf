//! Metrics of inference.

pub(super) fn register() {}
