//! Points in labelled rows.

use super::axis::{self, BELOW, RIGHT, reference_name};
use super::canvas::{Anchor, Canvas, Colour, LINE, MARKER, WIDTH};
use super::label::{fitted, widest};
use super::legend::Legend;
use super::scale::{Scale, values_of};
use crate::{Axis, Mark, Point, Series};

const WIDEST_LABEL: i32 = 175;
const WIDEST_NOTE: i32 = 80;
/// The height that each series takes in a row, and the room above and below them all.
const LANE: i32 = 10;
const PADDING: i32 = 6;
const BAR: i32 = 14;
/// A plot with more rows is taller than a screen, so its ticks are labelled above it too.
const ROWS_ON_A_SCREEN: usize = 20;
const STRIPE_OPACITY: f64 = 0.3;
const BAR_OPACITY: f64 = 0.9;

pub(super) fn draw(labels: &[String], axis: &Axis, series: &[Series]) -> Canvas {
    let legend = Legend::new(series, reference_name(axis));
    let is_tall = labels.len() > ROWS_ON_A_SCREEN;
    let lanes = lanes(series);
    let height = 2 * PADDING + LANE * lanes;
    let top = legend.height() + if is_tall { LINE } else { 0 };
    let bottom = top + labels.len() as i32 * height;

    let labels: Vec<String> = labels.iter().map(|label| fitted(label, WIDEST_LABEL)).collect();
    let left = widest(&labels) + 10;
    let notes = series.iter().flat_map(|series| &series.points).map(|point| &point.note);
    let mut scale = Scale::new(axis, &values_of(series));
    scale.pixels = (left, RIGHT - widest(notes).min(WIDEST_NOTE));

    let mut canvas = Canvas::new(bottom + BELOW);
    legend.draw(&mut canvas);
    for (row, label) in (0..).zip(&labels) {
        let y = top + row * height;
        if row % 2 == 1 {
            canvas.block((0, y), (WIDTH, y + height), Colour::Faint, STRIPE_OPACITY);
        }
        canvas.text(label, (left - 8, y + height / 2), Anchor::End);
    }
    axis::horizontal(&mut canvas, axis, &scale, top, bottom);
    if is_tall {
        axis::tick_labels(&mut canvas, &scale, top - 9);
    }
    for (index, series) in series.iter().enumerate() {
        let within_row = PADDING + LANE / 2 + LANE * (index as i32 % lanes);
        for point in &series.points {
            if (0.0..labels.len() as f64).contains(&point.x) {
                let y = top + point.x as i32 * height + within_row;
                draw_point(&mut canvas, &scale, point, y, series.mark, index);
            }
        }
    }
    canvas
}

/// Series that never share a row need no room to stand apart.
fn lanes(series: &[Series]) -> i32 {
    let mut rows: Vec<u64> =
        series.iter().flat_map(|series| &series.points).map(|point| point.x as u64).collect();
    rows.sort_unstable();
    if rows.windows(2).any(|pair| pair[0] == pair[1]) { series.len() as i32 } else { 1 }
}

fn draw_point(
    canvas: &mut Canvas,
    scale: &Scale,
    point: &Point,
    y: i32,
    mark: Mark,
    series: usize,
) {
    let (x, colour) = (scale.at(point.y), Colour::Series(series));
    let mut end = x;
    if mark == Mark::Bars {
        // The note on a negative bar must not lie on it.
        end = x.max(scale.at(0.0));
        canvas.block((scale.at(0.0), y - BAR / 2), (x, y + BAR / 2), colour, BAR_OPACITY);
    } else {
        canvas.marker((x, y), series, MARKER, 1.0);
    }
    if let Some((lower, upper)) = point.interval {
        end = scale.at(upper);
        canvas.thick_line(&[(scale.at(lower), y), (end, y)], colour);
    }
    canvas.text(&point.note, (end + 6, y), Anchor::Start);
}
