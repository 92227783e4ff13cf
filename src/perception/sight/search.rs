//! One picture's search for dogs and people: wide views propose, and a crop of each proposal decides.

use anyhow::Result;

use super::{Blob, Detail, Finder, Kind, Map, SightModel, tiles};
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::Features;

/// Proposals of each kind that one picture's search follows up, so that a crowd or a shelf of toys
/// cannot hold up the other cameras.
const MAX_LEADS: usize = 6;
/// Nothing smaller than this many pixels each way can be told from a cushion.
const MIN_PIXELS: f32 = 18.0;
/// An area with this share inside another is a part of it, not something else.
pub(super) const PART_OF: f32 = 0.6;

/// A subject that was judged, whatever the verdict.
#[derive(Clone)]
pub(super) struct Finding {
    pub kind: Kind,
    pub area: Area,
    /// That an animal is a dog, or that a person is one.
    pub confidence: f32,
    pub is_cat: bool,
    pub features: Features,
}

pub(super) struct Search<'a> {
    model: &'a SightModel,
    finder: Finder,
    picture: &'a Picture,
    ignored: &'a [Area],
    /// Subjects that need no further look: judged in this picture, or unchanged since an earlier one.
    settled: Vec<(Kind, Area)>,
    leads: [usize; Kind::ALL.len()],
    findings: Vec<Finding>,
}

impl<'a> Search<'a> {
    pub fn new(model: &'a SightModel, picture: &'a Picture, ignored: &'a [Area]) -> Self {
        let (settled, findings) = (Vec::new(), Vec::new());
        Self { model, finder: model.finder(), picture, ignored, settled, leads: [0; 2], findings }
    }

    /// Takes it as known what is at `area`.
    pub fn settle(&mut self, kind: Kind, area: Area) {
        self.settled.push((kind, area));
    }

    /// Judges what of that kind is at `focus`, and follows up whatever else the crop shows.
    pub fn revisit(&mut self, kind: Kind, focus: Area) -> Result<()> {
        let map = self.judge(kind, focus)?;
        self.follow(&map)
    }

    /// Follows up all that a view of `area` shows.
    pub fn scan(&mut self, area: Area, detail: Detail) -> Result<()> {
        let map = self.finder.map(self.picture, area, detail)?;
        self.follow(&map)
    }

    /// Scans the tiles that meet `area`, for what is too small to show in a view of the whole.
    pub fn sweep(&mut self, area: Area) -> Result<()> {
        for tile in tiles(self.picture.size()) {
            let filled = self.settled.iter().any(|&(_, subject)| tile.share_in(subject) >= PART_OF);
            if tile.share_in(area) > 0.0 && !filled {
                self.scan(tile, Detail::Fine)?;
            }
        }
        Ok(())
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    fn follow(&mut self, map: &Map) -> Result<()> {
        for blob in Kind::ALL.into_iter().flat_map(|kind| map.blobs(kind)) {
            if self.is_new(&blob) && self.leads[blob.kind as usize] < MAX_LEADS {
                self.leads[blob.kind as usize] += 1;
                self.judge(blob.kind, blob.area)?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, kind: Kind, focus: Area) -> Result<Map> {
        let (map, blob) = self.finder.frame(self.picture, kind, focus)?;
        if let Some(blob) = blob.filter(|blob| blob.is_likely() && self.is_new(blob)) {
            let features = Features::from(map.features(&blob));
            let scores = self.model.identify(kind, &features)?;
            let (confidence, is_cat) = (scores[0], kind == Kind::Animal && scores[1] >= 0.5);
            // What was taken for a subject of its own may turn out to be this one's tail.
            self.findings.retain(|part| {
                part.kind != kind
                    || part.area.share_in(blob.area) < PART_OF
                    || part.confidence > confidence
            });
            self.findings.push(Finding { kind, area: blob.area, confidence, is_cat, features });
            self.settle(kind, blob.area);
        }
        Ok(map)
    }

    fn is_new(&self, blob: &Blob) -> bool {
        let (width, height) = blob.area.pixels(self.picture.size());
        let settled =
            self.settled.iter().filter(|(kind, _)| *kind == blob.kind).map(|(_, area)| area);
        width.max(height) >= MIN_PIXELS
            && !settled.chain(self.ignored).any(|&area| blob.area.share_in(area) >= PART_OF)
    }
}
