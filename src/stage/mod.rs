//! Staged scenes for the demo, tests, training and benchmarks: cut-outs in a room photo, with
//! sensor noise, changes of light, a television and mixed sound. `docs/staging.md` has the script.

mod acting;
mod canvas;
mod cutout;
mod props;
mod scene;
mod script;
mod soundtrack;
pub mod stock;
mod television;

pub use self::canvas::{Canvas, Grain};
pub use self::cutout::{Cutout, Sprite};
pub use self::props::Props;
pub use self::scene::{Appearance, Stage, Truth};
pub use self::script::{Act, Actor, Cue, Doing, Light, Role, Script, Television};
