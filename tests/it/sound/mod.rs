//! Tests: sound.
