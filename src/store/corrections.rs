//! The owner's corrections.
