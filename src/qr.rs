//! QR codes, for terminals and for pages.

use anyhow::{Context, Result};
use qrcode::render::svg;
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

/// Light modules are drawn, since terminals are mostly dark.
pub fn terminal(text: &str) -> Result<String> {
    Ok(code(text)?.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build())
}

/// A whole SVG file, black on white.
pub fn svg(text: &str) -> Result<String> {
    Ok(code(text)?.render::<svg::Color>().build())
}

/// A screen has no smudges to correct, and the least correction gives the smallest code.
fn code(text: &str) -> Result<QrCode> {
    QrCode::with_error_correction_level(text, EcLevel::L)
        .ok()
        .context("it is too long for a QR code")
}
