//! Measures how soon a call shows, and how it fares on a slow link, between two real servers with
//! staged dogs. It fails if a target is missed.
//!
//! With `--sounds FOLDER` it measures instead what the guard lets out of recorded sounds.

#[allow(dead_code, reason = "the tests' networks have more than a benchmark needs")]
#[path = "../../tests/it/calls/internet.rs"]
mod internet;
mod leaks;
#[allow(dead_code, unused_imports, reason = "the tests' rig has more than a benchmark needs")]
#[path = "../../tests/it/rig/mod.rs"]
mod rig;
#[allow(dead_code, reason = "the tests' rooms have more than a benchmark needs")]
#[path = "../../tests/it/calls/room/mod.rs"]
mod room;

use std::f32::consts::TAU;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::internet::{Host, shell, simulated};
use self::rig::{eventually, wait_for};
use self::room::{AUDIBLE, Format, RATE, Room, Scene, peak};

const PHONE: Format = Format { size: (1280, 720), fps: 30, bitrate: 2_500_000 };

const CALLS: u32 = 15;
const FIRST_FRAME_TARGET: Duration = Duration::from_millis(1500);

const SLOW_CALL: Duration = Duration::from_secs(60);
const SLOW_LINK: &str = "tc qdisc add dev wan root tbf rate 500kbit burst 4kb latency 200ms";
const LAG_TARGET: Duration = Duration::from_secs(2);

fn main() {
    if let Some(folder) = std::env::args_os().skip_while(|argument| argument != "--sounds").nth(1) {
        return leaks::report(folder.as_ref()).unwrap();
    }
    simulated(|| {
        let met = [first_frame(), slow_link()];
        assert!(!met.contains(&false), "a target was missed");
    });
}

/// From asking the server for a call to a player decoding the other home's picture.
fn first_frame() -> bool {
    let (ada, bo) = (Room::open(Room::home(), PHONE, Scene::Stirring), Room::lively());
    ada.befriend(&bo);
    let mut times = Vec::new();
    for call in 0..CALLS {
        // Calls fall at different places between the camera's keyframes.
        sleep(Duration::from_secs(2) + Duration::from_secs(2) * call / CALLS);
        let (api, decided) = (ada.home.api(), Instant::now());
        api.post::<Value>("/api/call", &json!({ "friend": "Bo" })).unwrap();
        let first = |room: &Room| room.screen.frames().into_iter().find(|(_, at)| *at > decided);
        let shown = [&ada, &bo].map(|room| wait_for("a frame is shown", || first(room)).1);
        times.push(shown[0].max(shown[1]) - decided);
        api.delete::<Value>("/api/call").unwrap();
        eventually("the screens are black", || ada.screen.is_black() && bo.screen.is_black());
    }
    report(&format!("first frame on both screens, {CALLS} calls"), times, FIRST_FRAME_TARGET)
}

/// From the camera capturing each frame to a player in the other home decoding it.
fn slow_link() -> bool {
    let hosts = [1, 2].map(Host::public);
    let [ada, bo] = [(&hosts[0], PHONE), (&hosts[1], Format::SMALL)].map(|(host, format)| {
        host.run(|| {
            shell(SLOW_LINK);
            Room::open(
                Room::home().config("friends.listen = '0.0.0.0:1936'"),
                format,
                Scene::Stirring,
            )
        })
    });
    // A steady hum is soon taken for the room's own noise, so the guard lets it through.
    let hum = (0..RATE * 120).map(|n| 0.1 * (TAU * 125.0 * (n % RATE) as f32 / RATE as f32).sin());
    ada.camera.play(hum.collect());
    ada.befriend(&bo);
    sleep(Duration::from_secs(20));
    ada.home.run(&["call", "Bo"]);
    sleep(SLOW_CALL);

    let (frames, sound) = (bo.screen.frames(), bo.screen.take_sound());
    let steady = &sound[sound.len() - (SLOW_CALL.as_secs() as usize - 4) * RATE as usize..];
    let gaps = steady.chunks(RATE as usize / 100).filter(|chunk| peak(chunk) < AUDIBLE).count();
    let lags = frames.iter().map(|(number, shown)| *shown - ada.camera.captured(*number));
    let prompt = report("behind the camera at 500 kbit/s", lags.collect(), LAG_TARGET);
    let fps = frames.len() as f32 / (frames[frames.len() - 1].1 - frames[0].1).as_secs_f32();
    println!("  {fps:.1} pictures a second; {} ms of sound missing (target 0)", gaps * 10);
    for reason in ["slow-link", "silenced", "unchecked"] {
        let series = format!("barkline_call_withheld_total{{reason=\"{reason}\"");
        println!("  withheld as {reason}: {}", hosts[0].run(|| ada.home.metric(&series)));
    }
    prompt && gaps == 0
}

fn report(what: &str, mut times: Vec<Duration>, target: Duration) -> bool {
    times.sort();
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{what}: median {median:.2?}, worst {worst:.2?} (target {target:.1?})");
    worst < target
}
