//! Taking a file into the library. Nothing is stored until all of it has been read. All of it blocks.

use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::features::{self, Listener};
use super::truncation::is_cut_off;
use crate::codec::{AudioDecoder, Coded, File, Picture, VideoDecoder};
use crate::config::soothe::Soothe;
use crate::media::MediaTime;
use crate::screen::RATE;
use crate::store::Store;
use crate::store::soothe::{Analysis, Item, Kind, MAX_NAME_CHARS, Mistake};

/// A small file can hold days of silence, and reading it would tie up a core.
const MAX_SECONDS: f32 = 2.0 * 3600.0;
/// Pictures that are all decoded, to find damage. After these only keyframes are, to save minutes.
const CHECKED_PICTURES: usize = 250;
/// A video's look is the mean of pictures at least this far apart.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// A file with less than this share of the length that it states has been cut off.
const COMPLETE: f32 = 0.9;
/// Some formats state a length that includes this much padding.
const PADDING_SECONDS: f32 = 0.5;
const THUMBNAIL_SIDE: u32 = 320;
/// An upload's temporary file that is this old was left by a crash.
const ABANDONED: Duration = Duration::from_hours(24);

/// Refuses a file that is too large before any of it is read.
pub fn check_size(bytes: u64, settings: &Soothe) -> Result<(), Mistake> {
    let most = settings.max_file_mb;
    if bytes > u64::from(most) << 20 {
        return Err(Mistake::TooLarge(format!(
            "the file is over {most} MB ([soothe] max_file_mb)"
        )));
    }
    Ok(())
}

/// A `voice` is a sound that the owner has recorded for the dog.
pub fn add(
    store: &Store,
    settings: &Soothe,
    source: impl Read,
    name: &str,
    voice: bool,
) -> Result<Item> {
    let (file, digest, bytes) = receive(&store.library_dir(), settings, source)?;
    let survey = Survey::of(file.path()).map_err(|error| Mistake::Invalid(error.to_string()))?;
    let (analysis, seconds) = (survey.analysis(), survey.seconds());
    let kind = match (survey.pictures, analysis.sound.is_some()) {
        (0, false) => return Err(Mistake::Invalid("it holds only silence".into()).into()),
        (0, true) if voice => Kind::Voice,
        (0, true) => Kind::Music,
        (1, false) => Kind::Picture,
        _ => Kind::Video,
    };
    let (mood, weight) = features::suits(kind, &analysis);
    let item = Item {
        id: 0,
        name: name.trim().chars().take(MAX_NAME_CHARS).collect(),
        kind,
        bytes,
        seconds: (kind != Kind::Picture).then_some(seconds),
        mood,
        weight,
        rating: None,
        analysis,
        path: None,
    };
    let thumbnail = survey.cover.map(|picture| picture.jpeg(THUMBNAIL_SIDE)).transpose()?;
    store.add_soothing_item(item, (file, &digest), thumbnail.as_deref(), settings.max_library_mb)
}

/// Deletes what uploads left behind in a crash.
pub fn tidy(store: &Store) {
    for entry in std::fs::read_dir(store.library_dir()).into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(".tmp") && age > Some(ABANDONED) {
            // What cannot be deleted now is tried again at the next start.
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Copies `source` into `folder`, and returns the copy with its digest and size.
fn receive(
    folder: &Path,
    settings: &Soothe,
    mut source: impl Read,
) -> Result<(NamedTempFile, String, u64)> {
    let unwritable = || format!("cannot write in {}", folder.display());
    std::fs::create_dir_all(folder).with_context(unwritable)?;
    let mut file = NamedTempFile::new_in(folder).with_context(unwritable)?;
    let (mut digest, mut bytes, mut buffer) = (Sha256::new(), 0, vec![0; 1 << 16]);
    loop {
        let read = source.read(&mut buffer);
        let length =
            read.map_err(|error| Mistake::Invalid(format!("cannot read the file: {error}")))?;
        if length == 0 {
            return Ok((file, HEXLOWER.encode(&digest.finalize()), bytes));
        }
        bytes += length as u64;
        check_size(bytes, settings)?;
        digest.update(&buffer[..length]);
        file.write_all(&buffer[..length]).with_context(unwritable)?;
    }
}

/// One reading of a file from end to end.
#[derive(Default)]
struct Survey {
    listener: Listener,
    decoder: VideoDecoder,
    pictures: usize,
    /// The times of the last picture, and of the last sound. A busy browser leaves gaps in a recording.
    shown_seconds: f32,
    heard_seconds: f32,
    looks: Vec<Vec<f32>>,
    /// The second picture that was looked at, if there are two: videos often start black.
    cover: Option<Picture>,
    next_look: MediaTime,
}

impl Survey {
    fn of(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        ensure!(!is_cut_off(path)?, "it is damaged: it breaks off before its end");
        let stated = file
            .duration()
            .filter(|_| !file.duration_is_guessed())
            .map_or(0.0, |length| length.as_secs_f32());
        let (mut survey, mut sound) = (Self::default(), AudioDecoder::new(RATE));
        let may_be_photo = !file.has_sound() && stated < PADDING_SECONDS;
        for coded in file {
            let coded = coded?;
            let length = stated.max(survey.seconds());
            ensure!(length <= MAX_SECONDS, "it is over {} hours long", MAX_SECONDS / 3600.0);
            match coded.is_video() {
                true => survey.see(&coded)?,
                false => {
                    survey.listener.push(&sound.decode(&coded)?.samples);
                    survey.heard_seconds = coded.time.secs() as f32;
                }
            }
            // Phones put depth maps and short films after a photo, which FFmpeg takes for more frames.
            if may_be_photo && coded.format.name() == "mjpeg" {
                break;
            }
        }
        let held_back = survey.decoder.flush();
        survey.look_at(held_back)?;
        ensure!(survey.pictures == 0 || !survey.looks.is_empty(), "its picture is damaged");
        let reached = survey.seconds();
        ensure!(
            survey.pictures == 1 || reached + PADDING_SECONDS >= stated * COMPLETE,
            "it is damaged: it breaks off after {reached:.0} of its {stated:.0} seconds"
        );
        Ok(survey)
    }

    fn see(&mut self, coded: &Coded) -> Result<()> {
        self.pictures += 1;
        self.shown_seconds = self.shown_seconds.max(coded.time.secs() as f32);
        if self.pictures <= CHECKED_PICTURES {
            let pictures = self.decoder.decode(coded)?;
            self.look_at(pictures)?;
        } else if coded.keyframe && coded.time >= self.next_look {
            self.decoder.flush();
            let pictures = [self.decoder.decode(coded)?, self.decoder.flush()].concat();
            self.look_at(pictures)?;
        }
        Ok(())
    }

    fn look_at(&mut self, pictures: Vec<Picture>) -> Result<()> {
        for picture in pictures {
            if picture.time >= self.next_look {
                self.next_look = picture.time + LOOK_EVERY;
                self.looks.push(features::look(&picture)?);
                if self.looks.len() <= 2 {
                    self.cover = Some(picture);
                }
            }
        }
        Ok(())
    }

    fn seconds(&self) -> f32 {
        // The last picture stays on for as long as the others.
        let last = self.shown_seconds / (self.pictures.max(2) - 1) as f32;
        self.listener.seconds().max(self.heard_seconds).max(self.shown_seconds + last)
    }

    fn analysis(&self) -> Analysis {
        let mean = |index| features::mean(self.looks.iter().map(|look: &Vec<f32>| look[index]));
        Analysis {
            look: self.looks.first().map(|first| (0..first.len()).filter_map(mean).collect()),
            sound: self.listener.features(),
            gain: self.listener.gain(),
        }
    }
}
