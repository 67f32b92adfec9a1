//! What the plots of several analyses share.

use std::cmp::Ordering;

use ai_core::Estimate;
use ai_report::format::count;
use ai_report::{Axis, Chart, Mark, Plot, Point, Series};

/// The most rows of a plot, but for a leaderboard.
pub(crate) const MOST_ROWS: usize = 24;

/// A plot of estimates with their intervals, one a row.
pub(crate) struct Forest {
    title: String,
    caption: String,
    axis: Axis,
    /// What the rows are called that do not stand out, and those that do.
    legend: [&'static str; 2],
    limit: usize,
}

pub(crate) struct Row<'a> {
    label: String,
    estimate: &'a Estimate,
    stands_out: bool,
}

impl<'a> Row<'a> {
    pub fn new(label: impl Into<String>, estimate: &'a Estimate) -> Self {
        Self { label: label.into(), estimate, stands_out: false }
    }

    pub fn standing_out(self, stands_out: bool) -> Self {
        Self { stands_out, ..self }
    }
}

impl Forest {
    pub fn new(title: impl Into<String>, caption: impl Into<String>, axis: Axis) -> Self {
        Self {
            title: title.into(),
            caption: caption.into(),
            axis,
            legend: ["", ""],
            limit: MOST_ROWS,
        }
    }

    pub fn legend(self, ordinary: &'static str, standing_out: &'static str) -> Self {
        Self { legend: [ordinary, standing_out], ..self }
    }

    /// The legend of a plot of tests.
    pub fn of_flags(self) -> Self {
        self.legend("Within chance", "Flagged")
    }

    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    pub fn chart<'a>(self, rows: impl IntoIterator<Item = Row<'a>>) -> Chart {
        let mut rows: Vec<Row> =
            rows.into_iter().filter(|row| row.estimate.value.is_some()).collect();
        let caption = self.caption + &cut_short(self.limit, rows.len());
        rows.truncate(self.limit);
        let series = |stands_out: bool| {
            let own = (0..).zip(&rows).filter(|(_, row)| row.stands_out == stands_out);
            let points = own.map(|(index, row)| Point::of(f64::from(index), row.estimate));
            Series::new(self.legend[usize::from(stands_out)], Mark::Dots, points)
        };
        let series = vec![series(false), series(true)];
        let labels = rows.into_iter().map(|row| row.label).collect();
        Chart::new(self.title, caption, Plot::Rows { labels, axis: self.axis, series })
    }
}

/// An axis with a line at a value, if there is one.
pub(crate) fn marked(axis: Axis, value: Option<f64>, name: &str) -> Axis {
    match value {
        Some(value) => axis.marking(value, name),
        None => axis,
    }
}

pub(crate) fn cut_short(shown: usize, all: usize) -> String {
    if all > shown { format!(" Showing {shown} of {}.", count(all)) } else { String::new() }
}

/// Sorts the largest first, and undefined ones last.
pub(crate) fn descending(a: &Estimate, b: &Estimate) -> Ordering {
    b.value.unwrap_or(f64::MIN).total_cmp(&a.value.unwrap_or(f64::MIN))
}
