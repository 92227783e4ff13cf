//! What each head learns from a take, and by which recipe.

use super::clips::{Clip, Kind};
use super::takes::Take;
use crate::perception::Voice;
use crate::perception::hearing::{COMPANY, DOG, Question, VOICE};
use crate::perception::models::Head;
use crate::training::basis::Basis;
use crate::training::fit::{self, Example, Recipe};

/// Directions that the heads with a hidden layer learn from.
const DIRECTIONS: usize = 640;

/// Dogs make up a third of the takes, and far less of what a home hears.
const DOG_WEIGHT: f32 = 0.35;

/// Speech sent to a friend's home by mistake costs more than a moment silenced by mistake.
const SPEECH_WEIGHT: f32 = 2.0;

/// Speech or music up to this many decibels below another sound still counts as being there.
const AUDIBLE: f32 = 14.0;

pub struct Lesson {
    pub question: Question,
    recipe: Recipe,
    /// The label of a take and its weight, unless it teaches nothing sure.
    answer: fn(&Take) -> Option<(usize, f32)>,
    /// Whether an owner's corrections can teach it further.
    correctable: bool,
}

const NETWORK: Recipe = Recipe {
    hidden: 192,
    epochs: 16,
    rate: 1.5e-3,
    decay: 1.0,
    dropout: 0.4,
    balance: false,
    seed: 1,
};

pub const DOG_OR_NOT: Lesson = Lesson {
    question: DOG,
    recipe: NETWORK,
    answer: |take| Some(dog(take.clip)),
    correctable: true,
};

/// Linear and stopped early: with a dozen recordings of a voice, anything more learns the dogs.
pub const WHICH_VOICE: Lesson = Lesson {
    question: VOICE,
    recipe: Recipe {
        hidden: 0,
        epochs: 3,
        rate: 5e-5,
        decay: 10.0,
        dropout: 0.5,
        balance: true,
        seed: 1,
    },
    answer: |take| voice(take).map(|voice| (voice as usize, 1.0)),
    correctable: true,
};

pub const WHAT_COMPANY: Lesson = Lesson {
    question: COMPANY,
    recipe: Recipe { hidden: 32, epochs: 8, ..NETWORK },
    answer: company,
    correctable: false,
};

/// The takes, ready to be learnt from.
pub struct Course<'a> {
    takes: Vec<Take<'a>>,
    basis: Basis,
    projections: Vec<Vec<f32>>,
}

impl<'a> Course<'a> {
    pub fn new(takes: Vec<Take<'a>>) -> Self {
        let training: Vec<_> =
            takes.iter().filter(|take| !take.clip.dev).map(|take| &take.features[..]).collect();
        let basis = Basis::learn(&training, DIRECTIONS);
        let projections =
            basis.project(&takes.iter().map(|take| &take.features[..]).collect::<Vec<_>>());
        Self { takes, basis, projections }
    }

    /// Fits and calibrates a head on the takes of the clips that `uses` picks.
    pub fn fit(&self, lesson: &Lesson, uses: impl Fn(&Clip) -> bool) -> Head {
        let Lesson { question: Question { labels, .. }, recipe, .. } = lesson;
        let answers = self.takes.iter().enumerate().filter(|(_, take)| uses(take.clip));
        let answers: Vec<_> =
            answers.filter_map(|(at, take)| Some((at, (lesson.answer)(take)?))).collect();
        let example = |&(at, (label, weight)): &(usize, (usize, f32)), projected: bool| {
            let features = if projected { &self.projections[at] } else { &self.takes[at].features };
            Example { features: features.clone(), label, weight, group: self.takes[at].clip.group }
        };

        let projected = recipe.hidden > 0;
        let examples: Vec<_> = answers.iter().map(|answer| example(answer, projected)).collect();
        let examples = Vec::from_iter(&examples);
        let mut head = if projected {
            let fit = |examples: &[&Example]| fit::fit_unscaled(labels, examples, recipe);
            self.basis.widen(fit::calibrated(fit, &examples, recipe.balance))
        } else {
            fit::fit_calibrated(labels, &examples, recipe)
        };
        if lesson.correctable {
            // Anchors are of the features themselves, and need only a sample of the takes.
            let sample: Vec<_> =
                answers.iter().step_by(7).map(|answer| example(answer, false)).collect();
            fit::anchor(&mut head, &Vec::from_iter(&sample));
        }
        head
    }
}

fn dog(clip: &Clip) -> (usize, f32) {
    match clip.kind {
        // These are the calls of a dog in distress, and the scarcest.
        Kind::Dog(Some(Voice::Howl)) => (1, 5.0 * DOG_WEIGHT),
        Kind::Dog(Some(Voice::Whine)) => (1, 2.0 * DOG_WEIGHT),
        Kind::Dog(_) => (1, DOG_WEIGHT),
        _ => (0, if clip.synthetic { 0.5 } else { 1.0 }),
    }
}

/// Many clips labelled as another voice hold barks too, and most dog clips have no voice given.
/// YAMNet is good at barks alone, so it settles both.
fn voice(take: &Take) -> Option<Voice> {
    let Kind::Dog(labelled) = take.clip.kind else { return None };
    let barks = (take.clip.teacher(take.at))
        .is_some_and(|[bark, growl, howl, whine]| bark > 0.4 && bark > growl.max(howl).max(whine));
    match labelled {
        Some(Voice::Bark) => labelled,
        Some(_) => labelled.filter(|_| !barks),
        None => barks.then_some(Voice::Bark),
    }
}

fn company(take: &Take) -> Option<(usize, f32)> {
    let (kind, speech, music) = (take.clip.kind, take.speech_below, take.music_below);
    if kind == Kind::Speech || speech < AUDIBLE {
        Some((1, SPEECH_WEIGHT))
    } else if kind == Kind::Music || music < AUDIBLE {
        Some((2, 1.0))
    } else {
        speech.min(music).is_infinite().then_some((0, 1.0))
    }
}
