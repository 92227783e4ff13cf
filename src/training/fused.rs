//! Look and sound together: each picture paired with calls of its class, as in the paper.

use super::fit::best;
use super::report::{Confusion, Report, Row};
use crate::affect::{fuse, sound_reading};
use crate::config::care::Moods;
use crate::perception::{Calls, Expression, Voice};

const CLASSES: [&str; 3] = ["happy", "angry", "sad"];

/// `looks` holds each picture's label and scores, and `calls` each recording's voice and scores.
pub fn evaluate(looks: &[(String, [f32; 4])], calls: &[(Voice, Calls)], report: &mut Report) {
    let [mut fused, mut look_alone, mut sound_alone] = [(); 3].map(|()| Confusion::new(&CLASSES));
    for (class, name) in CLASSES.into_iter().enumerate() {
        let pictures = looks.iter().filter(|(label, _)| label == name);
        let sounds = calls.iter().filter(|(voice, _)| class_of(*voice) == name).cycle();
        for ((_, look), (_, calls)) in pictures.zip(sounds) {
            let (look, sound) = (Some(Expression::from(*look)), sound_reading(calls));
            let readings = [fuse(look, sound, &Moods::default()), look, sound];
            for (confusion, reading) in
                [&mut fused, &mut look_alone, &mut sound_alone].into_iter().zip(readings)
            {
                // A dog that went unheard is a wrong answer.
                let guess = reading.map(|it| best(&[it.happy, it.angry, it.sad]));
                confusion.add(class, guess.unwrap_or((class + 1) % CLASSES.len()));
            }
        }
    }
    let row = |key, title, confusion: &Confusion| {
        Row::share(key, title, confusion.correct(), confusion.total())
    };
    report.add(
        row("fused", "fused happy / angry / sad", &fused).at_least(0.97).reference("paper: 95.7%"),
    );
    report.add(row("fused-look", "the same pairs, by look alone", &look_alone));
    report.add(row("fused-sound", "the same pairs, by sound alone", &sound_alone));
    report.matrix("Fused look and sound", fused);
}

fn class_of(voice: Voice) -> &'static str {
    match voice {
        Voice::Bark => "happy",
        Voice::Growl => "angry",
        Voice::Howl | Voice::Whine => "sad",
    }
}
