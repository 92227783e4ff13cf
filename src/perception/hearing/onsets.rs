//! Finds where separate sounds begin, so that calls can be counted.

use super::spectrum::FRAMES_A_SECOND;

/// A sound begins when the power climbs this many times above the last dip: 9 dB, which the waver
/// of a howl or a growl does not reach.
const RISE: f32 = 8.0;

/// It ends when the power falls this many times below its peak.
const FALL: f32 = 8.0;

/// The weight of the newest frame, which evens out the pulses of a growl.
const SMOOTHING: f32 = 0.5;

/// No dog barks more than about six times a second: anything sooner is the same bark.
const SHORTEST_CALL: usize = FRAMES_A_SECOND / 6;

/// A sound this many times weaker than the loudest lately (20 dB) is an echo or a breath.
const ASIDE: f32 = 100.0;

/// How the loudest lately fades with each frame: by 10 dB in about three seconds.
const FADE: f32 = 0.988;

/// Keeps the powers from fading into subnormal numbers, which are very slow.
const SILENCE: f32 = 1e-12;

#[derive(Default)]
pub struct Onsets {
    power: f32,
    loudest: f32,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Between { dip: f32 },
    Within { peak: f32, frames: usize },
}

impl Default for State {
    fn default() -> Self {
        Self::Between { dip: SILENCE }
    }
}

impl Onsets {
    /// Takes a frame's power above the noise floor, and tells whether a sound began with it.
    pub fn began(&mut self, excess: f32) -> bool {
        self.power += SMOOTHING * (excess.max(SILENCE) - self.power);
        let power = self.power;
        self.loudest = power.max(self.loudest * FADE);
        self.state = match self.state {
            State::Between { dip } if power > dip * RISE && power * ASIDE > self.loudest => {
                State::Within { peak: power, frames: 0 }
            }
            State::Between { dip } => State::Between { dip: dip.min(power) },
            State::Within { peak, frames } if power * FALL < peak && frames >= SHORTEST_CALL => {
                State::Between { dip: power }
            }
            State::Within { peak, frames } => {
                State::Within { peak: peak.max(power), frames: frames + 1 }
            }
        };
        matches!(self.state, State::Within { frames: 0, .. })
    }
}
