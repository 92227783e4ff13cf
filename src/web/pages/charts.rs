//! Charts as SVG rectangles, which need no script and print well. Units are percent of the chart.

use std::fmt::Write;
use std::ops::Range;

use askama::filters::HtmlSafe;

use super::words::ACTIVITIES;
use crate::report::Spent;

/// The share of its slot that a bar fills.
const BAR_WIDTH: f64 = 0.8;
/// Keeps a few wide bars from standing far apart.
const MAX_MARGIN: f64 = 0.004;

/// Made of numbers and fixed class names alone, so it is safe in a page as it is.
#[derive(Default)]
pub struct Shapes(String);

impl HtmlSafe for Shapes {}

impl std::fmt::Display for Shapes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Shapes {
    /// `across` and `up` are fractions, from the left and from the bottom.
    pub fn rect(&mut self, class: &'static str, across: Range<f64>, up: Range<f64>) {
        if across.start < across.end && up.start < up.end {
            let [x, width, y, height] =
                [across.start, across.end - across.start, 1.0 - up.end, up.end - up.start]
                    .map(|n| n * 100.0);
            let _ = write!(
                self.0,
                r#"<rect class="{class}" x="{x:.2}%" y="{y:.2}%" width="{width:.2}%" height="{height:.2}%"/>"#
            );
        }
    }

    /// One bar across the chart, divided among the activities.
    pub fn shares(spent: &Spent) -> Self {
        let mut shapes = Self::default();
        stack(spent, spent.total())
            .for_each(|(class, across)| shapes.rect(class, across, 0.0..1.0));
        shapes
    }

    /// A bar in `slot`, as high as `spent` is against `full`.
    pub fn column(&mut self, slot: Range<f64>, spent: &Spent, full: u32) {
        stack(spent, full).for_each(|(class, up)| self.rect(class, narrow(&slot), up));
    }

    pub fn bar(&mut self, class: &'static str, slot: Range<f64>, height: f64) {
        // A sliver, so that zero differs from no figure.
        self.rect(class, narrow(&slot), 0.0..height.max(0.015));
    }
}

/// Slot `index` of `count` equal ones.
pub fn slot(index: usize, count: usize) -> Range<f64> {
    index as f64 / count as f64..(index + 1) as f64 / count as f64
}

fn narrow(slot: &Range<f64>) -> Range<f64> {
    let margin = ((slot.end - slot.start) * (1.0 - BAR_WIDTH) / 2.0).min(MAX_MARGIN);
    slot.start + margin..slot.end - margin
}

fn stack(spent: &Spent, full: u32) -> impl Iterator<Item = (&'static str, Range<f64>)> + use<> {
    let mut reached = 0.0;
    ACTIVITIES.into_iter().zip(spent.parts()).map(move |((class, _), seconds)| {
        let start = reached;
        reached += f64::from(seconds) / f64::from(full.max(1));
        (class, start..reached)
    })
}
