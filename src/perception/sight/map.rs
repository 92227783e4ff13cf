//! Which patches of a view show an animal or a person.

use anyhow::Result;
use ndarray::{Array1, Array2, Axis};

use super::View;
use crate::media::Area;
use crate::perception::models::Head;

/// A patch that scores this much is worth a closer look. It is low because the look decides.
const LIKELY: f32 = 0.35;
/// A blob whose scores sum to less is one doubtful patch, of which every room has a few.
const MIN_MASS: f32 = 0.7;

/// The side of a crop, over that of what it is to show: some surroundings help, and the blob of a
/// coarser view is only good to a patch.
const MARGIN: f32 = 1.35;
/// A crop is no more oblong than this, so that it has room for an error in either direction.
const MAX_ASPECT: f32 = 1.5;
/// A blob that spans less of its view than this has too few patches to be judged by.
const MIN_SPAN: f32 = 0.45;

/// What the patch head tells apart, in the order of its labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matter {
    Background,
    Dog,
    Cat,
    Person,
}

/// What a blob may be. Dogs and cats are one kind here: it takes a crop to tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Animal,
    Person,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Animal, Self::Person];
}

pub struct Map {
    pub view: View,
    /// A row for each patch, a column for each [`Matter`].
    scores: Array2<f32>,
}

/// Touching patches of one kind.
#[derive(Clone, Debug)]
pub struct Blob {
    pub kind: Kind,
    pub area: Area,
    pub patches: Vec<usize>,
    /// The sum of their scores.
    pub mass: f32,
}

impl Map {
    pub fn new(view: View, patch_head: &Head) -> Result<Self> {
        Ok(Self { scores: patch_head.scores_of(view.patches())?, view })
    }

    pub fn score(&self, patch: usize, matter: Matter) -> f32 {
        self.scores[(patch, matter as usize)]
    }

    pub fn likelihood(&self, patch: usize, kind: Kind) -> f32 {
        match kind {
            Kind::Animal => self.score(patch, Matter::Dog) + self.score(patch, Matter::Cat),
            Kind::Person => self.score(patch, Matter::Person),
        }
    }

    /// The heaviest first.
    pub fn blobs(&self, kind: Kind) -> Vec<Blob> {
        let mut blobs = self.blobs_above(kind, LIKELY);
        blobs.retain(|blob| blob.mass >= MIN_MASS);
        blobs
    }

    /// The blob with the most weight inside `focus`, however faint it is.
    pub fn likeliest(&self, kind: Kind, focus: Area) -> Option<Blob> {
        let grid = self.view.grid;
        let peak = grid.within(focus).map(|patch| self.likelihood(patch, kind)).reduce(f32::max)?;
        let weight = |blob: &Blob| -> f32 {
            let inside =
                blob.patches.iter().filter(|&&patch| focus.holds(grid.cell(patch).centre()));
            inside.map(|&patch| self.likelihood(patch, kind)).sum()
        };
        let blobs = self.blobs_above(kind, LIKELY.min(peak / 2.0));
        blobs.into_iter().max_by(|a, b| weight(a).total_cmp(&weight(b)))
    }

    fn blobs_above(&self, kind: Kind, least: f32) -> Vec<Blob> {
        let grid = self.view.grid;
        let marked = grid.cells().map(|patch| self.likelihood(patch, kind) >= least).collect();
        let blob = |patches: Vec<usize>| {
            let mass = patches.iter().map(|&patch| self.likelihood(patch, kind)).sum();
            Some(Blob { kind, area: grid.bounds(patches.iter().copied())?, patches, mass })
        };
        let mut blobs: Vec<_> = grid.islands(marked).into_iter().filter_map(blob).collect();
        blobs.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        blobs
    }

    /// What the dog, person and posture heads read: the view's summary, then the blob's mean patch.
    pub fn features(&self, blob: &Blob) -> Vec<f32> {
        let mut weights = Array1::zeros(self.scores.nrows());
        for &patch in &blob.patches {
            weights[patch] = self.likelihood(patch, blob.kind) / blob.mass.max(f32::MIN_POSITIVE);
        }
        let mean = weights.insert_axis(Axis(0)).dot(&self.view.patches());
        self.view.summary().iter().chain(&mean).copied().collect()
    }

    /// Where to look again, if this view shows `blob` too small or cuts it off.
    pub fn better_focus(&self, blob: &Blob) -> Option<Area> {
        let (view, mut area) = (self.view.grid.area, blob.area);
        let patch = self.view.grid.cell(0);
        let (slack_x, slack_y) = (patch.width() / 2.0, patch.height() / 2.0);
        let (reach_x, reach_y) = (area.width() / 3.0, area.height() / 3.0);
        for (edge, limit, slack, reach) in [
            (&mut area.x0, view.x0, slack_x, -reach_x),
            (&mut area.x1, view.x1, slack_x, reach_x),
            (&mut area.y0, view.y0, slack_y, -reach_y),
            (&mut area.y1, view.y1, slack_y, reach_y),
        ] {
            let more_beyond = limit > slack && limit < 1.0 - slack;
            if more_beyond && (*edge - limit).abs() < slack {
                *edge = (*edge + reach).clamp(0.0, 1.0);
            }
        }
        let span = (area.width() / view.width()).max(area.height() / view.height());
        (area != blob.area || span < MIN_SPAN).then_some(area)
    }
}

impl Blob {
    /// Whether it is firm enough that [`Map::blobs`] would list it.
    pub fn is_likely(&self) -> bool {
        self.mass >= MIN_MASS && self.mass >= LIKELY * self.patches.len() as f32
    }
}

/// The crop that shows `subject` well, in a picture of that size.
pub fn framing(subject: Area, size: (u32, u32)) -> Area {
    let (width, height) = subject.scaled(MARGIN).pixels(size);
    let (width, height) = (width.max(height / MAX_ASPECT), height.max(width / MAX_ASPECT));
    Area::around(subject.centre(), width / size.0 as f32, height / size.1 as f32).slid_inside()
}
