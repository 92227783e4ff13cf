//! From moods to actions. Pure: no socket, file or clock.

mod situation;

pub use situation::{Alert, AlertKind, CallStatus, CameraStatus, Presence, Situation, Status};
