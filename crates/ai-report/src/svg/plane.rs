//! Points on two axes.

use super::axis::{self, BELOW, RIGHT, reference_name};
use super::canvas::{Canvas, Colour, LINE, MARKER, Pixel, WIDTH};
use super::label::{fitted, small_width_of, widest};
use super::legend::Legend;
use super::scale::{Scale, values_of};
use crate::{Axis, Mark, Point, Series};

/// The length of the vertical axis.
const HEIGHT: i32 = 239;
/// The room between the legend and the plot, which a note on the highest point takes.
const HEADROOM: i32 = 10;
const WIDEST_TICK: i32 = 120;
const WIDEST_NOTE: i32 = 110;
const NOTE_HEIGHT: i32 = 11;
/// The radius of a point with no weight, and what the greatest weight adds to it.
const LIGHTEST: i32 = 2;
const HEAVIEST: f64 = 9.0;
/// Weighted points can overlap, and bands lie over lines, so both let the rest show through.
const WEIGHTED_OPACITY: f64 = 0.6;
const BAND_OPACITY: f64 = 0.2;

struct Plane {
    canvas: Canvas,
    x: Scale,
    y: Scale,
    notes: Vec<Note>,
}

/// The room that a note has taken.
struct Note {
    centre: Pixel,
    half_width: i32,
}

pub(super) fn draw(
    x_axis: &Axis,
    y_axis: &Axis,
    series: &[Series],
    diagonal: Option<&str>,
) -> Canvas {
    let lines = [reference_name(x_axis), reference_name(y_axis), diagonal];
    let legend = Legend::new(series, lines.into_iter().flatten());
    let top = legend.height() + HEADROOM;
    let bottom = top + HEIGHT;

    let mut across: Vec<f64> =
        series.iter().flat_map(|series| &series.points).map(|point| point.x).collect();
    let mut up = values_of(series);
    // The diagonal must cross the plot, so with one the axes reach equally far.
    if diagonal.is_some() {
        across.extend(&up);
        up.clone_from(&across);
    }
    let (mut x, mut y) = (Scale::new(x_axis, &across), Scale::new(y_axis, &up));
    let left = LINE + 12 + widest(y.labels()).min(WIDEST_TICK);
    x.pixels = (left, RIGHT);
    y.pixels = (bottom, top);

    let mut canvas = Canvas::new(bottom + BELOW);
    legend.draw(&mut canvas);
    axis::vertical(&mut canvas, y_axis, &y, left);
    axis::horizontal(&mut canvas, x_axis, &x, top, bottom);
    if let Some((value, _)) = y_axis.reference {
        canvas.dashes((left, y.at(value)), (RIGHT, y.at(value)));
    }
    if diagonal.is_some() {
        let (least, most) = (x.least.max(y.least), x.most.min(y.most));
        canvas.dashes((x.at(least), y.at(least)), (x.at(most), y.at(most)));
    }
    let mut plane = Plane { canvas, x, y, notes: Vec::new() };
    for (index, series) in series.iter().enumerate() {
        plane.draw_series(series, index);
    }
    plane.canvas
}

impl Plane {
    fn at(&self, x: f64, y: f64) -> Pixel {
        (self.x.at(x), self.y.at(y))
    }

    fn draw_series(&mut self, series: &Series, index: usize) {
        let colour = Colour::Series(index);
        let (mut middles, mut lowers, mut uppers) = (Vec::new(), Vec::new(), Vec::new());
        for point in &series.points {
            middles.push(self.at(point.x, point.y));
            if let Some((lower, upper)) = point.interval {
                lowers.push(self.at(point.x, lower));
                uppers.push(self.at(point.x, upper));
            }
        }
        if series.mark == Mark::Band {
            let outline: Vec<Pixel> = lowers.into_iter().chain(uppers.into_iter().rev()).collect();
            self.canvas.polygon(&outline, colour, BAND_OPACITY);
            self.canvas.thick_line(&middles, colour);
            return;
        }
        for (lower, upper) in lowers.into_iter().zip(uppers) {
            self.canvas.line(&[lower, upper], colour);
        }
        if series.mark == Mark::Line {
            self.canvas.thick_line(&middles, colour);
        }
        for point in &series.points {
            self.draw_point(point, index);
        }
    }

    fn draw_point(&mut self, point: &Point, series: usize) {
        let (radius, opacity) = match point.weight {
            Some(weight) => {
                (LIGHTEST + (HEAVIEST * weight.clamp(0.0, 1.0).sqrt()) as i32, WEIGHTED_OPACITY)
            }
            None => (MARKER, 1.0),
        };
        let (x, y) = self.at(point.x, point.y);
        self.canvas.marker((x, y), series, radius, opacity);
        let highest = point.interval.map_or(point.y, |(_, upper)| upper);
        let above = self.y.at(highest).min(y - radius) - 8;
        self.draw_note(&point.note, (x, above));
    }

    /// A note that would cover another is left out.
    fn draw_note(&mut self, text: &str, (x, y): Pixel) {
        let text = fitted(text, WIDEST_NOTE);
        let half_width = small_width_of(&text) / 2;
        let x = x.clamp(self.x.pixels.0 + half_width, WIDTH - half_width);
        let covers = |other: &Note| {
            (other.centre.0 - x).abs() <= half_width + other.half_width
                && (other.centre.1 - y).abs() <= NOTE_HEIGHT
        };
        if half_width > 0 && !self.notes.iter().any(covers) {
            self.canvas.small_text(&text, (x, y));
            self.notes.push(Note { centre: (x, y), half_width });
        }
    }
}
