//! Feeding one item to a screen, at the pace at which it plays. It blocks.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio_util::sync::CancellationToken;

use super::tune;
use crate::codec::{self, AudioDecoder, File, Picture, Sound, VideoDecoder};
use crate::media::MediaTime;
use crate::screen::{RATE, Showing};
use crate::store::soothe::{Item, Kind};

/// How much is kept queued. It is also how long the fade at the end can be.
const AHEAD: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(50);
/// Silence is sent in pieces this long. A video's pictures follow the sound's clock.
const PIECE: usize = RATE as usize / 20;
/// The screen shows no more pictures than this, so the rest are not scaled.
const PICTURE_GAP: Duration = Duration::from_millis(50);
/// The silence before an item is played again. The same few words, back to back, would be a nag.
const VOICE_PAUSE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_secs(1);

pub struct Player {
    showing: Showing,
    stop: CancellationToken,
    samples_sent: u64,
}

impl Player {
    /// No sample passes `volume`.
    pub fn new(showing: Showing, volume: f32, stop: CancellationToken) -> Self {
        showing.set_volume(volume);
        Self { showing, stop, samples_sent: 0 }
    }

    /// Plays until told to stop, or to the end if it does not `repeat`. The tune is made from `room`.
    pub fn play(mut self, item: &Item, room: Option<&Picture>, repeat: bool) -> Result<()> {
        while !self.stop.is_cancelled() {
            match (item.kind, item.path.as_deref()) {
                (Kind::Picture, Some(path)) => self.play_tune(codec::read_picture(path)?, None)?,
                (_, Some(path)) => self.play_file(path, item.analysis.gain)?,
                (_, None) => self.play_tune(tune::dusk(), room)?,
            }
            let pause = if repeat && item.kind == Kind::Voice { VOICE_PAUSE } else { PAUSE };
            let pieces = pause.as_secs() as usize * RATE as usize / PIECE;
            self.feed(std::iter::repeat_n(vec![0.0; PIECE], pieces), std::iter::empty())?;
            if !repeat {
                break;
            }
        }
        self.showing.set_volume(0.0);
        std::thread::sleep(self.showing.ahead().min(AHEAD));
        Ok(())
    }

    fn play_tune(&mut self, mut shown: Picture, source: Option<&Picture>) -> Result<()> {
        let notes = tune::compose(source.unwrap_or(&shown))?;
        shown.time = MediaTime::ZERO;
        self.feed(notes.into_iter().map(tune::Note::samples), [shown].into_iter())
    }

    /// Reads the file twice over, since a container may store sound seconds away from its pictures.
    /// A damaged frame is skipped.
    fn play_file(&mut self, path: &Path, gain: f32) -> Result<()> {
        let track = |video: bool| -> Result<_> {
            let file = File::open(path).context("its file is gone or damaged")?;
            let present = if video { file.has_video() } else { file.has_sound() };
            Ok(present
                .then_some(file)
                .into_iter()
                .flatten()
                .flatten()
                .filter(move |coded| coded.is_video() == video))
        };
        let (mut audio, mut video) = (AudioDecoder::new(RATE), VideoDecoder::new());
        let sounds = track(false)?.filter_map(|coded| audio.decode(&coded).ok()).map(|sound| {
            sound.samples.into_iter().map(|sample| (sample * gain).clamp(-1.0, 1.0)).collect()
        });
        let pictures = track(true)?.map(Some).chain([None]).flat_map(|coded| match coded {
            Some(coded) => video.decode(&coded).unwrap_or_default(),
            None => video.flush(),
        });
        let before = self.samples_sent;
        self.feed(sounds, pictures)?;
        ensure!(
            self.samples_sent > before || self.stop.is_cancelled(),
            "none of its file can be decoded"
        );
        Ok(())
    }

    /// Sends both to their ends. The pictures' times count from the first sound.
    fn feed(
        &mut self,
        sounds: impl Iterator<Item = Vec<f32>>,
        pictures: impl Iterator<Item = Picture>,
    ) -> Result<()> {
        let (start, mut next_shown) = (self.now(), MediaTime::ZERO);
        let (mut sounds, mut pictures) = (sounds.fuse(), pictures.peekable());
        let due = |picture: &Picture| start + picture.time.since(MediaTime::ZERO);
        while let Some(samples) =
            sounds.next().or_else(|| pictures.peek().map(|_| vec![0.0; PIECE]))
        {
            while self.showing.ahead() > AHEAD && !self.stop.is_cancelled() {
                std::thread::sleep(POLL);
            }
            if self.stop.is_cancelled() {
                break;
            }
            let time = self.now();
            self.samples_sent += samples.len() as u64;
            self.showing.sound(Sound { time, samples });
            while let Some(mut picture) = pictures.next_if(|picture| due(picture) <= self.now()) {
                picture.time = due(&picture);
                if picture.time >= next_shown {
                    next_shown = picture.time + PICTURE_GAP;
                    self.showing.picture(&picture)?;
                }
            }
        }
        Ok(())
    }

    fn now(&self) -> MediaTime {
        MediaTime::from_millis(self.samples_sent * 1000 / u64::from(RATE))
    }
}
