//! The built-in pictures and sounds. They belong to two Debian packages, and are fetched from there
//! into the cache folder: nothing is installed, and root is not needed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::Role;

struct Package {
    name: &'static str,
    /// Where its media lies in its archive.
    root: &'static str,
    items: &'static [Item],
}

/// A name for scripts, a path under the package's root, and what a cut-out shows.
type Item = (&'static str, &'static str, Option<Role>);

const PACKAGES: [Package; 2] = [
    Package {
        name: "tuxpaint-stamps-default",
        root: "./usr/share/tuxpaint/stamps",
        items: &[
            ("husky", "animals/mammals/dogs/dog.png", Some(Role::Dog)),
            ("dingo", "animals/mammals/dogs/dingo.png", Some(Role::Dog)),
            ("tiger", "animals/mammals/cats/tiger.png", Some(Role::Cat)),
            ("woof", "animals/mammals/dogs/dog.ogg", None),
        ],
    },
    Package {
        name: "scratch",
        root: "./usr/share/scratch/Media",
        items: &[
            ("kitchen", "Backgrounds/Indoors/kitchen.jpg", None),
            ("hall", "Backgrounds/Indoors/hall.jpg", None),
            ("man", "Costumes/People/paul1.gif", Some(Role::Person)),
            ("woman", "Costumes/People/cassy-standing-1.gif", Some(Role::Person)),
            ("bark", "Sounds/Animal/Dog1.wav", None),
            ("yap", "Sounds/Animal/Dog2.wav", None),
            ("howl", "Sounds/Animal/WolfHowl.wav", None),
            ("meow", "Sounds/Animal/Meow.wav", None),
            ("chatter", "Sounds/Human/PartyNoise.wav", None),
            ("speech", "Sounds/Vocals/Come-and-play.mp3", None),
            ("music", "Sounds/Music Loops/GuitarChords1.mp3", None),
        ],
    },
];

fn entries() -> impl Iterator<Item = (&'static Package, &'static Item)> {
    PACKAGES.iter().flat_map(|package| package.items.iter().map(move |item| (package, item)))
}

pub fn names() -> Vec<&'static str> {
    entries().map(|(_, item)| item.0).collect()
}

pub(super) fn role(name: &str) -> Option<Role> {
    entries().find(|(_, item)| item.0 == name)?.1.2
}

/// The file of a built-in name, fetched into `cache` if it is not there; `None` for any other name.
pub fn path(cache: &Path, name: &str) -> Result<Option<PathBuf>> {
    let Some((package, item)) = entries().find(|(_, item)| item.0 == name) else { return Ok(None) };
    let dir = cache.join("stage");
    let path = kept_path(&dir, item);
    if !path.exists() {
        std::fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
        // Tests start many processes at once, and one download will do for them all.
        let lock = std::fs::File::create(dir.join("lock"))?;
        lock.lock()?;
        if !path.exists() {
            fetch(package, &dir).with_context(|| {
                format!("cannot fetch \"{name}\" from Debian's {}", package.name)
            })?;
        }
    }
    Ok(Some(path))
}

fn kept_path(dir: &Path, (name, path, _): &Item) -> PathBuf {
    dir.join(name).with_extension(Path::new(path).extension().unwrap_or_default())
}

fn fetch(package: &Package, dir: &Path) -> Result<()> {
    tracing::info!(
        "fetching pictures and sounds for staged scenes from the package {}",
        package.name
    );
    let work = tempfile::tempdir_in(dir)?;
    run(Command::new("apt-get").args(["download", package.name]).current_dir(&work))?;
    let archive = std::fs::read_dir(&work)?.next().context("apt-get downloaded nothing")??.path();
    let member = |item: &Item| format!("{}/{}", package.root, item.1);
    let mut unpack = Command::new("dpkg-deb");
    let unpack =
        unpack.arg("--fsys-tarfile").arg(archive).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut unpack = unpack.spawn().context("cannot run dpkg-deb")?;
    let stream = unpack.stdout.take().context("dpkg-deb gave no output")?;
    // With --occurrence tar stops once it has them all, which breaks dpkg-deb's pipe: only tar's
    // status tells whether it worked.
    let members = package.items.iter().map(member);
    let picked = run(Command::new("tar")
        .args(["-x", "--occurrence"])
        .args(members)
        .stdin(stream)
        .current_dir(&work));
    unpack.wait()?;
    picked?;
    package.items.iter().try_for_each(|item| {
        Ok(std::fs::rename(work.path().join(member(item)), kept_path(dir, item))?)
    })
}

fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(
        output.status.success(),
        "{name} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
