//! Reports, clips and corrections.

use serde_json::{Value, json};

use super::pages::inspect;
use super::visitor::Visitor;
use super::{owner_browser, page, press, simulated, tap};
use crate::browser;
use crate::rig::{Home, decode, eventually, publish, wait_for};

const HOWLS_AT_14: &str = "seconds = 50\nactors = [{ acts = [{ at = 0, does = 'fidget' }] }]
    sounds = [{ clip = 'howl', at = 14, until = 32, pause = 0.2 }]";

#[test]
fn a_howl_gets_a_clip_only_when_alone_and_the_owner_can_correct_it() {
    browser::isolated(|| {
        let [away, at_home] = ["away", "home"].map(|presence| {
            let home = Home::new().with_analysis().start();
            home.run(&[presence]);
            home
        });
        let scene = away.stage("howls.flv", HOWLS_AT_14);
        let cameras =
            [&away, &at_home].map(|home| publish(&scene, &home.camera("kitchen").publish_url));
        let get = |home: &Home, path: &str| home.api().get::<Value>(path).unwrap();
        let owner = owner_browser(&away);
        let howl = wait_for("the howl has ended and has a clip", || {
            let events = get(&away, "/api/absences/1")["events"].as_array()?.clone();
            events.into_iter().find(|event| {
                event["kind"] == "howl" && event["ongoing"] == false && !event["clip"].is_null()
            })
        });
        drop(cameras);
        assert!(howl["clip_offset"].as_u64().unwrap() >= 10, "{howl}");

        let clip = away.store().clip_path(howl["clip"].as_i64().unwrap());
        let (copy, original) =
            (decode(clip.to_str().unwrap(), 70.0), decode(scene.to_str().unwrap(), 50.0));
        assert!(copy.pictures.len() > 20 * 8 && copy.peak() > 0.1);
        assert!(
            copy.pictures[..80].iter().all(|picture| original.pictures.contains(picture)),
            "it was encoded again"
        );

        let mut at_home = at_home;
        at_home.stop();
        let heard = at_home.store().episodes(jiff::Timestamp::MIN..jiff::Timestamp::MAX).unwrap();
        assert!(heard.iter().any(|episode| episode.kind.name() == "howl"));
        assert!(!at_home.path("data/clips").exists());

        away.run(&["home"]);
        owner.go(&page(&away, "/reports/1"));
        assert!(owner.text(".figures").contains("in all"));
        tap(&owner, "[data-kind=howl] [data-clip]");
        owner.wait(
            "document.querySelector('dialog video').getVideoPlaybackQuality().totalVideoFrames > 5",
        );
        inspect(&owner, "dialog-clip", "Howling at");
        press(&owner, "That’s wrong");
        owner.click("[value=television]");
        inspect(&owner, "dialog-correct", "What was it really?");
        press(&owner, "Correct it");
        inspect(&owner, "corrected", "You said: television");
        assert!(!owner.text(".figures").contains("in all"));
        let correction = &get(&away, "/api/corrections")[0];
        assert!(
            correction["episode"] == howl["id"] && correction["samples"].as_u64() > Some(0),
            "{correction}"
        );
        owner.wait("performance.getEntriesByName(`${origin}/api/refits`)[0].responseStatus == 200");
        press(&owner, "Undo");
        owner.sees("in all");
        assert_eq!(owner.errors(), [""; 0]);
    });
}

#[test]
fn a_correction_reaches_the_kept_summary_and_the_csv_runs_no_formula() {
    let home = Home::new();
    simulated::fill(&home.store(), 3, 0.02);
    let home = home.start();
    let get = |path: &str| home.api().get::<Value>(path).unwrap();
    let barks = || get("/api/absences")[5]["summary"]["barks"].as_u64().unwrap();
    let (before, report) = (barks(), get("/api/absences/1"));
    assert_eq!(report["summary"]["barks"], before);
    let bout =
        report["events"].as_array().unwrap().iter().find(|event| event["kind"] == "bark").unwrap();

    let url = format!("/api/episodes/{}/correction", bout["id"]);
    let made: Value = home.api().put(&url, &json!({ "was": "not-dog" })).unwrap();
    assert_eq!(barks(), before - bout["count"].as_u64().unwrap());
    home.api().delete::<Value>(&format!("/api/corrections/{}", made["id"])).unwrap();
    assert_eq!(barks(), before);

    home.api().put::<Value>("/api/dog", &json!({ "name": "=1+1" })).unwrap();
    let (visitor, token) = (Visitor::of(&home), home.run(&["token", "add", "sheets"]));
    for (path, rows) in [
        ("/api/absences.csv", 6),
        ("/api/absences/1/events.csv", report["events"].as_array().unwrap().len()),
    ] {
        let file = visitor.get(path).bearer_auth(token.trim()).send().unwrap().text().unwrap();
        assert_eq!(file.lines().filter(|line| line.starts_with("'=1+1,")).count(), rows, "{file}");
    }
    let counted: u64 = get("/api/trends")
        .as_array()
        .unwrap()
        .iter()
        .map(|day| day["absences"].as_u64().unwrap())
        .sum();
    assert_eq!(counted, 6);
    assert!(
        home.api()
            .get::<Value>("/api/trends?weeks=0")
            .unwrap_err()
            .to_string()
            .contains("from 1 to")
    );
}

#[test]
fn a_recording_gets_the_same_report_as_a_page_that_stands_alone() {
    browser::isolated(|| {
        let home = Home::new();
        let scene = home.stage("<b> day #1.mp4", &HOWLS_AT_14.replace("50", "40"));
        let scene = scene.to_str().unwrap();
        assert!(home.fails(&["analyze", "--html", scene, scene]).contains("must end in .html"));
        let html = home.json(&["analyze", scene, "--html"])["html"].as_str().unwrap().to_owned();

        let browser = browser::Browser::open(browser::Devices::Missing);
        browser.go(url::Url::from_file_path(html).unwrap().as_str());
        inspect(&browser, "recording", "<b> day #1.mp4");
        let first_howl = browser.text(".figures > :nth-child(3) b");
        assert!(["13 s", "14 s", "15 s"].contains(&first_howl.as_str()), "{first_howl}");
        tap(&browser, "[data-kind=howl] button");
        eventually("it plays", || {
            browser.run("return document.querySelector('video').currentTime > 13") == true
        });
    });
}
