//! The backbone and the heads that sight uses, shared by all cameras.

use std::sync::Arc;

use anyhow::Result;

use super::{Detail, Faces, Finder, Kind, Lens, View};
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::models::{Library, Slot};
use crate::perception::{Expression, Posture};

/// A head's name, and its labels in order.
pub struct HeadSpec {
    pub name: &'static str,
    pub labels: &'static [&'static str],
}

pub const PATCHES: HeadSpec =
    HeadSpec { name: "sight-patches", labels: &["background", "dog", "cat", "person"] };
pub const DOG: HeadSpec = HeadSpec { name: "sight-dog", labels: &["dog", "cat", "other"] };
pub const PERSON: HeadSpec = HeadSpec { name: "sight-person", labels: &["person", "other"] };
/// `face` is a close-up, which shows no posture.
pub const POSTURE: HeadSpec = HeadSpec { name: "sight-posture", labels: &["lying", "up", "face"] };
pub const EYES: HeadSpec = HeadSpec { name: "sight-eyes", labels: &["shut", "open"] };
pub const EXPRESSION: HeadSpec = HeadSpec { name: "sight-expression", labels: &Expression::NAMES };
pub const FACES_FILE: &str = "sight-faces.bin";

/// Below this score a posture, or shut eyes, go unreported.
const SURE: f32 = 0.7;
/// The side of the crop in which a face is read, over the dog's.
const READING_MARGIN: f32 = 1.15;

pub struct SightModel {
    lens: Arc<Lens>,
    faces: Faces,
    patches: Arc<Slot>,
    dog: Arc<Slot>,
    person: Arc<Slot>,
    posture: Arc<Slot>,
    eyes: Arc<Slot>,
    expression: Arc<Slot>,
}

/// How a dog holds itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Bearing {
    pub posture: Option<Posture>,
    /// The crop is mostly face, which can then be read at a smaller size.
    pub close_up: bool,
}

/// What a dog's face shows.
#[derive(Clone)]
pub(super) struct Face {
    pub expression: Expression,
    pub eyes_shut: bool,
    /// What the expression head read.
    pub votes: Vec<f32>,
}

impl SightModel {
    pub fn load(library: &Library) -> Result<Self> {
        let head = |spec: HeadSpec, built_in: &'static [u8]| {
            library.head(spec.name, built_in, spec.labels)
        };
        let faces = library.file(FACES_FILE, include_bytes!("../../../models/sight-faces.bin"))?;
        Ok(Self {
            lens: Arc::new(Lens::load(library)?),
            faces: Faces::from_bytes(&faces)?,
            patches: head(PATCHES, include_bytes!("../../../models/sight-patches.head"))?,
            dog: head(DOG, include_bytes!("../../../models/sight-dog.head"))?,
            person: head(PERSON, include_bytes!("../../../models/sight-person.head"))?,
            posture: head(POSTURE, include_bytes!("../../../models/sight-posture.head"))?,
            eyes: head(EYES, include_bytes!("../../../models/sight-eyes.head"))?,
            expression: head(EXPRESSION, include_bytes!("../../../models/sight-expression.head"))?,
        })
    }

    pub fn finder(&self) -> Finder {
        Finder { lens: self.lens.clone(), patch_head: self.patches.get() }
    }

    /// The scores of [`DOG`] for an animal, and of [`PERSON`] for a person.
    pub(super) fn identify(&self, kind: Kind, features: &[f32]) -> Result<Vec<f32>> {
        let head = match kind {
            Kind::Animal => &self.dog,
            Kind::Person => &self.person,
        };
        head.get().scores(features)
    }

    pub(super) fn bearing(&self, features: &[f32]) -> Result<Bearing> {
        let scores = self.posture.get().scores(features)?;
        let sure = [Posture::Lying, Posture::Up]
            .into_iter()
            .zip(&scores)
            .find(|(_, score)| **score >= SURE);
        Ok(Bearing {
            posture: sure.map(|(posture, _)| posture),
            close_up: scores[0] + scores[1] < 0.5,
        })
    }

    pub(super) fn read(&self, picture: &Picture, dog: Area) -> Result<Face> {
        let description =
            self.faces.describer.describe(&reading_view(&self.lens, picture, dog)?)?;
        let votes = self.faces.vote(&description)?;
        let scores = self.expression.get().scores(&votes)?;
        Ok(Face {
            expression: Expression::from(<[f32; 4]>::try_from(scores.as_slice())?),
            eyes_shut: self.eyes.get().scores(&description)?[0] >= SURE,
            votes,
        })
    }
}

/// The view in which the face of the dog at `dog` is read.
pub fn reading_view(lens: &Lens, picture: &Picture, dog: Area) -> Result<View> {
    lens.view(picture, dog.scaled(READING_MARGIN).slid_inside(), Detail::Fine)
}

/// The part of a [`Dog`](crate::perception::Dog)'s features that the named head read, if it read any.
pub fn head_input<'a>(head: &str, features: &'a [f32]) -> Option<&'a [f32]> {
    let (crop, votes) =
        features.split_at_checked(features.len().checked_sub(EXPRESSION.labels.len())?)?;
    if head == EXPRESSION.name {
        return votes.iter().any(|&vote| vote != 0.0).then_some(votes);
    }
    [DOG.name, POSTURE.name].contains(&head).then_some(crop)
}

/// What [`head_input`] takes apart. The votes for a face that was not read are zeros.
pub(super) fn kept_features(crop: &[f32], face: Option<&Face>) -> crate::perception::Features {
    let votes = face.map_or(&[0.0; Expression::NAMES.len()][..], |face| &face.votes);
    crop.iter().chain(votes).copied().collect()
}
