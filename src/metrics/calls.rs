//! Metrics of calls.

pub(super) fn register() {}
