//! The library with what has been learned of it, as the page and the command show it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::ranking::{self, Prospect, Response, Tries};
use crate::affect::Mood;
use crate::store::Store;
use crate::store::soothe::{Item, Try};

const MOODS: [Mood; 2] = [Mood::Bored, Mood::Distressed];
const RECENT_TRIES: usize = 20;

#[derive(Serialize)]
pub struct Overview {
    pub enabled: bool,
    pub items: Vec<Listed>,
    /// For each mood, how the dog did when nothing was played.
    pub unaided: BTreeMap<&'static str, Tries>,
    /// Newest first.
    pub recent: Vec<Try>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub item: Item,
    /// For each mood.
    pub prospects: BTreeMap<&'static str, Prospect>,
}

impl Overview {
    /// It blocks.
    pub fn read(store: &Store) -> Result<Self> {
        let (items, mut tries) = (store.soothing_items()?, store.soothing_tries()?);
        let (mut unaided, mut prospects) =
            (BTreeMap::new(), BTreeMap::<i64, BTreeMap<_, _>>::new());
        for mood in MOODS {
            let responses = Response::among(&tries, mood);
            unaided.insert(mood.name(), Tries::of(None, &responses));
            for prospect in ranking::rank(&items, mood, &responses) {
                prospects.entry(prospect.item).or_default().insert(mood.name(), prospect);
            }
        }
        let listed =
            |item: Item| Listed { prospects: prospects.remove(&item.id).unwrap_or_default(), item };
        tries.truncate(RECENT_TRIES);
        Ok(Self {
            enabled: store.soothing_enabled()?,
            items: items.into_iter().rev().map(listed).collect(),
            unaided,
            recent: tries,
        })
    }
}
