//! `barkline analyze`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use url::Url;

use super::context::Context;
use super::files;
use crate::analysis::{Analysis, analyze};
use crate::household::load_senses;
use crate::perception::models::Library;
use crate::perception::{Expression, Senses, Voice};
use crate::store::Store;
use crate::web::recording_report;

const BAR_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also write a report to open in a browser [default: FILE.html, beside each file]
    #[arg(long, value_name = "OUT.html", value_parser = html_path)]
    html: Option<Option<PathBuf>>,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    analysis: Analysis,
    /// Where the report was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
}

/// Insists on the ending, so that `--html a.mp4 b.mp4` cannot write over a recording.
fn html_path(text: &str) -> Result<PathBuf> {
    ensure!(
        text.ends_with(".html"),
        "a report's name must end in .html; put --html after the files"
    );
    Ok(text.into())
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    ensure!(
        args.files.len() == 1 || !matches!(args.html, Some(Some(_))),
        "one name cannot hold several reports: give --html no name"
    );
    let library = Library::open(&context.config.models)?;
    let senses = match Store::open_existing(&context.data_dir)? {
        Some(store) => load_senses(&library, &store)?,
        None => Senses::load(&library)?,
    };
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?;
    let work = |path: &_| {
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.clone());
        let analysis = analyze(path, &senses, &context.config, |done| {
            bar.set_position((done * BAR_STEPS as f64) as u64)
        });
        bar.finish_and_clear();
        let analysis = analysis?;
        let html = args.html.as_ref().map(|out| write_report(&analysis, path, out.as_deref()));
        Ok(Outcome { html: html.transpose()?, analysis })
    };
    files::for_each(context, &args.files, work, describe)
}

fn write_report(analysis: &Analysis, recording: &Path, out: Option<&Path>) -> Result<String> {
    let out = out.map_or_else(|| recording.with_added_extension("html"), Path::to_owned);
    let url = |path: &Path| {
        Url::from_file_path(std::path::absolute(path)?)
            .map_err(|()| anyhow!("{} has no URL", path.display()))
    };
    // A relative link still plays once both are moved or sent on, and names no home folder.
    let link = url(&out)?.make_relative(&url(recording)?).unwrap_or_default();
    let title = recording.file_name().unwrap_or_default().to_string_lossy();
    let page = recording_report(analysis.into(), &title, &format!("./{link}"))?;
    std::fs::write(&out, page).with_context(|| {
        format!("cannot write {} (choose a place with --html OUT.html)", out.display())
    })?;
    Ok(out.display().to_string())
}

fn describe(Outcome { analysis, html }: &Outcome) -> String {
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
    lines.extend(html.iter().map(|path| format!("report: {path}")));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
