//! Packets, FLV tags and the timeline. Pure: no socket, file or clock.

mod area;
mod time;

pub use area::Area;
pub use time::MediaTime;
