//! barkline's parsers, without the rest of it.

#[path = "../../../src/media/mod.rs"]
pub mod media;
#[path = "../../../src/rtmp/mod.rs"]
pub mod rtmp;
