//! Figures, and the Markdown tables that show them.

use std::process::ExitCode;

use crate::contender::Contender;
use crate::load::Load;

pub struct Figures {
    /// CPU seconds per gigabyte of media that players received.
    pub cpu_per_gb: f64,
    /// Of one core.
    pub cpu_percent: f64,
    pub memory_mib: f64,
    /// From a publisher's write of a picture to a player's having all of it.
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub frames_lost: f64,
    pub first_keyframe_ms: f64,
}

/// Not a number if there are no values.
pub fn percentile(values: &mut [f64], fraction: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * fraction) as usize).copied().unwrap_or(f64::NAN)
}

impl Figures {
    /// Lost frames are summed instead, since one is too many.
    pub fn median<'a>(rounds: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let median = |figure: fn(&Self) -> f64| {
            percentile(&mut rounds.clone().map(figure).collect::<Vec<_>>(), 0.5)
        };
        Self {
            cpu_per_gb: median(|round| round.cpu_per_gb),
            cpu_percent: median(|round| round.cpu_percent),
            memory_mib: median(|round| round.memory_mib),
            p50_ms: median(|round| round.p50_ms),
            p99_ms: median(|round| round.p99_ms),
            frames_lost: rounds.clone().map(|round| round.frames_lost).sum(),
            first_keyframe_ms: median(|round| round.first_keyframe_ms),
        }
    }
}

/// The ratio is that of the first row's CPU per gigabyte to each row's.
pub fn table(title: &str, runs: &[(Contender, Load)], figures: &[Figures]) {
    println!("\n### {title}\n");
    println!(
        "| Server | Players | CPU-s per GB | Ratio | % of a core | Peak MiB | Latency p50 / p99, ms \
         | Frames lost | First keyframe, ms |\n{}|",
        "|---".repeat(9)
    );
    for ((contender, load), row) in runs.iter().zip(figures) {
        let first_keyframe =
            (load.late_joiners > 0).then(|| format!("{:.1}", row.first_keyframe_ms));
        println!(
            "| {} | {} | {:.2} | {:.2} | {:.1} | {:.0} | {:.1} / {:.1} | {} | {} |",
            contender.name(),
            load.streams * load.players,
            row.cpu_per_gb,
            figures[0].cpu_per_gb / row.cpu_per_gb,
            row.cpu_percent,
            row.memory_mib,
            row.p50_ms,
            row.p99_ms,
            row.frames_lost,
            first_keyframe.unwrap_or_default(),
        );
    }
}

#[derive(Default)]
pub struct Report {
    targets: Vec<(&'static str, f64, f64)>,
}

impl Report {
    pub fn at_most(&mut self, what: &'static str, measured: f64, target: f64) {
        self.targets.push((what, measured, target));
    }

    pub fn finish(self) -> ExitCode {
        println!("\n### Targets\n\n| Figure | Measured | At most | |\n|---|---|---|---|");
        let mut status = ExitCode::SUCCESS;
        for (what, measured, target) in self.targets {
            let met = measured <= target;
            println!(
                "| {what} | {measured:.2} | {target} | {} |",
                if met { "met" } else { "MISSED" }
            );
            status = if met { status } else { ExitCode::FAILURE };
        }
        status
    }
}
