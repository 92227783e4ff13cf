//! Runs a frozen network with one input and one output.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ndarray::{ArrayD, ArrayViewD};
use ort::environment::Environment;
use ort::session::Session;
use ort::session::builder::{GraphOptimizationLevel, SessionBuilder};
use ort::value::TensorRef;
use parking_lot::Mutex;
use prometheus::Histogram;
use serde::de::DeserializeOwned;

use super::cache::{Cache, fingerprint};
use super::manifest::Entry;
use super::weights;
use crate::metrics::inference;

/// Shared by all cameras. Each run stays on its caller's thread, so nothing spins while idle.
pub struct Backbone {
    name: String,
    id: String,
    preprocessing: toml::Table,
    environment: Environment,
    optimised: PathBuf,
    /// A session runs one input at a time. There are as many as have ever been busy at once: one
    /// with one camera, and never more than there are threads.
    idle: Mutex<Vec<Session>>,
    seconds: Histogram,
}

impl Backbone {
    pub(super) fn load(
        name: &str,
        entry: &Entry,
        graph: &[u8],
        weights: Option<PathBuf>,
        environment: Environment,
        cache: &Cache,
    ) -> Result<Self> {
        let sha256 = entry.weights.as_ref().map_or("", |weights| &weights.sha256).as_bytes();
        let build = fingerprint(&[graph, sha256, ort::info().as_bytes()]);
        let optimised = cache.ensure(&format!("optimised/{name}-{build}.onnx"), None, |to| {
            tracing::info!("optimising the {name} model");
            optimise(&environment, graph, weights.as_deref(), to)
        })?;
        let backbone = Self {
            name: name.to_owned(),
            id: fingerprint(&[graph, sha256, entry.preprocessing.to_string().as_bytes()]),
            preprocessing: entry.preprocessing.clone(),
            environment,
            optimised,
            idle: Mutex::default(),
            seconds: inference::SECONDS.with_label_values(&[name]),
        };
        let session = backbone.open()?;
        ensure!(
            session.inputs().len() == 1 && !session.outputs().is_empty(),
            "{name}.onnx must have one input, and an output"
        );
        backbone.idle.lock().push(session);
        Ok(backbone)
    }

    /// A fingerprint of everything that decides its output: graph, weights and preprocessing.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The manifest's `[NAME.preprocessing]` table.
    pub fn preprocessing<T: DeserializeOwned>(&self) -> Result<T> {
        (self.preprocessing.clone().try_into())
            .with_context(|| format!("bad [{}.preprocessing] in the manifest", self.name))
    }

    pub fn run(&self, input: ArrayViewD<f32>) -> Result<ArrayD<f32>> {
        let idle = self.idle.lock().pop();
        let mut session = idle.map_or_else(|| self.open(), Ok)?;
        let output = self.seconds.observe_closure_duration(|| infer(&mut session, input));
        self.idle.lock().push(session);
        output.with_context(|| format!("the {} model failed", self.name))
    }

    fn open(&self) -> Result<Session> {
        let session = builder(&self.environment, GraphOptimizationLevel::Disable)?
            .commit_from_file(&self.optimised)?;
        release_freed_memory();
        Ok(session)
    }
}

fn infer(session: &mut Session, input: ArrayViewD<f32>) -> Result<ArrayD<f32>> {
    let input = input.as_standard_layout();
    let outputs = session.run(ort::inputs![TensorRef::from_array_view(input.view())?])?;
    Ok(outputs[0].try_extract_array::<f32>()?.to_owned())
}

/// Folds the weights into the graph, as int8. This takes four times the memory of running the
/// result, which is why it is saved and the session thrown away.
fn optimise(
    environment: &Environment,
    graph: &[u8],
    weights: Option<&Path>,
    to: &Path,
) -> Result<()> {
    // Higher levels tie the saved graph to this processor.
    let mut builder = builder(environment, GraphOptimizationLevel::Level2)?
        .with_optimized_model_path(to)
        .map_err(plain)?;
    if let Some(path) = weights {
        builder = builder
            .with_external_initializer_file_in_memory(weights::FILE, std::fs::read(path)?.into())
            .map_err(plain)?;
    }
    builder.commit_from_memory(graph)?;
    Ok(())
}

fn builder(environment: &Environment, level: GraphOptimizationLevel) -> Result<SessionBuilder> {
    let builder = Session::builder(environment)?.with_intra_threads(1).map_err(plain)?;
    Ok(builder.with_optimization_level(level).map_err(plain)?)
}

/// Drops the builder that a builder's error carries, which cannot cross threads.
fn plain(error: ort::Error<SessionBuilder>) -> ort::Error {
    error.into()
}

/// Loading frees several copies of the weights, which glibc would otherwise keep resident.
fn release_freed_memory() {
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
