//! The `[models]` section.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    /// Files that take the place of downloads, and of the built-in manifest, graphs and heads.
    pub folder: Option<PathBuf>,
    /// Where downloads are kept, if not in the user's cache folder.
    pub cache: Option<PathBuf>,
}
