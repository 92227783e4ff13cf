//! Arithmetic on areas, and on the grids laid over them.

use crate::media::Area;

impl Area {
    /// The area of that size around `centre`, which may reach outside the picture.
    pub fn around((x, y): (f32, f32), width: f32, height: f32) -> Self {
        Self {
            x0: x - width / 2.0,
            y0: y - height / 2.0,
            x1: x + width / 2.0,
            y1: y + height / 2.0,
        }
    }

    /// The share of the picture that it covers.
    pub fn size(&self) -> f32 {
        self.width().max(0.0) * self.height().max(0.0)
    }

    pub fn holds(&self, (x, y): (f32, f32)) -> bool {
        (self.x0..self.x1).contains(&x) && (self.y0..self.y1).contains(&y)
    }

    /// What the two have in common: of no size if they do not meet.
    pub fn intersection(&self, other: Self) -> Self {
        let (x0, y0) = (self.x0.max(other.x0), self.y0.max(other.y0));
        Self { x0, y0, x1: self.x1.min(other.x1), y1: self.y1.min(other.y1) }
    }

    /// The smallest area that holds both.
    pub fn union(&self, other: Self) -> Self {
        let (x0, y0) = (self.x0.min(other.x0), self.y0.min(other.y0));
        Self { x0, y0, x1: self.x1.max(other.x1), y1: self.y1.max(other.y1) }
    }

    /// The share of this area that lies inside `other`.
    pub fn share_in(&self, other: Self) -> f32 {
        self.intersection(other).size() / self.size().max(f32::EPSILON)
    }

    /// Intersection over union.
    pub fn likeness(&self, other: Self) -> f32 {
        let common = self.intersection(other).size();
        common / (self.size() + other.size() - common).max(f32::EPSILON)
    }

    /// Each side times `factor`, about the same centre.
    pub fn scaled(&self, factor: f32) -> Self {
        Self::around(self.centre(), self.width() * factor, self.height() * factor)
    }

    /// Slid into the picture, and cut down to it if it is larger.
    pub fn slid_inside(&self) -> Self {
        let (width, height) = (self.width().min(1.0), self.height().min(1.0));
        let (x0, y0) = (self.x0.clamp(0.0, 1.0 - width), self.y0.clamp(0.0, 1.0 - height));
        Self { x0, y0, x1: (x0 + width).min(1.0), y1: (y0 + height).min(1.0) }
    }

    /// Where `part`, given in fractions of this area, lies in the picture.
    pub fn part(&self, part: Self) -> Self {
        let (x, y) = (|x| self.x0 + x * self.width(), |y| self.y0 + y * self.height());
        Self { x0: x(part.x0), y0: y(part.y0), x1: x(part.x1), y1: y(part.y1) }
    }

    /// Width and height in a picture of that size.
    pub fn pixels(&self, (width, height): (u32, u32)) -> (f32, f32) {
        (self.width() * width as f32, self.height() * height as f32)
    }
}

/// Equal cells over an area, numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub area: Area,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    /// About `cells` cells, as square as they can be in a picture of that size.
    pub fn over(area: Area, size: (u32, u32), cells: usize) -> Self {
        // A sliver would otherwise get a single row.
        const MAX_ASPECT: f32 = 4.0;
        let (width, height) = area.pixels(size);
        let aspect = (width.max(1.0) / height.max(1.0)).clamp(1.0 / MAX_ASPECT, MAX_ASPECT);
        let rows = (cells as f32 / aspect).sqrt();
        Self { area, columns: (rows * aspect).round() as usize, rows: rows.round() as usize }
    }

    pub fn cells(&self) -> std::ops::Range<usize> {
        0..self.columns * self.rows
    }

    pub fn cell(&self, index: usize) -> Area {
        let (width, height) = (1.0 / self.columns as f32, 1.0 / self.rows as f32);
        let (x0, y0) =
            ((index % self.columns) as f32 * width, (index / self.columns) as f32 * height);
        self.area.part(Area { x0, y0, x1: x0 + width, y1: y0 + height })
    }

    /// The cells whose centres lie in `area`.
    pub fn within(&self, area: Area) -> impl Iterator<Item = usize> + use<> {
        let span = |low: f32, high: f32, start: f32, length: f32, count: usize| {
            let edge =
                |at: f32| (((at - start) / length * count as f32).round() as usize).min(count);
            edge(low)..edge(high)
        };
        let (whole, stride) = (self.area, self.columns);
        let columns = span(area.x0, area.x1, whole.x0, whole.width(), self.columns);
        span(area.y0, area.y1, whole.y0, whole.height(), self.rows)
            .flat_map(move |row| row * stride + columns.start..row * stride + columns.end)
    }

    /// The smallest area that holds `cells`, if there are any.
    pub fn bounds(&self, cells: impl IntoIterator<Item = usize>) -> Option<Area> {
        let bounds = cells.into_iter().map(|cell| self.cell(cell)).reduce(|a, b| a.union(b));
        bounds.map(|bounds| bounds.intersection(self.area))
    }

    /// The groups of marked cells that touch along an edge.
    pub fn islands(&self, mut marked: Vec<bool>) -> Vec<Vec<usize>> {
        let mut islands = Vec::new();
        for first in self.cells() {
            if !std::mem::take(&mut marked[first]) {
                continue;
            }
            let (mut island, mut visited) = (vec![first], 0);
            while let Some(&cell) = island.get(visited) {
                island.extend(
                    self.neighbours(cell).filter(|&next| std::mem::take(&mut marked[next])),
                );
                visited += 1;
            }
            islands.push(island);
        }
        islands
    }

    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> + use<> {
        let (column, row) = (cell % self.columns, cell / self.columns);
        [
            (column > 0).then(|| cell - 1),
            (column + 1 < self.columns).then(|| cell + 1),
            (row > 0).then(|| cell - self.columns),
            (row + 1 < self.rows).then(|| cell + self.columns),
        ]
        .into_iter()
        .flatten()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GRID: Grid = Grid { area: Area::WHOLE, columns: 4, rows: 3 };

    #[test]
    fn islands_do_not_wrap_around_rows_or_join_at_corners() {
        let marked = "...##.#.#.##".chars().map(|cell| cell == '#').collect();
        assert_eq!(GRID.islands(marked), [vec![3], vec![4, 8], vec![6, 10, 11]]);
    }

    #[test]
    fn the_cells_within_an_area_have_it_for_bounds() {
        let area = Area { x0: 0.25, y0: 0.0, x1: 0.75, y1: 1.0 };
        assert_eq!(GRID.within(area).collect::<Vec<_>>(), [1, 2, 5, 6, 9, 10]);
        assert!(GRID.bounds(GRID.within(area)).unwrap().likeness(area) > 0.999);
    }

    proptest! {
        #[test]
        fn any_area_slides_inside(x in -2f32..3.0, y in -2f32..3.0, w in 0.01f32..3.0, h in 0.01f32..3.0) {
            let area = Area::around((x, y), w, h);
            prop_assert!(area.slid_inside().is_valid());
            prop_assert!(GRID.within(area).all(|cell| cell < 12));
        }
    }
}
