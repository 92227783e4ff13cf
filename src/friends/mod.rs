//! Friends and calls.
