//! The servers under test.

use std::collections::HashMap;
use std::ffi::OsString;
use std::time::Duration;

use barkline::config::Config;
use barkline::gateway::CameraView;
use barkline::rtmp::Address;

use crate::rig::{Home, Process};
use crate::servers;

/// The settings with which nginx-rtmp gathers writes too.
const TUNING: &str = "chunk_size 65536; out_cork 32; buffer 100ms;";

#[derive(Clone, Copy)]
pub enum Contender {
    Barkline,
    Nginx,
    TunedNginx,
    MediaMtx,
}

pub struct Running {
    /// Where to publish each stream, and where to play it.
    pub streams: Vec<(Address, Address)>,
    other: Option<Process>,
    home: Home,
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Self::Barkline => "barkline",
            Self::Nginx => "nginx-rtmp",
            Self::TunedNginx => "nginx-rtmp, tuned",
            Self::MediaMtx => "MediaMTX",
        }
    }

    pub fn start(self, streams: usize) -> Running {
        let mut home = Home::new();
        let (store, config) = (home.store(), Config::load(&home.path("config.toml")).unwrap());
        // The other servers take any name, so barkline's URLs do for them too.
        let stream = |index: usize| {
            let camera = store.add_camera(&index.to_string(), None).unwrap();
            let CameraView { publish_url, play_url, .. } = CameraView::stopped(&camera, &config);
            let play_url = if matches!(self, Self::Barkline) { &play_url } else { &publish_url };
            [&publish_url, play_url].map(|url| url.as_ref().unwrap().parse().unwrap()).into()
        };
        let streams = (0..streams).map(stream).collect();
        let other = match self {
            Self::Barkline => {
                home.serve();
                None
            }
            Self::Nginx => Some(servers::nginx(&home, 1935, "")),
            Self::TunedNginx => Some(servers::nginx(&home, 1935, TUNING)),
            Self::MediaMtx => Some(servers::mediamtx(&home, 1935)),
        };
        Running { streams, other, home }
    }
}

impl Running {
    pub fn process(&self) -> &Process {
        self.other.as_ref().unwrap_or_else(|| self.home.server())
    }

    /// Each thread's time on a CPU, in user space and in the kernel, to the nanosecond.
    pub fn cpu(&self) -> HashMap<OsString, Duration> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process().id())).unwrap();
        let time = |thread: std::fs::DirEntry| {
            let line = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), Duration::from_nanos(line.split(' ').next()?.parse().ok()?)))
        };
        threads.flatten().filter_map(time).collect()
    }

    pub fn cpu_since(&self, before: &HashMap<OsString, Duration>) -> Duration {
        let earlier = |thread| before.get(thread).copied().unwrap_or_default();
        self.cpu().iter().map(|(thread, time)| *time - earlier(thread)).sum()
    }
}
