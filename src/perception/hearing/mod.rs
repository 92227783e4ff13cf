//! What a camera hears: a dog's calls, speech, music and smoke alarms.
//!
//! A cheap listener follows the room's noise floor. Only a stretch in which something stands out
//! from it goes to the model, which hears the two seconds up to its end in about 5 ms.

mod contour;
mod floor;
mod listener;
mod model;
mod onsets;
mod smoke;
mod spectrum;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;

pub use self::listener::{Listener, Stretch};
pub use self::model::{COMPANY, DOG, Extractor, Heads, HearingModel, Question, VOICE};
use super::Hearing;
use crate::codec::{AudioDecoder, Coded};

/// Samples a second.
pub const RATE: u32 = 16_000;

/// Samples that the model hears at once.
pub const WINDOW: usize = 2 * RATE as usize;

/// Listens to one stream.
pub struct Ears {
    model: Arc<HearingModel>,
    decoder: AudioDecoder,
    listener: Listener,
}

impl Ears {
    pub fn new(model: Arc<HearingModel>) -> Self {
        Self { model, decoder: AudioDecoder::new(RATE), listener: Listener::default() }
    }

    /// Takes a unit of sound, and returns the stretches that it completes: one a second. After an
    /// error, such as damaged sound, the next unit may be pushed as usual.
    pub fn push(&mut self, coded: &Coded) -> Result<Vec<Hearing>> {
        let sound = self.decoder.decode(coded)?;
        let stretches = self.listener.push(sound.time, &sound.samples);
        stretches.into_iter().map(|stretch| self.model.hear(stretch)).collect()
    }

    /// Returns the stretch under way, at the end of a stream.
    pub fn finish(&mut self) -> Vec<Hearing> {
        let last = self.listener.finish().map(|stretch| self.model.hear(stretch));
        let report = |error: &anyhow::Error| tracing::warn!("a last sound went unheard: {error:#}");
        last.and_then(|heard| heard.inspect_err(report).ok()).into_iter().collect()
    }

    /// While attentive, stretches last a quarter of a second.
    pub fn set_attentive(&mut self, attentive: bool) {
        self.listener.set_attentive(attentive);
    }
}
