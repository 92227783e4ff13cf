//! Holds a call's pictures and sound back for a second, and lets out only what analysis vouches for.
//!
//! It fails closed. A picture that no sight covers is dropped, sound that no hearing covers is
//! silenced, and once a person is seen nothing leaves again.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::media::MediaTime;
use crate::perception::{Hearing, Sight, Voice};

/// Time for analysis to notice a person or a word before the friend does.
pub const HOLD: Duration = Duration::from_secs(1);

/// The longest wait for analysis on a busy machine. A later call would be no use to a dog.
const LONGEST_HOLD: Duration = Duration::from_secs(3);

/// Analysis must have got this far past a moment, since it recognises neither the first glimpse of
/// a person nor the first syllable of a word. The start of a howl passes for a bark.
const LOOK_AHEAD: Duration = Duration::from_millis(300);
const LISTEN_AHEAD: Duration = Duration::from_millis(550);

/// A sight says nothing about pictures that are further before it than this.
const SIGHT_REACH: Duration = Duration::from_millis(1500);

/// Sound stays off this long after speech, so that a soft word in mid-sentence does not slip out.
const HUSH_AFTER: Duration = Duration::from_secs(1);

/// Well under the 0.5 that means yes: a muted bark costs nothing, and a leaked word does.
const MAYBE_SPEECH: f32 = 0.1;
const MAYBE_TROUBLED: f32 = 0.15;

/// Faint speech scores as little as this, and is enough where there is no bark to lose.
const HINT_OF_SPEECH: f32 = 0.02;

/// An echo that begins at the very end of a stretch is recognised only in the next.
const ECHO_ONSET: Duration = Duration::from_millis(300);

/// Rounding leaves gaps this small between hearings that follow each other.
const SEAM: Duration = Duration::from_millis(25);

/// Pieces held at most, so that a camera that sends faster than real time cannot fill the memory.
const MAX_HELD: usize = 400;

/// Verdicts kept at most, which is minutes more than is ever held.
const MAX_VERDICTS: usize = 256;

/// A piece of a call. `P` is a picture.
#[derive(Debug, PartialEq)]
pub enum Piece<P> {
    Picture { time: MediaTime, picture: P },
    Sound { time: Range<MediaTime>, samples: Vec<f32> },
}

/// What never left, for the metrics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Withheld {
    /// Pieces of sound silenced for what was heard in them.
    pub silenced: u64,
    /// Pieces that analysis did not cover in time.
    pub unchecked: u64,
}

pub struct Guard<P> {
    /// Nothing from before this moment is taken in.
    opens: MediaTime,
    held: VecDeque<(Instant, Piece<P>)>,
    /// When a lit room with no person in it was seen.
    clear_sights: VecDeque<MediaTime>,
    heard: VecDeque<Range<MediaTime>>,
    hushed: VecDeque<Range<MediaTime>>,
    person_seen: bool,
    withheld: Withheld,
}

impl<P> Guard<P> {
    /// `opens` is the moment of acceptance, on the camera's timeline.
    pub fn new(opens: MediaTime) -> Self {
        Self {
            opens,
            held: VecDeque::new(),
            clear_sights: VecDeque::new(),
            heard: VecDeque::new(),
            hushed: VecDeque::new(),
            person_seen: false,
            withheld: Withheld::default(),
        }
    }

    pub fn hold(&mut self, piece: Piece<P>, arrived: Instant) {
        let (Piece::Picture { time: start, .. } | Piece::Sound { time: Range { start, .. }, .. }) =
            piece;
        if self.person_seen || start < self.opens {
            return;
        }
        if self.held.len() == MAX_HELD {
            self.withheld.unchecked += 1;
        } else {
            self.held.push_back((arrived, piece));
        }
    }

    pub fn see(&mut self, sight: &Sight) {
        if sight.person {
            self.person_seen = true;
            self.held.clear();
        } else if !sight.dark {
            remember(&mut self.clear_sights, sight.at);
        }
    }

    /// `echo` means that the stretch holds only what the screen played, which would go round and
    /// round if it were sent back.
    pub fn hear(&mut self, hearing: &Hearing, echo: bool) {
        let Hearing { start, end, .. } = *hearing;
        match self.heard.back_mut() {
            Some(last) if last.start <= start && start <= last.end + SEAM => {
                last.end = last.end.max(end);
            }
            _ => remember(&mut self.heard, start..end),
        }
        if must_not_leave(hearing) {
            // It began before it was recognised, so all that is still held goes too.
            remember(&mut self.hushed, MediaTime::ZERO..end + HUSH_AFTER);
        } else if echo {
            remember(&mut self.hushed, start - ECHO_ONSET..end);
        }
    }

    /// The next piece that may leave, in the order of arrival.
    pub fn release(&mut self, now: Instant) -> Option<Piece<P>> {
        loop {
            let (arrived, piece) = self.held.front()?;
            let checked = self.is_checked(piece);
            if now < *arrived + if checked { HOLD } else { LONGEST_HOLD } {
                return None;
            }
            self.withheld.unchecked += u64::from(!checked);
            match self.held.pop_front()?.1 {
                Piece::Sound { time, mut samples } => {
                    let overlaps = |hush: &Range<_>| hush.start < time.end && time.start < hush.end;
                    let hushed = self.hushed.iter().any(overlaps);
                    self.withheld.silenced += u64::from(hushed && checked);
                    if hushed || !checked {
                        samples.fill(0.0);
                    }
                    return Some(Piece::Sound { time, samples });
                }
                picture if checked => return Some(picture),
                Piece::Picture { .. } => {}
            }
        }
    }

    /// What was withheld since this was last asked.
    pub fn take_withheld(&mut self) -> Withheld {
        std::mem::take(&mut self.withheld)
    }

    fn is_checked(&self, piece: &Piece<P>) -> bool {
        match piece {
            Piece::Picture { time, .. } => {
                let vouching = *time + LOOK_AHEAD..=*time + SIGHT_REACH;
                self.clear_sights.iter().any(|at| vouching.contains(at))
            }
            Piece::Sound { time, .. } => self
                .heard
                .iter()
                .any(|heard| heard.start <= time.start && time.end + LISTEN_AHEAD <= heard.end),
        }
    }
}

/// Speech is private. Recorded whines stress the dog that hears them, and so may howls and growls.
fn must_not_leave(hearing: &Hearing) -> bool {
    let calls = &hearing.calls;
    let troubled = calls.howl + calls.whine + calls.growl;
    hearing.speech >= MAYBE_SPEECH
        || (hearing.speech >= HINT_OF_SPEECH && hearing.speech > calls.bark)
        || hearing.smoke_alarm
        || calls.voice().is_some_and(|voice| voice != Voice::Bark)
        || (troubled >= MAYBE_TROUBLED && troubled > calls.bark / 2.0)
}

fn remember<T>(verdicts: &mut VecDeque<T>, verdict: T) {
    if verdicts.len() == MAX_VERDICTS {
        verdicts.pop_front();
    }
    verdicts.push_back(verdict);
}

#[cfg(test)]
mod tests;
