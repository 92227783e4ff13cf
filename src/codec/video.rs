//! Decoding pictures.

use std::sync::Arc;

use anyhow::{Context, Result};
use ffmpeg_next::{Discard, decoder, frame};

use super::coded::rotation_of;
use super::{Coded, Format, Picture};
use crate::media::MediaTime;

/// Follows changes of format. After an error it carries on, and recovers at the next keyframe.
#[derive(Default)]
pub struct VideoDecoder {
    open: Option<(Arc<Format>, decoder::Opened)>,
    hurry: bool,
}

impl VideoDecoder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Trades quality for time: skips the loop filter, and pictures that no other refers to.
    pub fn set_hurry(&mut self, hurry: bool) {
        self.hurry = hurry;
    }

    /// The pictures that are now complete, in the order shown. With B-frames they lag the input.
    pub fn decode(&mut self, coded: &Coded) -> Result<Vec<Picture>> {
        let mut pictures = Vec::new();
        if coded.data.is_empty() {
            return Ok(pictures);
        }
        let (format, decoder) = match &mut self.open {
            Some(open) if Arc::ptr_eq(&open.0, &coded.format) => open,
            _ => {
                pictures = self.flush();
                self.open.insert((coded.format.clone(), coded.format.open_decoder()?))
            }
        };
        decoder.skip_frame(if self.hurry { Discard::NonReference } else { Discard::Default });
        decoder.skip_loop_filter(if self.hurry { Discard::All } else { Discard::Default });
        let sent = decoder.send_packet(&coded.to_ffmpeg());
        receive(decoder, format, &mut pictures);
        sent.with_context(|| format!("a {} picture is damaged or too large", format.name()))?;
        Ok(pictures)
    }

    /// The pictures still held back. Decoding goes on from the next keyframe.
    pub fn flush(&mut self) -> Vec<Picture> {
        let mut pictures = Vec::new();
        if let Some((format, decoder)) = &mut self.open {
            if decoder.send_eof().is_ok() {
                receive(decoder, format, &mut pictures);
            }
            decoder.flush();
        }
        pictures
    }
}

fn receive(decoder: &mut decoder::Opened, format: &Format, pictures: &mut Vec<Picture>) {
    loop {
        let mut frame = frame::Video::empty();
        if decoder.receive_frame(&mut frame).is_err() {
            return;
        }
        // A photo's EXIF orientation comes with the frame.
        let own = frame.side_data(frame::side_data::Type::DisplayMatrix);
        let rotation = own.map_or(format.rotation(), |matrix| rotation_of(matrix.data()));
        let time = MediaTime::from_millis(frame.timestamp().unwrap_or(0).max(0) as u64);
        pictures.push(Picture::from_frame(frame, rotation, time));
    }
}
