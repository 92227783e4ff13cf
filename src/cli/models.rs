//! Fetching, training and measuring the models.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::context::Context;
use crate::config::models::Models;
use crate::perception::Senses;
use crate::perception::models::Library;
use crate::training::corrections::{self, Outcome};
use crate::training::report::Report;
use crate::training::{self, Part, Workshop, figures};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fetch ONNX Runtime and the models' weights, and check them
    Setup {
        #[command(flatten)]
        source: Source,
    },
    /// Refit this household's heads on its corrections, or rebuild the heads from a data folder
    Train {
        /// Labelled data, laid out as models/README.md describes
        #[arg(value_name = "DIR", requires = "out")]
        data: Option<PathBuf>,
        /// Where to write the rebuilt heads
        #[arg(long, value_name = "DIR", requires = "data")]
        out: Option<PathBuf>,
        /// Go back to the heads in use before the latest refit
        #[arg(long, conflicts_with = "data")]
        undo: bool,
        #[command(flatten)]
        work: Work,
    },
    /// Measure the models on a data folder, and print the accuracy tables
    Eval {
        /// Labelled data, laid out as models/README.md describes
        #[arg(value_name = "DIR")]
        data: PathBuf,
        /// Fail if a figure is worse than the one in this file
        #[arg(long, value_name = "FILE")]
        check: Option<PathBuf>,
        /// Write the figures to this file
        #[arg(long, value_name = "FILE", conflicts_with = "check")]
        record: Option<PathBuf>,
        #[command(flatten)]
        work: Work,
    },
}

#[derive(clap::Args)]
pub struct Source {
    /// Take weights, runtime, graphs and heads from this folder, where it has them
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Work {
    /// Leave the other parts out
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
    /// Keep features in this folder for the next run; empty it after changing how they are made
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
}

impl Source {
    fn library(&self, context: &Context) -> Result<Library> {
        let config = context.config.models.clone();
        Library::open(&Models { folder: self.models.clone().or(config.folder), ..config })
    }
}

impl Work {
    fn parts(&self) -> Vec<Part> {
        self.only.map_or(vec![Part::Sight, Part::Sound, Part::Rules], |part| vec![part])
    }

    fn workshop(&self, data: PathBuf, context: &Context) -> Result<Workshop> {
        Ok(Workshop { data, library: self.source.library(context)?, cache: self.cache.clone() })
    }
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Setup { source } => setup(source.library(context)?, context),
        Command::Train { data: Some(data), out: Some(out), work, .. } => {
            train(&work.workshop(data, context)?, &work.parts(), &out, context)
        }
        Command::Train { undo: true, .. } => undo(context),
        Command::Train { work, .. } => refit(&work.source, context),
        Command::Eval { data, check, record, work } => {
            let report = training::evaluate(&work.workshop(data, context)?, &work.parts())?;
            print(&report, context)?;
            record.map_or(Ok(()), |path| figures::record(&report, &path))?;
            check.map_or(Ok(()), |path| figures::check(&report, &path))
        }
    }
}

fn setup(library: Library, context: &Context) -> Result<()> {
    let library = library.checking_everything();
    Senses::load(&library)?;
    let cache = library.cache_dir();
    context
        .print(&json!({ "cache": cache }), format!("The models are ready, in {}", cache.display()))
}

fn train(workshop: &Workshop, parts: &[Part], out: &Path, context: &Context) -> Result<()> {
    std::fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
    for (name, content) in training::train(workshop, parts)? {
        let path = out.join(name);
        std::fs::write(&path, content)
            .with_context(|| format!("cannot write {}", path.display()))?;
        context.print(&json!({ "head": path }), format!("Wrote {}", path.display()))?;
    }
    Ok(())
}

/// A running server does the work itself, so that its cameras use the result at once.
fn refit(source: &Source, context: &Context) -> Result<()> {
    #[derive(Deserialize)]
    struct Answer {
        heads: Vec<Outcome>,
    }
    let outcomes = if let Ok(server) = context.server() {
        server.post::<Answer>("/api/refits", &())?.heads
    } else {
        let (store, library) = (context.store()?, source.library(context)?);
        Senses::load(&library)?;
        corrections::restore(&store, &library)?;
        corrections::refit(&store, &library)?
    };
    ensure!(
        !outcomes.is_empty(),
        "there are no corrections to learn from: correct an episode on the timeline first, or give \
         a data folder"
    );
    outcomes.iter().try_for_each(|it| context.print(it, format!("{}: {}", it.head, it.summary)))
}

fn undo(context: &Context) -> Result<()> {
    match context.server() {
        Ok(server) => server.delete("/api/refits/latest")?,
        Err(_) => ensure!(context.store()?.remove_latest_refit()?, corrections::NOTHING_TO_UNDO),
    }
    context.print(&json!({ "undone": true }), "Went back to the heads before the latest refit.")
}

pub(super) fn print(report: &Report, context: &Context) -> Result<()> {
    if !context.json {
        return context.print(&(), report);
    }
    report.rows.iter().try_for_each(|row| context.print(row, ""))?;
    (report.matrices.iter()).try_for_each(|(title, matrix)| {
        context.print(&json!({ "title": title, "matrix": matrix }), "")
    })
}
