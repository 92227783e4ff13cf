//! Running the backbone on a part of a picture. This is where nearly all of sight's time goes.

use anyhow::{Result, ensure};
use ndarray::{Array2, Array4, ArrayView1, ArrayView2, s};
use serde::Deserialize;

use super::Grid;
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::models::{Backbone, Library};

/// Class tokens that the graph puts out before the patches, the last layer's last.
pub const SUMMARIES: usize = 4;

/// A crop whose highlights are darker than this is brightened to it, as the training photos are lit.
const LIT: f32 = 150.0;
/// Brightening by more than this shows the backbone little but noise.
const MAX_GAIN: f32 = 4.0;

/// How many patches a view is cut into. Its cost is about proportional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// As many as in 168 by 168 pixels: enough to tell what fills a crop.
    Glance = 144,
    /// As many as in 224 by 224: for searching, and for reading a face.
    Fine = 256,
}

#[derive(Deserialize)]
struct Preprocessing {
    mean: [f32; 3],
    std: [f32; 3],
    patch: usize,
}

pub struct Lens {
    backbone: Backbone,
    preprocessing: Preprocessing,
}

/// The backbone's account of one crop.
pub struct View {
    /// Where each patch lies in the picture.
    pub grid: Grid,
    /// [`SUMMARIES`] rows, then one for each patch.
    pub tokens: Array2<f32>,
}

impl Lens {
    pub fn load(library: &Library) -> Result<Self> {
        let backbone = library.backbone("sight", include_bytes!("../../../models/sight.onnx"))?;
        Ok(Self { preprocessing: backbone.preprocessing()?, backbone })
    }

    pub fn backbone(&self) -> &Backbone {
        &self.backbone
    }

    pub fn view(&self, picture: &Picture, area: Area, detail: Detail) -> Result<View> {
        let Preprocessing { mean, std, patch } = self.preprocessing;
        let grid = Grid::over(area, picture.size(), detail as usize);
        let (width, height) = (grid.columns * patch, grid.rows * patch);
        let rgb = picture.rgb(area, width as u32, height as u32)?;
        let highlights = level_above(rgb.iter().copied().step_by(7), 0.99);
        let gain = (LIT / f32::from(highlights.max(1))).clamp(1.0, MAX_GAIN) / 255.0;
        let mut planes = Vec::with_capacity(rgb.len());
        for channel in 0..3 {
            let levels: [f32; 256] = std::array::from_fn(|level| {
                ((level as f32 * gain).min(1.0) - mean[channel]) / std[channel]
            });
            planes.extend(
                rgb.as_chunks::<3>().0.iter().map(|pixel| levels[usize::from(pixel[channel])]),
            );
        }
        let input = Array4::from_shape_vec((1, 3, height, width), planes)?;
        let output = self.backbone.run(input.view().into_dyn())?;
        let rows = SUMMARIES + grid.cells().len();
        ensure!(
            matches!(output.shape(), [1, tokens, _] if *tokens == rows),
            "the sight graph gave {:?} for {} patches, not {SUMMARIES} class tokens and one for each",
            output.shape(),
            grid.cells().len(),
        );
        let token_width = output.len() / rows;
        Ok(View { grid, tokens: output.into_shape_with_order((rows, token_width))? })
    }
}

impl View {
    /// The last layer's class token.
    pub fn summary(&self) -> ArrayView1<'_, f32> {
        self.tokens.row(SUMMARIES - 1)
    }

    pub fn summaries(&self) -> ArrayView2<'_, f32> {
        self.tokens.slice(s![..SUMMARIES, ..])
    }

    pub fn patches(&self) -> ArrayView2<'_, f32> {
        self.tokens.slice(s![SUMMARIES.., ..])
    }
}

/// The lowest level that `share` of `levels` do not exceed.
pub(super) fn level_above(levels: impl Iterator<Item = u8>, share: f32) -> u8 {
    let mut counts = [0_u32; 256];
    levels.for_each(|level| counts[usize::from(level)] += 1);
    let wanted = share * counts.iter().sum::<u32>() as f32;
    let mut below = 0;
    let reached = counts.iter().position(|count| {
        below += count;
        below as f32 >= wanted
    });
    reached.map_or(u8::MAX, |level| level as u8)
}
