//! The paper's classes of size and age (its Table 1).
//!
//! It prints no thresholds for each class, so the two allowances here are barkline's rules of thumb.

use jiff::civil::Date;
use serde::Serialize;

use crate::store::dog::{Dog, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Age {
    Young,
    Adult,
    Senior,
}

/// What is not known makes no allowance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Class {
    pub size: Option<Size>,
    pub age: Option<Age>,
}

impl Class {
    pub fn of(dog: &Dog, on: Date) -> Self {
        let years = dog.born.map(|born| on.duration_since(born).as_hours() as f64 / 24.0 / 365.25);
        Self { size: dog.size, age: None }.with(None, years)
    }

    /// Overruled by whichever of these is given.
    pub fn with(self, weight_kg: Option<f64>, age_years: Option<f64>) -> Self {
        let size = weight_kg.map(|weight| match weight {
            ..7.0 => Size::Small,
            ..=15.0 => Size::Medium,
            _ => Size::Large,
        });
        let age = age_years.map(|years| match years {
            ..3.0 => Age::Young,
            ..8.0 => Age::Adult,
            _ => Age::Senior,
        });
        Self { size: size.or(self.size), age: age.or(self.age) }
    }

    /// Hours of a good day's sleep, at the low end of the paper's usual 12 to 16.
    pub(super) fn sleep_needed(self) -> f64 {
        let for_size = if self.size == Some(Size::Large) { 0.5 } else { 0.0 };
        12.0 + for_size + if self.is_young_or_old() { 1.0 } else { 0.0 }
    }

    /// How much odd eating and drinking weighs: small, young and old dogs have less in reserve.
    pub(super) fn frailty(self) -> f64 {
        if self.size == Some(Size::Small) || self.is_young_or_old() { 1.25 } else { 1.0 }
    }

    fn is_young_or_old(self) -> bool {
        matches!(self.age, Some(Age::Young | Age::Senior))
    }
}
