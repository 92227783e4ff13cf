//! One WebDriver session with a chromedriver of its own.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use reqwest::blocking::Client;
use rustix::process::{Pid, Signal};
use serde_json::{Value, json};

use crate::rig::{PATIENCE, Process, is_in_namespace, wait_for};

pub(super) struct Driver {
    client: Client,
    url: String,
    process: Process,
}

impl Driver {
    /// Chromium keeps all its files in `dir`.
    pub fn start(dir: &Path, mut flags: Vec<String>) -> Self {
        assert!(is_in_namespace(), "a browser runs only inside `isolated`");
        barkline::tls::install();
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env("HOME", dir).env("TMPDIR", dir).process_group(0);
        let process = Process::spawn(&mut command);
        let port: u16 = wait_for("chromedriver listens", || {
            process.output().split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        });
        let client = Client::builder().timeout(PATIENCE * 2).build().unwrap();
        let mut driver = Self { client, url: format!("http://127.0.0.1:{port}/session"), process };

        let quiet = "--headless --disable-gpu --disable-quic --disable-component-update \
                     --disable-dev-shm-usage --hide-scrollbars";
        flags.extend(quiet.split_whitespace().map(String::from));
        if rustix::process::geteuid().is_root() {
            flags.push("--no-sandbox".into());
        }
        let wanted = json!({
            "acceptInsecureCerts": true,
            "unhandledPromptBehavior": "accept",
            "timeouts": { "script": PATIENCE.as_millis() },
            "goog:loggingPrefs": { "browser": "SEVERE" },
            "goog:chromeOptions": { "args": flags },
        });
        let session = driver.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        let session = session.expect("cannot start Chromium");
        driver.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        driver
    }

    /// The command's value, or WebDriver's reason for refusing it.
    pub fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        let response = self.client.post(format!("{}{path}", self.url)).json(&body).send();
        let response = response.map_err(|error| error.to_string())?;
        let succeeded = response.status().is_success();
        let value = response.json::<Value>().map_err(|error| error.to_string())?["value"].take();
        if succeeded { Ok(value) } else { Err(value["message"].to_string()) }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Chromium would outlive chromedriver, and is in the process group made for the two.
        let group = Pid::from_raw(self.process.id() as i32).unwrap();
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}
