//! barkline: an RTMP server that watches over a dog left at home.
//!
//! Each group of modules below imports only from itself and the groups above it, without cycles.
//! `docs/architecture.md` describes the flow between them.

// Foundations.
pub mod addresses;
pub mod config;
pub mod media;
pub mod metrics;
pub mod qr;
pub mod secret;
pub mod tls;

// Moving media.
pub mod codec;
pub mod hub;
pub mod rtmp;

// Understanding it.
pub mod affect;
pub mod analysis;
pub mod care;
pub mod perception;

// Remembering it.
pub mod report;
pub mod store;

// Services of a running household.
pub mod friends;
pub mod gateway;
pub mod health;
pub mod notify;
pub mod screen;
pub mod soothe;
pub mod watch;

// Staging scenes, and learning from data and corrections.
pub mod stage;
pub mod training;

// The household and its interfaces.
pub mod household;
pub mod recorder;
pub mod web;

// Wiring and commands.
pub mod app;
pub mod cli;
