//! Compares the relay with its peers.

fn main() {}
