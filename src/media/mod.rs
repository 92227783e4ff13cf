//! Packets, FLV tags and the timeline. Pure: no socket, file or clock.

pub mod amf;
mod area;
pub mod metadata;
mod packet;
mod tag;
mod time;
mod timeline;

pub use area::Area;
pub use packet::{AudioCodec, Kind, Packet, Payload, VideoCodec};
pub use time::MediaTime;
pub use timeline::{Timeline, Unwrapper};
