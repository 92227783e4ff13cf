//! Tells what a screen played, coming back through the microphone, from the room's own sounds.
//!
//! A player adds an unknown delay and a speaker an unknown colour, so this looks for the delay and
//! the gain in each band that best turn the played spectrogram into the heard one. A stretch is an
//! echo if little is left over. A dog that howls over its friend's barks is therefore still heard.

use std::ops::Range;
use std::time::Duration;

use super::RATE;
use super::spectrum::{BANDS, Frame, Spectrogram, frames};
use crate::codec::Sound;
use crate::media::MediaTime;

/// The longest way round from the screen stream to the camera's: a television buffers for seconds.
pub const LONGEST_DELAY: Duration = Duration::from_secs(6);

/// The delay is fitted over this long, so that one bark that happens to follow another is no match.
const FITTED: usize = frames(Duration::from_secs(6));

/// How far back the sound model's window reaches from the end of a stretch.
const MODEL_WINDOW: usize = frames(Duration::from_secs(2));

/// Delays tried in full. Music matches itself at every beat.
const CANDIDATES: usize = 6;

/// The energy of a frame at 54 dB below full scale. Anything less is nothing to explain.
const AUDIBLE: f32 = 4e-6;

/// Nothing comes back louder than this, or a friend's faint hum could explain any howl.
const MAX_GAIN: f32 = 8.0;

/// No band comes back this much louder than the whole, or any bark could explain any other.
const MAX_COLOUR: f32 = 4.0;

/// Room for the error in the fit and for a microphone's automatic gain, in amplitude.
const HEADROOM: f32 = 2.0;

/// What is left of a sound's amplitude a frame later, in a bare room.
const REVERBERATION: f32 = 0.8;

/// The room's own sound counts from this share of the echo's energy up: 12 dB below it.
const OWN_SHARE: f32 = 0.06;

#[derive(Default)]
pub struct Echo {
    played: Spectrogram,
    heard: Spectrogram,
    /// Where `heard` ends on the camera's timeline. Both spectrograms end at about the present.
    heard_until: MediaTime,
}

impl Echo {
    pub fn play(&mut self, samples: &[f32]) {
        self.played.push(samples);
    }

    /// The camera's sound, at [`RATE`].
    pub fn hear(&mut self, sound: &Sound) {
        self.heard.push(&sound.samples);
        self.heard_until = sound.time + sound.duration(RATE);
    }

    /// Whether the microphone heard the screen, and little else, in `stretch`.
    pub fn explains(&self, stretch: Range<MediaTime>) -> bool {
        let age = frames(self.heard_until.since(stretch.end));
        let mut played = self.played.back_from(age, FITTED + frames(LONGEST_DELAY));
        if !played.iter().any(|frame| energy(frame) > AUDIBLE) {
            return false;
        }
        let heard = above_background(self.heard.back_from(age, FITTED));
        played.resize(heard.len() + frames(LONGEST_DELAY), [0.0; BANDS]);
        let fits = likely_delays(&played, &heard).into_iter().map(|delay| {
            let expected = expected_echo(&played[delay..delay + heard.len()], &heard);
            heard.iter().zip(&expected).map(|(frame, echo)| split(frame, echo)).collect::<Vec<_>>()
        });
        let left_over = |fit: &Vec<Parts>| fit.iter().map(|parts| parts.own).sum::<f32>();
        fits.min_by(|a, b| left_over(a).total_cmp(&left_over(b))).is_some_and(|fit| {
            let length = frames(stretch.end.since(stretch.start)) + 1;
            let own = fit.iter().take(length).map(|parts| parts.own).fold(0.0, f32::max);
            let reach = length.max(MODEL_WINDOW);
            let echo = fit.iter().take(reach).map(|parts| parts.echo).fold(0.0, f32::max);
            echo > AUDIBLE && own < OWN_SHARE * echo
        })
    }
}

/// A frame's energy, by where it came from.
struct Parts {
    echo: f32,
    own: f32,
}

fn energy(frame: &Frame) -> f32 {
    frame.iter().map(|amplitude| amplitude * amplitude).sum()
}

fn split(heard: &Frame, expected: &Frame) -> Parts {
    let echo: Frame = std::array::from_fn(|band| heard[band].min(HEADROOM * expected[band]));
    let own = std::array::from_fn(|band| heard[band] - echo[band]);
    Parts { echo: energy(&echo), own: energy(&own) }
}

/// Takes away each band's steady level: a fridge, a fan, the microphone's hiss.
fn above_background(mut heard: Vec<Frame>) -> Vec<Frame> {
    for band in 0..BANDS {
        let mut levels: Vec<f32> = heard.iter().map(|frame| frame[band]).collect();
        if !levels.is_empty() {
            let background = *levels.select_nth_unstable_by(heard.len() / 10, f32::total_cmp).1;
            heard.iter_mut().for_each(|frame| frame[band] = (frame[band] - background).max(0.0));
        }
    }
    heard
}

/// The delays, in frames, at which the loudness of the two rises and falls together best.
fn likely_delays(played: &[Frame], heard: &[Frame]) -> Vec<usize> {
    // Compressed, so that the room's own loud bark does not outvote a quiet echo.
    let loudness = |frames: &[Frame]| -> Vec<f32> {
        frames.iter().map(|frame| energy(frame).powf(0.25)).collect()
    };
    let (played, mut heard) = (loudness(played), loudness(heard));
    let mean = heard.iter().sum::<f32>() / heard.len() as f32;
    heard.iter_mut().for_each(|level| *level -= mean);
    let score = |window: &[f32]| window.iter().zip(&heard).map(|(a, b)| a * b).sum::<f32>();
    let scores: Vec<f32> = played.windows(heard.len().max(1)).map(score).collect();
    let is_peak = |&delay: &usize| {
        let around = &scores[delay.saturating_sub(1)..scores.len().min(delay + 2)];
        scores[delay] > 0.0 && around.iter().all(|other| *other <= scores[delay])
    };
    let mut peaks: Vec<usize> = (0..scores.len()).filter(is_peak).collect();
    peaks.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    peaks.truncate(CANDIDATES);
    peaks
}

/// What the microphone should hear if `played` lines up with `heard`. Both run newest first.
fn expected_echo(played: &[Frame], heard: &[Frame]) -> Vec<Frame> {
    let mut expected = vec![[0.0; BANDS]; played.len()];
    let pairs = || played.iter().zip(heard);
    let overall =
        gain(pairs().map(|(played, heard)| (energy(played).sqrt(), energy(heard).sqrt())));
    for band in 0..BANDS {
        let gain = gain(pairs().map(|(played, heard)| (played[band], heard[band])));
        let gain = gain.min(MAX_COLOUR * overall);
        let mut ringing = 0.0_f32;
        for age in (0..played.len()).rev() {
            // The next frame counts too, since the delay is known only to within one.
            let direct = played[age][band].max(played[age.saturating_sub(1)][band]);
            ringing = direct.max(ringing * REVERBERATION);
            expected[age][band] = gain * ringing;
        }
    }
    expected
}

/// The median of heard over played, weighted by the energy played. Unlike least squares it is not
/// pulled up by the room's own sounds.
fn gain(pairs: impl Iterator<Item = (f32, f32)>) -> f32 {
    let mut ratios: Vec<(f32, f32)> = pairs
        .filter(|(played, _)| *played > 0.0)
        .map(|(played, heard)| (heard / played, played * played))
        .collect();
    ratios.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut to_go = ratios.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    let median = ratios.into_iter().find(|(_, weight)| {
        to_go -= weight;
        to_go <= 0.0
    });
    median.map_or(0.0, |(ratio, _)| ratio.min(MAX_GAIN))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const SECOND: usize = RATE as usize;
    const BARKS: [f32; 6] = [0.3, 1.1, 1.6, 3.0, 3.9, 4.3];

    /// Seven seconds with a voice of five harmonics at each of `starts`, gliding down from `pitch`.
    fn voice(starts: &[f32], seconds: f32, pitch: f32) -> Vec<f32> {
        let mut samples = vec![0.0; 7 * SECOND];
        for start in starts {
            let length = (seconds * SECOND as f32) as usize;
            let first = (start * SECOND as f32) as usize;
            for (index, sample) in samples[first..first + length].iter_mut().enumerate() {
                let done = index as f32 / length as f32;
                let phase = TAU * pitch * seconds * (done - 0.1 * done * done);
                let tone: f32 = (1..6).map(|n| (phase * n as f32).sin() / n as f32).sum();
                *sample = 0.3 * tone * (TAU / 2.0 * done).sin();
            }
        }
        samples
    }

    /// Whether each half second is an echo, in a hissing room with one hard wall and a dull speaker.
    fn verdicts(played: &[f32], gain: f32, delay: f32, own: &[f32]) -> Vec<bool> {
        let (mut random, mut dulled) = (StdRng::seed_from_u64(1), 0.0);
        let late = |index: usize, by: f32| {
            index.checked_sub((by * SECOND as f32) as usize).map_or(0.0, |index| played[index])
        };
        let microphone = own.iter().enumerate().map(|(index, own)| {
            dulled += 0.2 * (late(index, delay) + 0.4 * late(index, delay + 0.043) - dulled);
            own + gain * dulled + random.random_range(-0.003..0.003)
        });
        let (microphone, mut echo) = (microphone.collect::<Vec<_>>(), Echo::default());
        let halves = played.chunks(SECOND / 2).zip(microphone.chunks(SECOND / 2)).zip(0..);
        let verdict = |((played, heard), half): ((&[f32], &[f32]), u64)| {
            let time = MediaTime::from_millis(half * 500);
            echo.play(played);
            echo.hear(&Sound { time, samples: heard.to_vec() });
            echo.explains(time..time + Duration::from_millis(500))
        };
        halves.map(verdict).collect()
    }

    #[test]
    fn barks_that_come_back_are_an_echo_at_any_delay_and_volume() {
        let (barks, nothing) = (voice(&BARKS, 0.15, 500.0), voice(&[], 0.0, 0.0));
        for (gain, delay) in [(1.5, 0.25), (0.1, 2.31)] {
            let verdicts = verdicts(&barks, gain, delay, &nothing);
            for bark in BARKS {
                assert!(verdicts[((bark + delay + 0.1) * 2.0) as usize], "{bark} in {verdicts:?}");
            }
        }
    }

    #[test]
    fn a_howl_over_the_echo_is_the_dogs_own() {
        let verdicts = verdicts(&voice(&BARKS, 0.15, 500.0), 0.7, 0.8, &voice(&[3.5], 2.0, 420.0));
        assert_eq!(verdicts[2..5], [true; 3]);
        assert_eq!(verdicts[7..11], [false; 4]);
    }

    #[test]
    fn barks_in_answer_to_a_screen_that_the_microphone_cannot_hear_are_the_dogs_own() {
        let answers = voice(&[2.2, 4.7, 5.1], 0.2, 380.0);
        let verdicts = verdicts(&voice(&BARKS, 0.15, 500.0), 0.0, 0.0, &answers);
        assert_eq!([4, 9, 10].map(|half| verdicts[half]), [false; 3], "{verdicts:?}");
    }
}
