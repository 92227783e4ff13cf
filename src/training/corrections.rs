//! Learning from the owner: which correction teaches which head, and the household's own heads.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::fit::Example;
use super::refit::{self, Scores};
use crate::affect::EpisodeKind;
use crate::perception::models::{Head, Library, Slot};
use crate::perception::{hearing, sight};
use crate::store::Store;
use crate::store::corrections::{Correction, RefittedHead, Was};

/// A head that can be taught.
struct Pupil {
    head: &'static str,
    backbone: &'static str,
    /// The label that a correction gives it, if any.
    label: fn(Was) -> Option<&'static str>,
}

const PUPILS: [Pupil; 5] = [
    Pupil {
        head: hearing::DOG.name,
        backbone: "sound",
        label: |was| if denies(was) { Some("other") } else { voice(was).map(|_| "dog") },
    },
    Pupil { head: hearing::VOICE.name, backbone: "sound", label: voice },
    Pupil {
        head: sight::model::DOG.name,
        backbone: "sight",
        label: |was| if denies(was) { Some("other") } else { look(was).map(|_| "dog") },
    },
    Pupil { head: sight::model::EXPRESSION.name, backbone: "sight", label: look },
    Pupil {
        head: sight::model::POSTURE.name,
        backbone: "sight",
        label: |was| (was == Was::Asleep).then_some("lying"),
    },
];

fn denies(was: Was) -> bool {
    matches!(was, Was::NotDog | Was::Television)
}

fn voice(was: Was) -> Option<&'static str> {
    match was {
        Was::Bark => Some("bark"),
        Was::Growl => Some("growl"),
        Was::Howl => Some("howl"),
        Was::Whine => Some("whine"),
        _ => None,
    }
}

fn look(was: Was) -> Option<&'static str> {
    match was {
        Was::Happy => Some("happy"),
        Was::Relaxed | Was::Asleep => Some("relaxed"),
        Was::Angry => Some("angry"),
        Was::Sad => Some("sad"),
        _ => None,
    }
}

/// Held while the heads in use and the latest refit may differ.
static CHANGING: Mutex<()> = Mutex::new(());

pub const NOTHING_TO_UNDO: &str = "there is no refit to undo: the shipped heads are in use";

/// Why an episode cannot be corrected.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no such episode")]
    Unknown,
    #[error("that episode is still going on: correct it once it has ended")]
    Ongoing,
    #[error("a sound can be not-dog, television, bark, growl, howl or whine")]
    NotASound,
    #[error("a mood can be not-dog, television, asleep, happy, relaxed, angry or sad")]
    NotALook,
    #[error("analysis is off, so there are no models to teach")]
    NoModels,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub head: String,
    pub kept: bool,
    pub summary: String,
    #[serde(flatten)]
    pub scores: Scores,
}

/// Stores what `episode` really was. Nothing changes until the next [`refit`].
pub fn correct(
    store: &Store,
    library: &Library,
    episode: i64,
    was: Was,
) -> Result<Result<Correction, Refusal>> {
    let Some(record) = store.episode(episode)? else { return Ok(Err(Refusal::Unknown)) };
    let backbone = match record.kind {
        _ if record.ongoing => return Ok(Err(Refusal::Ongoing)),
        EpisodeKind::Mood(_) if voice(was).is_some() => return Ok(Err(Refusal::NotALook)),
        EpisodeKind::Mood(_) => "sight",
        _ if look(was).is_some() => return Ok(Err(Refusal::NotASound)),
        _ => "sound",
    };
    let backbone = library.backbone_id(backbone).unwrap_or_default();
    store.correct(episode, was, &backbone, Timestamp::now()).map(Ok)
}

/// Refits each loaded head that has corrections, and puts to use those that came out no worse.
pub fn refit(store: &Store, library: &Library) -> Result<Vec<Outcome>> {
    let _changing = CHANGING.lock();
    let (mut outcomes, mut heads) = (Vec::new(), Vec::new());
    for pupil in &PUPILS {
        let Some(slot) = library.slot(pupil.head) else { continue };
        let (shipped, current) = (slot.shipped(), slot.get());
        let mut head = Some(current.clone()).filter(|head| !Arc::ptr_eq(head, &shipped));
        let taught = pupil.examples(store, library, &shipped)?;
        if !taught.is_empty() {
            let (better, scores) = refit::refit(&shipped, &current, &taught);
            outcomes.push(Outcome::new(pupil.head, better.is_some(), scores));
            head = better.map(Arc::new).or(head);
        }
        let (name, shipped) = (pupil.head.to_owned(), slot.id().to_owned());
        heads.extend(head.map(|head| RefittedHead { name, shipped, bytes: head.to_bytes() }));
    }
    if outcomes.iter().any(|outcome| outcome.kept) {
        store.add_refit(&heads, Timestamp::now())?;
        restore(store, library)?;
    }
    Ok(outcomes)
}

/// Returns to the heads in use before the latest refit, and tells whether there was one.
pub fn go_back(store: &Store, library: &Library) -> Result<bool> {
    let _changing = CHANGING.lock();
    let removed = store.remove_latest_refit()?;
    restore(store, library).map(|()| removed)
}

/// Puts the household's latest heads to use in the models that `library` has loaded.
pub fn restore(store: &Store, library: &Library) -> Result<()> {
    let refitted = store.refitted_heads()?;
    for Pupil { head: name, .. } in PUPILS {
        let Some(slot) = library.slot(name) else { continue };
        let own =
            refitted.iter().find(|head| head.name == name).and_then(|head| usable(head, &slot));
        slot.set(own.map_or_else(|| slot.shipped(), Arc::new));
    }
    Ok(())
}

fn usable(RefittedHead { name, shipped, bytes }: &RefittedHead, slot: &Slot) -> Option<Head> {
    let head = Head::from_bytes(bytes).ok().filter(|_| shipped == slot.id());
    if head.is_none() {
        tracing::warn!("this home's {name} head was for other models: `barkline train` refits it");
    }
    head
}

impl Pupil {
    fn examples(&self, store: &Store, library: &Library, head: &Head) -> Result<Vec<Example>> {
        let backbone = library.backbone_id(self.backbone).unwrap_or_default();
        let examples = store.correction_samples(&backbone)?.into_iter().filter_map(|sample| {
            let name = (self.label)(sample.was)?;
            let label = head.labels().iter().position(|label| label == name)?;
            let features = match self.backbone {
                "sight" => sight::head_input(self.head, &sample.features)?.to_vec(),
                _ => sample.features,
            };
            let group = sample.correction.cast_unsigned();
            (features.len() == head.inputs()).then_some(Example {
                features,
                label,
                weight: 1.0,
                group,
            })
        });
        Ok(examples.collect())
    }
}

impl Outcome {
    fn new(head: &str, kept: bool, scores: Scores) -> Self {
        let Scores { taught, known } = &scores;
        let summary = if kept {
            format!(
                "Kept: it agrees with {} of your {} samples, up from {}, and has {} of {} of its old \
                 examples right, against {} before.",
                taught.after, taught.of, taught.before, known.after, known.of, known.before
            )
        } else if taught.before == taught.of {
            format!("Unchanged: it already agrees with all {} of your samples.", taught.of)
        } else {
            format!(
                "Unchanged: it agrees with {} of your {} samples, and cannot learn more of them \
                 without getting worse.",
                taught.before, taught.of
            )
        };
        Self { head: head.to_owned(), kept, summary, scores }
    }
}
