//! Turning sound of any codec into AAC or Opus.

use anyhow::Result;

use super::{AudioDecoder, AudioEncoder, Coded};
use crate::media::{AudioCodec, Packet};

/// Opus's own rate, and one that every AAC player takes.
const RATE: u32 = 48_000;

pub struct AudioConverter {
    decoder: AudioDecoder,
    encoder: AudioEncoder,
}

impl AudioConverter {
    pub fn new(to: AudioCodec, bitrate: u32) -> Result<Self> {
        Ok(Self {
            decoder: AudioDecoder::new(RATE),
            encoder: AudioEncoder::new(to, RATE, bitrate)?,
        })
    }

    /// One channel. The first packets begin with the configuration.
    pub fn convert(&mut self, coded: &Coded) -> Result<Vec<Packet>> {
        self.encoder.encode(&self.decoder.decode(coded)?)
    }
}
