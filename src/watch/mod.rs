//! Perception on live cameras.
