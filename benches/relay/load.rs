//! Publishers and players, all on one thread, so that they leave the server a core.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use barkline::gateway::rtmp;
use barkline::media::Kind;
use barkline::rtmp::Address;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{Instant, sleep, sleep_until};

use crate::clip::{self, Clip};
use crate::contender::{Contender, Running};
use crate::report::{Figures, percentile};
use crate::servers::peak_memory_kib;

/// Time for the last frames of a measurement to arrive.
const SETTLE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub clip: &'a Clip,
    pub streams: usize,
    /// Of each stream.
    pub players: usize,
    pub late_joiners: u32,
}

struct Tally {
    epoch: Instant,
    /// Pictures sent within this time since `epoch` are measured.
    window: RefCell<Range<Duration>>,
    pictures_sent: Cell<usize>,
    bytes_played: Cell<usize>,
    latencies_ms: RefCell<Vec<f64>>,
}

pub fn raise_file_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
}

impl Load<'_> {
    pub fn measure(&self, contender: Contender, length: Duration) -> Figures {
        let server = contender.start(self.streams);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        LocalSet::new().block_on(&runtime, self.run(&server, length))
    }

    async fn run(&self, server: &Running, length: Duration) -> Figures {
        let tally = Rc::new(Tally {
            epoch: Instant::now(),
            window: RefCell::default(),
            pictures_sent: Cell::default(),
            bytes_played: Cell::default(),
            latencies_ms: RefCell::default(),
        });
        // Cameras do not share a clock, so their frames and keyframes are spread out.
        for (publish_at, _) in &server.streams {
            self.publish(publish_at.clone(), tally.clone());
            sleep(clip::LENGTH / 97).await;
        }
        // MediaMTX takes players only once it knows a stream's tracks.
        sleep(clip::LENGTH + SETTLE).await;
        for (_, play_at) in &server.streams {
            for _ in 0..self.players {
                play(play_at, tally.clone()).await;
            }
        }
        sleep(clip::LENGTH + SETTLE).await;

        let (start, cpu, bytes) = (tally.epoch.elapsed(), server.cpu(), tally.bytes_played.get());
        tally.window.replace(start..start + length);
        sleep(length).await;
        let cpu = server.cpu_since(&cpu).as_secs_f64();
        let gigabytes = (tally.bytes_played.get() - bytes) as f64 / 1e9;
        sleep(SETTLE).await;

        let join =
            |index| first_keyframe(&server.streams[0].1, clip::LENGTH * index / self.late_joiners);
        let mut waits_ms = join_all((0..self.late_joiners).map(join)).await;
        let mut latencies_ms = tally.latencies_ms.take();
        Figures {
            cpu_per_gb: cpu / gigabytes,
            cpu_percent: 100.0 * cpu / length.as_secs_f64(),
            memory_mib: peak_memory_kib(server.process()) as f64 / 1024.0,
            p50_ms: percentile(&mut latencies_ms, 0.5),
            p99_ms: percentile(&mut latencies_ms, 0.99),
            frames_lost: (tally.pictures_sent.get() * self.players).abs_diff(latencies_ms.len())
                as f64,
            first_keyframe_ms: percentile(&mut waits_ms, 0.5),
        }
    }

    /// Loops the clip in real time, each packet in a write of its own.
    fn publish(&self, address: Address, tally: Rc<Tally>) {
        let (headers, frames) = (self.clip.headers.clone(), self.clip.frames.clone());
        let looped = (0..).flat_map(move |lap| {
            frames.clone().into_iter().map(move |frame| frame.at(frame.time + clip::LENGTH * lap))
        });
        let start = Instant::now();
        let paced = stream::iter(looped).then(move |mut frame| {
            let tally = tally.clone();
            async move {
                sleep_until(start + Duration::from_millis(frame.time.millis())).await;
                if frame.kind == Kind::Video {
                    // Whole microseconds, as players will read it.
                    let now = Duration::from_micros(tally.epoch.elapsed().as_micros() as u64);
                    clip::stamp(&mut frame, now);
                    let measured = tally.window.borrow().contains(&now);
                    tally.pictures_sent.update(|sent| sent + usize::from(measured));
                }
                frame
            }
        });
        spawn_local(async move {
            rtmp::push_to(&address, stream::iter(headers).chain(paced)).await.unwrap()
        });
    }
}

/// A player that is cut off just stops, and shows as lost frames.
async fn play(address: &Address, tally: Rc<Tally>) {
    let mut player = rtmp::play(address).await.unwrap();
    spawn_local(async move {
        while let Ok(Some(packet)) = player.next().await {
            tally.bytes_played.update(|bytes| bytes + packet.body.len());
            if let Some(sent) = clip::read_stamp(&packet)
                && tally.window.borrow().contains(&sent)
            {
                let latency = tally.epoch.elapsed() - sent;
                tally.latencies_ms.borrow_mut().push(latency.as_secs_f64() * 1000.0);
            }
        }
    });
}

/// Milliseconds from opening the connection to holding a keyframe.
async fn first_keyframe(address: &Address, after: Duration) -> f64 {
    sleep(after).await;
    let start = Instant::now();
    let mut player = rtmp::play(address).await.unwrap();
    while !player.next().await.unwrap().unwrap().is_keyframe() {}
    start.elapsed().as_secs_f64() * 1000.0
}
