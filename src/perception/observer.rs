//! Both senses on one stream or file.

use std::sync::Arc;

use anyhow::Result;

use super::Observation;
use super::hearing::{Ears, HearingModel};
use super::models::Library;
use super::sight::{Eyes, SightModel};
use crate::codec::{Coded, Picture};
use crate::media::Area;

/// The loaded models, shared by every camera.
#[derive(Clone)]
pub struct Senses {
    pub sight: Arc<SightModel>,
    pub hearing: Arc<HearingModel>,
}

impl Senses {
    /// Blocks, and downloads whatever is missing.
    pub fn load(library: &Library) -> Result<Self> {
        Ok(Self {
            sight: SightModel::load(library)?.into(),
            hearing: HearingModel::load(library)?.into(),
        })
    }
}

pub struct Observer {
    eyes: Eyes,
    ears: Ears,
}

impl Observer {
    pub fn new(senses: &Senses) -> Self {
        Self { eyes: Eyes::new(senses.sight.clone()), ears: Ears::new(senses.hearing.clone()) }
    }

    /// Parts of the picture to ignore.
    pub fn set_masks(&mut self, masks: Vec<Area>) {
        self.eyes.set_masks(masks);
    }

    /// Samples often enough to vouch for a call's media, at several times the cost.
    pub fn set_attentive(&mut self, attentive: bool) {
        self.eyes.set_attentive(attentive);
        self.ears.set_attentive(attentive);
    }

    /// An error is about this unit alone: later ones may well be sound.
    pub fn push(&mut self, coded: &Coded) -> Result<Vec<Observation>> {
        if coded.is_video() {
            return Ok(self.eyes.push(coded)?.into_iter().map(Observation::Sight).collect());
        }
        let hearings = self.ears.push(coded)?;
        if hearings.iter().any(|hearing| hearing.calls.voice().is_some()) {
            // Only a closer look tells whether the dog in view stirred, and so whose call it was.
            self.eyes.rouse();
        }
        Ok(hearings.into_iter().map(Observation::Hearing).collect())
    }

    /// Whatever the end of the stream leaves unreported.
    pub fn finish(&mut self) -> Result<Vec<Observation>> {
        let sights = self.eyes.finish()?.into_iter().map(Observation::Sight);
        Ok(sights.chain(self.ears.finish().into_iter().map(Observation::Hearing)).collect())
    }

    /// The newest picture that was decoded.
    pub fn picture(&self) -> Option<Picture> {
        self.eyes.picture()
    }
}
