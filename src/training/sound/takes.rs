//! The windows that the heads learn from: each clip as the listener cuts it, and many variations.

use anyhow::Result;
use rand::SeedableRng;

use super::augment::{self, FAINT};
use super::clips::{Clip, Kind};
use super::room;
use crate::perception::Voice;
use crate::perception::hearing::{Extractor, Listener, RATE};
use crate::training::Workshop;
use crate::training::fit::{Seeded, best, hash};

/// Windows taken from one recording as it is, so that a long one does not outweigh the rest.
const MOST_PLAIN: usize = 12;

/// Household sounds with a voice in them, which are the ones taken for a dog.
const VOICED: [&str; 16] = [
    "cat",
    "Baby cry",
    "Rooster",
    "Person sneeze",
    "laughing",
    "coughing",
    "pig",
    "cow",
    "sheep",
    "hen",
    "crow",
    "frog",
    "siren",
    "door_wood_creaks",
    "snoring",
    "other:dog_snore",
];

pub struct Take<'a> {
    pub clip: &'a Clip,
    pub features: Vec<f32>,
    /// The second of the clip at which it is loudest.
    pub at: f32,
    /// How many decibels below it speech was mixed in, or infinity.
    pub speech_below: f32,
    pub music_below: f32,
}

pub fn take_all<'a>(
    workshop: &Workshop,
    extractor: &Extractor,
    clips: &'a [Clip],
) -> Result<Vec<Take<'a>>> {
    let (title, key) = ("hearing variations of each sound", |clip: &Clip| clip.name.clone());
    let packed = workshop.features(title, &extractor.backbone, clips, key, |clip| {
        let mut takes = plain(clip, extractor)?;
        takes.extend(varied(clip, clips, extractor)?);
        Ok(takes.into_iter().map(Take::pack).collect())
    })?;
    let unpack =
        |(clip, packed): (&'a Clip, Vec<_>)| packed.into_iter().map(|p| Take::unpack(clip, p));
    Ok(clips.iter().zip(packed).flat_map(unpack).collect())
}

fn plain<'a>(clip: &'a Clip, extractor: &Extractor) -> Result<Vec<Take<'a>>> {
    let loudest = room::loudness(&clip.samples);
    let mut takes = Vec::new();
    for stretch in Listener::through(&clip.samples) {
        let Some(window) = stretch.window else { continue };
        let faint = room::loudness(&window).powi(2) * FAINT < loudest.powi(2);
        if takes.len() == MOST_PLAIN {
            break;
        } else if faint && clip.kind != Kind::Other {
            continue;
        }
        let powers: Vec<f32> = room::powers(&window).collect();
        let before_end = (powers.len() - best(&powers)) * room::MOMENT;
        let at = stretch.hearing.end.secs() as f32 - before_end as f32 / RATE as f32;
        let (speech_below, music_below) = (f32::INFINITY, f32::INFINITY);
        takes.push(Take {
            clip,
            features: extractor.features(&window)?,
            at,
            speech_below,
            music_below,
        });
    }
    Ok(takes)
}

fn varied<'a>(clip: &'a Clip, clips: &[Clip], extractor: &Extractor) -> Result<Vec<Take<'a>>> {
    // From the clip's own split and fold, so that nothing held out is heard in training.
    let near = |other: &&Clip| (other.dev, other.fold()) == (clip.dev, clip.fold());
    let near: Vec<&Clip> =
        clips.iter().filter(near).filter(|c| !c.is_dog() && !c.synthetic).collect();
    let of = |kind| near.iter().copied().filter(|other| other.kind == kind).collect::<Vec<_>>();
    let backgrounds = [of(Kind::Speech), of(Kind::Other), of(Kind::Music)];

    let mut rng = Seeded::seed_from_u64(hash(&clip.name));
    let take = |number: usize| {
        let made = augment::vary(clip, &backgrounds[number % backgrounds.len()], &mut rng);
        let below = |kind| match made.background {
            Some((other, below)) if other.kind == kind => below,
            _ => f32::INFINITY,
        };
        let (speech_below, music_below) = (below(Kind::Speech), below(Kind::Music));
        let features = extractor.features(&made.window)?;
        Ok(Take { clip, features, at: made.at, speech_below, music_below })
    };
    (0..variations(clip)).map(take).collect()
}

fn variations(clip: &Clip) -> usize {
    match clip.kind {
        Kind::Other if clip.synthetic => 2,
        _ if clip.synthetic => 4,
        Kind::Dog(Some(Voice::Howl)) => 100,
        Kind::Dog(Some(Voice::Whine)) => 60,
        Kind::Dog(Some(Voice::Growl)) => 36,
        Kind::Dog(_) => 18,
        Kind::Speech => 20,
        _ if VOICED.contains(&clip.source_label.as_str()) => 9,
        _ => 3,
    }
}

impl<'a> Take<'a> {
    /// As one vector, for the feature cache.
    fn pack(self) -> Vec<f32> {
        [&self.features[..], &[self.at, self.speech_below, self.music_below]].concat()
    }

    fn unpack(clip: &'a Clip, mut features: Vec<f32>) -> Self {
        let notes = features.split_off(features.len() - 3);
        Self { clip, features, at: notes[0], speech_below: notes[1], music_below: notes[2] }
    }
}
