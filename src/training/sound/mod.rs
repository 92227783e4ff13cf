//! Training and measuring the sound heads.

mod augment;
mod clips;
mod dev;
mod folds;
mod heard;
mod household;
mod lessons;
mod room;
mod synthesis;
mod takes;

use std::sync::Arc;

use anyhow::Result;

use self::clips::{Clip, Kind};
use self::lessons::{Course, DOG_OR_NOT, WHAT_COMPANY, WHICH_VOICE};
use super::Workshop;
use super::report::{Report, Row};
use crate::perception::hearing::{Extractor, HearingModel, Listener};
use crate::perception::{Calls, Voice};

/// The name and content of each head's file.
pub fn train(workshop: &Workshop) -> Result<Vec<(String, Vec<u8>)>> {
    let mut clips = clips::load(workshop, false)?;
    clips.extend(synthesis::clips());
    let course =
        Course::new(takes::take_all(workshop, &Extractor::load(&workshop.library)?, &clips)?);
    workshop.map("fitting the sound heads", &[DOG_OR_NOT, WHICH_VOICE, WHAT_COMPANY], |lesson| {
        Ok((format!("{}.head", lesson.question.name), course.fit(lesson, |_| true).to_bytes()))
    })
}

/// Adds sound's rows to `report`. Returns the voice and scores of each clip of a known voice, for
/// pairing with pictures.
pub fn evaluate(workshop: &Workshop, report: &mut Report) -> Result<Vec<(Voice, Calls)>> {
    let model = Arc::new(HearingModel::load(&workshop.library)?);
    let mut clips = clips::load(workshop, true)?;
    clips.extend(synthesis::clips());
    let heard = dev::evaluate(workshop, &model, &clips, report)?;
    let course = Course::new(takes::take_all(workshop, &model.extractor, &clips)?);
    let calls = folds::evaluate(workshop, &model, &clips, &course, report)?;
    smoke_alarms(&clips, report);
    household::evaluate(workshop, &model, heard, report)?;
    Ok(calls)
}

/// Their pattern is a rule and learns nothing, so both splits count.
fn smoke_alarms(clips: &[Clip], report: &mut Report) {
    let sounds = |clip: &&Clip| Listener::through(&clip.samples).any(|it| it.hearing.smoke_alarm);
    let (alarms, others): (Vec<_>, Vec<_>) =
        clips.iter().filter(|clip| clip.scored).partition(|clip| clip.kind == Kind::SmokeAlarm);
    report.add(Row::tally("smoke-alarms", "smoke alarm clips caught", alarms.iter().map(sounds)));
    let title = "other clips taken for a smoke alarm";
    report
        .add(Row::tally("false-smoke-alarms", title, others.iter().map(sounds)).lower_is_better());
}
