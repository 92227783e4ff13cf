//! Friends and calls between real servers, with staged dogs and the real models.

mod guarding;
mod internet;
mod nat;
mod pairing;
mod protocol;
mod room;
mod rules;
