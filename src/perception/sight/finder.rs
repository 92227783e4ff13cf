//! Bringing an animal or a person into a well-framed crop, and the tiles in which to look for one.

use std::sync::Arc;

use anyhow::Result;

use super::{Blob, Detail, Kind, Lens, Map, framing};
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::models::Head;

/// Glances spent on framing one subject. A third seldom moves the crop.
const MAX_GLANCES: usize = 2;

/// A tile's side over the picture's shorter one: a dog 12% of that high spans three patches.
const TILE: f32 = 0.6;
/// The least that tiles overlap, so that a small dog lies whole in one.
const TILE_OVERLAP: f32 = 0.12;
/// Tiles along one side. A panorama's are stretched, so that it costs no more.
const MAX_TILES: f32 = 4.0;
/// With a shorter side below this, one view already holds every pixel, and tiles add nothing.
const MIN_TILED_SIDE: u32 = 300;

/// The backbone with the patch head: all that is needed to say where things are.
#[derive(Clone)]
pub struct Finder {
    pub lens: Arc<Lens>,
    pub patch_head: Arc<Head>,
}

impl Finder {
    pub fn map(&self, picture: &Picture, area: Area, detail: Detail) -> Result<Map> {
        Map::new(self.lens.view(picture, area, detail)?, &self.patch_head)
    }

    /// Glances at `focus`, and again if what is there turns out smaller or larger.
    pub fn frame(
        &self,
        picture: &Picture,
        kind: Kind,
        mut focus: Area,
    ) -> Result<(Map, Option<Blob>)> {
        let mut glances = 0;
        loop {
            let map = self.map(picture, framing(focus, picture.size()), Detail::Glance)?;
            glances += 1;
            let blob = map.likeliest(kind, focus);
            let likely = blob.as_ref().filter(|blob| blob.is_likely());
            match likely.and_then(|blob| map.better_focus(blob)) {
                Some(better) if glances < MAX_GLANCES => focus = better,
                _ => return Ok((map, blob)),
            }
        }
    }
}

/// Overlapping tiles that cover a picture of that size; none if it is small.
pub fn tiles((width, height): (u32, u32)) -> Vec<Area> {
    let shorter = width.min(height);
    if shorter < MIN_TILED_SIDE {
        return Vec::new();
    }
    let spans = |side: u32| {
        let overlap = TILE_OVERLAP * shorter as f32 / side as f32;
        let wanted = TILE * shorter as f32 / side as f32;
        let count = ((1.0 - overlap) / (wanted - overlap)).round().min(MAX_TILES);
        let step = (1.0 - overlap) / count;
        (0..count as usize)
            .map(move |n| (n as f32 * step, ((n + 1) as f32 * step + overlap).min(1.0)))
    };
    spans(height)
        .flat_map(|(y0, y1)| spans(width).map(move |(x0, x1)| Area { x0, y0, x1, y1 }))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn portrait_and_landscape_take_six_tiles() {
        assert_eq!([(1280, 720), (720, 1280), (320, 180)].map(|size| tiles(size).len()), [6, 6, 0]);
    }

    proptest! {
        #[test]
        fn a_small_dog_lies_whole_in_some_tile(
            size in (300u32..4000, 300u32..4000),
            centre in (0f32..1.0, 0f32..1.0),
        ) {
            let side = TILE_OVERLAP * size.0.min(size.1) as f32;
            let dog = Area::around(centre, side / size.0 as f32, side / size.1 as f32).slid_inside();
            prop_assert!(tiles(size).iter().any(|&tile| dog.share_in(tile) > 0.99));
        }
    }
}
