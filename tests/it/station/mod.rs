//! Tests: station.
