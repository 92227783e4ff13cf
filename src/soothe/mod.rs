//! Calming things to play to a bored or distressed dog, after "Design of User Emotion-based
//! Recommendation System". `docs/soothing.md` has the method.
//!
//! `library` takes files in and `features` describes them. `ranking` orders them for a mood,
//! `course` decides when to play and judges how it went, and `player` feeds a screen. `driver`
//! joins those in a running household.

mod colour;
mod course;
mod driver;
pub mod features;
pub mod library;
mod overview;
mod player;
pub mod ranking;
mod truncation;
mod tune;

pub use self::course::Glance;
pub use self::driver::{Parts, Playing, Soother};
pub use self::overview::{Listed, Overview};
