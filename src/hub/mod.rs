//! Live streams by name.
