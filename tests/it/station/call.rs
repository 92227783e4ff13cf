//! A call between a browser's home and an RTMP one, with staged dogs and the real models.
//!
//! A call carries only what analysis has checked in time, so a starved machine shows nothing.

use std::path::PathBuf;

use barkline::perception::Senses;
use barkline::perception::models::Library;
use barkline::stage::stock;

use super::sources::{B_FRAMES, HEVC, publish_reordered, record};
use super::{add_camera, count_playing, start_station};
use crate::browser::{Browser, Devices, isolated};
use crate::rig::{Home, decode, eventually, publish};

/// Twice the chime's level.
const BARK: f32 = 0.16;

/// A home with nobody in, and some seconds of its dog, which fidgets and barks once.
fn staged(seconds: u32) -> (Home, PathBuf) {
    let home = Home::new().with_analysis().config("calls.apart = '0s'").start();
    home.run(&["away"]);
    let script = format!(
        "seconds = {seconds}\nsize = [320, 180]\nsounds = [{{ clip = 'bark', at = 1 }}]\n\
         actors = [{{ height = 0.45, acts = [{{ at = 0, does = 'fidget' }}] }}]"
    );
    let scene = home.stage("dog.mp4", &script);
    (home, scene)
}

#[test]
fn a_station_and_an_ffmpeg_home_see_and_hear_each_other() {
    // Nothing can be downloaded from inside the namespace.
    let library = Library::open(&Default::default()).unwrap();
    Senses::load(&library).unwrap();
    for prop in ["kitchen", "husky", "bark"] {
        stock::path(library.cache_dir(), prop).unwrap();
    }
    isolated(|| {
        // The same bark at the same pace would be taken for an echo of the other dog's.
        let ((ada, adas_dog), (bo, bos_dog)) = (staged(3), staged(4));
        let invite = ada.json(&["friend", "invite", "--name", "Bo"]);
        bo.run(&["friend", "accept", invite["invite"].as_str().unwrap(), "--name", "Ada"]);
        let (bos_camera, bos_dog) = (bo.camera("Hall"), format!("-i {}", bos_dog.display()));
        let obs = publish(&record(&bo, &bos_dog, B_FRAMES), &bos_camera.publish_url);
        let browser = Browser::open(Devices::File(&adas_dog));
        start_station(&browser, &add_camera(&ada, "Kitchen").1);
        browser.click("#dim");
        count_playing(&browser, "#screen");

        let call = || {
            for home in [&ada, &bo] {
                eventually("the dog is seen", || home.status()["cameras"][0]["dog"] == true);
            }
            ada.run(&["call", "Bo"]);
            // By then the chime is over.
            browser.wait("seen.lit >= 30");
        };
        call();
        browser.screenshot("station-call");
        browser.run("seen.sound = 0");
        eventually("the station's dog is seen and heard by ffmpeg", || {
            let played = decode(&bos_camera.screen_url, 4.0);
            played.lit_pictures() >= 50 && played.peak() > BARK
        });
        browser.wait("seen.lit >= 60 && seen.sound >= 2");

        ada.run(&["hangup"]);
        eventually("the station is black again", || {
            browser.run("seen.lit = seen.frames = 0");
            browser.wait("seen.frames >= 5");
            browser.run("return seen.lit") == 0
        });

        drop(obs);
        eventually("the camera has gone", || !super::is_live(&bo));
        let _phone = publish_reordered(&record(&bo, &bos_dog, HEVC), &bos_camera.publish_url);
        call();
    });
}
