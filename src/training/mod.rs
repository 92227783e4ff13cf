//! Fitting and scoring the heads.
