//! The main job, from the command line: serving, analysing, and the demo.

mod analyze;
mod live;
mod serve;

use crate::rig::Home;

#[test]
fn the_demo_passes_its_own_check() {
    let told = Home::new().run(&["demo", "--check"]);
    let story = [
        "the dog is bored",
        "in a call with \"there\"",
        "the call ended",
        "the dog is distressed",
        "passed",
    ];
    let places =
        story.map(|event| told.find(event).unwrap_or_else(|| panic!("no {event:?} in:\n{told}")));
    assert!(places.is_sorted(), "{told}");
}
