//! A scene's sound: its cues mixed over the room's hiss.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};

use super::{Props, Script};

/// Samples a second.
pub const RATE: u32 = 32_000;

pub(super) struct Soundtrack {
    loops: Vec<Loop>,
    hiss: f32,
}

/// A cue, counted in samples.
struct Loop {
    name: String,
    samples: Arc<[f32]>,
    gain: f32,
    /// From the start of its first playing to the end of its last.
    span: Range<usize>,
    period: usize,
}

pub(super) fn sample_at(seconds: f64) -> usize {
    (seconds * f64::from(RATE)).round() as usize
}

fn amplitude(decibels: f32) -> f32 {
    10_f32.powf(decibels / 20.0)
}

impl Loop {
    /// The sample that it adds at `at`, if it is playing then.
    fn sample(&self, at: usize) -> Option<f32> {
        let offset = self.span.contains(&at).then(|| (at - self.span.start) % self.period)?;
        self.samples.get(offset).map(|sample| sample * self.gain)
    }
}

impl Soundtrack {
    pub fn new(script: &Script, props: &Props) -> Result<Self> {
        let mut loops = Vec::new();
        for cue in &script.sounds {
            let samples = props.clip(&cue.clip)?.clone();
            ensure!(!samples.is_empty(), "{} holds no sound", cue.clip);
            let (start, period) =
                (sample_at(cue.at.into()), samples.len() + sample_at(cue.pause.into()));
            let playings =
                cue.until.map_or(1, |until| (sample_at(until.into()) - start).div_ceil(period));
            let span = start..start + playings * period;
            loops.push(Loop {
                name: cue.clip.clone(),
                samples,
                gain: amplitude(cue.gain),
                span,
                period,
            });
        }
        // Even noise with this peak has the level asked for.
        Ok(Self { loops, hiss: amplitude(script.hiss) * 3_f32.sqrt() })
    }

    pub fn mix(&self, span: Range<usize>, rng: &mut impl Rng) -> Vec<f32> {
        let near: Vec<_> = self
            .loops
            .iter()
            .filter(|cue| cue.span.start < span.end && span.start < cue.span.end)
            .collect();
        let sample = |at: usize| {
            let cues: f32 = near.iter().filter_map(|cue| cue.sample(at)).sum();
            (cues + self.hiss * rng.random_range(-1.0..1.0)).clamp(-1.0, 1.0)
        };
        span.map(sample).collect()
    }

    /// The clips that are playing at `time`.
    pub fn playing(&self, time: f32) -> Vec<String> {
        let playing = self.loops.iter().filter(|cue| cue.sample(sample_at(time.into())).is_some());
        playing.map(|cue| cue.name.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cue_repeats_after_each_pause_until_its_end() {
        let script =
            "hiss = -200\nsounds = [{ clip = 'beep', at = 1, until = 6, pause = 1, gain = -20 }]";
        let mut props = Props::default();
        props.clips.insert("beep".into(), vec![1.0; RATE as usize].into());
        let track = Soundtrack::new(&Script::parse(script).unwrap(), &props).unwrap();
        let level = |second: usize| {
            track.mix(
                sample_at(second as f64 + 0.5)..sample_at(second as f64 + 0.51),
                &mut rand::rng(),
            )[0]
        };
        let levels: Vec<_> = (0..8).map(|second| (level(second) * 10.0).round() as i32).collect();
        assert_eq!(levels, [0, 1, 0, 1, 0, 1, 0, 0]);
        assert_eq!((track.playing(3.5), track.playing(4.5)), (vec!["beep".to_owned()], vec![]));
    }
}
