//! What one camera shows, kept up to date with as few looks as will do.
//!
//! Motion proposes and a crop confirms. Whatever has been judged is remembered as a track, a cat or
//! a cushion too, and costs nothing more until it changes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::motion::{Change, Thumbnail};
use super::screens::Screens;
use super::search::{Finding, PART_OF, Search};
use super::track::Track;
use super::{Detail, Kind, SightModel, framing};
use crate::codec::Picture;
use crate::media::{Area, MediaTime};
use crate::perception::Sight;

/// A picture whose highlights are below this level shows only noise.
const DARK: u8 = 20;

/// Between looks at changes that no track explains. When attentive there is no wait.
const PROPOSAL: Duration = Duration::from_secs(1);
/// Changed regions looked at in one picture, the largest first.
const MAX_PROPOSALS: usize = 2;
/// A changed region smaller than this share of the picture is a leaf or a blinking light.
const MIN_REGION: f32 = 0.001;
/// The least share of the picture that a look at a change covers: the change may be only a tail.
const MIN_PROPOSAL: f32 = 0.03;

/// Between views of the whole picture while things move, and when attentive.
const OVERVIEW: Duration = Duration::from_secs(4);
const ATTENTIVE_OVERVIEW: Duration = Duration::from_secs(1);
/// Between sweeps of the tiles where something has happened, while no dog is known.
const SWEEP: Duration = Duration::from_secs(6);
/// Between searches of everything, for what came in changes too slow to see, such as dawn.
const FULL_SEARCH: Duration = Duration::from_secs(5 * 60);

/// Every picture is wanted for this long after the last movement: dogs pause.
const LINGER: Duration = Duration::from_secs(3);
/// How long a cat is taken to be about after it was last seen.
const CAT_MEMORY: Duration = Duration::from_secs(60 * 60);
/// Tracks kept, the least believed going first, so that a crowd cannot take ever more looks.
const MAX_TRACKS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Care {
    Usual,
    /// A person must be noticed at once.
    Attentive,
    /// There will be no other picture, so one look is believed.
    OnlyPicture,
}

#[derive(Default)]
pub(super) struct Scene {
    tracks: Vec<Track>,
    screens: Screens,
    previous: Option<Arc<Thumbnail>>,
    /// A thumbnail of about a second ago, with which a slow pan on a screen shows.
    older: Option<(MediaTime, Arc<Thumbnail>)>,
    /// Changed regions that have not been looked at.
    proposals: Vec<Area>,
    /// The bounds of what has happened, unexplained, since the last sweep.
    unswept: Option<Area>,
    cat_seen_at: Option<MediaTime>,
    moved_at: Option<MediaTime>,
    proposed_at: Option<MediaTime>,
    overviewed_at: Option<MediaTime>,
    swept_at: Option<MediaTime>,
    searched_at: Option<MediaTime>,
}

fn is_due(last: Option<MediaTime>, interval: Duration, now: MediaTime) -> bool {
    last.is_none_or(|then| now.since(then) >= interval)
}

impl Scene {
    pub fn observe(
        &mut self,
        model: &SightModel,
        picture: &Picture,
        masks: &[Area],
        care: Care,
    ) -> Result<Sight> {
        let (now, size) = (picture.time, picture.size());
        let thumbnail = Arc::new(Thumbnail::of(picture)?);
        if self.previous.as_ref().is_some_and(|previous| previous.grid != thumbnail.grid) {
            *self = Self::default();
        }
        self.watch_screens(&thumbnail, masks, size, now);
        let ignored: Vec<_> = masks.iter().copied().chain(self.screens.areas()).collect();
        let previous = self.previous.replace(thumbnail.clone());
        if thumbnail.highlights(Area::WHOLE, &ignored) < DARK {
            self.tracks.clear();
            self.searched_at = None;
            return Ok(Sight { at: now, dark: true, ..Sight::default() });
        }
        self.tracks.retain(|track| ignored.iter().all(|&area| track.area.share_in(area) < PART_OF));
        if let Some(previous) = previous {
            self.follow(&thumbnail.since(&previous, &ignored), size, now);
        }
        self.look(Search::new(model, picture, &ignored), care, size, now)?;
        for track in &mut self.tracks {
            if care == Care::OnlyPicture {
                track.belief = track.verdict;
            }
            track.read(model, picture, &thumbnail)?;
        }
        Ok(self.sight(care, size, now))
    }

    /// Whether the pictures between keyframes are worth decoding.
    pub fn is_restless(&self, now: MediaTime) -> bool {
        !is_due(self.moved_at, LINGER, now) || self.tracks.iter().any(Track::is_unsettled)
    }

    /// Has the next picture searched all over.
    pub fn search_again(&mut self) {
        self.searched_at = None;
    }

    fn watch_screens(
        &mut self,
        thumbnail: &Arc<Thumbnail>,
        masks: &[Area],
        size: (u32, u32),
        now: MediaTime,
    ) {
        if is_due(self.older.as_ref().map(|older| older.0), Duration::from_secs(1), now)
            && let Some((_, older)) = self.older.replace((now, thumbnail.clone()))
        {
            self.screens.observe(&thumbnail.since(&older, masks), size, now);
        }
    }

    /// Moves the tracks along with `change`, and notes the rest of it for a look.
    fn follow(&mut self, change: &Change, size: (u32, u32), now: MediaTime) {
        for track in &mut self.tracks {
            track.follow(change, size, now);
        }
        let regions = change.regions.iter().copied().filter(|region| region.size() >= MIN_REGION);
        let is_explained = |region: &Area| {
            self.tracks.iter().any(|track| region.share_in(track.area.scaled(1.5)) >= PART_OF)
        };
        let unexplained: Vec<_> = regions.clone().filter(|region| !is_explained(region)).collect();
        if regions.count() > 0 {
            self.moved_at = Some(now);
        }
        if !unexplained.is_empty() {
            self.unswept =
                unexplained.iter().copied().chain(self.unswept).reduce(|a, b| a.union(b));
            self.proposals = unexplained;
        }
    }

    fn look(
        &mut self,
        mut search: Search,
        care: Care,
        size: (u32, u32),
        now: MediaTime,
    ) -> Result<()> {
        let attentive = care == Care::Attentive;
        let (due, resting): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.tracks).into_iter().partition(|track| track.is_due(now));
        self.tracks = resting;
        for track in self.tracks.iter().filter(|track| !attentive || track.kind == Kind::Animal) {
            search.settle(track.kind, track.area);
        }
        for track in &due {
            search.revisit(track.kind, track.area)?;
        }

        let everything = is_due(self.searched_at, FULL_SEARCH, now);
        let overview = if attentive { ATTENTIVE_OVERVIEW } else { OVERVIEW };
        if everything
            || (self.moved_at > self.overviewed_at && is_due(self.overviewed_at, overview, now))
        {
            self.overviewed_at = Some(now);
            search.scan(Area::WHOLE, Detail::Fine)?;
        }
        if !self.proposals.is_empty() && (attentive || is_due(self.proposed_at, PROPOSAL, now)) {
            self.proposed_at = Some(now);
            for region in std::mem::take(&mut self.proposals).into_iter().take(MAX_PROPOSALS) {
                let widened = region.scaled((MIN_PROPOSAL / region.size()).sqrt().max(1.0));
                search.scan(framing(widened, size), Detail::Glance)?;
            }
        }
        let is_dog = |finding: &Finding| finding.kind == Kind::Animal && finding.confidence >= 0.5;
        let dog_known = self.tracks.iter().chain(&due).any(Track::is_dog)
            || search.findings().iter().any(is_dog);
        if everything {
            (self.searched_at, self.unswept) = (Some(now), Some(Area::WHOLE));
        }
        if (everything || (!dog_known && is_due(self.swept_at, SWEEP, now)))
            && let Some(area) = self.unswept.take()
        {
            self.swept_at = Some(now);
            search.sweep(area)?;
        }
        self.absorb(due, search.findings().to_vec(), now);
        Ok(())
    }

    /// Gives each finding to the track that it continues, or to a new one.
    fn absorb(&mut self, mut due: Vec<Track>, mut findings: Vec<Finding>, now: MediaTime) {
        let cat_about = !is_due(self.cat_seen_at, CAT_MEMORY, now);
        // A person in the very place and shape of a dog is that dog, seen badly.
        let dogs: Vec<_> = self
            .tracks
            .iter()
            .chain(&due)
            .filter(|track| track.is_dog())
            .map(|dog| dog.area)
            .collect();
        findings.retain(|finding| {
            finding.kind == Kind::Animal
                || dogs.iter().all(|&dog| finding.area.likeness(dog) < PART_OF)
        });
        due.sort_by(|a, b| b.belief.total_cmp(&a.belief));
        let mut found: Vec<_> =
            due.iter().map(|track| take_nearest(&mut findings, track)).collect();
        for (mut track, found) in due.into_iter().zip(&mut found) {
            // A dog that is not where it was, when one has turned up elsewhere, has run there.
            let elsewhere = findings
                .iter()
                .position(|other| other.kind == track.kind && other.confidence >= 0.5);
            let elsewhere = elsewhere.filter(|_| found.is_none() && track.belief >= 0.5);
            let finding = found.take().or_else(|| elsewhere.map(|index| findings.remove(index)));
            if finding.is_none() && track.is_dog() {
                self.unswept = Some(Area::WHOLE);
            }
            track.update(finding, cat_about, now);
            self.tracks.push(track);
        }
        for track in &mut self.tracks {
            if let Some(finding) = take_nearest(&mut findings, track) {
                track.update(Some(finding), cat_about, now);
            }
        }
        self.tracks.extend(findings.into_iter().map(|finding| Track::new(finding, cat_about, now)));
        self.tracks.sort_by(|a, b| b.belief.total_cmp(&a.belief));
        for track in std::mem::take(&mut self.tracks) {
            let repeats =
                |kept: &Track| kept.kind == track.kind && track.area.share_in(kept.area) >= PART_OF;
            if !track.is_lost()
                && !self.tracks.iter().any(repeats)
                && self.tracks.len() < MAX_TRACKS
            {
                self.tracks.push(track);
            }
        }
        if self.tracks.iter().any(Track::is_cat) {
            self.cat_seen_at = Some(now);
        }
    }

    fn sight(&self, care: Care, size: (u32, u32), now: MediaTime) -> Sight {
        let animals = self.tracks.iter().filter(|track| track.kind == Kind::Animal);
        Sight {
            at: now,
            dark: false,
            dogs: animals
                .clone()
                .filter(|track| track.is_dog())
                .map(|track| track.dog(size, now))
                .collect(),
            dog_confidence: animals.map(|track| track.belief).fold(0.0, f32::max),
            person: self.tracks.iter().any(|track| track.is_person(care == Care::Attentive, now)),
        }
    }
}

/// Removes and returns the finding of the track's kind that overlaps it most.
fn take_nearest(findings: &mut Vec<Finding>, track: &Track) -> Option<Finding> {
    // Two dogs that lie side by side touch by less.
    const MIN_LIKENESS: f32 = 0.2;
    let likeness = |index: usize| findings[index].area.likeness(track.area);
    let candidates = (0..findings.len()).filter(|&index| findings[index].kind == track.kind);
    let nearest = candidates.max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(nearest) >= MIN_LIKENESS).then(|| findings.remove(nearest))
}
