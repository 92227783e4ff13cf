//! Finds or fetches ONNX Runtime, and loads it once for the process.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use ort::environment::Environment;
use parking_lot::Mutex;

use super::Library;
use super::manifest::Runtime;

const FILE: &str = "libonnxruntime.so";

pub fn load(library: &Library) -> Result<Environment> {
    static LOADED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut loaded = LOADED.lock();
    if let Some(environment) = &*loaded {
        return Ok(environment.clone());
    }
    // Setting it here would race with other threads, so `main` does. The API's own switch, used
    // below, comes too late to stop the first report.
    ensure!(
        std::env::var("ORT_DISABLE_TELEMETRY").as_deref() == Ok("1"),
        "set ORT_DISABLE_TELEMETRY=1 first, or ONNX Runtime reports to its maker"
    );
    let path = std::path::absolute(locate(library)?)?;
    let builder =
        ort::init_from(&path).map_err(|error| anyhow!("cannot load ONNX Runtime: {error}"))?;
    Ok(loaded.insert(builder.with_telemetry(false).build()?).clone())
}

/// The user's own copy, or the one that a package installed, or else the cached one.
fn locate(library: &Library) -> Result<PathBuf> {
    let packaged = Some(std::env::current_exe()?.with_file_name(FILE)).filter(|path| path.exists());
    if let Some(path) = library.supplied(FILE).or(packaged) {
        return Ok(path);
    }
    let runtime = &library.manifest.runtime;
    let advice = format!("put {FILE} beside barkline, or in the `folder` named under [models]");
    let sha256 = (runtime.sha256.get(ARCH).filter(|_| OS == "linux"))
        .with_context(|| format!("no ONNX Runtime is pinned for {OS} on {ARCH}: {advice}"))?;
    let name = format!("{}-{}-{ARCH}/{FILE}", runtime.package, runtime.version);
    library.cache.ensure(&name, Some(sha256), |to| {
        fetch(runtime, to).with_context(|| format!("cannot fetch ONNX Runtime (offline, {advice})"))
    })
}

fn fetch(runtime: &Runtime, to: &Path) -> Result<()> {
    let Runtime { package, version, licence, .. } = runtime;
    tracing::info!("downloading ONNX Runtime {version} ({licence}) with pip");
    let dir = tempfile::tempdir()?;
    // The library is the same whatever the Python, so one wheel is pinned for all of them.
    let pip = Command::new("python3")
        .args(["-m", "pip", "download", "--no-deps", "--only-binary=:all:"])
        .args(["--implementation=cp", "--python-version=3.12", "--disable-pip-version-check"])
        .arg(format!("--platform=manylinux_2_28_{ARCH}"))
        .arg(format!("{package}=={version}"))
        .current_dir(&dir)
        .stdin(Stdio::null())
        .output()
        .context("cannot run python3: install python3-pip")?;
    ensure!(pip.status.success(), "pip failed: {}", String::from_utf8_lossy(&pip.stderr).trim());
    let wheel = dir.path().read_dir()?.next().context("pip saved no wheel")??;
    let mut wheel = zip::ZipArchive::new(File::open(wheel.path())?)?;
    let mut library = wheel.by_name(&format!("onnxruntime/capi/{FILE}.{version}"))?;
    std::io::copy(&mut library, &mut File::create(to)?)?;
    Ok(())
}
