//! Gets a backbone's weights, from the user's folder or the Hugging Face hub.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::StatusCode;

use super::Library;
use super::manifest::Weights;

/// The name by which a graph refers to its weights.
pub const FILE: &str = "weights.bin";

/// A download that stalls this long is given up, so that a start-up cannot hang for ever.
const STALL: Duration = Duration::from_secs(120);

/// Returns the verified copy in the cache.
pub fn fetch(library: &Library, weights: &Weights) -> Result<PathBuf> {
    let model = weights.repository.rsplit('/').next().unwrap_or_default();
    let name = format!("{model}-{}/{FILE}", &weights.sha256[..12]);
    let supplied = library.supplied(&format!("{model}/{}", weights.file));
    library.cache.ensure(&name, Some(&weights.sha256), |to| match &supplied {
        Some(path) => {
            tracing::info!("taking {} from {}", weights.repository, path.display());
            copy(path, weights, to).with_context(|| format!("cannot use {}", path.display()))
        }
        None => download(weights, to).with_context(|| {
            format!(
                "cannot download {} (offline, put its {} in DIR/{model} and run \
                 `barkline setup --models DIR`)",
                weights.repository, weights.file
            )
        }),
    })
}

fn copy(from: &Path, weights: &Weights, to: &Path) -> Result<()> {
    let mut file = File::open(from)?;
    file.seek(SeekFrom::Start(weights.range.0))?;
    save(file, weights, to)
}

fn download(weights: &Weights, to: &Path) -> Result<()> {
    let Weights { repository, revision, file, range: (start, end), licence, .. } = weights;
    // The variable by which every Hugging Face client is pointed at a mirror.
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let hub = hub.trim_end_matches('/');
    tracing::info!("downloading {repository} ({} MB, {licence})", (end - start) / 1_000_000);
    crate::tls::install();
    let mut response = reqwest::blocking::Client::builder()
        .timeout(STALL)
        .build()?
        .get(format!("{hub}/{repository}/resolve/{revision}/{file}"))
        .header("range", format!("bytes={start}-{}", end - 1))
        .send()?
        .error_for_status()?;
    // A server is free to ignore the range and send everything (RFC 9110, section 14.2).
    if response.status() != StatusCode::PARTIAL_CONTENT {
        std::io::copy(&mut response.by_ref().take(*start), &mut std::io::sink())?;
    }
    save(response, weights, to)
}

fn save(source: impl Read, weights: &Weights, to: &Path) -> Result<()> {
    let size = weights.range.1 - weights.range.0;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(size).with_style(style).with_message(weights.repository.clone());
    let bar = bar.with_finish(ProgressFinish::AndClear);
    let saved = std::io::copy(&mut bar.wrap_read(source.take(size)), &mut File::create(to)?)?;
    ensure!(saved == size, "it is cut short: {saved} of {size} bytes");
    Ok(())
}
