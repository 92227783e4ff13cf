//! The soothing commands. All but `play` and `stop` work with the server up or down.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};
use serde_json::{Value, json};

use super::context::Context;
use super::{files, models};
use crate::affect::Mood;
use crate::soothe::ranking::{Prospect, Verdict};
use crate::soothe::{Listed, Overview, Playing, library};
use crate::store::soothe::{Change, Item, TUNE};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Keep and play music, pictures, videos and your voice for a bored or distressed dog
    #[command(subcommand)]
    Soothe(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Copy sounds, pictures or videos into the library
    Add {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// These are recordings of your voice
        #[arg(long)]
        voice: bool,
    },
    /// Show the library, and how each item has done
    List,
    /// Rate or rename an item, or say which mood it suits
    Set {
        id: i64,
        /// From 1 (never choose it) to 5, or 0 for none
        #[arg(long)]
        rating: Option<u8>,
        #[arg(long)]
        name: Option<String>,
        /// bored or distressed
        #[arg(long, value_parser = mood)]
        mood: Option<Mood>,
        /// How surely it suits that mood, from 0 to 1
        #[arg(long)]
        weight: Option<f32>,
    },
    /// Delete an item from the library
    Remove { id: i64 },
    /// Play an item on the dog's screen now
    Play {
        /// As `list` shows it; 0 is the built-in tune
        #[arg(default_value_t = TUNE)]
        id: i64,
        /// Whose screen [default: one that something is showing]
        #[arg(long, value_name = "NAME")]
        camera: Option<String>,
    },
    /// Stop what is playing
    Stop,
    /// Let barkline play things by itself, as it does at first
    On,
    /// Stop what is playing, and play nothing more unless asked
    Off,
    /// Measure the ranking on simulated dogs
    Eval {
        /// How many dogs to simulate
        #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(2..))]
        dogs: u16,
    },
}

pub fn run(Command::Soothe(action): Command, context: &Context) -> Result<()> {
    match action {
        Action::Add { files, voice } => {
            files::for_each(context, &files, |path| add(path, voice, context), describe)
        }
        Action::List => {
            let overview = Overview::read(&context.store()?)?;
            if !overview.enabled {
                eprintln!("Soothing is off: `barkline soothe on` undoes that.");
            }
            overview
                .items
                .iter()
                .try_for_each(|listed| context.print(listed, describe_listed(listed, &overview)))
        }
        Action::Set { id, rating, name, mood, weight } => {
            let item =
                context.store()?.change_soothing_item(id, Change { name, mood, weight, rating })?;
            context.print(&item, describe(&item))
        }
        Action::Remove { id } => {
            match context.server() {
                Ok(server) => server.delete(&format!("/api/soothe/items/{id}"))?,
                Err(_) => context.store()?.remove_soothing_item(id)?,
            }
            context.print(&json!({ "removed": id }), format!("Removed item {id}."))
        }
        Action::Play { id, camera } => {
            let playing: Playing = context
                .server()?
                .put("/api/soothe/playing", &json!({ "item": id, "camera": camera }))?;
            context.print(
                &playing,
                format!("Playing {} on the screen of {}.", playing.name, playing.camera),
            )
        }
        Action::Stop => {
            context.server()?.delete::<()>("/api/soothe/playing")?;
            context.print(&json!({ "playing": null }), "Nothing is playing.")
        }
        Action::On => switch(true, context),
        Action::Off => switch(false, context),
        Action::Eval { dogs } => {
            models::print(&crate::training::soothing::evaluate(dogs.into())?, context)
        }
    }
}

fn add(path: &Path, voice: bool, context: &Context) -> Result<Item> {
    let file = std::fs::File::open(path).context("cannot open the file")?;
    library::check_size(file.metadata()?.len(), &context.config.soothe)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    library::add(&context.store()?, &context.config.soothe, file, &name, voice)
}

fn switch(enabled: bool, context: &Context) -> Result<()> {
    let state = json!({ "enabled": enabled });
    match context.server() {
        Ok(server) => drop(server.put::<Value>("/api/soothe", &state)?),
        Err(_) => context.store()?.set_soothing_enabled(enabled)?,
    }
    context.print(&state, if enabled { "Soothing is on." } else { "Soothing is off." })
}

fn describe(item: &Item) -> String {
    let Item { id, name, kind, mood, weight, .. } = item;
    let kind = format!("{kind:?}").to_lowercase();
    let suits =
        if *id == TUNE { "built in".into() } else { format!("for a {mood} dog, weight {weight}") };
    let rating = item.rating.map(|rating| format!(", rated {rating}")).unwrap_or_default();
    format!("{id:>3}  {name} ({kind}, {suits}{rating})")
}

fn describe_listed(listed: &Listed, overview: &Overview) -> String {
    let percent = |share: Option<f32>| {
        share.map_or("unknown".into(), |share| format!("{:.0}%", share * 100.0))
    };
    let line = |(mood, Prospect { rank, so_far, verdict, .. }): (&&str, &Prospect)| {
        let place = rank.map_or("never chosen".into(), |rank| format!("choice {rank}"));
        if so_far.tries == 0 {
            return format!("\n       {mood}: {place}, not tried yet");
        }
        let verdict = match verdict {
            Verdict::Untested => "too early to tell",
            Verdict::Unproven => "no clear difference",
            Verdict::Helps => "it helps",
            Verdict::Hinders => "it makes things worse",
        };
        let (with, without) = (percent(so_far.settled), percent(overview.unaided[mood].settled));
        format!(
            "\n       {mood}: {place}; calm {with} over {} tries, and {without} with nothing: {verdict}",
            so_far.tries
        )
    };
    describe(&listed.item) + &listed.prospects.iter().map(line).collect::<String>()
}

fn mood(text: &str) -> Result<Mood, ValueError> {
    Mood::deserialize(StrDeserializer::new(text))
}
