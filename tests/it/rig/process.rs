//! A child program that ends with the test.

use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal};
use tempfile::NamedTempFile;

/// Killed when dropped. If the test is failing, what it printed is shown.
pub struct Process {
    child: Child,
    name: String,
    output: NamedTempFile,
}

impl Process {
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let name = command.get_program().to_string_lossy().into_owned();
        let output = NamedTempFile::new().unwrap();
        let sink = || output.as_file().try_clone().unwrap();
        let child = command.stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn();
        let child = child.unwrap_or_else(|error| {
            panic!("cannot run {name} ({error}): scripts/test installs it")
        });
        Self { child, name, output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Its standard output and error so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.output.path()).unwrap()).into_owned()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        super::wait_for(&format!("{} ends", self.name), || self.child.try_wait().unwrap())
    }

    /// Sends SIGTERM, and waits.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let output = self.output();
            let tail: Vec<_> = output.lines().rev().take(60).collect();
            eprintln!("--- {} printed:", self.name);
            tail.into_iter().rev().for_each(|line| eprintln!("{line}"));
        }
    }
}
