//! The cache folder: files that are whole and verified, or not there at all.
//!
//! Several processes may share it. A file is made under a lock and another name, checked, and only
//! then renamed. A receipt beside it spares later starts from reading it through again.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

pub struct Cache {
    dir: PathBuf,
    trust_receipts: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Sound,
    Missing,
    Damaged,
}

impl Cache {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, trust_receipts: true }
    }

    pub fn distrust_receipts(&mut self) {
        self.trust_receipts = false;
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Returns the path of `name`, first having `make` write it if it is missing or damaged.
    /// Without a `sha256`, the file has only to stay as it was made.
    pub fn ensure(
        &self,
        name: &str,
        sha256: Option<&str>,
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let path = self.dir.join(name);
        if self.inspect(&path, sha256)? == State::Sound {
            return Ok(path);
        }
        let _lock = lock(&path)
            .with_context(|| format!("cannot write to the cache folder {}", self.dir.display()))?;
        // Another process may have made it while this one waited.
        let problem = match self.inspect(&path, sha256)? {
            State::Sound => return Ok(path),
            State::Missing => format!("{} is missing", path.display()),
            State::Damaged => {
                let problem = format!("{} is damaged (wrong checksum)", path.display());
                tracing::warn!("{problem}: replacing it");
                problem
            }
        };
        let partial = path.with_added_extension("part");
        let made = make(&partial).and_then(|()| install(&partial, &path, sha256));
        if made.is_err() {
            // It may never have been created.
            let _ = std::fs::remove_file(&partial);
        }
        made.context(problem).map(|()| path)
    }

    fn inspect(&self, path: &Path, sha256: Option<&str>) -> Result<State> {
        let unreadable = || format!("cannot read {}", path.display());
        let stamp = match stamp(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(State::Missing),
            stamp => stamp.with_context(unreadable)?,
        };
        let receipt = std::fs::read_to_string(receipt_of(path)).unwrap_or_default();
        let receipt = receipt.split_once(' ');
        let Some(expected) = sha256.or(receipt.map(|(sha256, _)| sha256)) else {
            return Ok(State::Missing);
        };
        if self.trust_receipts && receipt == Some((expected, &stamp)) {
            return Ok(State::Sound);
        }
        if checksum(path).with_context(unreadable)? != expected {
            return Ok(State::Damaged);
        }
        // A read-only cache works without receipts, only more slowly.
        let _ = write_receipt(path, expected);
        Ok(State::Sound)
    }
}

/// A short name for some content: different if any part is.
pub fn fingerprint(parts: &[&[u8]]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    HEXLOWER.encode(&hash.finalize()[..8])
}

/// Held until dropped, and released by the kernel if the process dies.
fn lock(path: &Path) -> std::io::Result<File> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    let lock = File::create(path.with_added_extension("lock"))?;
    if lock.try_lock().is_err() {
        tracing::info!("waiting for another barkline to finish {}", path.display());
        lock.lock()?;
    }
    Ok(lock)
}

fn install(partial: &Path, path: &Path, sha256: Option<&str>) -> Result<()> {
    let found = checksum(partial)?;
    if let Some(expected) = sha256 {
        ensure!(found == expected, "what arrived has the checksum {found}, not {expected}");
    }
    File::open(partial)?.sync_all()?;
    std::fs::rename(partial, path)?;
    Ok(write_receipt(path, &found)?)
}

fn checksum(path: &Path) -> std::io::Result<String> {
    let (mut file, mut hash, mut block) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut block)? {
            0 => return Ok(HEXLOWER.encode(&hash.finalize())),
            read => hash.update(&block[..read]),
        }
    }
}

/// Changes with every write: unlike the modification time, the change time cannot be set back.
fn stamp(path: &Path) -> std::io::Result<String> {
    let file = path.metadata()?;
    Ok(format!("{} {}.{}", file.len(), file.ctime(), file.ctime_nsec()))
}

fn receipt_of(path: &Path) -> PathBuf {
    path.with_added_extension("checked")
}

fn write_receipt(path: &Path, sha256: &str) -> std::io::Result<()> {
    std::fs::write(receipt_of(path), format!("{sha256} {}", stamp(path)?))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    fn sha256(content: &str) -> String {
        HEXLOWER.encode(&Sha256::digest(content))
    }

    fn writes(content: &str) -> impl FnOnce(&Path) -> Result<()> {
        move |path| Ok(std::fs::write(path, content)?)
    }

    #[test]
    fn many_at_once_make_a_file_once() {
        let (dir, made) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let make = |path: &Path| {
                        made.fetch_add(1, Ordering::Relaxed);
                        writes("woof")(path)
                    };
                    let cache = Cache::new(dir.path().into());
                    let path = cache.ensure("a/b", Some(&sha256("woof")), make).unwrap();
                    assert_eq!(std::fs::read(path).unwrap(), b"woof");
                });
            }
        });
        assert_eq!(made.into_inner(), 1);
    }

    #[test]
    fn a_wrong_download_leaves_nothing_behind() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache::new(dir.path().into());
        let error = cache.ensure("b", Some(&sha256("woof")), writes("meow")).unwrap_err();
        assert!(format!("{error:#}").contains("b is missing: what arrived has the checksum"));
        assert!(!dir.path().join("b").exists() && !dir.path().join("b.part").exists());
    }

    #[test]
    fn damage_is_named_and_then_repaired() {
        for pinned in [Some(sha256("woof")), None] {
            let dir = tempfile::tempdir().unwrap();
            let cache = Cache::new(dir.path().into());
            let path = cache.ensure("b", pinned.as_deref(), writes("woof")).unwrap();
            std::fs::write(&path, "woo").unwrap();

            let error = cache.ensure("b", pinned.as_deref(), |_| anyhow::bail!("offline"));
            let message = format!("{:#}", error.unwrap_err());
            assert!(message.ends_with("b is damaged (wrong checksum): offline"), "{message}");

            cache.ensure("b", pinned.as_deref(), writes("woof")).unwrap();
            assert_eq!(std::fs::read(path).unwrap(), b"woof");
        }
    }
}
