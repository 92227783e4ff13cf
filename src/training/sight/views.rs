//! Keeping whole views between runs, for the steps that learn from single patches.

use anyhow::Result;
use ndarray::Array2;

use crate::media::Area;
use crate::perception::sight::{Grid, Lens, SUMMARIES, View};
use crate::training::Workshop;

/// [`Workshop::features`] for work that yields a view.
pub fn views<Item: Sync>(
    workshop: &Workshop,
    title: &str,
    lens: &Lens,
    items: &[Item],
    key: impl Fn(&Item) -> String + Sync,
    view: impl Fn(&Item) -> Result<View> + Sync,
) -> Result<Vec<View>> {
    let flatten = |item: &Item| {
        let View { grid, tokens } = view(item)?;
        Ok(vec![
            numbers(grid.area),
            vec![grid.columns as f32, grid.rows as f32],
            tokens.into_iter().collect(),
        ])
    };
    let restore = |mut vectors: Vec<Vec<f32>>| {
        let grid = Grid {
            area: area(&vectors[0]),
            columns: vectors[1][0] as usize,
            rows: vectors[1][1] as usize,
        };
        let (tokens, rows) = (vectors.remove(2), SUMMARIES + grid.cells().len());
        Ok(View { grid, tokens: Array2::from_shape_vec((rows, tokens.len() / rows), tokens)? })
    };
    workshop
        .features(title, lens.backbone(), items, key, flatten)?
        .into_iter()
        .map(restore)
        .collect()
}

pub fn numbers(Area { x0, y0, x1, y1 }: Area) -> Vec<f32> {
    vec![x0, y0, x1, y1]
}

/// The reverse of [`numbers`].
pub fn area(numbers: &[f32]) -> Area {
    Area { x0: numbers[0], y0: numbers[1], x1: numbers[2], y1: numbers[3] }
}
