//! Finds the separator and the header row, below any title.

use std::cmp::Reverse;

use super::records::Records;
use crate::source::sub_column;

const SAMPLE_RECORDS: usize = 50;
const SAMPLE_BYTES: usize = 4 << 20;
/// Where several fit equally, the rarer in prose and numbers is the likelier.
pub(super) const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

pub(super) struct Header {
    pub separator: u8,
    pub names: Vec<String>,
    /// The rows above it that were not blank.
    pub skipped: usize,
    /// The offset of what follows it.
    pub end: usize,
}

struct Row {
    fields: Vec<String>,
    width: usize,
    end: usize,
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
    let merit = |row: &Row| {
        let named = row.fields.iter().filter(|name| !name.is_empty()).count();
        let expected_names =
            row.fields.iter().filter(|name| expected.contains(&name.to_lowercase())).count();
        let spans_table = row.fields.len() >= filled
            && 2 * named >= row.fields.len()
            && named >= width.min(2).min(filled);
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

fn first_rows(sample: &[u8], separator: u8) -> Vec<Row> {
    let mut records = Records::new(sample, separator);
    let mut rows = Vec::new();
    while rows.len() < SAMPLE_RECORDS && records.advance() {
        let field = |index| String::from_utf8_lossy(records.field(index)).trim().to_owned();
        rows.push(Row {
            fields: (0..records.filled_width()).map(field).collect(),
            width: records.width(),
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

/// The header on one row, or on that and a neighbour.
fn header_at(rows: &[Row], index: usize, separator: u8) -> Header {
    for upper in index.saturating_sub(1)..=index {
        if let [outer, inner, ..] = &rows[upper..]
            && are_one_header(outer, inner)
        {
            let name = |(outer, inner): (&String, &String)| {
                if outer.is_empty() { String::new() } else { sub_column(outer, inner) }
            };
            let names = outer.fields.iter().zip(&inner.fields).map(name).collect();
            return Header { separator, names, skipped: upper, end: inner.end };
        }
    }
    Header { separator, names: rows[index].fields.clone(), skipped: index, end: rows[index].end }
}

/// pandas writes a criterion above each of its parts, and leaves both index cells empty.
fn are_one_header(outer: &Row, inner: &Row) -> bool {
    let lacks_only_index = |row: &Row| row.fields.iter().rposition(String::is_empty) == Some(0);
    outer.fields.len() == inner.fields.len()
        && lacks_only_index(outer)
        && lacks_only_index(inner)
        && inner.fields.iter().any(|name| name.eq_ignore_ascii_case("score"))
}
