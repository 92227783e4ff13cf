//! What each head learns from a take, and by which recipe.

use super::clips::{Clip, Kind};
use super::takes::Take;
use crate::perception::Voice;
use crate::perception::hearing::{COMPANY, DOG, Question, VOICE};
use crate::perception::models::Head;
use crate::training::fit::{self, Example, Recipe};

pub struct Lesson {
    pub question: Question,
    recipe: Recipe,
    /// The label of a take and its weight, unless it teaches nothing sure.
    answer: fn(&Take) -> Option<(usize, f32)>,
}

pub const DOG_OR_NOT: Lesson = Lesson {
    question: DOG,
    recipe: Recipe {
        hidden: 128,
        epochs: 8,
        rate: 1e-3,
        decay: 1.0,
        dropout: 0.3,
        balance: false,
        seed: 1,
    },
    answer: |take| {
        Some((usize::from(take.clip.is_dog()), if take.clip.is_dog() { 0.3 } else { 1.0 }))
    },
};

pub const WHICH_VOICE: Lesson = Lesson {
    question: VOICE,
    recipe: Recipe {
        hidden: 0,
        epochs: 8,
        rate: 3e-4,
        decay: 10.0,
        dropout: 0.5,
        balance: true,
        seed: 1,
    },
    answer: |take| voice(take).map(|voice| (voice as usize, 1.0)),
};

pub const WHAT_COMPANY: Lesson = Lesson {
    question: COMPANY,
    recipe: Recipe {
        hidden: 32,
        epochs: 4,
        rate: 1e-3,
        decay: 1.0,
        dropout: 0.3,
        balance: false,
        seed: 1,
    },
    answer: |take| company(take).map(|company| (company, 1.0)),
};

impl Lesson {
    /// Fits a head on the takes of the clips that `uses` picks.
    pub fn fit(&self, takes: &[Take], uses: impl Fn(&Clip) -> bool) -> Head {
        let example = |take: &Take| {
            let (label, weight) = (self.answer)(take)?;
            Some(Example { features: take.features.clone(), label, weight, group: take.clip.group })
        };
        let examples: Vec<_> =
            takes.iter().filter(|take| uses(take.clip)).filter_map(example).collect();
        fit::fit(self.question.labels, &examples.iter().collect::<Vec<_>>(), &self.recipe)
    }
}

fn voice(take: &Take) -> Option<Voice> {
    let Kind::Dog(labelled) = take.clip.kind else { return None };
    let barks = take
        .clip
        .teacher(take.at)
        .is_some_and(|[bark, growl, howl, whine]| bark > 0.4 && bark > growl.max(howl).max(whine));
    match labelled {
        Some(Voice::Bark) => labelled,
        Some(_) => labelled.filter(|_| !barks),
        None => barks.then_some(Voice::Bark),
    }
}

fn company(take: &Take) -> Option<usize> {
    const AUDIBLE: f32 = 14.0;
    let (speech, music) = (take.speech_below, take.music_below);
    match take.clip.kind {
        Kind::Speech => Some(1),
        _ if speech < AUDIBLE => Some(1),
        Kind::Music => Some(2),
        _ if music < AUDIBLE => Some(2),
        _ => (speech.min(music) == f32::INFINITY).then_some(0),
    }
}
