//! Knows a smoke alarm by its pattern: three half-second beeps, a second apart, every four seconds
//! (the "temporal three" of ISO 8201). Best effort, and no safety device: other patterns are missed.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::spectrum::{BIN_HZ, FRAMES_A_SECOND, Spectrum};

/// Piezo sounders, and the low tone made for sleepers and the hard of hearing.
const PITCHES_HZ: [RangeInclusive<f32>; 2] = [2600.0..=4200.0, 480.0..=560.0];

/// A tone's bin holds this many times the mean power of the bins a little way to each side. Only
/// its neighbours count, so a dog howling at the alarm does not hide it.
const PROMINENCE: f32 = 40.0;
const NEIGHBOURS: RangeInclusive<usize> = 3..=8;

/// A beep has ended once it is this many times weaker than its peak (12 dB): the rest is echo.
const ECHO: f32 = 16.0;

const BEEP_SECONDS: RangeInclusive<f32> = 0.3..=0.85;

/// The standard allows a tenth either way, and a frame or two is lost at each edge.
const TIMING_SLACK: f32 = 0.15;

/// It is still sounding this long after the pattern was last heard: through one pause.
const HOLD_SECONDS: f32 = 2.5;

#[derive(Default)]
pub struct SmokeAlarm {
    frame: u64,
    tone: Option<Tone>,
    /// The last four beeps. Three alone could be an oven or a dishwasher.
    beeps: VecDeque<Tone>,
    heard: Option<u64>,
}

#[derive(Clone, Copy)]
struct Tone {
    start: u64,
    last: u64,
    bin: usize,
    peak: f32,
}

impl SmokeAlarm {
    /// Takes in a frame, and tells whether an alarm is sounding.
    pub fn sounding(&mut self, spectrum: &Spectrum) -> bool {
        self.frame += 1;
        let now = self.frame;
        if let Some(tone) = &mut self.tone {
            let power = spectrum[tone.bin];
            if power * ECHO > tone.peak {
                (tone.last, tone.peak) = (now, tone.peak.max(power));
            }
        }
        // A lost frame or two does not end a beep.
        if let Some(tone) = self.tone.take_if(|tone| now - tone.last > 2) {
            self.ended(tone);
        }
        if let Some(bin) = pure_tone(spectrum) {
            // A beep takes over from the last one's echo, or from a fainter tone.
            let louder = |tone: Tone| spectrum[bin] > tone.peak * ECHO;
            let fresh = Tone { start: now, last: now, bin, peak: spectrum[bin] };
            if self.tone.is_none_or(louder) {
                self.tone = Some(fresh).filter(|_| !self.is_echo(&fresh));
            }
        }
        self.heard.is_some_and(|heard| seconds(now - heard) < HOLD_SECONDS)
    }

    fn is_echo(&self, tone: &Tone) -> bool {
        let fades = |beep: &Tone| tone.peak * ECHO < beep.peak;
        self.beeps.back().is_some_and(|b| fades(b) && seconds(tone.start - b.last) < HOLD_SECONDS)
    }

    fn ended(&mut self, tone: Tone) {
        if !BEEP_SECONDS.contains(&seconds(tone.last - tone.start)) {
            return;
        }
        self.beeps.push_back(tone);
        if self.beeps.len() > 4 {
            self.beeps.pop_front();
        }
        let pairs = || self.beeps.iter().zip(self.beeps.iter().skip(1));
        let apart = |period: f32| {
            let fits = |(a, b): &(&Tone, &Tone)| {
                let timed = (seconds(b.start - a.start) / period - 1.0).abs() < TIMING_SLACK;
                timed && a.bin.abs_diff(b.bin) <= 2
            };
            pairs().filter(fits).count()
        };
        if apart(1.0) == 2 && apart(2.0) == 1 {
            self.heard = Some(self.frame);
        }
    }
}

/// The loudest bin at an alarm's pitch that stands out as a tone.
fn pure_tone(spectrum: &Spectrum) -> Option<usize> {
    let loudest = |a: &usize, b: &usize| spectrum[*a].total_cmp(&spectrum[*b]);
    let peaks = PITCHES_HZ.iter().filter_map(|pitches| {
        ((pitches.start() / BIN_HZ) as usize..=(pitches.end() / BIN_HZ) as usize).max_by(loudest)
    });
    let stands_out = |&bin: &usize| {
        let around: f32 = NEIGHBOURS.map(|away| spectrum[bin - away] + spectrum[bin + away]).sum();
        spectrum[bin] > PROMINENCE * around / (2 * NEIGHBOURS.count()) as f32
    };
    peaks.filter(stands_out).max_by(loudest)
}

fn seconds(frames: u64) -> f32 {
    frames as f32 / FRAMES_A_SECOND as f32
}
