//! Alerts on their way to the owner.
