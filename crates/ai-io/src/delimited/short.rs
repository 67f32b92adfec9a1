//! Tells rows that leave out their last, empty cells from rows that are broken.

use super::header::Header;
use super::line::{Content, is_line_end};
use super::records::Records;

/// One short row is more likely a slip than a habit of the writer.
const FEWEST_SHORT_ROWS: usize = 2;
/// A lone field is more likely the rest of the line before.
const FEWEST_FIELDS: usize = 2;

/// Rows that stop early, and may.
pub(super) struct Short {
    pub rows: usize,
    /// The fewest fields that a row may have.
    pub least: usize,
    /// The offset of a last row that may have been cut off instead.
    pub cut: Option<usize>,
}

/// How many rows have each width, up to the header's.
pub(super) struct Widths {
    counts: Vec<usize>,
    /// Whether a full row ends in an empty cell, which shows that the writer keeps those.
    keeps_empty_cells: bool,
    /// The width and the offset of the last row.
    last: (usize, usize),
}

impl Widths {
    pub fn new(named: usize) -> Self {
        Self { counts: vec![0; named + 1], keeps_empty_cells: false, last: (0, 0) }
    }

    pub fn add(&mut self, records: &Records) {
        let named = self.counts.len() - 1;
        let width = records.width().min(named);
        self.counts[width] += 1;
        self.keeps_empty_cells |= width == named && records.filled_width() < named;
        self.last = (width, records.start());
    }

    pub fn short(&self, text: &[u8], header: &Header) -> Option<Short> {
        let (named, (last_width, last_start)) = (header.names.len(), self.last);
        let rows: usize = self.counts[..named].iter().sum();
        // The last row is no evidence, as it is the one that a cut would shorten.
        let before_last = |width: usize| self.counts[width] - usize::from(width == last_width);
        if rows < FEWEST_SHORT_ROWS || self.keeps_empty_cells && rows <= self.counts[named] {
            return None;
        }
        let least = (FEWEST_FIELDS..named).find(|&width| before_last(width) > 0)?;
        let usual = (least..=named).max_by_key(|&width| before_last(width))?;
        let widest = (least..=named).rfind(|&width| self.counts[width] > 0)?;
        let is_ended = text.last().is_some_and(|&byte| is_line_end(byte));
        let cut = (!is_ended && last_width < usual).then_some(header.end + last_start);
        let body = &text[header.end..];
        let is_sound = least == widest
            || cells_line_up(body, header.separator, least, widest)
                && !are_split_rows(body, header.separator, named);
        is_sound.then_some(Short { rows, least, cut })
    }
}

/// A row that lacks a cell in the middle puts words under numbers, or numbers under words.
fn cells_line_up(body: &[u8], separator: u8, least: usize, widest: usize) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Seen {
        numbers: bool,
        words: bool,
    }
    let (mut in_full, mut in_short) =
        (vec![Seen::default(); widest], vec![Seen::default(); widest]);
    let mut records = Records::new(body, separator);
    while records.advance() {
        // A narrower row is refused in any case, and should get the blame.
        if records.width() < least {
            continue;
        }
        let columns = if records.width() < widest { &mut in_short } else { &mut in_full };
        for (at, seen) in columns.iter_mut().enumerate().take(records.width()) {
            let content = Content::of(records.field(at));
            seen.numbers |= content == Content::Number;
            seen.words |= content == Content::Words;
        }
    }
    let clash = |(full, short): (&Seen, &Seen)| match (full.numbers, full.words) {
        (true, false) => short.words && !short.numbers,
        (false, true) => short.numbers && !short.words,
        _ => false,
    };
    !in_full.iter().zip(&in_short).any(clash)
}

/// Whether the short rows all pair up into full ones, as a line break in a value leaves them.
fn are_split_rows(body: &[u8], separator: u8, named: usize) -> bool {
    let mut records = Records::new(body, separator);
    while records.advance() {
        let width = records.width();
        if width < named && !(records.advance() && width + records.width() == named + 1) {
            return false;
        }
    }
    true
}
