//! The models and their runtime: where they come from, and how they are run.
//!
//! A *backbone* is a publisher's frozen network that turns a picture or a sound into features. A
//! *head* is a small classifier over those features, trained by `barkline train`. Graphs and heads
//! are built into the binary; the runtime and the weights are fetched once into the user's cache.
//! Loading blocks, for minutes if it has to download, so keep it off the async threads.

mod backbone;
mod cache;
mod head;
mod manifest;
mod runtime;
mod weights;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parking_lot::{Mutex, RwLock};

pub use self::backbone::Backbone;
use self::cache::Cache;
pub use self::cache::fingerprint;
pub use self::head::{Head, Layer, softmax};
use self::manifest::Manifest;
use crate::config::models::Models;

/// The source of every model in a process.
pub struct Library {
    folder: Option<PathBuf>,
    cache: Cache,
    manifest: Manifest,
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
    backbone_ids: Mutex<BTreeMap<String, String>>,
}

impl Library {
    /// Fetches nothing yet: each model is fetched when it is first asked for.
    pub fn open(config: &Models) -> Result<Self> {
        let cache = (config.cache.clone())
            .or_else(|| Some(dirs::cache_dir()?.join("barkline")))
            .context("this user has no home folder: set `cache` under [models]")?;
        let mut library = Self {
            folder: config.folder.clone(),
            cache: Cache::new(cache),
            manifest: Manifest::built_in(),
            slots: Mutex::default(),
            backbone_ids: Mutex::default(),
        };
        if let Some(folder) = &library.folder {
            ensure!(folder.is_dir(), "the models folder {} does not exist", folder.display());
        }
        if let Some(path) = library.supplied("manifest.toml") {
            library.manifest.amend(&path)?;
        }
        Ok(library)
    }

    /// Reads every cached file through, instead of trusting those unchanged since their last check.
    pub fn checking_everything(mut self) -> Self {
        self.cache.distrust_receipts();
        self
    }

    pub fn cache_dir(&self) -> &std::path::Path {
        self.cache.dir()
    }

    /// Loads the backbone `name`, whose graph is `built_in` unless the user's folder has `NAME.onnx`.
    pub fn backbone(&self, name: &str, built_in: &'static [u8]) -> Result<Backbone> {
        let entry = self.manifest.backbone(name)?;
        let graph = self.file(&format!("{name}.onnx"), built_in)?;
        let environment = runtime::load(self)?;
        let weights = entry.weights.as_ref().map(|source| weights::fetch(self, source));
        let backbone =
            Backbone::load(name, entry, &graph, weights.transpose()?, environment, &self.cache)
                .with_context(|| format!("cannot load the {name} model"))?;
        self.backbone_ids.lock().insert(name.to_owned(), backbone.id().to_owned());
        Ok(backbone)
    }

    /// The [`Backbone::id`] of `name`, if it has been loaded.
    pub fn backbone_id(&self, name: &str) -> Option<String> {
        self.backbone_ids.lock().get(name).cloned()
    }

    /// Loads the head `name`, which is `built_in` unless the user's folder has `NAME.head`.
    pub fn head(&self, name: &str, built_in: &'static [u8], labels: &[&str]) -> Result<Arc<Slot>> {
        let mut slots = self.slots.lock();
        if let Some(slot) = slots.get(name) {
            return Ok(slot.clone());
        }
        let file = format!("{name}.head");
        let bytes = self.file(&file, built_in)?;
        let head = Head::from_bytes(&bytes).with_context(|| {
            format!("{file} is damaged: `barkline train DIR --out DIR` makes it")
        })?;
        ensure!(head.labels() == labels, "{file} tells {:?}, not {labels:?}", head.labels());
        let shipped = Arc::new(head);
        let id = fingerprint(&[&bytes]);
        let slot = Arc::new(Slot { id, current: shipped.clone().into(), shipped });
        slots.insert(name.to_owned(), slot.clone());
        Ok(slot)
    }

    /// The head `name`, if it has been loaded.
    pub fn slot(&self, name: &str) -> Option<Arc<Slot>> {
        self.slots.lock().get(name).cloned()
    }

    /// The path of `name` in the user's folder, if it is there.
    fn supplied(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(name)).filter(|path| path.exists())
    }

    /// The content of `name` in the user's folder, or else `built_in`.
    pub fn file(&self, name: &str, built_in: &'static [u8]) -> Result<Cow<'static, [u8]>> {
        let Some(path) = self.supplied(name) else { return Ok(built_in.into()) };
        Ok(std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?.into())
    }
}

/// A head in use, which a household's own refit may replace while cameras are running.
pub struct Slot {
    id: String,
    shipped: Arc<Head>,
    current: RwLock<Arc<Head>>,
}

impl Slot {
    pub fn get(&self) -> Arc<Head> {
        self.current.read().clone()
    }

    pub fn set(&self, head: Arc<Head>) {
        *self.current.write() = head;
    }

    /// The head as it was loaded, before any refit.
    pub fn shipped(&self) -> Arc<Head> {
        self.shipped.clone()
    }

    /// A fingerprint of the shipped head.
    pub fn id(&self) -> &str {
        &self.id
    }
}
