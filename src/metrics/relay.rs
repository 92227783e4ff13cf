//! Metrics of relay.

pub(super) fn register() {}
