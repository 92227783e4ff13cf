//! Training and measuring the sound heads.

mod augment;
mod clips;
mod lessons;
mod room;
mod synthesis;
mod takes;

use anyhow::Result;

use super::Workshop;
use crate::perception::hearing::Extractor;

pub fn train(workshop: &Workshop) -> Result<Vec<(String, Vec<u8>)>> {
    let mut clips = clips::load(workshop, false)?;
    clips.extend(synthesis::clips());
    let extractor = Extractor::load(&workshop.library)?;
    let takes = takes::take_all(workshop, &extractor, &clips)?;
    let lessons = [lessons::DOG_OR_NOT, lessons::WHICH_VOICE, lessons::WHAT_COMPANY];
    workshop.map("fitting the sound heads", &lessons, |lesson| {
        Ok((format!("{}.head", lesson.question.name), lesson.fit(&takes, |_| true).to_bytes()))
    })
}
