//! A rectangle in a picture.

use serde::{Deserialize, Serialize};

/// Edges as fractions of the upright picture's width and height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub x0: f32,
    pub y0: f32,
    pub x1: f32,
    pub y1: f32,
}

impl Area {
    pub const WHOLE: Self = Self { x0: 0.0, y0: 0.0, x1: 1.0, y1: 1.0 };

    pub fn width(&self) -> f32 {
        self.x1 - self.x0
    }

    pub fn height(&self) -> f32 {
        self.y1 - self.y0
    }

    pub fn centre(&self) -> (f32, f32) {
        ((self.x0 + self.x1) / 2.0, (self.y0 + self.y1) / 2.0)
    }

    /// Whether it has some size and lies inside the picture.
    pub fn is_valid(&self) -> bool {
        let spans = |low: f32, high: f32| 0.0 <= low && low < high && high <= 1.0;
        spans(self.x0, self.x1) && spans(self.y0, self.y1)
    }
}
