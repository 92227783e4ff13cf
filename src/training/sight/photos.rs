//! The data folder's pictures, and what is known of each.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::codec::{Picture, read_picture};
use crate::media::Area;
use crate::perception::Expression;
use crate::stage::Role;
use crate::training::Workshop;

/// Model-labelled postures and shut eyes for some photos of `expression`: the posture set has no
/// standing dog, and the set with shut eyes has only faces.
const NOTES: &str = include_str!("../../../models/sight-notes.tsv");

/// Boxed things that are neither dog, cat, person nor room.
const OTHER_ANIMALS: [&str; 8] =
    ["bear", "bird", "cow", "elephant", "giraffe", "horse", "sheep", "zebra"];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Set {
    Expression,
    ExpressionOther,
    Faces,
    Posture,
    Cats,
    Scenes,
    Rooms,
    #[serde(other)]
    Unused,
}

#[derive(Deserialize)]
pub struct Photo {
    pub path: String,
    pub set: Set,
    pub label: String,
    split: String,
    #[serde(skip)]
    pub boxes: Vec<Boxed>,
    /// From [`NOTES`].
    #[serde(skip)]
    pub notes: Vec<&'static str>,
    #[serde(skip)]
    file: PathBuf,
}

#[derive(Clone)]
pub struct Boxed {
    pub label: String,
    pub area: Area,
    /// `None` for an animal of another kind.
    pub role: Option<Role>,
}

/// The photos of the `train` and of the `dev` split.
pub fn load(workshop: &Workshop) -> Result<(Vec<Photo>, Vec<Photo>)> {
    let mut boxes = HashMap::<_, Vec<_>>::new();
    for (path, label, x0, y0, x1, y1) in
        workshop.table::<(String, String, f32, f32, f32, f32)>("boxes.tsv")?
    {
        let role = match label.as_str() {
            "dog" | "lying" | "sitting" | "squatting" => Some(Role::Dog),
            "cat" => Some(Role::Cat),
            "person" => Some(Role::Person),
            label if OTHER_ANIMALS.contains(&label) => None,
            _ => continue,
        };
        boxes.entry(path).or_default().push(Boxed { label, area: Area { x0, y0, x1, y1 }, role });
    }
    let notes: HashMap<_, _> = NOTES.lines().filter_map(|line| line.split_once('\t')).collect();
    let mut photos: Vec<Photo> = workshop.table("images.tsv")?;
    photos.retain(|photo| photo.label != "no label file");
    for photo in &mut photos {
        photo.file = workshop.data.join(&photo.path);
        photo.boxes = boxes.remove(&photo.path).unwrap_or_default();
        photo.notes =
            notes.get(photo.path.as_str()).map_or(Vec::new(), |notes| notes.split(';').collect());
    }
    Ok(photos.into_iter().partition(|photo| photo.split == "train"))
}

impl Photo {
    pub fn read(&self) -> Result<Picture> {
        read_picture(&self.file).with_context(|| format!("cannot read {}", self.file.display()))
    }

    /// Its place in [`Expression::NAMES`].
    pub fn expression(&self) -> Option<usize> {
        let labelled = matches!(self.set, Set::Expression | Set::ExpressionOther);
        Expression::NAMES.iter().position(|name| labelled && *name == self.label)
    }

    /// A picture of anything but a dog: a cat, a person, a lion, a banana.
    pub fn is_miscellany(&self) -> bool {
        self.set == Set::Expression && self.label == "not-dog"
    }

    /// It is known to hold no animal and no person.
    pub fn is_empty(&self) -> bool {
        matches!(self.set, Set::Rooms | Set::Scenes) && self.boxes.is_empty()
    }

    pub fn boxes_of(&self, role: Role) -> impl Iterator<Item = &Boxed> {
        self.boxes.iter().filter(move |boxed| boxed.role == Some(role))
    }

    /// Its label for the posture head, from `boxed` if the dog has a box.
    pub fn posture(&self, boxed: Option<&Boxed>) -> Option<usize> {
        match boxed.map_or(self.notes.first().copied(), |boxed| Some(boxed.label.as_str()))? {
            "lying" => Some(0),
            "standing" | "sitting" | "squatting" => Some(1),
            "face" => Some(2),
            _ => None,
        }
    }
}
