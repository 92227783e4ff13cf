//! Repeatable chance, for simulations.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

use super::fit::Seeded;

/// The same draws for the same `name`.
pub fn seeded(name: &str) -> Seeded {
    Seeded::from_seed(Sha256::digest(name).into())
}

/// A draw from the standard normal distribution.
pub fn normal(chance: &mut Seeded) -> f64 {
    (-2.0 * (1.0 - chance.random::<f64>()).ln()).sqrt() * (TAU * chance.random::<f64>()).cos()
}
