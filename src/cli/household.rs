//! Running the server, and asking or telling it how things stand.

use std::fmt::Write;

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use crate::care::{Presence, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the server
    Serve,
    /// Show the dog's mood, the cameras, and what now prevents a call
    Status,
    /// Say that someone is home: no calls, and no alerts about the dog
    Home,
    /// Say that the dog is alone
    Away,
    /// Go back to telling home from away by the schedule or the cameras
    Auto,
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    let tell = |presence: Presence| {
        context.server()?.put("/api/presence", &json!({ "presence": presence }))
    };
    let status: Status = match command {
        Command::Serve => {
            return crate::app::serve(context.config.clone(), context.store()?, |welcome| {
                drop(context.print(welcome, welcome))
            });
        }
        Command::Status => context.server()?.get("/api/status")?,
        Command::Home => tell(Presence::Home)?,
        Command::Away => tell(Presence::Away)?,
        Command::Auto => tell(Presence::Auto)?,
    };
    context.print(&status, describe(&status)?)
}

fn describe(status: &Status) -> Result<String> {
    let mut text = format!("Mood:    {} ({})\n", status.mood, status.reason);
    let set = if status.presence == Presence::Auto {
        ""
    } else {
        " (set by hand; `barkline auto` undoes that)"
    };
    writeln!(text, "Alone:   {}{set}", if status.alone { "yes" } else { "no" })?;
    if let Some(score) = status.health_score {
        writeln!(text, "Health:  {score} of 10 (`barkline health` says why)")?;
    }
    if status.cameras.is_empty() {
        writeln!(text, "Camera:  none yet; add one with `barkline camera add NAME`")?;
    }
    for camera in &status.cameras {
        let state = match (camera.live, camera.dog) {
            (false, _) => "not streaming",
            (true, false) => "live, no dog in view",
            (true, true) => "live, dog in view",
        };
        let problem =
            camera.problem.as_ref().map(|problem| format!(", {problem}")).unwrap_or_default();
        writeln!(text, "Camera:  {}: {state}{problem}", camera.name)?;
    }
    match &status.call {
        Some(call) => writeln!(text, "Call:    with {}", call.friend)?,
        None if status.call_prevented_by.is_empty() => {
            writeln!(text, "Call:    none, and nothing prevents one")?
        }
        None => writeln!(text, "Call:    none; {}", status.call_prevented_by.join("; "))?,
    }
    Ok(text)
}
