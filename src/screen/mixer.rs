//! Decides what a screen shows and plays when several sources hold it.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::time::Duration;

use super::playout::Playout;
use super::{RATE, Source};

/// Seconds from silence to full volume, so that a bark out of nowhere does not startle the dog.
const FADE: f32 = 2.0;

/// The chime's notes: when each starts in seconds, and its pitch. It is nothing like a doorbell's
/// falling third, at which many dogs bark.
const CHIME: [(f32, f32); 2] = [(0.0, 392.0), (0.25, 587.3)];
const CHIME_LEVEL: f32 = 0.08;
const CHIME_SAMPLES: u32 = RATE;

/// Ordered so that the last is on top.
pub type LayerId = (Source, u64);

pub struct Layer<P> {
    pub playout: Playout<P>,
    pub volume: f32,
    gain: f32,
}

pub struct Mixer<P> {
    layers: BTreeMap<LayerId, Layer<P>>,
    added: u64,
    /// Samples of the chime that have been played.
    chimed: u32,
}

impl<P> Default for Mixer<P> {
    fn default() -> Self {
        Self { layers: BTreeMap::new(), added: 0, chimed: CHIME_SAMPLES }
    }
}

impl<P: Clone> Mixer<P> {
    pub fn add(&mut self, source: Source) -> LayerId {
        let (cushion_ms, live, gain) = match source {
            Source::Soothe => (200, false, 0.0),
            // On a slow link, sound waits this long behind a keyframe.
            Source::Call => (500, true, 0.0),
            // A fade would swallow the owner's first word.
            Source::Talk => (200, true, 1.0),
        };
        let playout = Playout::new(Duration::from_millis(cushion_ms), live);
        self.added += 1;
        self.layers.insert((source, self.added), Layer { playout, volume: 1.0, gain });
        (source, self.added)
    }

    pub fn layer(&mut self, id: LayerId) -> &mut Layer<P> {
        self.layers.get_mut(&id).expect("a layer lasts as long as its showing")
    }

    pub fn remove(&mut self, id: LayerId) {
        self.layers.remove(&id);
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    pub fn chime(&mut self) {
        self.chimed = 0;
    }

    /// Moves every layer on. Fills `out` with the top one's sound, and returns the topmost picture.
    pub fn advance(&mut self, out: &mut [f32]) -> Option<P> {
        out.fill(0.0);
        for layer in self.layers.values_mut() {
            if layer.playout.advance(out) {
                layer.fade(out);
            }
        }
        for (sample, at) in out.iter_mut().zip(self.chimed..CHIME_SAMPLES) {
            *sample = (*sample + chime(at as f32 / RATE as f32)).clamp(-1.0, 1.0);
            self.chimed += 1;
        }
        self.layers.values().rev().find_map(|layer| layer.playout.picture()).cloned()
    }
}

impl<P> Layer<P> {
    fn fade(&mut self, samples: &mut [f32]) {
        const STEP: f32 = 1.0 / (FADE * RATE as f32);
        for sample in samples {
            self.gain += (self.volume - self.gain).clamp(-STEP, STEP);
            *sample *= self.gain;
        }
    }
}

fn chime(seconds: f32) -> f32 {
    let note = |&(start, pitch): &(f32, f32)| {
        let age = (seconds - start).max(0.0);
        let swell = (age / 0.04).min(1.0);
        swell * (-6.0 * age).exp() * (TAU * pitch * age).sin()
    };
    CHIME_LEVEL * CHIME.iter().map(note).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::MediaTime;

    /// The peak of each of the next half seconds.
    fn peaks<const N: usize>(mixer: &mut Mixer<&str>) -> [f32; N] {
        [(); N].map(|()| {
            let mut out = vec![0.0; RATE as usize / 2];
            mixer.advance(&mut out);
            out.into_iter().fold(0.0, f32::max)
        })
    }

    fn playing(mixer: &mut Mixer<&str>, source: Source, level: f32) -> LayerId {
        let id = mixer.add(source);
        mixer.layer(id).playout.add_sound(MediaTime::ZERO, vec![level; 3 * RATE as usize]);
        id
    }

    #[test]
    fn the_chime_is_soft_and_short() {
        let mut mixer = Mixer::default();
        mixer.chime();
        let [first, _, after] = peaks(&mut mixer);
        assert!((0.03..0.15).contains(&first) && after == 0.0, "{first} {after}");
    }

    #[test]
    fn a_call_fades_in_and_a_muted_one_stays_silent() {
        let mut mixer = Mixer::default();
        playing(&mut mixer, Source::Call, 1.0);
        let rising = peaks::<5>(&mut mixer);
        assert!(rising[0] < 0.3 && rising.is_sorted() && rising[4] > 0.95, "{rising:?}");

        let muted = playing(&mut mixer, Source::Call, 1.0);
        mixer.layer(muted).volume = 0.0;
        assert_eq!(peaks(&mut mixer), [0.0; 4]);
    }

    #[test]
    fn the_owner_talks_over_a_call_whose_picture_stays() {
        let mut mixer = Mixer::default();
        playing(&mut mixer, Source::Talk, 0.25);
        for (source, picture) in [(Source::Call, "friend"), (Source::Soothe, "meadow")] {
            let id = playing(&mut mixer, source, 1.0);
            mixer.layer(id).playout.add_picture(MediaTime::ZERO, picture);
        }
        assert_eq!(peaks(&mut mixer), [0.25; 4]);
        assert_eq!(mixer.advance(&mut []), Some("friend"));
    }
}
