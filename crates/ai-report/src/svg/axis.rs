//! Grid lines, tick labels and the names of axes.

use super::canvas::{Anchor, Canvas, Colour, LINE, WIDTH};
use super::label::{fitted, widest, width_of};
use super::scale::Scale;
use crate::Axis;

/// Where a horizontal axis ends, with room for half of its last label.
pub(super) const RIGHT: i32 = WIDTH - 14;
/// The room below it, for its labels and its name.
pub(super) const BELOW: i32 = 3 * LINE;
/// The least room between two tick labels.
const GAP: i32 = 8;

/// The name of its dashed line, if it has one.
pub(super) fn reference_name(axis: &Axis) -> Option<&str> {
    axis.reference.as_ref().map(|(_, name)| name.as_str())
}

/// The grid lines from `top` to `bottom`, and the labels below.
pub(super) fn horizontal(canvas: &mut Canvas, axis: &Axis, scale: &Scale, top: i32, bottom: i32) {
    let (left, right) = scale.pixels;
    for tick in scale.ticks.iter().step_by(stride(scale)) {
        let x = scale.at(tick.value);
        canvas.line(&[(x, top), (x, bottom)], Colour::Faint);
    }
    tick_labels(canvas, scale, bottom + 12);
    canvas.line(&[(left, bottom), (right, bottom)], Colour::Ink);
    if let Some((value, _)) = axis.reference {
        canvas.dashes((scale.at(value), top), (scale.at(value), bottom));
    }
    centred(canvas, &fitted(&axis.label, WIDTH - GAP), left.midpoint(right), bottom + 2 * LINE);
}

/// The labels of a horizontal axis, at the height `y`.
pub(super) fn tick_labels(canvas: &mut Canvas, scale: &Scale, y: i32) {
    for tick in scale.ticks.iter().step_by(stride(scale)) {
        centred(canvas, &tick.label, scale.at(tick.value), y);
    }
}

/// Only every so many ticks are drawn, where their labels would touch.
fn stride(scale: &Scale) -> usize {
    let needed = (widest(scale.labels()) + GAP) * scale.ticks.len().saturating_sub(1) as i32;
    1 + (needed / (scale.pixels.1 - scale.pixels.0)) as usize
}

/// Moved to the left if it would pass the edge.
fn centred(canvas: &mut Canvas, text: &str, x: i32, y: i32) {
    canvas.text(text, (x.min(WIDTH - width_of(text) / 2), y), Anchor::Middle);
}

/// The grid lines from `left` across, and the labels beside them.
pub(super) fn vertical(canvas: &mut Canvas, axis: &Axis, scale: &Scale, left: i32) {
    /// The name may reach a little past the ends of the axis.
    const LONGEST_NAME: i32 = 280;
    for tick in &scale.ticks {
        let y = scale.at(tick.value);
        canvas.line(&[(left, y), (RIGHT, y)], Colour::Faint);
        canvas.text(&tick.label, (left - 6, y), Anchor::End);
    }
    let middle = scale.pixels.0.midpoint(scale.pixels.1);
    canvas.upright_text(&fitted(&axis.label, LONGEST_NAME), (LINE / 2, middle), Anchor::Middle);
}
