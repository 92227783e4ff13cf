//! `models/manifest.toml`: the source, checksum and preprocessing of each backbone.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Debug)]
pub struct Manifest {
    pub runtime: Runtime,
    backbones: BTreeMap<String, Entry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runtime {
    pub package: String,
    pub version: String,
    pub licence: String,
    /// By processor, as `std::env::consts::ARCH` names it.
    pub sha256: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// `None` for a graph that holds its own weights.
    pub weights: Option<Weights>,
    #[serde(default)]
    pub preprocessing: toml::Table,
}

/// Part of a file on the Hugging Face hub.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    pub repository: String,
    pub revision: String,
    pub file: String,
    /// The first byte, and the one after the last.
    pub range: (u64, u64),
    pub sha256: String,
    pub licence: String,
}

#[derive(Deserialize)]
struct Text {
    runtime: Option<Runtime>,
    #[serde(flatten)]
    backbones: BTreeMap<String, Entry>,
}

impl Manifest {
    pub fn built_in() -> Self {
        let text = parse(include_str!("../../../models/manifest.toml"));
        let Text { runtime, backbones } = text.expect("the built-in manifest is valid");
        Self { runtime: runtime.expect("the built-in manifest names a runtime"), backbones }
    }

    /// Replaces each backbone that the manifest at `path` describes, and keeps the others.
    pub fn amend(&mut self, path: &Path) -> Result<()> {
        let mut amend = || {
            let text = parse(&std::fs::read_to_string(path)?)?;
            for (name, entry) in text.backbones {
                self.backbone(&name)?;
                self.backbones.insert(name, entry);
            }
            if let Some(runtime) = text.runtime {
                self.runtime = runtime;
            }
            anyhow::Ok(())
        };
        amend().with_context(|| format!("bad manifest {}", path.display()))
    }

    pub fn backbone(&self, name: &str) -> Result<&Entry> {
        let known = self.backbones.keys();
        self.backbones
            .get(name)
            .with_context(|| format!("`{name}` is none of the models {known:?}"))
    }
}

fn parse(text: &str) -> Result<Text> {
    let text: Text = toml::from_str(text)?;
    for (name, entry) in &text.backbones {
        let Some(Weights { range, sha256, .. }) = &entry.weights else { continue };
        ensure!(range.0 < range.1, "the range of {name}'s weights is empty");
        let hex = sha256.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        ensure!(hex && sha256.len() == 64, "the sha256 of {name} is not 64 lower-case hex digits");
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amended(text: &str) -> Result<Manifest> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        let mut manifest = Manifest::built_in();
        manifest.amend(file.path()).map(|()| manifest)
    }

    #[test]
    fn a_users_manifest_replaces_only_what_it_names() {
        let manifest = amended("[sight.preprocessing]\nside = 224").unwrap();
        let sight = manifest.backbone("sight").unwrap();
        assert!(sight.weights.is_none());
        assert_eq!(sight.preprocessing["side"].as_integer(), Some(224));
        assert!(manifest.backbone("sound").unwrap().weights.is_some());
    }

    #[test]
    fn a_misspelt_model_is_named() {
        let error = amended("[sigth.preprocessing]").unwrap_err();
        assert!(format!("{error:#}").contains("`sigth` is none of"), "{error:#}");
    }
}
