//! Readings for a moment, and moods and episodes over time. Pure: no socket, file or clock.

mod mood;

pub use mood::Mood;
