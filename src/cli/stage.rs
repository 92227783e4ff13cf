//! Making staged scenes.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use indicatif::ProgressBar;
use serde_json::json;

use super::context::Context;
use crate::codec::Container;
use crate::media::MediaTime;
use crate::perception::models::Library;
use crate::stage::{Script, Stage};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a staged scene from a script, for trying barkline without a dog
    Stage {
        /// What is to happen, as docs/staging.md describes
        script: PathBuf,
        /// An .mp4 or .flv file to write, or a .jpg for the first picture alone
        out: PathBuf,
        /// Also write what each second really holds, as JSON Lines
        #[arg(long, value_name = "FILE")]
        truth: Option<PathBuf>,
    },
}

pub fn run(Command::Stage { script: path, out, truth }: Command, context: &Context) -> Result<()> {
    let container = match out.extension().and_then(|extension| extension.to_str()) {
        Some("mp4") => Some(Container::Mp4),
        Some("flv") => Some(Container::Flv),
        Some("jpg") => None,
        _ => bail!("{} must end in .mp4, .flv or .jpg", out.display()),
    };
    let text = std::fs::read_to_string(&path)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let script = Script::parse(&text)
        .with_context(|| format!("{} is not a valid script", path.display()))?;
    let library = Library::open(&context.config.models)?;
    let stage = Stage::load(script, &library, path.parent().unwrap_or(Path::new("")))?;
    if let Some(path) = truth {
        write_truth(&stage, &path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(container) = container {
        let bar = ProgressBar::new(stage.script().seconds as u64);
        stage.write(&out, container, |time| bar.set_position(time.secs() as u64))?;
        bar.finish_and_clear();
    } else {
        let jpeg = stage.picture(MediaTime::ZERO)?.jpeg(u32::MAX)?;
        std::fs::write(&out, jpeg).with_context(|| format!("cannot write {}", out.display()))?;
    }
    context.print(&json!({ "path": out }), format!("Wrote {}", out.display()))
}

fn write_truth(stage: &Stage, path: &Path) -> Result<()> {
    let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
    for second in 0..stage.script().seconds.ceil() as u32 {
        serde_json::to_writer(&mut file, &stage.truth(MediaTime::from_secs(second.into())))?;
        writeln!(file)?;
    }
    Ok(file.flush()?)
}
