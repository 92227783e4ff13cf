//! Training and measuring sight.

mod collage;
mod crops;
mod lessons;
mod patches;
mod photos;
mod reading;
mod staged;
mod stills;
mod views;

use std::sync::Arc;

use anyhow::Result;

use self::collage::Wardrobe;
use super::Workshop;
use super::report::Report;
use crate::perception::models::Head;
use crate::perception::sight::model::{FACES_FILE, PATCHES};
use crate::perception::sight::{Finder, Lens, SightModel};

/// The name and contents of each of sight's files.
pub fn train(workshop: &Workshop) -> Result<Vec<(String, Vec<u8>)>> {
    let lens = Arc::new(Lens::load(&workshop.library)?);
    let (photos, _) = photos::load(workshop)?;
    let (patch_head, wardrobe) = patches::train(workshop, &lens, &photos)?;
    // The later heads must learn from the patch head as it will be loaded, rounded by its file.
    let finder = Finder { lens, patch_head: Arc::new(Head::from_bytes(&patch_head.to_bytes())?) };
    let crops = crops::train(workshop, &finder, &photos, &wardrobe)?;
    let (faces, face_heads) = reading::train(workshop, &finder, &photos, &crops.dogs)?;
    let heads = [(PATCHES, patch_head)].into_iter().chain(crops.heads).chain(face_heads);
    let files = heads.map(|(spec, head)| (format!("{}.head", spec.name), head.to_bytes()));
    Ok(files.chain([(FACES_FILE.to_owned(), faces.to_bytes())]).collect())
}

/// Adds sight's rows to `report`. Returns the label and scores of each happy, angry or sad photo of
/// the dev split, for pairing with sounds.
pub fn evaluate(workshop: &Workshop, report: &mut Report) -> Result<Vec<(String, [f32; 4])>> {
    let model = Arc::new(SightModel::load(&workshop.library)?);
    let (_, photos) = photos::load(workshop)?;
    let looks = stills::evaluate(workshop, &model, &photos, report)?;
    let wardrobe = Wardrobe::cut(workshop, &model.finder(), &photos)?;
    staged::evaluate(workshop, &model, &wardrobe, report)?;
    lessons::evaluate(workshop, &model, &wardrobe, report)?;
    Ok(looks)
}
