//! Tests: relay.
