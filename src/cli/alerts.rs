//! The alerts commands.

use anyhow::Result;

use super::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _context: &Context) -> Result<()> {
    match command {}
}
