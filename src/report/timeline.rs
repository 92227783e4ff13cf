//! An absence in order: how each stretch was spent, and each event with its clip.

use serde::Serialize;

use super::Spent;
use super::record::{Minute, Record, Verdict};
use crate::affect::EpisodeKind;
use crate::store::history::EpisodeRecord;

/// Bars any thinner could not be told apart on a phone.
const MAX_SLICES: f64 = 72.0;

#[derive(Debug, Serialize)]
pub struct Slice {
    /// Seconds from the start.
    pub offset: u32,
    pub spent: Spent,
}

#[derive(Debug, Serialize)]
pub struct Event {
    #[serde(flatten)]
    pub episode: EpisodeRecord,
    /// Seconds from the start, and how many of them it lasted within the absence.
    pub offset: u32,
    pub seconds: u32,
    pub correction: Option<Verdict>,
    pub clip: Option<i64>,
    /// Seconds into the clip at which the event begins.
    pub clip_offset: Option<u32>,
}

pub(super) fn slices(record: &Record, minutes: &[Minute]) -> Vec<Slice> {
    let length = record.length();
    let step = (length / 60.0 / MAX_SLICES).ceil().max(1.0) * 60.0;
    let starts = (0..(length / step).ceil() as u32).map(|index| f64::from(index) * step);
    let slice = |start: f64| Slice {
        offset: start as u32,
        spent: Spent::during(start..(start + step).min(length), minutes),
    };
    starts.map(slice).collect()
}

pub(super) fn events(record: &Record) -> Vec<Event> {
    let event = |episode: &EpisodeRecord| {
        let (within, at) = (record.within(episode), episode.start);
        // Clips overlap. The best shows the most on both sides of the event.
        // A bout that was believed very late has a clip of only its later part.
        let latest =
            if matches!(episode.kind, EpisodeKind::Sound { .. }) { episode.end } else { at };
        let begun = &record.clips[..record.clips.partition_point(|clip| clip.start <= latest)];
        let clip = begun
            .iter()
            .filter(|clip| at < clip.end && episode.camera.as_ref() == Some(&clip.camera))
            .max_by_key(|clip| at.duration_since(clip.start).min(clip.end.duration_since(at)));
        Event {
            episode: episode.clone(),
            offset: within.start as u32,
            seconds: (within.end - within.start).round() as u32,
            correction: record.corrections.get(&episode.id).cloned(),
            clip: clip.map(|clip| clip.id),
            clip_offset: clip.map(|clip| at.duration_since(clip.start).as_secs().max(0) as u32),
        }
    };
    record.episodes.iter().map(event).collect()
}
