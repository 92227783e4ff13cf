//! What training and evaluation work with: the data folder, the models, and all the cores.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use crate::perception::models::{Backbone, Library, fingerprint};

pub struct Workshop {
    pub data: PathBuf,
    pub library: Library,
    /// Where features are kept between runs. It cannot tell when the code that made them has
    /// changed, so it is only for trying out recipes, and off unless asked for.
    pub cache: Option<PathBuf>,
}

impl Workshop {
    /// Reads a tab-separated table with a header row from the data folder.
    pub fn table<Row: DeserializeOwned>(&self, name: &str) -> Result<Vec<Row>> {
        let path = self.data.join(name);
        (csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(&path))
            .and_then(|table| table.into_deserialize().collect())
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// Runs `work` on every item in parallel, showing progress. The results keep the items' order.
    pub fn map<Item: Sync, T: Send>(
        &self,
        title: &str,
        items: &[Item],
        work: impl Fn(&Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        tracing::info!("{title} ({})", items.len());
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
        let bar = ProgressBar::new(items.len() as u64).with_style(style);
        let bar = bar.with_finish(ProgressFinish::AndClear);
        items.par_iter().map(|item| work(item).inspect(|_| bar.inc(1))).collect()
    }

    /// [`Self::map`] for work that yields feature vectors. With a cache, each item's are kept under
    /// `title`, the backbone and the item's `key`.
    pub fn features<Item: Sync>(
        &self,
        title: &str,
        backbone: &Backbone,
        items: &[Item],
        key: impl Fn(&Item) -> String + Sync,
        extract: impl Fn(&Item) -> Result<Vec<Vec<f32>>> + Sync,
    ) -> Result<Vec<Vec<Vec<f32>>>> {
        let Some(cache) = &self.cache else { return self.map(title, items, extract) };
        let dir = cache.join(fingerprint(&[title.as_bytes(), backbone.id().as_bytes()]));
        std::fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
        self.map(title, items, |item| {
            let path = dir.join(fingerprint(&[key(item).as_bytes()]));
            if path.exists() {
                return read(&path).with_context(|| format!("cannot read {}", path.display()));
            }
            let vectors = extract(item)?;
            write(&dir, &path, &vectors)
                .with_context(|| format!("cannot write {}", path.display()))?;
            Ok(vectors)
        })
    }
}

/// Each vector is its length and then its values, all four bytes and little-endian.
fn write(dir: &Path, path: &Path, vectors: &[Vec<f32>]) -> Result<()> {
    let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(dir)?);
    for vector in vectors {
        file.write_all(&u32::try_from(vector.len())?.to_le_bytes())?;
        vector.iter().try_for_each(|value| file.write_all(&value.to_le_bytes()))?;
    }
    file.into_inner()?.persist(path)?;
    Ok(())
}

fn read(path: &Path) -> Result<Vec<Vec<f32>>> {
    let mut file = BufReader::new(std::fs::File::open(path)?);
    let mut vectors = Vec::new();
    while !file.fill_buf()?.is_empty() {
        let mut length = [0; 4];
        file.read_exact(&mut length)?;
        let mut values = vec![[0; 4]; u32::from_le_bytes(length) as usize];
        file.read_exact(values.as_flattened_mut())?;
        vectors.push(values.into_iter().map(f32::from_le_bytes).collect());
    }
    Ok(vectors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_vectors_come_back_as_they_were() {
        let dir = tempfile::tempdir().unwrap();
        let (path, vectors) = (dir.path().join("a"), vec![vec![1.5, -2.0], vec![], vec![0.1]]);
        write(dir.path(), &path, &vectors).unwrap();
        assert_eq!(read(&path).unwrap(), vectors);
    }
}
