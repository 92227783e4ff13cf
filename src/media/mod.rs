//! Packets, FLV tags and the timeline. Pure: no socket, file or clock.

pub mod amf;
mod area;
pub mod flv;
mod intake;
mod metadata;
mod packet;
mod size;
mod tag;
mod time;
mod timeline;

pub use area::Area;
pub use intake::{Intake, MAX_HEADER_BYTES, MAX_PICTURE_PIXELS, Refusal};
pub use packet::{AudioCodec, Kind, Packet, Payload, VideoCodec};
pub use time::MediaTime;
pub use timeline::{Timeline, Unwrapper};
