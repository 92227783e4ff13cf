//! The sound backbone, and the heads that judge its features.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ndarray::{ArrayView1, Axis};
use serde::Deserialize;

use super::{RATE, Stretch, WINDOW, contour};
use crate::perception::models::{Backbone, Head, Library, Slot};
use crate::perception::{Calls, Hearing};

/// A head's name, and its labels.
pub struct Question {
    pub name: &'static str,
    pub labels: &'static [&'static str],
}

pub const DOG: Question = Question { name: "sound-dog", labels: &["other", "dog"] };

/// In the order of `Voice::ALL`.
pub const VOICE: Question =
    Question { name: "sound-voice", labels: &["bark", "growl", "howl", "whine"] };

/// Apart from [`DOG`], since a dog may whine while the television talks.
pub const COMPANY: Question =
    Question { name: "sound-company", labels: &["neither", "speech", "music"] };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Preprocessing {
    rate: u32,
    seconds: u32,
}

/// Turns a window of samples into what the heads read.
pub struct Extractor {
    pub backbone: Backbone,
}

impl Extractor {
    pub fn load(library: &Library) -> Result<Self> {
        let backbone = library.backbone("sound", include_bytes!("../../../models/sound.onnx"))?;
        let Preprocessing { rate, seconds } = backbone.preprocessing()?;
        ensure!(
            rate == RATE && seconds as usize * RATE as usize == WINDOW,
            "a sound model must take {} s at {RATE} Hz, not {seconds} s at {rate} Hz",
            WINDOW / RATE as usize
        );
        Ok(Self { backbone })
    }

    pub fn features(&self, window: &[f32]) -> Result<Vec<f32>> {
        let mut output =
            self.backbone.run(ArrayView1::from(window).insert_axis(Axis(0)).into_dyn())?;
        // Another model may give a vector for each moment.
        while output.ndim() > 1 {
            output = output.sum_axis(Axis(0)) / output.len_of(Axis(0)).max(1) as f32;
        }
        Ok(output.into_iter().chain(contour::measure(window)).collect())
    }
}

/// One of each head.
pub struct Heads {
    pub dog: Arc<Head>,
    pub voice: Arc<Head>,
    pub company: Arc<Head>,
}

impl Heads {
    /// Fills in the scores of a stretch that was not quiet.
    pub fn hear(
        &self,
        extractor: &Extractor,
        Stretch { hearing, window }: Stretch,
    ) -> Result<Hearing> {
        let Some(window) = window else { return Ok(hearing) };
        let features = extractor.features(&window)?;
        let dog = self.dog.scores(&features)?[1];
        let voices = self.voice.scores(&features)?;
        let company = self.company.scores(&features)?;
        let [bark, growl, howl, whine] = std::array::from_fn(|voice| dog * voices[voice]);
        let calls = Calls { dog, bark, growl, howl, whine };
        Ok(Hearing {
            calls,
            count: if calls.voice().is_some() { hearing.count } else { 0 },
            speech: company[1],
            music: company[2],
            features: Some(features.into()),
            ..hearing
        })
    }
}

/// Shared by all cameras.
pub struct HearingModel {
    pub extractor: Extractor,
    dog: Arc<Slot>,
    voice: Arc<Slot>,
    company: Arc<Slot>,
}

impl HearingModel {
    pub fn load(library: &Library) -> Result<Self> {
        let head = |question: Question, bytes| library.head(question.name, bytes, question.labels);
        let model = Self {
            extractor: Extractor::load(library)?,
            dog: head(DOG, include_bytes!("../../../models/sound-dog.head"))?,
            voice: head(VOICE, include_bytes!("../../../models/sound-voice.head"))?,
            company: head(COMPANY, include_bytes!("../../../models/sound-company.head"))?,
        };
        // Heads that do not fit the backbone should stop the start-up, not the first bark.
        model.hear(Stretch { hearing: Hearing::default(), window: Some(vec![0.0; WINDOW]) })?;
        Ok(model)
    }

    /// The heads as they now stand.
    pub fn heads(&self) -> Heads {
        Heads { dog: self.dog.get(), voice: self.voice.get(), company: self.company.get() }
    }

    pub fn hear(&self, stretch: Stretch) -> Result<Hearing> {
        self.heads().hear(&self.extractor, stretch)
    }
}
