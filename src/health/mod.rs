//! A daily health score from 1 to 10, after "Development of a Dog Health Score Using an Artificial
//! Intelligence Disease Prediction Algorithm Based on Multifaceted Data". `docs/health.md` has the method.
//!
//! A collar's counts and the camera's minutes become [`Day`]s of signs. A [`Chart`] grades each sign,
//! by the paper's tables and against the dog's own baseline, and a fuzzy associative memory turns
//! the grades into the score. Only `record` and `monitor` touch the store or a clock.

mod baseline;
mod bowl;
mod chart;
mod class;
pub mod collar;
mod day;
mod memory;
mod monitor;
pub mod motion;
pub mod record;
pub mod sheet;
mod sign;
mod spell;
mod tables;
#[cfg(test)]
mod tests;
mod watched;

pub use self::chart::{Assessment, Chart, Finding, SEE_VET, assess_rows};
pub use self::class::Class;
pub use self::day::Day;
pub use self::monitor::{Monitor, Parts};
pub use self::sign::Sign;
pub use self::watched::Diary;
