//! One attempt to pull a camera from an RTMP or RTSP server.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail};
use tokio::sync::mpsc;

use super::{LinkState, Worker};
use crate::codec::{File, Packer};
use crate::gateway::ingest::{self, Source};
use crate::gateway::rtmp;
use crate::media::{Intake, Packet};
use crate::rtmp::Address;
use crate::secret::Secret;

/// When this is full the RTSP thread waits, and TCP holds the camera back.
const RTSP_QUEUE_PACKETS: usize = 16;

pub(super) async fn run(worker: &Worker) -> Result<()> {
    match worker.link.url.expose().parse::<Address>() {
        Ok(address) => publish(worker, rtmp::play(&address).await?).await,
        Err(_) => publish(worker, Rtsp::open(worker.link.url.clone())?).await,
    }
}

async fn publish(worker: &Worker, mut source: impl Source) -> Result<()> {
    // Servers accept players of idle streams, so the camera is live only once media comes.
    let first = ingest::first(&mut source).await?.context("the source has no stream")?;
    let publisher = worker.hub.publish(worker.link.stream());
    worker.set(LinkState::Live);
    publisher.send(first)?;
    ingest::run(&mut source, &publisher).await?;
    bail!("the source ended its stream")
}

/// FFmpeg's RTSP client, on a thread that ends soon after this is dropped.
struct Rtsp(mpsc::Receiver<Result<Packet>>);

impl Rtsp {
    fn open(url: Secret) -> Result<Self> {
        let (sender, receiver) = mpsc::channel(RTSP_QUEUE_PACKETS);
        std::thread::Builder::new().name("rtsp".into()).spawn(move || {
            if let Err(error) = read_rtsp(&url, &sender) {
                // This fails only if nobody is listening any more.
                let _ = sender.blocking_send(Err(error));
            }
        })?;
        Ok(Self(receiver))
    }
}

impl Source for Rtsp {
    async fn next_packet(&mut self) -> Result<Option<Packet>> {
        self.0.recv().await.transpose()
    }
}

fn read_rtsp(url: &Secret, sender: &mpsc::Sender<Result<Packet>>) -> Result<()> {
    let watched = sender.clone();
    let camera = File::open_rtsp(url.expose(), move || watched.is_closed());
    let (mut packer, mut intake) = (Packer::default(), Intake::default());
    let mut admitted = VecDeque::new();
    for coded in camera.context("cannot open the RTSP stream")? {
        for packet in packer.pack(&coded?) {
            intake.admit(packet, &mut admitted)?;
        }
        for packet in admitted.drain(..) {
            sender.blocking_send(Ok(packet)).ok().context("the pull was stopped")?;
        }
    }
    Ok(())
}
