//! The names of a plot's series and dashed lines, above it.

use super::canvas::{Anchor, Canvas, LINE, MARKER, Pixel, WIDTH};
use super::label::{fitted, width_of};
use crate::Series;

/// The room for a sample, before its name.
const KEY: i32 = 22;
const LEFT: i32 = 4;
/// The room after a name.
const GAP: i32 = 10;
/// The room above a plot that has no legend.
const WITHOUT_ENTRIES: i32 = 6;

enum Sample {
    Marker { series: usize },
    Dashes,
}

struct Entry {
    name: String,
    sample: Sample,
    at: Pixel,
}

pub(super) struct Legend {
    entries: Vec<Entry>,
    /// Where a further entry would go.
    next: Pixel,
}

impl Legend {
    pub fn new<'a>(series: &[Series], lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut legend = Self { entries: Vec::new(), next: (LEFT, LINE / 2 + 2) };
        for (index, series) in series.iter().enumerate() {
            if !series.points.is_empty() {
                legend.add(&series.name, Sample::Marker { series: index });
            }
        }
        for name in lines {
            legend.add(name, Sample::Dashes);
        }
        legend
    }

    fn add(&mut self, name: &str, sample: Sample) {
        if name.is_empty() {
            return;
        }
        let name = fitted(name, WIDTH - 2 * KEY);
        let width = KEY + width_of(&name) + GAP;
        if self.next.0 + width > WIDTH {
            self.next = (LEFT, self.next.1 + LINE);
        }
        self.entries.push(Entry { name, sample, at: self.next });
        self.next.0 += width;
    }

    pub fn height(&self) -> i32 {
        self.entries.last().map_or(WITHOUT_ENTRIES, |entry| entry.at.1 + LINE)
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        for entry in &self.entries {
            let (x, y) = entry.at;
            match entry.sample {
                Sample::Marker { series } => canvas.marker((x + KEY / 2, y), series, MARKER, 1.0),
                Sample::Dashes => canvas.dashes((x, y), (x + KEY - 5, y)),
            }
            canvas.text(&entry.name, (x + KEY, y), Anchor::Start);
        }
    }
}
