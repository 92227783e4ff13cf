//! Tests: vision.
