//! Moods, episodes and actions.
