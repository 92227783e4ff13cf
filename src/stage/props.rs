//! The pictures, cut-outs and clips that a script names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::soundtrack::RATE;
use super::{Actor, Cutout, Role, Script, stock};
use crate::codec::{Picture, read_picture, read_sound};
use crate::media::Area;
use crate::perception::models::Library;
use crate::perception::sight::{Kind, SightModel};

#[derive(Default)]
pub struct Props {
    pub pictures: BTreeMap<String, Picture>,
    pub cutouts: BTreeMap<String, Cutout>,
    pub clips: BTreeMap<String, Arc<[f32]>>,
}

impl Actor {
    pub fn role(&self) -> Role {
        self.is.or(stock::role(&self.picture)).unwrap_or(Role::Dog)
    }
}

impl Role {
    pub fn kind(self) -> Kind {
        if self == Self::Person { Kind::Person } else { Kind::Animal }
    }
}

impl Props {
    /// Reads all that `script` names, with its paths taken from `folder`.
    pub fn gather(script: &Script, library: &Library, folder: &Path) -> Result<Self> {
        let locate = |name: &str| -> Result<PathBuf> {
            let path = stock::path(library.cache_dir(), name)?.unwrap_or_else(|| folder.join(name));
            ensure!(
                path.exists(),
                "there is no such file, and it is none of {}",
                stock::names().join(", ")
            );
            Ok(path)
        };
        let set = script.television.iter();
        let backdrops = set.clone().map(|set| &set.backdrop).chain([&script.room]);
        let shown = set.flat_map(|set| &set.shows).map(|name| (name, Kind::Animal));
        let kinds: BTreeMap<_, _> = shown
            .chain(script.actors.iter().map(|actor| (&actor.picture, actor.role().kind())))
            .collect();
        let mut finder = None;
        let cut_out = |name: &String| {
            let picture = read_picture(&locate(name)?)?;
            if let Some(cutout) = Cutout::from_transparent(&picture)? {
                return Ok(cutout);
            }
            let finder = match &mut finder {
                Some(finder) => finder,
                None => finder.insert(SightModel::load(library)?.finder()),
            };
            let (_, blob) = finder.frame(&picture, kinds[name], Area::WHOLE)?;
            Cutout::lift(finder, &picture, kinds[name], blob.map_or(Area::WHOLE, |blob| blob.area))
        };
        let clips = script.sounds.iter().map(|cue| &cue.clip);
        Ok(Self {
            pictures: load_each(backdrops, |name| read_picture(&locate(name)?))?,
            cutouts: load_each(kinds.keys().copied(), cut_out)?,
            clips: load_each(clips, |name| Ok(read_sound(&locate(name)?, RATE)?.into()))?,
        })
    }

    pub(super) fn picture(&self, name: &str) -> Result<&Picture> {
        named(&self.pictures, name)
    }

    pub(super) fn cutout(&self, name: &str) -> Result<&Cutout> {
        named(&self.cutouts, name)
    }

    pub(super) fn clip(&self, name: &str) -> Result<&Arc<[f32]>> {
        named(&self.clips, name)
    }
}

fn load_each<'a, T>(
    names: impl Iterator<Item = &'a String>,
    mut load: impl FnMut(&String) -> Result<T>,
) -> Result<BTreeMap<String, T>> {
    let entry = |name: &String| {
        Ok((name.clone(), load(name).with_context(|| format!("cannot use \"{name}\""))?))
    };
    names.collect::<BTreeSet<_>>().into_iter().map(entry).collect()
}

fn named<'a, T>(props: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T> {
    props.get(name).with_context(|| format!("\"{name}\" is not among the props"))
}
