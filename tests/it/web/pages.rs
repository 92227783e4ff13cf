//! Every page, empty and full. With `BARKLINE_SCREENSHOTS=1` each is also photographed at phone and
//! desktop size, light and dark, into `target/tmp/screenshots`.

use serde_json::{Value, json};

use super::visitor::{PASSWORD, setup_url};
use super::{owner_browser, page, press, simulated};
use crate::browser::{self, Browser, DESKTOP, Devices, PHONE};
use crate::rig::{Home, eventually, publish};

const MARKUP: &str = "<script>alert(1)</script><img src=x>";

/// What is wrong with the page, in the ways that a program can tell.
const FAULTS: &str = "
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
    const nameless = (each) => !(each.ariaLabel || each.labels?.length || each.innerText.trim() || each.querySelector('img[alt]'));
    return [
        document.documentElement.scrollWidth > screen.width && screen.width < 500 && 'it is wider than the phone',
        shown('h1').length != 1 && 'it has not one h1',
        document.querySelector('main script, img[src=x]') && 'text became markup',
        ...shown('button, a, input, select').filter(nameless).map((each) => `no name: ${each.outerHTML}`),
        ...shown('img:not([alt])').map((each) => `no alt: ${each.src}`),
    ].filter(Boolean)";

/// Waits for `text`, and checks the page.
#[track_caller]
pub fn inspect(browser: &Browser, name: &str, text: &str) {
    browser.sees(text);
    assert_eq!(browser.run(FAULTS), json!([]), "{name}");
    if std::env::var_os("BARKLINE_SCREENSHOTS").is_some() {
        for (size, dark) in [(DESKTOP, true), (DESKTOP, false), (PHONE, true), (PHONE, false)] {
            browser.resize(size);
            browser.set_dark(dark);
            browser.run("await Promise.all(document.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished.catch(() => {})))");
            browser.screenshot(&format!(
                "{name}-{}-{}",
                size.0,
                if dark { "dark" } else { "light" }
            ));
        }
    }
}

fn tour(browser: &Browser, home: &Home, state: &str, stops: &[(&str, &str)]) {
    for (path, text) in stops {
        browser.go(&page(home, path));
        inspect(browser, &format!("{state}{}", path.replace(['/', '?', '='], "-")), text);
        assert_eq!(browser.errors(), [""; 0], "{path}");
    }
}

#[test]
fn every_page_is_sound_when_empty_and_a_name_stays_text() {
    browser::isolated(|| {
        let home = Home::new().start();
        let browser = Browser::open(Devices::Missing);
        tour(&browser, &home, "door", &[("/login", "Not set up yet"), ("/setup/trust", "iPhone")]);
        browser.go(&setup_url(&home));
        inspect(&browser, "door-setup", "Choose a password");
        browser.fill("[name=password]", PASSWORD);
        press(&browser, "Continue");
        browser.sees("Who is staying home?");
        let empty = [
            ("/", "No camera yet"),
            ("/reports", "No time alone yet"),
            ("/trends", "Nothing to compare yet"),
            ("/friends", "No friends yet"),
            ("/cameras", "No camera yet"),
            ("/alerts", "None so far"),
            ("/dog", "A few words"),
            ("/access", "API tokens"),
            ("/more", "More"),
        ];
        tour(&browser, &home, "empty", &empty);
        browser.go(&page(&home, "/reports/7"));
        inspect(&browser, "empty-missing", "There is no such report");

        home.api().put::<Value>("/api/dog", &json!({ "name": MARKUP })).unwrap();
        home.api().post::<Value>("/api/tokens", &json!({ "name": format!("a{MARKUP}") })).unwrap();
        home.run(&["away"]);
        eventually("the absence is stored", || home.store().absence(1).unwrap().is_some());
        browser.errors();
        tour(
            &browser,
            &home,
            "markup",
            &["/", "/reports/1", "/trends", "/access"].map(|path| (path, MARKUP)),
        );

        press(&browser, "Log out");
        inspect(&browser, "door-login-again", "Welcome back");
    });
}

#[test]
fn every_page_is_sound_when_full() {
    browser::isolated(|| {
        let home = Home::new().with_analysis();
        simulated::fill(&home.store(), 40, 0.005);
        let scene = home
            .stage("dog.flv", "seconds = 6\nactors = [{ acts = [{ at = 0, does = 'fidget' }] }]");
        let home = home.start();
        let _camera = publish(&scene, &home.camera("kitchen").publish_url);
        home.camera("hall");
        home.run(&["token", "add", "Home Assistant"]);
        let dog = json!({ "name": "Biscuit", "breed": "Husky mix", "size": "large", "born": "2021-04-01" });
        home.api().put::<Value>("/api/dog", &dog).unwrap();
        eventually("the dog is seen", || home.status()["mood"] != "unseen");

        let browser = owner_browser(&home);
        browser.wait("document.querySelector('.box')");
        let full = [
            ("/", "The last time alone"),
            ("/reports", "Earlier reports"),
            ("/reports/1", "Distressed"),
            ("/trends", "Time to settle"),
            ("/trends?weeks=52", "week by week"),
            ("/friends", "Went well"),
            ("/alerts", "Your dog seems distressed"),
            ("/dog", "A few words"),
            ("/access", "Home Assistant"),
            ("/cameras", "Not sending"),
        ];
        tour(&browser, &home, "full", &full);
    });
}
