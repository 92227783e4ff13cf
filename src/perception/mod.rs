//! What to sample, where the dog is, how it looks and what is heard.

pub mod hearing;
pub mod models;
mod observation;
mod observer;
pub mod sight;

pub use observation::{
    Calls, Dog, Expression, Features, Hearing, Observation, Posture, Sight, Voice,
};
pub use observer::{Observer, Senses};
