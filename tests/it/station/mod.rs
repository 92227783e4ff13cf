//! The station, and the media of the Live page, in a real browser.

mod call;
mod keys;
mod owner;
mod page;
mod sources;

use serde_json::Value;

use crate::browser::Browser;
use crate::rig::{Camera, Home};

/// Adds a camera, and returns it with its station's link.
fn add_camera(home: &Home, name: &str) -> (Camera, String) {
    let camera = home.json(&["camera", "add", name]);
    let link = camera["station_url"].as_str().unwrap().to_owned();
    (serde_json::from_value(camera).unwrap(), link)
}

fn is_live(home: &Home) -> bool {
    home.status()["cameras"][0]["live"] == true
}

/// Waits until a row of the station's self-check is at `level`, and returns its text.
#[track_caller]
fn check(browser: &Browser, name: &str, level: &str) -> String {
    browser.text(&format!("[data-check={name}][data-level={level}]"))
}

/// Starts the station at `link`, and waits until it sends and plays.
#[track_caller]
fn start_station(browser: &Browser, link: &str) {
    browser.go(link);
    browser.click("#start");
    check(browser, "sending", "good");
    check(browser, "screen", "good");
}

/// Keeps count in `window.seen` of what a video element plays from now on: its `frames`, the `lit`
/// ones, the frames shown out of order (`backwards`), and tenths of a second of `sound`.
fn count_playing(browser: &Browser, selector: &str) {
    browser.run(&format!("({})({})", include_str!("count.js"), Value::from(selector)));
}

/// The share of `samples`' power, at 16 kHz, that lies within 40 Hz of `pitch`.
fn share_near(pitch: f32, samples: &[f32]) -> f32 {
    const WINDOW: usize = 200;
    let turn = std::f32::consts::TAU * pitch / 16_000.0;
    let near = samples.chunks_exact(WINDOW).map(|window| {
        let along = |wave: fn(f32) -> f32| -> f32 {
            window.iter().enumerate().map(|(n, sample)| sample * wave(turn * n as f32)).sum()
        };
        (along(f32::sin).powi(2) + along(f32::cos).powi(2)) * 2.0 / WINDOW as f32
    });
    near.sum::<f32>() / samples.iter().map(|sample| sample * sample).sum::<f32>()
}
