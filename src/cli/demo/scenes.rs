//! The demo's staged scenes, and the timers that fit them into about a minute.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::phone::Subject;
use crate::perception::models::Library;
use crate::stage::{Script, Stage};

pub const TIMERS: &str = "\
presence.alone_after = '8s'
moods.distressed_window = '60s'
calls.length = '14s'
calls.quiet_hours = ''
";
/// Only the first home's dog gets bored this soon, so that it is plain who calls whom.
pub const QUICK_BOREDOM: &str = "moods.bored_window = '15s'\n";
/// By now a restless dog would have been bored.
pub const CALL_BY_HAND_AT: Duration = Duration::from_secs(22);

pub struct Cast {
    dog: &'static str,
    room: &'static str,
    sound: &'static str,
}

/// The homes sound unlike each other, since the same bark in both would be taken for an echo.
pub const HERE: Cast = Cast {
    dog: "husky",
    room: "kitchen",
    sound: "{ clip = 'bark', at = 20, until = 33, pause = 2.5 }",
};
pub const THERE: Cast =
    Cast { dog: "dingo", room: "hall", sound: "{ clip = 'music', at = 0, until = 36, gain = -8 }" };

/// The dog rests, and then grows restless. After that it howls, or it settles.
pub fn staged(Cast { dog, room, sound }: Cast, howls: bool, library: &Library) -> Result<Subject> {
    let (ending, howling) = match howls {
        true => (
            "{ at = 42, does = 'fidget' }, { at = 90, does = 'rest' }",
            "{ clip = 'howl', at = 44, until = 85, pause = 0.3 }",
        ),
        false => ("{ at = 42, does = 'rest' }", ""),
    };
    let script = Script::parse(&format!(
        "seconds = 86400
         size = [640, 360]
         fps = 15
         room = '{room}'
         actors = [{{ picture = '{dog}', acts = [{{ at = 7, does = 'pace' }}, {ending}] }}]
         sounds = [{sound}, {howling}]"
    ))?;
    Ok(Subject::Staged(Stage::load(script, library, Path::new("."))?.into()))
}
