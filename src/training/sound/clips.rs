//! The labelled recordings of `sounds.tsv`.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::codec::read_sound;
use crate::perception::Voice;
use crate::perception::hearing::RATE;
use crate::training::{Workshop, fit};

/// Folds for cross-validation.
pub const FOLDS: usize = 5;

/// No dogs, so they are not scored, but howls are too scarce to leave these unlearnt.
const WOLVES: [&str; 2] = ["other:wolf_call", "other:wolf_moan"];

/// The teacher scores this much sound at a time.
const TEACHER_SECONDS: f32 = 0.975;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With its voice, if that is known.
    Dog(Option<Voice>),
    Speech,
    Music,
    SmokeAlarm,
    Other,
}

pub struct Clip {
    pub name: String,
    pub kind: Kind,
    /// What its source calls it, such as "door_wood_knock".
    pub source_label: String,
    pub dev: bool,
    pub group: u64,
    pub synthetic: bool,
    /// If not, it is only ever trained on.
    pub scored: bool,
    pub samples: Vec<f32>,
    /// YAMNet's score for each voice, for each [`TEACHER_SECONDS`] of a training clip.
    teacher: Vec<[f32; 4]>,
}

#[derive(Deserialize)]
struct Row {
    path: String,
    label: String,
    split: String,
    group: String,
    source_label: String,
}

#[derive(Deserialize)]
struct TeacherRow {
    path: String,
    bark: f32,
    growl: f32,
    howl: f32,
    whine: f32,
}

impl Clip {
    pub fn synthetic(name: String, kind: Kind, samples: Vec<f32>) -> Self {
        let (group, source_label, teacher) = (fit::hash(&name), String::new(), Vec::new());
        Self {
            name,
            kind,
            source_label,
            dev: false,
            group,
            synthetic: true,
            scored: false,
            samples,
            teacher,
        }
    }

    pub fn is_dog(&self) -> bool {
        matches!(self.kind, Kind::Dog(_))
    }

    pub fn fold(&self) -> usize {
        fit::fold_of(self.group, FOLDS)
    }

    /// The teacher's scores at `seconds`, in the order of `Voice::ALL`.
    pub fn teacher(&self, seconds: f32) -> Option<[f32; 4]> {
        self.teacher.get((seconds / TEACHER_SECONDS) as usize).copied()
    }
}

/// Decodes the training clips, and those of the dev split if `with_dev`.
pub fn load(workshop: &Workshop, with_dev: bool) -> Result<Vec<Clip>> {
    let mut teacher: HashMap<String, Vec<[f32; 4]>> = HashMap::new();
    for row in workshop.table::<TeacherRow>("yamnet_scores.tsv")? {
        teacher.entry(row.path).or_default().push([row.bark, row.growl, row.howl, row.whine]);
    }
    let rows: Vec<(Row, Kind)> = (workshop.table::<Row>("sounds.tsv")?.into_iter())
        .filter(|row| row.split == "train" || with_dev)
        .filter_map(|row| kind(&row).map(|kind| (row, kind)))
        .collect();
    ensure!(!rows.is_empty(), "sounds.tsv lists no sounds to use");
    workshop.map("decoding sounds", &rows, |(row, kind)| {
        let path = workshop.data.join(&row.path);
        let dev = row.split != "train";
        Ok(Clip {
            name: row.path.clone(),
            kind: *kind,
            source_label: row.source_label.clone(),
            dev,
            group: fit::hash(&row.group),
            synthetic: false,
            scored: row.label != "ambiguous",
            samples: read_sound(&path, RATE).with_context(|| format!("in {}", row.path))?,
            teacher: teacher.get(&row.path).filter(|_| !dev).cloned().unwrap_or_default(),
        })
    })
}

/// `None` for sounds that are neither a call nor a household's.
fn kind(row: &Row) -> Option<Kind> {
    let label = row.label.as_str();
    let wolf = row.split == "train" && WOLVES.contains(&row.source_label.as_str());
    let voice = Voice::ALL.into_iter().find(|voice| voice.name() == label);
    Some(match label {
        "ambiguous" if wolf => Kind::Dog(Some(Voice::Howl)),
        "ambiguous" | "pant" => return None,
        "speech" => Kind::Speech,
        "music" => Kind::Music,
        "smoke-alarm" => Kind::SmokeAlarm,
        _ if label == "dog" || voice.is_some() => Kind::Dog(voice),
        _ => Kind::Other,
    })
}
