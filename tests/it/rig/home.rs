//! One household: a data folder, a config file and the real binary.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicU8, Ordering};

use barkline::cli::server::Server;
use barkline::store::Store;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::{Process, eventually};

/// Listens on the default ports of a loopback address that no other test uses. Analysis is off
/// unless asked for, and there are no quiet hours.
pub struct Home {
    pub ip: Ipv4Addr,
    server: Option<Process>,
    config: toml::Table,
    environment: Vec<(String, String)>,
    dir: TempDir,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Camera {
    pub publish_url: String,
    pub play_url: String,
    pub screen_url: String,
}

impl Home {
    pub fn new() -> Self {
        static MADE: AtomicU8 = AtomicU8::new(1);
        barkline::tls::install();
        let [_, _, high, low] = std::process::id().to_be_bytes();
        let ip = Ipv4Addr::new(127, high.max(1), low, MADE.fetch_add(1, Ordering::Relaxed));
        let dir = tempfile::tempdir().unwrap();
        Self { ip, server: None, config: toml::Table::new(), environment: Vec::new(), dir }.config(&format!(
            "rtmp.listen = '{ip}:1935'\nweb.listen = '{ip}:8443'\nfriends.listen = '{ip}:1936'\n\
             metrics.listen = '{ip}:9935'\nanalysis.enabled = false\ncalls.quiet_hours = ''"
        ))
    }

    pub fn with_analysis(self) -> Self {
        self.config("analysis.enabled = true")
    }

    /// Merges TOML into the config file, with this home's address in place of `$IP`.
    pub fn config(mut self, toml: &str) -> Self {
        merge(&mut self.config, toml.replace("$IP", &self.ip.to_string()).parse().unwrap());
        std::fs::write(self.path("config.toml"), self.config.to_string()).unwrap();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Starts `barkline serve`, and waits until it answers.
    #[track_caller]
    pub fn start(mut self) -> Self {
        self.serve();
        self
    }

    /// The same in place, as after [`Self::stop`] or [`Self::kill`].
    #[track_caller]
    pub fn serve(&mut self) {
        let mut server = Process::spawn(&mut self.command(&["serve"]));
        eventually("the server answers", || {
            assert!(server.is_running(), "the server ended");
            Server::connect(&self.data_dir())
                .and_then(|api| api.get::<Value>("/api/status"))
                .is_ok()
        });
        self.server = Some(server);
    }

    /// Sends SIGTERM, expects a clean exit, and returns the log.
    #[track_caller]
    pub fn stop(&mut self) -> String {
        let mut server = self.server.take().expect("the server is not running");
        assert!(server.terminate().success());
        server.output()
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.server = None;
    }

    pub fn server(&self) -> &Process {
        self.server.as_ref().expect("the server is not running")
    }

    pub fn log(&self) -> String {
        self.server().output()
    }

    pub fn address(&self, port: u16) -> SocketAddr {
        (self.ip, port).into()
    }

    /// A place for a scratch file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn data_dir(&self) -> PathBuf {
        self.path("data")
    }

    pub fn store(&self) -> Store {
        Store::open(&self.data_dir()).unwrap()
    }

    /// The JSON API, over the control socket.
    pub fn api(&self) -> Server {
        Server::connect(&self.data_dir()).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        // Naming another build, such as an installed one, puts that through the same tests.
        let built = env!("CARGO_BIN_EXE_barkline").into();
        let mut command = Command::new(std::env::var_os("BARKLINE_BIN").unwrap_or(built));
        command
            .arg("--config")
            .arg(self.path("config.toml"))
            .arg("--data-dir")
            .arg(self.data_dir());
        command.args(args).envs(self.environment.iter().cloned());
        command
    }

    pub fn try_run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.try_run(args);
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must fail, and returns its standard error.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let output = self.try_run(args);
        assert!(!output.status.success(), "{args:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Runs a command with `--json`, and returns its one line.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn camera(&self, name: &str) -> Camera {
        serde_json::from_value(self.json(&["camera", "add", name])).unwrap()
    }

    /// Stages a scene into the scratch file `name`. It is small and slow unless `script` says otherwise.
    #[track_caller]
    pub fn stage(&self, name: &str, script: &str) -> PathBuf {
        let mut scene: toml::Table = "size = [480, 270]\nfps = 8".parse().unwrap();
        merge(&mut scene, script.parse().unwrap());
        let (source, path) = (self.path(&format!("{name}.toml")), self.path(name));
        std::fs::write(&source, scene.to_string()).unwrap();
        self.run(&["stage", source.to_str().unwrap(), path.to_str().unwrap()]);
        path
    }

    pub fn status(&self) -> Value {
        self.api().get("/api/status").unwrap()
    }

    pub fn metrics(&self) -> String {
        reqwest::blocking::get(format!("http://{}/metrics", self.address(9935)))
            .unwrap()
            .text()
            .unwrap()
    }

    /// The sum of the series that start with `prefix`, such as `name{label="value"`.
    pub fn metric(&self, prefix: &str) -> f64 {
        let metrics = self.metrics();
        let series = metrics.lines().filter(|line| line.starts_with(prefix));
        series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }
}

fn merge(into: &mut toml::Table, from: toml::Table) {
    for (key, value) in from {
        match (into.get_mut(&key), value) {
            (Some(toml::Value::Table(into)), toml::Value::Table(from)) => merge(into, from),
            (_, value) => drop(into.insert(key, value)),
        }
    }
}
