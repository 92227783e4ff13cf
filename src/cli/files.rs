//! Commands that give a result for each of several files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::context::Context;

#[derive(Serialize)]
struct Line<'a, T> {
    path: &'a str,
    #[serde(flatten)]
    result: T,
}

/// Prints what `work` makes of each file, in order. A bad file is named and the rest go on, but
/// the command then fails.
pub fn for_each<T: Serialize>(
    context: &Context,
    paths: &[PathBuf],
    mut work: impl FnMut(&Path) -> Result<T>,
    describe: impl Fn(&T) -> String,
) -> Result<()> {
    let mut failed = 0;
    for path in paths {
        let name = path.to_string_lossy();
        match work(path) {
            Ok(result) => context.print(
                &Line { path: &name, result: &result },
                format_args!("{name}\n{}", describe(&result)),
            )?,
            Err(error) => {
                failed += 1;
                print_failure(context, path, &error)?;
            }
        }
    }
    ensure!(failed == 0, "{failed} of {} files could not be read", paths.len());
    Ok(())
}

pub fn print_failure(context: &Context, path: &Path, error: &anyhow::Error) -> Result<()> {
    let name = path.to_string_lossy();
    eprintln!("{name}: {error:#}");
    if context.json {
        context.print(&json!({ "path": name, "error": format!("{error:#}") }), "")?;
    }
    Ok(())
}
