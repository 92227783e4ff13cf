//! The options that every command takes.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::server::Server;
use crate::config::Config;
use crate::store::Store;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Settings [default: config.toml in the data folder, if it is there]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the household's keys and history are kept [default: ~/.local/share/barkline]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Print JSON Lines, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

pub struct Context {
    pub config: Config,
    pub data_dir: PathBuf,
    pub json: bool,
}

impl Context {
    pub fn new(options: Options) -> Result<Self> {
        let data_dir = options
            .data_dir
            .or_else(|| Some(dirs::data_dir()?.join("barkline")))
            .context("this user has no home folder: pass --data-dir")?;
        let beside = Some(data_dir.join("config.toml")).filter(|path| path.exists());
        let config = options.config.or(beside).map(|path| Config::load(&path)).transpose()?;
        Ok(Self { config: config.unwrap_or_default(), data_dir, json: options.json })
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.data_dir)
    }

    /// Fails if the server is not running.
    pub fn server(&self) -> Result<Server> {
        Server::connect(&self.data_dir)
    }

    /// Prints `value` as a line of JSON under `--json`, and otherwise `text`.
    pub fn print(&self, value: &impl Serialize, text: impl std::fmt::Display) -> Result<()> {
        let line = if self.json { serde_json::to_string(value)? } else { text.to_string() };
        Ok(writeln!(std::io::stdout(), "{}", line.trim_end())?)
    }
}
