//! Finds where the table ends: beside empty margins, before notes at its side and under it, and
//! in rows that leave out their last cells.

use std::ops::Range;

use super::header::Header;
use super::line::{Content, is_blank};
use super::records::Records;
use super::short::{Short, Widths};
use crate::progress::Tally;

/// A file that shows nothing odd in this many bytes is not read ahead any further.
const SAMPLE_BYTES: usize = 32 << 10;
/// More rows than this are no note.
const MOST_NOTE_ROWS: usize = 20;

pub(super) struct Extent {
    /// The fields of a record that belong to the table.
    pub columns: Range<usize>,
    /// The offset at which its rows end, which is that of any note under it.
    pub end: usize,
    /// The offset of the first row with cells to the right of the table.
    pub beside: Option<usize>,
    pub short: Option<Short>,
}

impl Extent {
    pub fn find(text: &[u8], header: &Header, expected: &[String]) -> Self {
        let named = header.names.len();
        let mut extent = Self { columns: 0..named, end: text.len(), beside: None, short: None };
        if is_regular(text, header) {
            return extent;
        }
        let mut usage = Usage::of(text, header);
        if let Some(end) = note_under(text, header, usage.columns(header, expected)) {
            extent.end = end;
            usage = Usage::of(&text[..end], header);
        }
        extent.columns = usage.columns(header, expected);
        extent.short = usage.widths.short(&text[..extent.end], header);
        // A comma without quotes makes one row wider than the rest, and a sheet's are all alike.
        if usage.is_padded {
            let on_header = (extent.columns.end < named).then_some(header.start);
            extent.beside = on_header.or(usage.first_beyond(extent.columns.end));
        }
        extent
    }

    /// Whether the record at `offset` is a row, though it does not end where the table does.
    pub fn admits(&self, records: &Records, offset: usize) -> bool {
        let width = records.width();
        if width < self.columns.end {
            self.short
                .as_ref()
                .is_some_and(|short| width >= short.least && short.cut != Some(offset))
        } else {
            self.beside.is_some() || records.filled_width() <= self.columns.end
        }
    }

    /// Whether a record has nothing but cells beside the table.
    pub fn is_only_beside(&self, records: &Records) -> bool {
        self.beside.is_some() && filled(records, self.columns.clone()).next().is_none()
    }
}

fn filled<'a>(records: &'a Records, columns: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
    let cells = (columns.start..columns.end.min(records.width())).map(|at| records.field(at));
    cells.filter(|cell| !cell.trim_ascii().is_empty())
}

/// Whether the start and the end of the text show a bare table, so that one pass will do.
fn is_regular(text: &[u8], header: &Header) -> bool {
    let body = &text[header.end..];
    let mut last_lines =
        body.trim_ascii_end().rsplit(|&byte| byte == b'\n').take(2 * MOST_NOTE_ROWS);
    if header.width > header.names.len()
        || header.names.iter().skip(1).any(String::is_empty)
        || last_lines.any(|line| is_blank(line, header.separator))
    {
        return false;
    }
    let mut may_have_margin = header.names.first().is_some_and(String::is_empty);
    let mut records = Records::new(body, header.separator);
    while records.end() < SAMPLE_BYTES && records.advance() {
        if records.width() < header.width {
            return false;
        }
        may_have_margin &= records.field(0).is_empty();
    }
    !may_have_margin
}

/// Which fields the rows fill.
struct Usage {
    rows: usize,
    /// For each of the header's fields, the first row that fills it.
    first_filled: Vec<Option<usize>>,
    /// For each, the number of rows in which it is the last that is filled.
    last_filled: Vec<usize>,
    is_padded: bool,
    widths: Widths,
}

impl Usage {
    fn of(text: &[u8], header: &Header) -> Self {
        let mut usage = Self {
            rows: 0,
            first_filled: vec![None; header.width],
            last_filled: vec![0; header.width],
            is_padded: true,
            widths: Widths::new(header.names.len()),
        };
        let mut records = Records::new(&text[header.end..], header.separator);
        let tally = Tally::of_rows();
        while records.advance() {
            usage.rows += 1;
            usage.is_padded &= records.width() == header.width;
            usage.widths.add(&records);
            let reach = records.filled_width().min(header.width);
            usage.last_filled[reach.saturating_sub(1)] += 1;
            for (at, first) in usage.first_filled[..reach].iter_mut().enumerate() {
                if first.is_none() && !records.field(at).trim_ascii().is_empty() {
                    *first = Some(header.end + records.start());
                }
            }
            tally.after_row(usage.rows);
        }
        usage
    }

    fn first_beyond(&self, column: usize) -> Option<usize> {
        self.first_filled[column..].iter().flatten().min().copied()
    }

    /// From the first column in use, up to an empty one with only notes beyond it.
    fn columns(&self, header: &Header, expected: &[String]) -> Range<usize> {
        let names = &header.names;
        let is_empty = |at: &usize| names[*at].is_empty() && self.first_filled[*at].is_none();
        let start = (0..names.len()).find(|at| !is_empty(at)).unwrap_or(0);
        let has_only_notes_beyond = |&gap: &usize| {
            let is_wanted = |name: &String| {
                expected.contains(&name.to_lowercase())
                    && !names[..gap].iter().any(|own| own.eq_ignore_ascii_case(name))
            };
            2 * self.last_filled[gap..].iter().sum::<usize>() < self.rows
                && !names[gap..].iter().any(is_wanted)
        };
        let gap = (start..names.len()).filter(is_empty).find(has_only_notes_beyond);
        start..gap.filter(|_| self.is_padded).unwrap_or(names.len())
    }
}

/// The offset of the last few rows, if a blank row sets them apart and none is like the table's.
fn note_under(text: &[u8], header: &Header, columns: Range<usize>) -> Option<usize> {
    let body = &text[header.end..];
    let mut records = Records::new(body, header.separator);
    let (mut note, mut note_rows) = (None, 0);
    let (mut rows, mut gaps, mut had_numbers, mut follows_gap) = (0, 0, false, false);
    let mut previous_end = header.end;
    while records.advance() {
        // From the last byte of the record before, which is the first of its line end.
        let between = &text[previous_end - 1..header.end + records.start()];
        let count = |end| memchr::memchr_iter(end, between).count();
        follows_gap |= count(b'\n') > 1 || count(b'\n') == 0 && count(b'\r') > 1;
        previous_end = header.end + records.end();
        let cells = filled(&records, columns.clone()).count();
        if cells == 0 {
            follows_gap = true;
            continue;
        }
        let has_numbers =
            filled(&records, columns.clone()).any(|cell| Content::of(cell) == Content::Number);
        let is_unlike = cells < columns.len() && (cells == 1 || had_numbers && !has_numbers);
        if is_unlike && rows > 0 && (follows_gap || note.is_some()) {
            note = note.or(Some(header.end + records.start()));
            note_rows += 1;
        } else {
            (note, note_rows, had_numbers) = (None, 0, has_numbers);
            rows += 1;
            gaps += usize::from(follows_gap);
        }
        follows_gap = false;
    }
    // Where most rows follow a blank one, it sets nothing apart.
    note.filter(|_| note_rows <= MOST_NOTE_ROWS && 2 * gaps < rows && !records.unclosed)
}
