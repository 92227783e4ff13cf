//! Decodes the camera, passes it through the [`Guard`], and encodes what is let out.
//!
//! Only pixels and samples cross the guard, so nothing else in the camera's stream can leave.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::sync::{mpsc, watch};

use super::thinner::{FPS, Thinner};
use crate::codec::{
    AudioDecoder, AudioEncoder, Coded, Picture, Sound, VideoDecoder, VideoEncoder, VideoSettings,
};
use crate::friends::guard::{Guard, Piece};
use crate::media::{Area, AudioCodec, MediaTime, Packet};
use crate::metrics::calls::{BYTES, WITHHELD};
use crate::perception::{Hearing, Observation, Voice};
use crate::screen::{SIZE, Screens};
use crate::store::cameras::Camera;

/// With the sound and the framing of RTMP and QUIC, this comes to about 400 kbit/s.
const VIDEO: VideoSettings = VideoSettings {
    size: SIZE,
    fps: FPS,
    bitrate: 320_000,
    keyframe_interval: Duration::from_secs(4),
    preset: "veryfast",
};
const RATE: u32 = 32_000;
const AUDIO_BITRATE: u32 = 40_000;

/// With this many packets waiting for the link, a third of a second's worth, pictures are skipped
/// so that the sound keeps up.
const CONGESTED: usize = 16;

/// When the guard has let no picture out for this long the call ends, so that the owner learns why
/// and the friend is not left with a frozen picture.
const FROZEN: Duration = Duration::from_secs(30);

pub enum Input {
    /// With the time of its arrival.
    Frame(Coded, Instant),
    Verdict(Observation),
    Tick(Instant),
}

pub struct Transcoder {
    camera: String,
    cameras: watch::Receiver<Arc<[Camera]>>,
    screens: Screens,
    opens: MediaTime,
    barks: Arc<AtomicU32>,
    decoders: (VideoDecoder, AudioDecoder),
    thinner: Thinner,
    guard: Guard<Picture>,
    last_checked: Instant,
    encoders: (VideoEncoder, AudioEncoder),
    outputs: mpsc::Sender<Packet>,
}

impl Transcoder {
    pub fn new(
        camera: String,
        cameras: watch::Receiver<Arc<[Camera]>>,
        screens: Screens,
        opens: MediaTime,
        barks: Arc<AtomicU32>,
        outputs: mpsc::Sender<Packet>,
    ) -> Result<Self> {
        let audio = AudioEncoder::new(AudioCodec::Aac, RATE, AUDIO_BITRATE)?;
        Ok(Self {
            camera,
            cameras,
            screens,
            opens,
            barks,
            decoders: (VideoDecoder::new(), AudioDecoder::new(RATE)),
            thinner: Thinner::default(),
            guard: Guard::new(opens),
            last_checked: Instant::now(),
            encoders: (VideoEncoder::new(VIDEO)?, audio),
            outputs,
        })
    }

    /// Runs until the inputs close or the picture has frozen. What is still held is discarded.
    pub fn run(mut self, earlier: &[Coded], mut inputs: mpsc::Receiver<Input>) -> Result<()> {
        for coded in earlier.iter().filter(|coded| coded.is_video()) {
            drop(self.decoders.0.decode(coded));
        }
        while let Some(input) = inputs.blocking_recv().filter(|_| !inputs.is_closed()) {
            match input {
                // Analysis reports damage in the camera's stream, and the decoders recover.
                Input::Frame(coded, arrived) => drop(self.hold(&coded, arrived)),
                Input::Verdict(Observation::Sight(sight)) => self.guard.see(&sight),
                Input::Verdict(Observation::Hearing(hearing)) => self.hear(&hearing),
                Input::Tick(now) if now > self.last_checked + FROZEN => break,
                Input::Tick(now) => self.release(now)?,
            }
        }
        Ok(())
    }

    fn hold(&mut self, coded: &Coded, arrived: Instant) -> Result<()> {
        if !coded.is_video() {
            let sound = self.decoders.1.decode(coded)?;
            let time = sound.time..sound.time + sound.duration(RATE);
            self.guard.hold(Piece::Sound { time, samples: sound.samples }, arrived);
            return Ok(());
        }
        for picture in self.decoders.0.decode(coded)? {
            if picture.time >= self.opens && self.thinner.keeps(picture.time) {
                let (time, picture) = (picture.time, self.masked(picture.shrunk(SIZE)?)?);
                self.guard.hold(Piece::Picture { time, picture }, arrived);
            }
        }
        Ok(())
    }

    /// Analysis does not look into a masked area, so it cannot vouch for one.
    fn masked(&self, picture: Picture) -> Result<Picture> {
        let cameras = self.cameras.borrow().clone();
        let camera = cameras.iter().find(|camera| camera.name == self.camera);
        match &camera.context("the camera is gone")?.masks[..] {
            [] => Ok(picture),
            masks => black_out(&picture, masks),
        }
    }

    fn hear(&mut self, hearing: &Hearing) {
        let mut own = hearing.clone();
        let echo = self.screens.discount(&self.camera, &mut own);
        self.guard.hear(hearing, echo);
        if own.calls.voice() == Some(Voice::Bark) {
            self.barks.fetch_add(own.count.into(), Ordering::Relaxed);
        }
    }

    fn release(&mut self, now: Instant) -> Result<()> {
        // The call has its own timeline, which tells nothing of how long the camera has been on.
        let opens = self.opens;
        let in_call = |time: MediaTime| MediaTime::ZERO + time.since(opens);
        // Taken once, so that a burst from the guard is not mistaken for a slow link.
        let congested = self.outputs.max_capacity() - self.outputs.capacity() >= CONGESTED;
        while let Some(piece) = self.guard.release(now) {
            if let Piece::Picture { .. } = piece {
                self.last_checked = now;
            }
            let packets = match piece {
                Piece::Picture { .. } if congested => {
                    WITHHELD.with_label_values(&["slow-link"]).inc();
                    continue;
                }
                Piece::Picture { time, picture } => {
                    self.encoders.0.encode(&picture, in_call(time))?
                }
                Piece::Sound { time, samples } => {
                    self.encoders.1.encode(&Sound { time: in_call(time.start), samples })?
                }
            };
            for packet in packets {
                BYTES.with_label_values(&["sent"]).inc_by(packet.body.len() as u64);
                self.outputs
                    .try_send(packet)
                    .ok()
                    .context("the link is too slow even for sound")?;
            }
        }
        let withheld = self.guard.take_withheld();
        WITHHELD.with_label_values(&["silenced"]).inc_by(withheld.silenced);
        WITHHELD.with_label_values(&["unchecked"]).inc_by(withheld.unchecked);
        Ok(())
    }
}

fn black_out(picture: &Picture, masks: &[Area]) -> Result<Picture> {
    let (width, height) = picture.size();
    let mut rgb = picture.rgb(Area::WHOLE, width, height)?;
    let pixels = |low: f32, high: f32, side: u32| {
        let side = side as f32;
        (low * side).floor() as usize..(high * side).ceil().min(side) as usize
    };
    for mask in masks {
        let (columns, rows) = (pixels(mask.x0, mask.x1, width), pixels(mask.y0, mask.y1, height));
        for row in rgb.chunks_mut(3 * width as usize).take(rows.end).skip(rows.start) {
            row[3 * columns.start..3 * columns.end].fill(0);
        }
    }
    Ok(Picture::from_rgb(width, height, &rgb))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masked_area_is_black_and_the_rest_untouched() {
        let white = Picture::from_rgb(16, 16, &[255; 16 * 16 * 3]);
        let top_right = Area { x0: 0.5, y0: 0.0, x1: 1.0, y1: 0.5 };
        let luma = black_out(&white, &[top_right]).unwrap().luma(16, 16).unwrap();
        let lit = [(7, 0), (8, 0), (15, 7), (15, 8)].map(|(x, y)| luma[16 * y + x] > 128);
        assert_eq!(lit, [true, false, false, true]);
    }
}
