//! Tests: household.
