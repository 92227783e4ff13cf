//! The pages of health and soothing.

use serde_json::{Value, json};

use super::pages::inspect;
use super::{owner_browser_with, page, press};
use crate::browser::{self, Browser, Devices};
use crate::health::{days_ago, ordinary_weeks, write};
use crate::rig::Home;
use crate::soothe::make;

#[test]
fn an_owner_imports_a_collar_marks_the_bowl_and_fills_the_library() {
    browser::isolated(|| {
        let home = Home::new().start();
        home.camera("hall");
        let browser = owner_browser_with(&home, Devices::Pattern);
        follow_health(&home, &browser);
        fill_the_library(&home, &browser);
    });
}

fn follow_health(home: &Home, browser: &Browser) {
    browser.go(&page(home, "/health"));
    inspect(browser, "health-empty", "Mark it on hall");
    let itchy =
        [2, 1, 0].map(|ago| format!("\nRex,{},{},9,44,11.5", days_ago(ago), 90 - ago * 9)).concat();
    let sheet = format!("{}{itchy}\nRex,<b>soon</b>,1,1,1,1", ordinary_weeks(3));
    browser.upload("[name=file]", &write(home, "rex.csv", &sheet));
    press(browser, "Import");
    browser.sees("28 days added");
    browser.sees("line 30: date \"<b>soon</b>\"");
    press(browser, "Done");
    inspect(browser, "health", "Scratching: 90 an hour (sometimes), above this dog's usual");

    press(browser, "Mark it on hall");
    press(browser, "Add a bowl");
    press(browser, "Save");
    browser.sees("Visits are counted on hall");
    press(browser, "For the vet");
    inspect(browser, "health-vet", "Health record of Rex");
    assert_eq!(browser.run("return document.querySelectorAll('tbody tr').length"), 28);
}

fn fill_the_library(home: &Home, browser: &Browser) {
    browser.go(&page(home, "/soothing"));
    browser.sees("Nothing is playing");
    browser.upload(
        "[type=file]",
        &make(home, "Garden.jpg", "-f lavfi -i testsrc2=s=320x180 -frames:v 1"),
    );
    browser.sees("Added Garden");
    press(browser, "Record your voice");
    press(browser, "Start recording");
    browser.sees("Stop recording");
    browser.run("await new Promise((done) => setTimeout(done, 2000))");
    press(browser, "Stop recording");
    browser.fill("[name=name]", "<i>Good dog</i>");
    press(browser, "Save");
    press(browser, "4 stars for <i>Good dog</i>");
    browser.wait("document.querySelectorAll('.stars .lit').length == 4");
    let voice = &home.api().get::<Value>("/api/soothe").unwrap()["items"][0];
    assert_eq!([&voice["kind"], &voice["rating"]], [&json!("voice"), &json!(4)]);
    press(browser, "Edit <i>Good dog</i>");
    browser.wait("document.querySelector('dialog audio').readyState > 0");
    press(browser, "Close");

    browser.upload("[type=file]", &write(home, "notes.mp3", "Walk at six."));
    browser.sees("notes.mp3: Not a picture, sound or video file");
    press(browser, "Play Garden");
    inspect(browser, "soothing", "Playing Garden");
    press(browser, "Off");
    browser.sees("Nothing plays unless you ask");
}
