//! One of the demo's households: a real `barkline serve`, driven by the real commands.

use std::fs::File;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::care::Status;
use crate::cli::server::Server;
use crate::config::models::Models;

pub struct Home {
    pub name: &'static str,
    pub dir: PathBuf,
    server: Child,
}

#[derive(Deserialize)]
pub struct Camera {
    pub publish_url: String,
    pub play_url: String,
    pub screen_url: String,
}

impl Home {
    /// `timers` is TOML. All else is as shipped, apart from where it listens and sends mail.
    pub fn start(
        name: &'static str,
        root: &Path,
        timers: &str,
        models: &Models,
        mail_port: u16,
    ) -> Result<Self> {
        let dir = root.join(name);
        std::fs::create_dir(&dir)?;
        let mut config = timers.to_owned();
        let listeners = ["rtmp", "web", "friends", "metrics"]
            .map(|section| (section, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))));
        for (section, free) in listeners {
            let address: SocketAddr = free?.local_addr()?;
            config += &format!("{section}.listen = '{address}'\n");
        }
        for (key, path) in [("folder", &models.folder), ("cache", &models.cache)] {
            config.extend(path.iter().map(|path| {
                format!("models.{key} = {}\n", toml::Value::from(path.to_string_lossy().as_ref()))
            }));
        }
        config += &format!(
            "alerts.email = {{ host = '127.0.0.1', port = {mail_port}, to = '{name}@example.org' }}\n"
        );
        std::fs::write(dir.join("config.toml"), config)?;

        let mut serve = command(&dir, &["serve"])?;
        serve.stdout(File::create(dir.join("welcome"))?).stderr(File::create(dir.join("log"))?);
        // SAFETY: the closure makes one system call. It keeps a killed demo from leaving servers behind.
        unsafe {
            serve.pre_exec(|| {
                Ok(rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?)
            })
        };
        Ok(Self { name, server: serve.spawn()?, dir })
    }

    pub fn wait_until_ready(&mut self) -> Result<Server> {
        loop {
            if self.server.try_wait()?.is_some() {
                bail!("the server of {} stopped: {}", self.name, self.log());
            }
            match Server::connect(&self.dir) {
                Ok(api) if api.get::<Status>("/api/status").is_ok() => return Ok(api),
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    /// Runs a command, and returns its line of JSON.
    pub fn run<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T> {
        let output = command(&self.dir, args)?.output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("error: ")
        );
        serde_json::from_slice(&output.stdout)
            .with_context(|| format!("cannot read what `barkline {}` printed", args[0]))
    }

    /// The one-time link to its web pages, which `serve` printed.
    pub fn setup_url(&self) -> Result<String> {
        let welcome: serde_json::Value =
            serde_json::from_slice(&std::fs::read(self.dir.join("welcome"))?)?;
        Ok(welcome["setup_url"].as_str().context("the server printed no link")?.to_owned())
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.dir.join("log")).unwrap_or_default()
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if matches!(self.server.try_wait(), Ok(None)) {
            let _ = rustix::process::kill_process(Pid::from_child(&self.server), Signal::TERM);
            let _ = self.server.wait();
        }
    }
}

fn command(dir: &Path, args: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("--data-dir").arg(dir).arg("--json").args(args).stdin(Stdio::null());
    Ok(command)
}
