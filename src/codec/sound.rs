//! Decoding sound to one channel at a chosen rate.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ffmpeg_next::format::{Sample, sample};
use ffmpeg_next::software::resampling;
use ffmpeg_next::{ChannelLayout, decoder, frame};

use super::{Coded, Format};
use crate::media::MediaTime;

/// Room for what the resampler held back from earlier frames.
const RESAMPLER_SLACK: usize = 256;

/// Samples of one channel, from -1 to 1.
#[derive(Clone, Debug, Default)]
pub struct Sound {
    pub time: MediaTime,
    pub samples: Vec<f32>,
}

impl Sound {
    pub fn duration(&self, rate: u32) -> Duration {
        Duration::from_secs_f64(self.samples.len() as f64 / f64::from(rate))
    }
}

/// Follows changes of format, and carries on after an error.
pub struct AudioDecoder {
    rate: u32,
    open: Option<(Arc<Format>, decoder::Opened)>,
    resampler: Option<resampling::Context>,
    frame: frame::Audio,
}

impl AudioDecoder {
    pub fn new(rate: u32) -> Self {
        Self { rate, open: None, resampler: None, frame: frame::Audio::empty() }
    }

    pub fn decode(&mut self, coded: &Coded) -> Result<Sound> {
        let mut sound = Sound { time: coded.time, samples: Vec::new() };
        if coded.data.is_empty() {
            return Ok(sound);
        }
        let (format, decoder) = match &mut self.open {
            Some(open) if Arc::ptr_eq(&open.0, &coded.format) => open,
            open => open.insert((coded.format.clone(), coded.format.open_decoder()?)),
        };
        decoder
            .send_packet(&coded.to_ffmpeg())
            .with_context(|| format!("some {} sound is damaged", format.name()))?;
        while decoder.receive_frame(&mut self.frame).is_ok() {
            resample(&mut self.resampler, &mut self.frame, self.rate, &mut sound.samples)?;
        }
        Ok(sound)
    }
}

fn resample(
    resampler: &mut Option<resampling::Context>,
    frame: &mut frame::Audio,
    rate: u32,
    samples: &mut Vec<f32>,
) -> Result<()> {
    const MONO_FLOAT: Sample = Sample::F32(sample::Type::Packed);
    // WAV files often count their channels without naming them.
    let layout = ChannelLayout::default(frame.channels().into());
    frame.set_channel_layout(layout);
    let from = (frame.format(), layout, frame.rate());
    let resampler = match resampler {
        Some(kept)
            if (kept.input().format, kept.input().channel_layout, kept.input().rate) == from =>
        {
            kept
        }
        stale => {
            // Without this, stereo would come out 3 dB louder than the same sound in mono.
            let options = ffmpeg_next::Dictionary::from_iter([("rematrix_maxval", "1")]);
            let to = ChannelLayout::MONO;
            let fresh = resampling::Context::get_with(
                from.0, from.1, from.2, MONO_FLOAT, to, rate, options,
            );
            stale.insert(fresh.context("cannot resample this sound")?)
        }
    };
    let room = frame.samples() * rate as usize / frame.rate().max(1) as usize + RESAMPLER_SLACK;
    let mut mono = frame::Audio::new(MONO_FLOAT, room, ChannelLayout::MONO);
    resampler.run(frame, &mut mono).context("cannot resample this sound")?;
    // A damaged frame can decode to anything, and one NaN would spoil every filter after it.
    let sane = |sample: &f32| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
    samples.extend(mono.plane::<f32>(0).iter().map(sane));
    Ok(())
}
