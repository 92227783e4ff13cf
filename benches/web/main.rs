//! Times every page and every reading call of the API over HTTPS, with a simulated year of history.
//! `/healthz`, which does nothing, is the yardstick. It fails if any answer takes over 100 ms.

#![allow(dead_code, unused_imports, reason = "it shares the tests' rig, and uses only a part")]

#[path = "../../tests/it/rig/mod.rs"]
mod rig;
#[path = "../../tests/it/web/simulated.rs"]
mod simulated;
#[path = "../../tests/it/web/visitor.rs"]
mod visitor;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::Value;

use self::rig::{Home, eventually, publish_pattern};
use self::visitor::{Visitor, filled, paths};

const LIMIT: Duration = Duration::from_millis(100);
const ROUNDS: usize = 21;
/// A bout in one restful minute of five: about 40,000 in the year.
const NOISINESS: f64 = 0.2;
/// These never end.
const STREAMS: [&str; 2] = ["/api/live", "/api/cameras/{name}/live.mp4"];
const HEAVIEST: [&str; 6] = [
    "/trends?weeks=52",
    "/api/trends?weeks=52",
    "/api/absences?limit=1000",
    "/api/alerts?limit=500",
    "/api/calls?limit=1000",
    "/api/call-log?limit=1000",
];

fn main() -> ExitCode {
    let home = Home::new();
    simulated::fill(&home.store(), 365, NOISINESS);
    let home = home.start();
    let _camera = publish_pattern(&home.camera("Luna").publish_url);
    eventually("the camera is live", || home.status()["cameras"][0]["live"] == true);
    // The server summarises absences as they end. This year came all at once, so it is caught up first.
    let catching_up = Instant::now();
    home.api().get::<Value>("/api/absences?limit=1000").unwrap();
    println!("Summarising the whole year, once: {:.0?}\n", catching_up.elapsed());

    let (visitor, token) = (Visitor::of(&home), home.run(&["token", "add", "bench"]));
    let time = |url: &str| {
        let started = Instant::now();
        let answer = visitor.get(url).bearer_auth(token.trim()).send().unwrap();
        let (status, body) = (answer.status(), answer.bytes().unwrap());
        status.is_success().then(|| (started.elapsed(), body.len()))
    };
    let routes = paths().into_iter().filter(|path| !STREAMS.contains(&path.as_str()));
    let urls =
        routes.map(|path| filled(&path, |name| if name == "{id}" { "1" } else { "Luna" }.into()));
    let mut rows: Vec<_> = urls
        .chain(HEAVIEST.map(String::from))
        .filter_map(|url| {
            let mut rounds = (0..ROUNDS).map(|_| time(&url)).collect::<Option<Vec<_>>>()?;
            rounds.sort();
            Some((rounds[ROUNDS / 2], rounds[ROUNDS - 1].0, url))
        })
        .collect();
    rows.sort_by(|a, b| b.cmp(a));

    let yardstick = rows.iter().find(|row| row.2 == "/healthz").expect("it answers").0.0;
    println!(
        "| GET | Median | Slowest of {ROUNDS} | Against /healthz | Size |\n|---|---|---|---|---|"
    );
    for ((median, bytes), slowest, url) in &rows {
        let ratio = median.div_duration_f64(yardstick);
        println!(
            "| `{url}` | {median:.1?} | {slowest:.1?} | {ratio:.0}x | {} kB |",
            bytes.div_ceil(1000)
        );
    }
    if rows.iter().all(|row| row.1 <= LIMIT) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
