//! From the friend's stream to the screen. Nothing of it is kept.

use std::sync::Weak;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::NO_MEDIA;
use super::thinner::Thinner;
use crate::codec::{AudioDecoder, Coded, Unpacker, VideoDecoder};
use crate::friends::allowance::Allowance;
use crate::gateway::rtmp::{Receiver, Transport};
use crate::metrics::calls::{BYTES, FIRST_FRAME};
use crate::rtmp::Session;
use crate::screen::{self, Showing};

/// Frames that wait for the decoder. With these full, the friend's stream is not read.
const QUEUE: usize = 8;

/// Twice what a camera at 60 frames a second sends, after another server's cached seconds.
const PACKETS: Allowance = Allowance::new(3000, Duration::from_millis(4));

pub struct Inbound {
    frames: mpsc::Sender<Coded>,
}

impl Inbound {
    pub fn start(showing: Weak<Showing>, decided: Instant) -> Self {
        let (frames, queued) = mpsc::channel(QUEUE);
        std::thread::spawn(move || decode(queued, &showing, decided));
        Self { frames }
    }

    /// Returns when the stream ends.
    pub async fn show(self, mut stream: Receiver<impl Transport, impl Session>) -> Result<()> {
        let (mut unpacker, mut allowance) = (Unpacker::default(), PACKETS);
        let received = BYTES.with_label_values(&["received"]);
        while let Some(packet) =
            timeout(NO_MEDIA, stream.next()).await.context("nothing came")??
        {
            ensure!(allowance.take(Instant::now()), "it sends far faster than real time");
            received.inc_by(packet.body.len() as u64);
            if let Some(coded) = unpacker.unpack(&packet) {
                self.frames.send(coded).await.ok().context("the decoder stopped")?;
            }
        }
        Ok(())
    }
}

fn decode(mut queued: mpsc::Receiver<Coded>, showing: &Weak<Showing>, decided: Instant) {
    let (mut video, mut audio) = (VideoDecoder::new(), AudioDecoder::new(screen::RATE));
    let (mut thinner, mut waiting_since) = (Thinner::default(), Some(decided));
    while let (Some(coded), Some(showing)) = (queued.blocking_recv(), showing.upgrade()) {
        let shown = if coded.is_video() {
            video.decode(&coded).and_then(|pictures| {
                for picture in pictures.iter().filter(|picture| thinner.keeps(picture.time)) {
                    showing.picture(picture)?;
                    if let Some(decided) = waiting_since.take() {
                        FIRST_FRAME.observe(decided.elapsed().as_secs_f64());
                    }
                }
                Ok(())
            })
        } else {
            audio.decode(&coded).map(|sound| showing.sound(sound))
        };
        // The decoders recover by themselves.
        if let Err(error) = shown {
            tracing::debug!("skipped some of a friend's stream: {error:#}");
        }
    }
}
