//! Decoding, scaling, resampling, encoding and muxing, on FFmpeg's libraries.
//!
//! Files and live streams both become [`Coded`] units, so all that follows treats them alike.
//! Everything here blocks and runs on the caller's thread alone.

pub mod annexb;
mod coded;
mod convert;
mod encode;
mod file;
mod live;
mod mux;
mod picture;
mod sound;
#[cfg(test)]
mod tests;
mod turn;
mod video;

use std::sync::Once;

pub use self::coded::{Coded, Format};
pub use self::convert::AudioConverter;
pub use self::encode::{AudioEncoder, VideoEncoder, VideoSettings};
pub use self::file::{File, read_picture, read_sound};
pub use self::live::{Packer, Unpacker};
pub use self::mux::{Container, Muxer};
pub use self::picture::Picture;
pub use self::sound::{AudioDecoder, Sound};
pub use self::video::VideoDecoder;

/// Every time handed to FFmpeg or taken from it is in milliseconds.
const MILLISECONDS: ffmpeg_next::Rational = ffmpeg_next::Rational(1, 1000);

/// Silences FFmpeg's own log, which would print a line for each damaged macroblock, and URLs with
/// their passwords.
fn init() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Without this its errors print as empty text.
        ffmpeg_next::util::error::register_all();
        ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet);
    });
}
