//! Recorded clips.
