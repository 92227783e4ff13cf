//! One camera's sight: compressed pictures in, [`Sight`]s out, on media time alone.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::SightModel;
use super::feed::Feed;
use super::scene::{Care, Scene};
use crate::codec::{Coded, Picture};
use crate::media::{Area, MediaTime};
use crate::perception::Sight;

/// Between the pictures that are examined. Just under a quarter of a second, so that rounded
/// timestamps do not cost a frame.
const SAMPLE: Duration = Duration::from_millis(240);
/// After a gap this long the camera may be anywhere, and what was known of the scene is dropped.
const MAX_GAP: Duration = Duration::from_secs(30);
/// How long everything is decoded at the start, and after [`Eyes::rouse`].
const ROUSED: Duration = Duration::from_secs(3);

pub struct Eyes {
    model: Arc<SightModel>,
    feed: Feed,
    scene: Scene,
    masks: Vec<Area>,
    attentive: bool,
    /// The first picture waits for a second, since a still is judged differently from a video.
    first: Option<Picture>,
    latest: Option<Picture>,
    sampled_at: Option<MediaTime>,
    /// Set until the next unit says what time it is.
    roused: bool,
    roused_until: MediaTime,
}

impl Eyes {
    pub fn new(model: Arc<SightModel>) -> Self {
        Self {
            model,
            feed: Feed::default(),
            scene: Scene::default(),
            masks: Vec::new(),
            attentive: false,
            first: None,
            latest: None,
            sampled_at: None,
            roused: true,
            roused_until: MediaTime::ZERO,
        }
    }

    /// Areas in which nothing is to be seen, such as a television.
    pub fn set_masks(&mut self, masks: Vec<Area>) {
        if masks != self.masks {
            self.masks = masks;
            self.scene.search_again();
        }
    }

    /// While attentive, everything is decoded, every change is looked at, and one look is enough to
    /// report a person.
    pub fn set_attentive(&mut self, attentive: bool) {
        if attentive && !self.attentive {
            self.scene.search_again();
        }
        self.attentive = attentive;
    }

    /// Has the pictures since the last keyframe, and those of the next seconds, examined even if
    /// nothing seems to move: a dog that barks may twitch and lie still again between keyframes.
    pub fn rouse(&mut self) {
        self.roused = true;
    }

    /// The latest picture decoded.
    pub fn picture(&self) -> Option<Picture> {
        self.latest.clone()
    }

    /// Takes the next unit of video. After an error, such as a damaged picture, it can carry on.
    pub fn push(&mut self, coded: &Coded) -> Result<Vec<Sight>> {
        let now = coded.decode_time;
        let resting = !self.attentive && now >= self.roused_until && !self.scene.is_restless(now);
        if std::mem::take(&mut self.roused) || (resting && self.feed.surges(coded)) {
            self.roused_until = now + ROUSED;
        }
        let everything = !resting || now < self.roused_until;
        self.feed.push(coded, everything);
        let mut sights = Vec::new();
        if everything || self.feed.is_overdue() {
            self.catch_up(&mut sights)?;
        } else if coded.keyframe && self.wants(coded.time) {
            let pictures = self.feed.keyframe()?;
            self.take(pictures, &mut sights)?;
        }
        Ok(sights)
    }

    /// What is left to see at the end of a file: all of it, if that was a single picture.
    pub fn finish(&mut self) -> Result<Vec<Sight>> {
        let mut sights = Vec::new();
        self.catch_up(&mut sights)?;
        let pictures = self.feed.flush();
        self.take(pictures, &mut sights)?;
        if let Some(only) = self.first.take() {
            sights.push(self.examine(&only, Care::OnlyPicture)?);
        }
        Ok(sights)
    }

    /// What a single picture shows.
    pub fn see(model: &SightModel, picture: &Picture) -> Result<Sight> {
        Scene::default().observe(model, picture, &[], Care::OnlyPicture)
    }

    /// Decodes all that waits. Damage is an error only if it left nothing to see.
    fn catch_up(&mut self, sights: &mut Vec<Sight>) -> Result<()> {
        let mut damage = Ok(());
        while let Some(decoded) = self.feed.next() {
            match decoded {
                Ok(pictures) => self.take(pictures, sights)?,
                Err(error) => damage = Err(error),
            }
        }
        if sights.is_empty() { damage } else { Ok(()) }
    }

    fn take(&mut self, pictures: Vec<Picture>, sights: &mut Vec<Sight>) -> Result<()> {
        let care = if self.attentive { Care::Attentive } else { Care::Usual };
        for picture in pictures {
            if self.latest.replace(picture.clone()).is_none() {
                self.first = Some(picture);
            } else if self
                .first
                .as_ref()
                .map_or(self.wants(picture.time), |first| picture.time.since(first.time) >= SAMPLE)
            {
                for picture in self.first.take().into_iter().chain([picture]) {
                    sights.push(self.examine(&picture, care)?);
                }
            }
        }
        Ok(())
    }

    fn wants(&self, time: MediaTime) -> bool {
        self.sampled_at.is_none_or(|then| time.since(then) >= SAMPLE)
    }

    fn examine(&mut self, picture: &Picture, care: Care) -> Result<Sight> {
        if self
            .sampled_at
            .replace(picture.time)
            .is_some_and(|then| picture.time.since(then) > MAX_GAP)
        {
            self.scene = Scene::default();
        }
        self.scene.observe(&self.model, picture, &self.masks, care)
    }
}
