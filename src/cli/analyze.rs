//! `barkline analyze`.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::context::Context;
use super::files;
use crate::analysis::{Analysis, analyze};
use crate::perception::models::Library;
use crate::perception::{Expression, Senses, Voice};

const BAR_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let senses = Senses::load(&Library::open(&context.config.models)?)?;
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?;
    let work = |path: &_| {
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.clone());
        let analysis = analyze(path, &senses, &context.config, |done| {
            bar.set_position((done * BAR_STEPS as f64) as u64)
        });
        bar.finish_and_clear();
        analysis
    };
    files::for_each(context, &args.files, work, describe)
}

fn describe(analysis: &Analysis) -> String {
    let percent = |(name, score): (&str, f32)| format!("{name} {:.0}%", score * 100.0);
    let mut lines = Vec::new();
    lines.extend(
        analysis.dog.map(|dog| {
            format!("dog:    {}", percent((if dog >= 0.5 { "yes," } else { "no," }, dog)))
        }),
    );
    lines.extend(analysis.expression.map(|look| {
        let scores: Vec<_> =
            Expression::NAMES.into_iter().zip(look.scores()).map(percent).collect();
        format!("look:   {}", scores.join(", "))
    }));
    lines.extend(analysis.problem.map(|problem| format!("look:   {problem}")));
    lines.extend(analysis.sound.map(|calls| {
        let voices = Voice::ALL.map(|voice| percent((voice.name(), calls.score(voice))));
        format!("sound:  {} ({})", percent(("dog", calls.dog)), voices.join(", "))
    }));
    lines.extend(analysis.episodes.iter().map(|span| {
        format!(
            "{} to {}  {}: {}",
            clock(span.start),
            clock(span.end),
            span.kind.name(),
            span.reason
        )
    }));
    lines.extend(
        analysis.actions.iter().map(|deed| {
            format!("{}  would {}: {}", clock(deed.at), deed.action.name(), deed.reason)
        }),
    );
    lines.extend(analysis.warning.iter().map(|warning| format!("warning: {warning}")));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
