//! Shaded cells.

use super::canvas::{Anchor, Canvas, Colour, LINE, WIDTH};
use super::label::{fitted, small_width_of, widest};

const TOP: i32 = 4;
const ROW: i32 = 24;
const WIDEST_CELL: i32 = 110;
const WIDEST_LABEL: i32 = 110;
/// The least room between two labels, or between a label and the cells.
const GAP: i32 = 4;
/// The palest shade that still shows a cell.
const PALEST: f64 = 0.04;
/// What the darkest adds to it, which leaves the text on it legible.
const DARKEST: f64 = 0.62;

pub(super) fn draw(
    (columns_name, columns): &(String, Vec<String>),
    (rows_name, rows): &(String, Vec<String>),
    cells: &[Vec<(f64, String)>],
) -> Canvas {
    let rows: Vec<String> = rows.iter().map(|label| fitted(label, WIDEST_LABEL)).collect();
    let columns: Vec<String> = columns.iter().map(|label| fitted(label, WIDEST_LABEL)).collect();
    let count = columns.len() as i32;
    let left = LINE + 12 + widest(&rows);
    let width = ((WIDTH - left - 2) / count.max(1)).min(WIDEST_CELL);
    let bottom = TOP + ROW * rows.len() as i32;
    let must_stand = (widest(&columns) + GAP) * count > WIDTH - WIDEST_LABEL - 2 * LINE;
    let below_labels = bottom + if must_stand { widest(&columns) } else { LINE };

    let mut canvas = Canvas::new(below_labels + 2 * LINE);
    for ((row, label), cells) in (0..).zip(&rows).zip(cells) {
        let y = TOP + ROW * row;
        canvas.text(label, (left - 6, y + ROW / 2), Anchor::End);
        for (column, (shade, text)) in (0..).zip(cells) {
            if text.is_empty() {
                continue;
            }
            let x = left + width * column;
            let opacity = PALEST + DARKEST * shade.clamp(0.0, 1.0);
            canvas.block((x, y), (x + width - 1, y + ROW - 1), Colour::Series(0), opacity);
            if small_width_of(text) <= width {
                canvas.small_text(text, (x + width / 2, y + ROW / 2));
            }
        }
    }
    for (column, label) in (0..).zip(&columns) {
        let x = left + width * column + width / 2;
        if must_stand {
            canvas.upright_text(label, (x, bottom + GAP), Anchor::End);
        } else {
            canvas.text(label, (x, bottom + 11), Anchor::Middle);
        }
    }
    let beside = (LINE / 2, bottom / 2 + TOP);
    canvas.upright_text(&fitted(rows_name, bottom + LINE), beside, Anchor::Middle);
    let below = (left + width * count / 2, below_labels + LINE + 2);
    canvas.text(&fitted(columns_name, WIDTH - left), below, Anchor::Middle);
    canvas
}
