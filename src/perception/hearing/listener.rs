//! Cuts a stream of samples into stretches, and picks those worth a run of the model.
//!
//! This is all that a quiet room costs: 64 small FFTs a second.

use std::time::Duration;

use super::floor::Floor;
use super::onsets::Onsets;
use super::smoke::SmokeAlarm;
use super::spectrum::{Analyser, FRAME, FRAMES_A_SECOND};
use super::{RATE, WINDOW};
use crate::media::MediaTime;
use crate::perception::Hearing;

/// Frames in a stretch. Each sound falls in two windows, and is reported within a second.
const STRETCH: usize = FRAMES_A_SECOND;

/// During a call, where a voice must be known before the second for which media is held runs out.
const ATTENTIVE_STRETCH: usize = FRAMES_A_SECOND / 4;

/// Frames above the floor that make a sound. Fewer are a stray peak of noise.
const SHORTEST_SOUND: usize = 3;

/// A jump in the stream's times up to this is rounding or jitter. A longer one is lost sound.
const JITTER: Duration = Duration::from_millis(200);

/// Samples of silence after a stream's end, so that a last bark is heard whole, with its ending.
const LAST_SILENCE: usize = RATE as usize / 3;

/// The level reported for digital silence.
const SILENCE_DB: f32 = -120.0;

/// A stretch as the listener knows it, before the model has had its say.
pub struct Stretch {
    /// With no scores yet, and with `count` counting sounds of any kind.
    pub hearing: Hearing,
    /// The last [`WINDOW`] samples, if something stood out from the room's noise.
    pub window: Option<Vec<f32>>,
}

pub struct Listener {
    /// A whole window, and then the frames of the stretch under way.
    samples: Vec<f32>,
    /// Samples short of a frame.
    pending: Vec<f32>,
    /// The time just after the latest sample.
    clock: MediaTime,
    /// Where the stretch under way began, unless the stream has yet to start.
    start: Option<MediaTime>,
    tally: Tally,
    stretch: usize,
    analyser: Analyser,
    floor: Floor,
    onsets: Onsets,
    smoke: SmokeAlarm,
}

#[derive(Default)]
struct Tally {
    frames: usize,
    loud_frames: usize,
    onsets: u16,
    smoke_alarm: bool,
}

impl Default for Listener {
    fn default() -> Self {
        Self {
            samples: vec![0.0; WINDOW],
            pending: Vec::with_capacity(FRAME),
            clock: MediaTime::ZERO,
            start: None,
            tally: Tally::default(),
            stretch: STRETCH,
            analyser: Analyser::default(),
            floor: Floor::default(),
            onsets: Onsets::default(),
            smoke: SmokeAlarm::default(),
        }
    }
}

impl Listener {
    /// Every stretch of a whole recording.
    pub fn through(samples: &[f32]) -> impl Iterator<Item = Stretch> + use<> {
        let mut listener = Self::default();
        listener.push(MediaTime::ZERO, samples).into_iter().chain(listener.finish())
    }

    pub fn set_attentive(&mut self, attentive: bool) {
        self.stretch = if attentive { ATTENTIVE_STRETCH } else { STRETCH };
    }

    /// Takes samples at [`RATE`] that begin at `time`, and returns the stretches that they complete.
    pub fn push(&mut self, time: MediaTime, samples: &[f32]) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        if samples.is_empty() {
            return stretches;
        }
        if time.since(self.clock) > JITTER {
            stretches.extend(self.finish());
        }
        self.start.get_or_insert(time.max(self.clock));
        let mut rest = samples;
        while !rest.is_empty() {
            let (taken, later) = rest.split_at(rest.len().min(FRAME - self.pending.len()));
            self.pending.extend_from_slice(taken);
            rest = later;
            let elapsed = (samples.len() - rest.len()) as f64 / f64::from(RATE);
            self.clock = self.clock.max(time + Duration::from_secs_f64(elapsed));
            if self.pending.len() == FRAME {
                self.take_frame();
                if self.tally.frames >= self.stretch {
                    stretches.extend(self.close());
                }
            }
        }
        stretches
    }

    /// Ends the stretch under way, at the end of a stream or before a gap in it.
    pub fn finish(&mut self) -> Option<Stretch> {
        if !self.pending.is_empty() {
            self.pending.resize(FRAME, 0.0);
            self.take_frame();
        }
        let mut last = self.close();
        if let Some(window) = last.as_mut().and_then(|last| last.window.as_mut()) {
            window.drain(..LAST_SILENCE);
            window.resize(WINDOW, 0.0);
        }
        self.samples.fill(0.0);
        self.start = None;
        last
    }

    fn take_frame(&mut self) {
        self.samples.append(&mut self.pending);
        let spectrum = self.analyser.latest(&self.samples);
        let excess = self.floor.excess(&spectrum);
        self.tally.frames += 1;
        self.tally.loud_frames += usize::from(excess > 0.0);
        self.tally.onsets += u16::from(self.onsets.began(excess));
        self.tally.smoke_alarm |= self.smoke.sounding(&spectrum);
    }

    fn close(&mut self) -> Option<Stretch> {
        let Tally { frames, loud_frames, onsets, smoke_alarm } = std::mem::take(&mut self.tally);
        let start = self.start.replace(self.clock).filter(|_| frames > 0)?;
        let peak = self.samples[WINDOW..].iter().fold(0f32, |peak, sample| peak.max(sample.abs()));
        self.samples.drain(..frames * FRAME);
        let window = (loud_frames >= SHORTEST_SOUND).then(|| self.samples.clone());
        let hearing = Hearing {
            start,
            end: self.clock,
            level: (20.0 * peak.log10()).max(SILENCE_DB),
            count: if window.is_some() { onsets } else { 0 },
            smoke_alarm,
            ..Hearing::default()
        };
        Some(Stretch { hearing, window })
    }
}
