//! A sheet's cells as delimited text, so that its table is found in the same way.

use std::fmt::Write;

use calamine::{Data, Range};

use crate::progress::Tally;

/// Tab-separated text, and where each of the sheet's rows starts in it.
pub(super) fn as_text(cells: &Range<Data>) -> (String, Vec<usize>) {
    let (mut text, mut starts) =
        (String::new(), vec![0; cells.start().map_or(0, |(row, _)| row as usize)]);
    let tally = Tally::of_rows();
    for row in cells.rows() {
        starts.push(text.len());
        tally.after_row(starts.len());
        for (index, cell) in row.iter().enumerate() {
            if index > 0 {
                text.push('\t');
            }
            // Writing to a string cannot fail.
            let _ = match cell {
                Data::String(words) => write!(text, "\"{}\"", words.replace('"', "\"\"")),
                Data::DateTime(when) if when.is_datetime() => match when.to_ymd_hms_milli() {
                    (year, month, day, 0, 0, 0, _) => write!(text, "{year:04}-{month:02}-{day:02}"),
                    (year, month, day, hour, minute, second, _) => write!(
                        text,
                        "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
                    ),
                },
                other => write!(text, "{other}"),
            };
        }
        text.push('\n');
    }
    (text, starts)
}
