//! Plays pictures and sound that arrive unevenly at an even pace. Positions count samples.

use std::collections::VecDeque;
use std::time::Duration;

use super::RATE;
use crate::media::MediaTime;
use crate::metrics::calls::SCREEN_GAPS;

const SECOND: i64 = RATE as i64;

/// Sound that starts this close to where the last ended follows on from it: times are rounded to
/// milliseconds, and a seam would click.
const SEAM: i64 = SECOND / 10;

/// A time this far from what is playing is a new timeline. This also bounds the queued sound.
const JUMP: i64 = 5 * SECOND;

/// Pictures queued at most, so that a source with a wild frame rate cannot fill the memory.
const MAX_PICTURES: usize = 128;

/// A live source skips ahead when it has had this much more than its cushion for all of
/// [`REVIEW`], so that one stall does not leave the rest of a call late. The review is longer
/// than a call's keyframe interval, or it would give up room that the next keyframe needs.
const SURPLUS: i64 = SECOND / 5;
const REVIEW: i64 = 5 * SECOND;

pub struct Playout<P> {
    /// How far behind the first arrival playing starts.
    cushion: i64,
    live: bool,
    /// `None` until something arrives.
    position: Option<i64>,
    newest: i64,
    pictures: VecDeque<(i64, P)>,
    shown: Option<P>,
    sounds: VecDeque<(i64, Vec<f32>)>,
    sound_end: Option<i64>,
    /// The least that was queued, over how long.
    review: (i64, i64),
}

impl<P> Playout<P> {
    pub fn new(cushion: Duration, live: bool) -> Self {
        Self {
            cushion: cushion.as_millis() as i64 * SECOND / 1000,
            live,
            position: None,
            newest: 0,
            pictures: VecDeque::new(),
            shown: None,
            sounds: VecDeque::new(),
            sound_end: None,
            review: (i64::MAX, 0),
        }
    }

    pub fn add_picture(&mut self, time: MediaTime, picture: P) {
        let at = position_of(time);
        self.arrive(at, at);
        if self.shown.is_none() {
            // Nothing is gained by keeping the screen black for the cushion.
            self.shown = Some(picture);
            return;
        }
        if self.pictures.len() == MAX_PICTURES {
            self.show_next();
        }
        self.pictures.push_back((at, picture));
    }

    pub fn add_sound(&mut self, time: MediaTime, samples: Vec<f32>) {
        if samples.is_empty() {
            return;
        }
        let stated = position_of(time);
        let start = match self.sound_end {
            Some(end) if (stated - end).abs() <= SEAM => end,
            Some(end) if stated < end => {
                self.restart();
                stated
            }
            _ => stated,
        };
        let end = start + samples.len() as i64;
        if start < self.arrive(start, end) {
            // It is late. Waiting for it loses nothing, and leaves more room for the next delay.
            SCREEN_GAPS.inc();
            self.position = Some(start - SEAM);
        }
        self.sound_end = Some(end);
        self.sounds.push_back((start, samples));
    }

    pub fn picture(&self) -> Option<&P> {
        self.shown.as_ref()
    }

    pub fn ahead(&self) -> Duration {
        let samples = self.position.map_or(0, |position| self.newest - position).max(0);
        Duration::from_secs_f64(samples as f64 / SECOND as f64)
    }

    /// Moves on by the length of `out`, and fills it. Returns whether there was sound to play.
    pub fn advance(&mut self, out: &mut [f32]) -> bool {
        out.fill(0.0);
        let Some(from) = self.position else { return false };
        let to = from + out.len() as i64;
        let mut played = false;
        for (start, samples) in self.sounds.iter().take_while(|(start, _)| *start < to) {
            let (first, last) = (from.max(*start), to.min(start + samples.len() as i64));
            if first < last {
                let part = &samples[(first - start) as usize..(last - start) as usize];
                out[(first - from) as usize..(last - from) as usize].copy_from_slice(part);
                played = true;
            }
        }
        while self.sounds.front().is_some_and(|(start, sound)| start + sound.len() as i64 <= to) {
            self.sounds.pop_front();
        }
        while self.pictures.front().is_some_and(|(at, _)| *at < to) {
            self.show_next();
        }
        self.position = Some(to + self.surplus(self.newest - to, out.len() as i64));
        played
    }

    /// Notes what arrived, and returns the position.
    fn arrive(&mut self, start: i64, end: i64) -> i64 {
        if self.position.is_some_and(|position| (start - position).abs() > JUMP) {
            self.restart();
        }
        self.newest = self.newest.max(end);
        *self.position.get_or_insert(start - self.cushion)
    }

    fn restart(&mut self) {
        (self.position, self.sound_end, self.newest) = (None, None, 0);
        self.review = (i64::MAX, 0);
        self.pictures.clear();
        self.sounds.clear();
    }

    fn show_next(&mut self) {
        self.shown = self.pictures.pop_front().map(|(_, picture)| picture);
    }

    /// How much to skip now, given how much is queued after `played` more samples.
    fn surplus(&mut self, queued: i64, played: i64) -> i64 {
        let (least, over) = (self.review.0.min(queued), self.review.1 + played);
        self.review = if over < REVIEW { (least, over) } else { (i64::MAX, 0) };
        if self.live && over >= REVIEW && least > self.cushion + SURPLUS {
            SCREEN_GAPS.inc();
            return least - self.cushion;
        }
        0
    }
}

fn position_of(time: MediaTime) -> i64 {
    time.millis() as i64 * (SECOND / 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: usize = RATE as usize / 10;

    /// Plays 20 s of a source whose `n`th tenth of a second arrives at tick `arrives(n)`, and
    /// returns which tenth was heard at each tick, from 1 up, or 0 for silence.
    fn heard(arrives: impl Fn(u64) -> u64) -> Vec<u64> {
        let mut playout = Playout::<()>::new(Duration::from_millis(400), true);
        let mut out = [0.0; STEP];
        let tick = |tick| {
            for n in (0..200).filter(|n| arrives(*n) == tick) {
                playout.add_sound(MediaTime::from_millis(n * 100), vec![n as f32 + 1.0; STEP]);
            }
            playout.advance(&mut out);
            out[0] as u64
        };
        (0..200).map(tick).collect()
    }

    #[test]
    fn bursts_within_the_cushion_play_unbroken() {
        let heard = heard(|n| n.next_multiple_of(4));
        assert_eq!(heard[4..], (1..=196).collect::<Vec<_>>());
    }

    #[test]
    fn after_a_stall_nothing_is_lost_at_first_and_then_it_catches_up() {
        let heard = heard(|n| if (50..70).contains(&n) { 70 } else { n });
        assert_eq!(heard[71..75], [51, 52, 53, 54]);
        assert_eq!(heard[199], 196);
    }

    #[test]
    fn the_first_picture_shows_at_once_and_the_rest_on_time() {
        let mut playout = Playout::new(Duration::from_millis(200), true);
        for n in 0..3 {
            playout.add_picture(MediaTime::from_millis(9000 + n * 100), n);
        }
        let shown = [(); 6].map(|()| {
            playout.advance(&mut [0.0; STEP]);
            *playout.picture().unwrap()
        });
        assert_eq!(shown, [0, 0, 0, 1, 2, 2]);
    }

    #[test]
    fn a_flood_stays_bounded() {
        let mut playout = Playout::new(Duration::ZERO, true);
        for n in 0..1000 {
            playout.add_sound(MediaTime::from_millis(n * 100), vec![0.0; STEP]);
        }
        for _ in 0..1000 {
            playout.add_picture(MediaTime::from_millis(100_000), ());
        }
        assert!(playout.sounds.len() <= 52 && playout.pictures.len() <= MAX_PICTURES);
    }
}
