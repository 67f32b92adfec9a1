//! Text, lines and markers, in pixels.

use maud::{Markup, Render, html};

use crate::printable;

/// Narrow enough for its text to stay legible on a phone.
pub(super) const WIDTH: i32 = 440;
/// The height of a line of text.
pub(super) const LINE: i32 = 17;
/// The radius of a marker of the usual size.
pub(super) const MARKER: i32 = 4;

pub(super) type Pixel = (i32, i32);

#[derive(Clone, Copy)]
pub(super) enum Colour {
    Ink,
    Faint,
    /// That of the series with this index.
    Series(usize),
}

impl Colour {
    /// Its class in the style sheet.
    fn class(self) -> &'static str {
        const SERIES: [&str; 6] = ["s0", "s1", "s2", "s3", "s4", "s5"];
        match self {
            Self::Ink => "ink",
            Self::Faint => "faint",
            Self::Series(index) => SERIES[index % SERIES.len()],
        }
    }
}

/// The part of a text that stands at its position.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    fn attribute(self) -> Option<&'static str> {
        match self {
            Self::Start => None,
            Self::Middle => Some("middle"),
            Self::End => Some("end"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lettering {
    Plain,
    Small,
    Upright,
}

/// Elements, from the back to the front.
pub(super) struct Canvas {
    pub height: i32,
    elements: Vec<Markup>,
}

impl Render for Canvas {
    fn render(&self) -> Markup {
        html! { @for element in &self.elements { (element) } }
    }
}

impl Canvas {
    pub fn new(height: i32) -> Self {
        Self { height, elements: Vec::new() }
    }

    pub fn text(&mut self, text: &str, at: Pixel, anchor: Anchor) {
        self.write(text, at, anchor, Lettering::Plain);
    }

    pub fn small_text(&mut self, text: &str, at: Pixel) {
        self.write(text, at, Anchor::Middle, Lettering::Small);
    }

    /// Reads upwards.
    pub fn upright_text(&mut self, text: &str, at: Pixel, anchor: Anchor) {
        self.write(text, at, anchor, Lettering::Upright);
    }

    fn write(&mut self, text: &str, (x, y): Pixel, anchor: Anchor, lettering: Lettering) {
        if text.is_empty() {
            return;
        }
        let class = (lettering == Lettering::Small).then_some("small");
        let turn = (lettering == Lettering::Upright).then(|| format!("rotate(270 {x} {y})"));
        // Half a small letter's height centres the text on `y`.
        self.elements.push(html! {
            text class=[class] x=(x) y=(y) dy=".5ex" text-anchor=[anchor.attribute()] transform=[turn] {
                (printable(text))
            }
        });
    }

    pub fn line(&mut self, through: &[Pixel], colour: Colour) {
        self.elements.push(html! { polyline class=(colour.class()) points=(listed(through)) {} });
    }

    pub fn thick_line(&mut self, through: &[Pixel], colour: Colour) {
        self.elements.push(html! { polyline.thick.(colour.class()) points=(listed(through)) {} });
    }

    pub fn dashes(&mut self, from: Pixel, to: Pixel) {
        self.elements.push(html! { polyline.dashed.ink points=(listed(&[from, to])) {} });
    }

    /// A rectangle between any two opposite corners.
    pub fn block(&mut self, from: Pixel, to: Pixel, colour: Colour, opacity: f64) {
        let (x, y) = (from.0.min(to.0), from.1.min(to.1));
        let (width, height) = (from.0.abs_diff(to.0), from.1.abs_diff(to.1));
        self.elements.push(html! {
            rect class=(colour.class()) x=(x) y=(y) width=(width) height=(height)
                opacity=[unless_opaque(opacity)] {}
        });
    }

    pub fn polygon(&mut self, corners: &[Pixel], colour: Colour, opacity: f64) {
        self.elements.push(html! {
            polygon class=(colour.class()) points=(listed(corners)) opacity=[unless_opaque(opacity)] {}
        });
    }

    fn circle(&mut self, (x, y): Pixel, radius: i32, colour: Colour, opacity: f64) {
        self.elements.push(html! {
            circle class=(colour.class()) cx=(x) cy=(y) r=(radius) opacity=[unless_opaque(opacity)] {}
        });
    }

    /// Each series has a shape too, so that colour is never the only sign of it.
    pub fn marker(&mut self, (x, y): Pixel, series: usize, radius: i32, opacity: f64) {
        let colour = Colour::Series(series);
        // A pointed shape looks as large as a round one when it reaches a little further.
        let far = radius + 1;
        match series % 4 {
            0 => self.circle((x, y), radius, colour, opacity),
            1 => self.block((x - radius, y - radius), (x + radius, y + radius), colour, opacity),
            2 => {
                let triangle = [(x, y - far), (x + far, y + radius), (x - far, y + radius)];
                self.polygon(&triangle, colour, opacity);
            }
            _ => {
                let diamond = [(x, y - far), (x + far, y), (x, y + far), (x - far, y)];
                self.polygon(&diamond, colour, opacity);
            }
        }
    }
}

fn listed(pixels: &[Pixel]) -> Markup {
    html! { @for (x, y) in pixels { (x) "," (y) " " } }
}

/// To two decimals, and left out where it is the default, to keep the page small.
fn unless_opaque(opacity: f64) -> Option<f64> {
    (opacity < 1.0).then(|| (100.0 * opacity).round() / 100.0)
}
