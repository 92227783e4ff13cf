//! Staged scenes.
