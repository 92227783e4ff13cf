//! Every test that runs the real binary, in one program so that it links once.

mod alerts;
mod browser;
mod calls;
mod health;
mod household;
mod relay;
mod rig;
mod soothe;
mod sound;
mod station;
mod vision;
mod web;
