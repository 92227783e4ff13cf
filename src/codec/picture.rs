//! A decoded picture, and scaled views of it. Every size and area is of the upright picture.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use ffmpeg_next::codec::{Context, Id};
use ffmpeg_next::format::Pixel;
use ffmpeg_next::software::scaling;
use ffmpeg_next::{Dictionary, encoder, ffi, frame};

use crate::media::{Area, MediaTime};

/// Scalers kept by each thread, since making one costs more than running it on a small picture.
const KEPT_SCALERS: usize = 8;

thread_local! {
    static SCALERS: RefCell<Vec<scaling::Context>> = const { RefCell::new(Vec::new()) };
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Picture {
    frame: Arc<frame::Video>,
    /// Degrees clockwise that set `frame` upright.
    rotation: u16,
    pub time: MediaTime,
}

impl Picture {
    pub(super) fn from_frame(frame: frame::Video, rotation: u16, time: MediaTime) -> Self {
        Self { frame: Arc::new(frame), rotation, time }
    }

    /// From rows of red, green and blue bytes.
    pub fn from_rgb(width: u32, height: u32, rgb: &[u8]) -> Self {
        let mut frame = frame::Video::new(Pixel::RGB24, width, height);
        paste(&mut frame, 0, (0, 0), rgb, width as usize * 3);
        Self::from_frame(frame, 0, MediaTime::ZERO)
    }

    /// Width and height.
    pub fn size(&self) -> (u32, u32) {
        self.turned((self.frame.width(), self.frame.height()))
    }

    /// `area`, scaled to the given size, as rows of red, green and blue bytes.
    pub fn rgb(&self, area: Area, width: u32, height: u32) -> Result<Vec<u8>> {
        let scaled = self.scale(area, Pixel::RGB24, (width, height))?;
        Ok(self.upright::<3>(&scaled, 0))
    }

    /// Like [`Self::rgb`], with an alpha byte after each pixel's blue.
    pub fn rgba(&self, area: Area, width: u32, height: u32) -> Result<Vec<u8>> {
        let scaled = self.scale(area, Pixel::RGBA, (width, height))?;
        Ok(self.upright::<4>(&scaled, 0))
    }

    /// The whole picture's brightness from 0 to 255, scaled to the given size.
    pub fn luma(&self, width: u32, height: u32) -> Result<Vec<u8>> {
        let scaled = self.scale(Area::WHOLE, Pixel::GRAY8, (width, height))?;
        Ok(self.upright::<1>(&scaled, 0))
    }

    /// An upright copy that fits within `bounds`. A picture that already fits is only cloned.
    pub fn shrunk(&self, bounds: (u32, u32)) -> Result<Self> {
        let (width, height) = self.size();
        if width <= bounds.0 && height <= bounds.1 {
            return Ok(self.clone());
        }
        Ok(Self::from_frame(self.letterboxed(Pixel::YUV420P, self.fitted(bounds))?, 0, self.time))
    }

    /// A JPEG file whose longer side is at most `max_side`. It holds no metadata.
    pub fn jpeg(&self, max_side: u32) -> Result<Vec<u8>> {
        super::init();
        let (width, height) = self.size();
        let size = self.fitted((width.min(max_side), height.min(max_side)));
        let codec = encoder::find(Id::MJPEG).context("FFmpeg has no JPEG encoder")?;
        let mut encoder = Context::new_with_codec(codec).encoder().video()?;
        encoder.set_width(size.0);
        encoder.set_height(size.1);
        encoder.set_format(Pixel::YUVJ420P);
        encoder.set_time_base(super::MILLISECONDS);
        let quality = [("qmin", "4"), ("qmax", "4"), ("threads", "1")];
        let mut encoder = encoder.open_with(Dictionary::from_iter(quality))?;
        let frame = self.letterboxed(Pixel::YUVJ420P, size)?;
        encoder.send_frame(&frame)?;
        let mut packet = ffmpeg_next::Packet::empty();
        encoder.receive_packet(&mut packet)?;
        Ok(packet.data().unwrap_or_default().to_vec())
    }

    /// The whole picture in the middle of a black frame of `size`, in a 4:2:0 `format`.
    pub(super) fn letterboxed(&self, format: Pixel, size: (u32, u32)) -> Result<frame::Video> {
        let inner = self.fitted(size);
        let scaled = self.scale(Area::WHOLE, format, inner)?;
        if inner == size && self.rotation == 0 {
            return Ok(scaled);
        }
        let mut framed = frame::Video::new(format, size.0, size.1);
        let (left, top) =
            ((size.0 - inner.0) as usize / 4 * 2, (size.1 - inner.1) as usize / 4 * 2);
        for (plane, black, shrink) in [(0, 16, 1), (1, 128, 2), (2, 128, 2)] {
            framed.data_mut(plane).fill(black);
            let rows = self.upright::<1>(&scaled, plane);
            paste(
                &mut framed,
                plane,
                (left / shrink, top / shrink),
                &rows,
                inner.0 as usize / shrink,
            );
        }
        Ok(framed)
    }

    /// The largest even size of this picture's shape within `bounds`.
    fn fitted(&self, bounds: (u32, u32)) -> (u32, u32) {
        let (width, height) = (f64::from(self.size().0), f64::from(self.size().1));
        let scale = (f64::from(bounds.0) / width).min(f64::from(bounds.1) / height);
        let even = |side: f64| ((side * scale).round() as u32 & !1).max(2);
        (even(width), even(height))
    }

    fn turned(&self, (width, height): (u32, u32)) -> (u32, u32) {
        if self.rotation % 180 == 90 { (height, width) } else { (width, height) }
    }

    /// `area` at the upright `size`, but still lying as the frame does.
    fn scale(&self, area: Area, format: Pixel, size: (u32, u32)) -> Result<frame::Video> {
        let source = self.crop(area)?;
        let (width, height) = self.turned(size);
        let from = (source.format(), source.width(), source.height());
        SCALERS.with_borrow_mut(|scalers| {
            let kept = scalers.iter().position(|scaler| {
                let (input, output) = (scaler.input(), scaler.output());
                (input.format, input.width, input.height) == from
                    && (output.format, output.width, output.height) == (format, width, height)
            });
            let mut scaler = match kept {
                Some(index) => scalers.remove(index),
                None => {
                    let flags = scaling::Flags::BILINEAR;
                    scaling::Context::get(from.0, from.1, from.2, format, width, height, flags)
                        .context("cannot scale this picture")?
                }
            };
            let mut scaled = frame::Video::empty();
            scaler.run(&source, &mut scaled)?;
            scalers.insert(0, scaler);
            scalers.truncate(KEPT_SCALERS);
            Ok(scaled)
        })
    }

    /// A view of `area` that shares the frame's pixels.
    fn crop(&self, Area { x0, y0, x1, y1 }: Area) -> Result<frame::Video> {
        let [x0, y0, x1, y1] = match self.rotation {
            90 => [y0, 1.0 - x1, y1, 1.0 - x0],
            180 => [1.0 - x1, 1.0 - y1, 1.0 - x0, 1.0 - y0],
            270 => [1.0 - y1, x0, 1.0 - y0, x1],
            _ => [x0, y0, x1, y1],
        };
        // Starts are even, so that the colour planes stay in step with the brightness.
        let margins = |low: f32, high: f32, side: u32| {
            let side = side as usize;
            let start = ((low * side as f32) as usize).min(side - 1) & !1;
            let end = ((high * side as f32).round() as usize).clamp(start + 1, side);
            (start, side - end)
        };
        let mut view = frame::Video::empty();
        // SAFETY: `view` takes a reference of its own to the pixels, and the margins leave some.
        let status = unsafe {
            let raw = view.as_mut_ptr();
            ensure!(ffi::av_frame_ref(raw, self.frame.as_ptr()) >= 0, "out of memory");
            ((*raw).crop_left, (*raw).crop_right) = margins(x0, x1, self.frame.width());
            ((*raw).crop_top, (*raw).crop_bottom) = margins(y0, y1, self.frame.height());
            ffi::av_frame_apply_cropping(raw, ffi::AV_FRAME_CROP_UNALIGNED as i32)
        };
        ensure!(status >= 0, "cannot crop this picture");
        Ok(view)
    }

    /// One plane of `N`-byte pixels, turned upright, without padding.
    fn upright<const N: usize>(&self, frame: &frame::Video, plane: usize) -> Vec<u8> {
        let (data, stride) = (frame.data(plane), frame.stride(plane));
        let (width, height) =
            (frame.plane_width(plane) as usize, frame.plane_height(plane) as usize);
        let mut out = Vec::with_capacity(width * height * N);
        let mut copy = |x: usize, y: usize, pixels: usize| {
            out.extend_from_slice(&data[y * stride + x * N..][..pixels * N]);
        };
        match self.rotation {
            90 => (0..width).for_each(|x| (0..height).rev().for_each(|y| copy(x, y, 1))),
            180 => (0..height).rev().for_each(|y| (0..width).rev().for_each(|x| copy(x, y, 1))),
            270 => (0..width).rev().for_each(|x| (0..height).for_each(|y| copy(x, y, 1))),
            _ => (0..height).for_each(|y| copy(0, y, width)),
        }
        out
    }
}

/// Copies `rows`, each `row_bytes` long, into a plane, with their corner `left` bytes in.
fn paste(
    frame: &mut frame::Video,
    plane: usize,
    (left, top): (usize, usize),
    rows: &[u8],
    row_bytes: usize,
) {
    let stride = frame.stride(plane);
    let lines = frame.data_mut(plane).chunks_mut(stride).skip(top);
    for (line, row) in lines.zip(rows.chunks(row_bytes)) {
        line[left..left + row.len()].copy_from_slice(row);
    }
}
