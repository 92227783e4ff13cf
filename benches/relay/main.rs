//! Compares barkline's relay with nginx-rtmp and MediaMTX on loopback.
//!
//! Every round starts each server afresh, in turn, so that drift in the machine's speed falls on
//! all alike. Figures are medians over the rounds. The status is 1 if a target is missed.

mod clip;
mod contender;
mod load;
mod report;
#[allow(dead_code, unused_imports, reason = "the tests' rig has more than a benchmark needs")]
#[path = "../../tests/it/rig/mod.rs"]
mod rig;
#[path = "../../tests/it/relay/servers.rs"]
mod servers;

use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, ValueEnum};

use self::clip::Clip;
use self::contender::Contender::{self, Barkline, MediaMtx, Nginx, TunedNginx};
use self::load::Load;
use self::report::{Figures, Report};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Case {
    /// 1 publisher, 200 players
    Crowd,
    /// 1 publisher, 5 players, and then players that join late
    Few,
    /// 100 publishers, 1 player each
    Cameras,
    /// 250 to 2,000 players at a low bitrate
    Scale,
}

#[derive(Parser)]
struct Options {
    /// All of them, if none is named
    cases: Vec<Case>,
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// The length of each measurement
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(2..))]
    seconds: u64,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn compare<const N: usize>(&self, title: &str, runs: [(Contender, Load); N]) -> [Figures; N] {
        let window = Duration::from_secs(self.seconds);
        let round = |_| runs.each_ref().map(|(contender, load)| load.measure(*contender, window));
        let rounds: Vec<_> = (0..self.rounds).map(round).collect();
        let figures =
            std::array::from_fn(|run| Figures::median(rounds.iter().map(|all| &all[run])));
        report::table(title, &runs, &figures);
        figures
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let wanted = |case| options.cases.is_empty() || options.cases.contains(&case);
    load::raise_file_limit();
    let hd = Clip::encode("1280x720", 2500, 128);
    let load = |streams, players, late_joiners| Load { clip: &hd, streams, players, late_joiners };
    let everyone = |load| [Barkline, Nginx, TunedNginx, MediaMtx].map(|server| (server, load));
    let mut report = Report::default();

    if wanted(Case::Crowd) {
        let [ours, nginx, tuned, _] = options.compare("200 players", everyone(load(1, 200, 0)));
        report.at_most("200 players: CPU against nginx", ours.cpu_per_gb / nginx.cpu_per_gb, 0.5);
        report.at_most(
            "200 players: CPU against tuned nginx",
            ours.cpu_per_gb / tuned.cpu_per_gb,
            1.0,
        );
        report.at_most("200 players: p99 latency, ms", ours.p99_ms, 120.0);
        report.at_most("200 players: frames lost", ours.frames_lost, 0.0);
    }
    if wanted(Case::Few) {
        let [ours, nginx, ..] = options.compare("5 players", everyone(load(1, 5, 10)));
        report.at_most("5 players: p99 latency over nginx's, ms", ours.p99_ms - nginx.p99_ms, 1.0);
        report.at_most("late joiner: first keyframe, ms", ours.first_keyframe_ms, 50.0);
    }
    if wanted(Case::Cameras) {
        let [ours, nginx, _, mediamtx] =
            options.compare("100 publishers", everyone(load(100, 1, 0)));
        report.at_most(
            "100 publishers: CPU against nginx",
            ours.cpu_per_gb / nginx.cpu_per_gb,
            1.0,
        );
        report.at_most(
            "100 publishers: CPU against MediaMTX",
            ours.cpu_per_gb / mediamtx.cpu_per_gb,
            0.5,
        );
    }
    if wanted(Case::Scale) {
        let clip = &Clip::encode("320x180", 170, 32);
        let runs =
            [250, 500, 1000, 2000].map(|players| (Barkline, Load { clip, ..load(1, players, 0) }));
        let [least, .., most] = options.compare("A low bitrate", runs);
        report.at_most("8 times the players: CPU", most.cpu_percent / least.cpu_percent, 8.0);
        report.at_most("8 times the players: memory", most.memory_mib / least.memory_mib, 8.0);
        report.at_most("2,000 players: frames lost", most.frames_lost, 0.0);
    }
    report.finish()
}
