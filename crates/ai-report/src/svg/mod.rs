//! Draws a plot as SVG. The style sheet holds its colours and fonts, for a light or a dark page.

mod axis;
mod canvas;
mod grid;
mod label;
mod legend;
mod plane;
mod rows;
mod scale;

use maud::{Markup, html};

use self::canvas::WIDTH;
use crate::Plot;

/// `title` is what a screen reader says of it.
pub(crate) fn draw(plot: &Plot, title: &str) -> Markup {
    let canvas = match plot {
        Plot::Rows { labels, axis, series } => rows::draw(labels, axis, series),
        Plot::Plane { x, y, series, diagonal } => plane::draw(x, y, series, diagonal.as_deref()),
        Plot::Grid { columns, rows, cells } => grid::draw(columns, rows, cells),
    };
    let is_plane = matches!(plot, Plot::Plane { .. });
    let view = format!("0 0 {WIDTH} {}", canvas.height);
    html! {
        div.tall[canvas.height > 2 * WIDTH] {
            svg.plane[is_plane] role="img" aria-label=(title) viewBox=(view) { (canvas) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Axis, Mark, Point, Series};

    #[test]
    fn labels_stay_text_in_every_plot() {
        let label = || "</svg><b>\u{1b}".to_owned();
        let axis = || Axis::new(label()).marking(0.5, label());
        let series =
            || vec![Series::new(label(), Mark::Dots, [Point::new(0.0, 1.0).noted(label())])];
        let named = || (label(), vec![label()]);
        let plots = [
            Plot::Rows { labels: vec![label()], axis: axis(), series: series() },
            Plot::Plane { x: axis(), y: axis(), series: series(), diagonal: Some(label()) },
            Plot::Grid { columns: named(), rows: named(), cells: vec![vec![(1.0, label())]] },
        ];
        for plot in plots {
            let svg = draw(&plot, "\"><b>").0;
            assert!(svg.contains("&lt;/svg&gt;&lt;b&gt;"), "{svg}");
            assert!(!svg.contains("<b>") && !svg.contains('\u{1b}'), "{svg}");
        }
    }
}
