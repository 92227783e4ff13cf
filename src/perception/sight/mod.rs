//! Finding, following and reading dogs, and noticing people. `docs/seeing.md` describes how.

mod eyes;
pub mod faces;
mod feed;
mod finder;
mod geometry;
mod lens;
mod map;
pub mod model;
mod motion;
mod path;
mod scene;
mod screens;
mod search;
mod track;

pub use self::eyes::Eyes;
use self::faces::Faces;
pub use self::finder::{Finder, tiles};
pub use self::geometry::Grid;
pub use self::lens::{Detail, Lens, SUMMARIES, View};
pub use self::map::{Blob, Kind, Map, Matter, framing};
pub use self::model::{SightModel, head_input};
