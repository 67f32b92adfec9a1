//! Finds the separator and the header row, below any title.

use std::cmp::Reverse;
use std::ops::Range;

use super::records::Records;
use super::stacked;

const SAMPLE_RECORDS: usize = 50;
const SAMPLE_BYTES: usize = 4 << 20;
/// Where several fit equally, the rarer in prose and numbers is the likelier.
pub(super) const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

pub(super) struct Header {
    pub separator: u8,
    pub names: Vec<String>,
    /// The rows above it that were not blank.
    pub skipped: usize,
    /// Its fields, with any empty ones after the names.
    pub width: usize,
    /// The offsets of its last row and of what follows it.
    pub start: usize,
    pub end: usize,
    /// The rows that it takes, if it is that of a survey.
    pub survey_rows: usize,
    /// Whether it is one of two rows, with names over groups of columns.
    pub is_grouped: bool,
}

pub(super) struct Row {
    /// Without any empty ones at the end.
    pub fields: Vec<String>,
    width: usize,
    start: usize,
    end: usize,
}

impl Row {
    pub fn cell(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", String::as_str)
    }
}

/// How well a sample fits one separator. The first field counts the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    expected_names: usize,
    /// The rows of the commonest width, if that is more than one field.
    regular_rows: usize,
    /// A lone column is taken for CSV.
    is_one_csv_column: bool,
}

/// How much a row looks like the header. The first field counts the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    expected_names: usize,
    spans_table: bool,
}

/// `expected` holds names that the header is likely to have, in lower case.
pub(super) fn find(text: &str, separators: &[u8], expected: &[String]) -> Option<Header> {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let readings =
        separators.iter().rev().filter_map(|&separator| read_as(sample, separator, expected));
    readings.max_by_key(|(fit, _)| *fit).map(|(_, header)| header)
}

/// The header under one separator, and how well the sample fits that reading.
fn read_as(sample: &[u8], separator: u8, expected: &[String]) -> Option<(Fit, Header)> {
    let rows = first_rows(sample, separator);
    let (regular_rows, width) = commonest(&rows, |row| row.width)?;
    let (_, filled) = commonest(&rows, |row| row.fields.len())?;
    let block = block(&rows);
    let merit = |row: &Row| {
        let named = row.fields.iter().filter(|name| !name.is_empty()).count();
        let expected_names =
            row.fields.iter().filter(|name| expected.contains(&name.to_lowercase())).count();
        let spans_rows = row.fields.len() >= filled
            && 2 * named >= row.fields.len()
            && named >= width.min(2).min(filled);
        let spans_block = block.len() > 1 && block.clone().all(|at| !row.cell(at).is_empty());
        let spans_table = spans_rows || spans_block;
        (spans_table || expected_names > 1).then_some(Merit { expected_names, spans_table })
    };
    let (best, merit) =
        rows.iter().map(merit).enumerate().max_by_key(|&(index, merit)| (merit, Reverse(index)))?;
    let fit = Fit {
        expected_names: merit?.expected_names,
        regular_rows: if width > 1 { regular_rows } else { 0 },
        is_one_csv_column: width == 1 && separator == b',',
    };
    Some((fit, header_at(&rows, best, separator)))
}

/// The columns that most rows fill, if an empty column sets them apart from a margin or from notes.
fn block(rows: &[Row]) -> Range<usize> {
    let filled = |at: usize| rows.iter().filter(|row| !row.cell(at).is_empty()).count();
    let width = rows.iter().map(|row| row.fields.len()).max().unwrap_or(0);
    let start = (0..width).find(|&at| 2 * filled(at) > rows.len()).unwrap_or(width);
    let end = (start..width).find(|&at| filled(at) == 0).unwrap_or(width);
    let has_margin = (0..start).any(|at| filled(at) <= 1);
    if has_margin || end < width { start..end } else { 0..0 }
}

fn first_rows(sample: &[u8], separator: u8) -> Vec<Row> {
    let mut records = Records::new(sample, separator);
    let mut rows = Vec::new();
    while rows.len() < SAMPLE_RECORDS && records.advance() {
        let field = |index| String::from_utf8_lossy(records.field(index)).trim().to_owned();
        rows.push(Row {
            fields: (0..records.filled_width()).map(field).collect(),
            width: records.width(),
            start: records.start(),
            end: records.end(),
        });
    }
    rows
}

/// How many rows have the commonest value of `measure`, and that value.
fn commonest(rows: &[Row], measure: impl Fn(&Row) -> usize) -> Option<(usize, usize)> {
    let count = |value| rows.iter().filter(|row| measure(row) == value).count();
    rows.iter().map(&measure).map(|value| (count(value), value)).max()
}

/// The header on one row, or on that and its neighbours.
fn header_at(rows: &[Row], index: usize, separator: u8) -> Header {
    let on = |first: usize, last: usize| Header {
        separator,
        names: rows[first].fields.clone(),
        skipped: first,
        width: rows[first].width,
        start: rows[last].start,
        end: rows[last].end,
        survey_rows: 0,
        is_grouped: false,
    };
    if let Some((first, last)) = stacked::of_survey(rows) {
        return Header { survey_rows: last - first + 1, ..on(first, last) };
    }
    for upper in index.saturating_sub(1)..=index {
        if let [outer, inner, ..] = &rows[upper..]
            && let Some(names) = stacked::of_pandas(outer, inner)
        {
            return Header { names, ..on(upper, upper + 1) };
        }
    }
    Header { is_grouped: stacked::is_grouped(rows, index), ..on(index, index) }
}
