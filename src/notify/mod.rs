//! Delivering alerts.
