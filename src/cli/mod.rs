//! The commands. Each file holds one subject's commands, and how their results are printed.

mod alerts;
mod analyze;
mod camera;
pub mod context;
mod demo;
mod files;
mod friend;
mod health;
mod household;
mod models;
pub mod server;
mod soothe;
mod stage;
mod web;

use std::io::{ErrorKind, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::context::{Context, Options};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Watch two households on this machine: a bored dog's call, then an alert
    Demo(demo::Args),
    #[command(flatten)]
    Household(household::Command),
    #[command(flatten)]
    Camera(camera::Command),
    #[command(flatten)]
    Friend(friend::Command),
    #[command(flatten)]
    Alerts(alerts::Command),
    /// Score a dog's health from 1 to 10, from a file of collar counts or from what is stored
    Health(health::Args),
    #[command(flatten)]
    Soothe(soothe::Command),
    #[command(flatten)]
    Web(web::Command),
    /// Say what pictures, sounds or videos show, and what barkline would do about it
    Analyze(analyze::Args),
    #[command(flatten)]
    Models(models::Command),
    #[command(flatten)]
    Stage(stage::Command),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter = std::env::var("BARKLINE_LOG").unwrap_or_else(|_| "barkline=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(filter))
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    crate::tls::install();
    match Context::new(cli.options).and_then(|context| run(cli.command, &context)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // The reader of our output, such as `head`, has had enough.
            let unread = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
            if unread != Some(ErrorKind::BrokenPipe) || error.chain().len() > 1 {
                eprintln!("error: {error:#}");
            }
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Demo(args) => demo::run(args, context),
        Command::Analyze(args) => analyze::run(args, context),
        Command::Household(command) => household::run(command, context),
        Command::Camera(command) => camera::run(command, context),
        Command::Friend(command) => friend::run(command, context),
        Command::Alerts(command) => alerts::run(command, context),
        Command::Health(args) => health::run(args, context),
        Command::Soothe(command) => soothe::run(command, context),
        Command::Web(command) => web::run(command, context),
        Command::Models(command) => models::run(command, context),
        Command::Stage(command) => stage::run(command, context),
    }
}
