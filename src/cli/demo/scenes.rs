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
calls.length = '12s'
calls.quiet_hours = ''
";
/// Only the first home's dog gets bored this soon, so that it is plain who calls whom.
pub const QUICK_BOREDOM: &str = "moods.bored_window = '15s'\n";
/// By now a restless dog would have been bored.
pub const CALL_BY_HAND_AT: Duration = Duration::from_secs(24);

/// The dog rests, grows restless and barks now and then. After that it howls, or it settles.
pub fn staged(dog: &str, room: &str, howls: bool, library: &Library) -> Result<Subject> {
    let (ending, howling) = match howls {
        true => (
            "{ at = 46, does = 'fidget' }, { at = 90, does = 'rest' }",
            "{ clip = 'howl', at = 47, until = 85, pause = 0.3 }",
        ),
        false => ("{ at = 46, does = 'rest' }", ""),
    };
    // The same bark at the same moment in both homes would rightly be taken for an echo.
    let (bark, first) = if dog == "husky" { ("bark", 18.0) } else { ("woof", 20.5) };
    let script = Script::parse(&format!(
        "seconds = 86400
         size = [640, 360]
         fps = 15
         room = '{room}'
         actors = [{{ picture = '{dog}', acts = [{{ at = 7, does = 'pace' }}, {ending}] }}]
         sounds = [{{ clip = '{bark}', at = {first}, until = 40, pause = 4.5 }}, {howling}]"
    ))?;
    Ok(Subject::Staged(Stage::load(script, library, Path::new("."))?.into()))
}
