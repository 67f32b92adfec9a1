//! Finds quotes that start a field but do not enclose it, as in files written without quoting.
//! Left alone, one of them takes all the rows up to the next into a single cell.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3, memrchr2};

use super::Fault;
use super::line::{Content, is_blank, is_line_end};

/// Fewer lines than this can look like rows by chance.
const ENOUGH_LINES: usize = 3;

const FULL_ROWS_FOR_AN_ODD_ONE: usize = 3;

/// Stray quotes do not pair up in good form this often.
const HABIT: usize = 3;

/// The rows below a header of `width` fields.
pub(super) struct Body<'a> {
    pub bytes: &'a [u8],
    pub separator: u8,
    pub width: usize,
}

/// What a quote at the start of a field turns out to be.
enum Quote {
    /// It encloses its field. Only a writer that quotes can have put one that `is_needed`.
    Encloses { end: usize, is_needed: bool },
    /// It is part of the text.
    Literal,
    /// It is closed in good form, but around lines that look like rows.
    Doubtful { end: usize, ids_run_on: bool },
    /// It runs over lines to a quote that cannot close it.
    Broken,
    /// The scan refuses it.
    Unclosed,
}

impl Body<'_> {
    /// The fields whose first quote is plainly part of their text.
    pub fn literal_fields(&self) -> Result<Vec<Range<usize>>, Fault> {
        let (mut literal, mut doubtful, mut writer_quotes) = (Vec::new(), Vec::new(), false);
        let mut from = 0;
        while let Some(open) = self.next_quote(from) {
            from = open + 1;
            if open > 0 && !self.ends_field(self.bytes[open - 1]) {
                continue;
            }
            match self.judge(open, !writer_quotes) {
                Quote::Encloses { end, is_needed } => {
                    writer_quotes |= is_needed;
                    from = end;
                }
                Quote::Literal => {
                    let rest = &self.bytes[open..];
                    from = open + memchr3(self.separator, b'\n', b'\r', rest).unwrap_or(rest.len());
                    literal.push(open..from);
                }
                Quote::Doubtful { end, ids_run_on: false } => {
                    doubtful.push(open..end);
                    from = end;
                }
                Quote::Doubtful { end, ids_run_on: true } => return Err(self.swallows(open..end)),
                Quote::Broken => {
                    let problem = "a quote opens on this line, and the next one, on a later line, \
                                   is in the middle of a value; close it, or double each quote \
                                   that is part of the text";
                    return Err((open, problem.into()));
                }
                Quote::Unclosed => break,
            }
        }
        writer_quotes |= doubtful.len() >= HABIT && literal.is_empty();
        match doubtful.first() {
            Some(span) if !writer_quotes => Err(self.swallows(span.clone())),
            _ => Ok(literal),
        }
    }

    #[inline]
    fn next_quote(&self, from: usize) -> Option<usize> {
        // Where every field is quoted, the next quote is too near to be worth a vector search.
        const NEAR: usize = 16;
        let rest = self.bytes.get(from..)?;
        let near = rest.iter().take(NEAR).position(|&byte| byte == b'"');
        near.or_else(|| memchr(b'"', rest)).map(|at| from + at)
    }

    fn ends_field(&self, byte: u8) -> bool {
        byte == self.separator || is_line_end(byte)
    }

    /// Just after the first quote past `open` that is not doubled.
    fn closing(&self, open: usize) -> Option<usize> {
        let mut at = self.next_quote(open + 1)?;
        while self.bytes.get(at + 1) == Some(&b'"') {
            at = self.next_quote(at + 2)?;
        }
        Some(at + 1)
    }

    fn judge(&self, open: usize, asks_if_needed: bool) -> Quote {
        let Some(end) = self.closing(open) else {
            // Only tabs are commonly written without quoting, and a last row may be cut short.
            let rest = open..self.bytes.len();
            let is_plain = self.separator == b'\t'
                && self.lines(rest.clone()).nth(1).is_some()
                && self.are_full_rows(rest);
            return if is_plain { Quote::Literal } else { Quote::Unclosed };
        };
        let inside = &self.bytes[open + 1..end - 1];
        let has_lines = memchr2(b'\n', b'\r', inside).is_some();
        let next = self.bytes[end..].iter().find(|&&byte| byte != b' ');
        if next.is_none_or(|&byte| self.ends_field(byte)) {
            if has_lines && let Some(ids_run_on) = self.likeness_to_rows(open..end) {
                return Quote::Doubtful { end, ids_run_on };
            }
            let is_needed =
                has_lines || asks_if_needed && memchr2(self.separator, b'"', inside).is_some();
            return Quote::Encloses { end, is_needed };
        }
        // No writer that quotes puts text right after a closing quote.
        if !has_lines && !inside.contains(&self.separator) || self.are_full_rows(open..end) {
            Quote::Literal
        } else if has_lines {
            Quote::Broken
        } else {
            Quote::Encloses { end, is_needed: false }
        }
    }

    fn line_start(&self, at: usize) -> usize {
        memrchr2(b'\n', b'\r', &self.bytes[..at]).map_or(0, |end| end + 1)
    }

    /// The whole lines that `span` touches, without the blank ones.
    fn lines(&self, span: Range<usize>) -> impl Iterator<Item = &[u8]> {
        let after = &self.bytes[span.end..];
        let end = span.end + memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let lines = self.bytes[self.line_start(span.start)..end].split(|&byte| is_line_end(byte));
        lines.filter(|line| !is_blank(line, self.separator))
    }

    fn is_full_row(&self, line: &[u8]) -> bool {
        self.width > 1 && 1 + memchr::memchr_iter(self.separator, line).count() == self.width
    }

    fn are_full_rows(&self, span: Range<usize>) -> bool {
        self.lines(span).all(|line| self.is_full_row(line))
    }

    /// A file without quoting also has the odd row with a separator too many, or too few.
    fn are_mostly_full_rows(&self, span: Range<usize>) -> bool {
        let mut lines = self.lines(span).map(|line| self.is_full_row(line));
        if lines.next() != Some(true) {
            return false;
        }
        let (full, odd): (Vec<bool>, Vec<bool>) = lines.partition(|&is_full| is_full);
        full.len() >= FULL_ROWS_FOR_AN_ODD_ONE * odd.len()
    }

    /// If the lines of a quoted span are like the row that it starts on, whether they even have
    /// ids like its own. A table that a model wrote has the width at most, and prose has spaces.
    fn likeness_to_rows(&self, span: Range<usize>) -> Option<bool> {
        if !self.are_mostly_full_rows(span.clone()) {
            return None;
        }
        let is_separator = |byte: &u8| *byte == self.separator;
        let before = &self.bytes[self.line_start(span.start)..span.start];
        let quoted = before.iter().filter(|byte| is_separator(byte)).count();
        let other_cells = |line| {
            let mut cells: Vec<&[u8]> = <[u8]>::split(line, is_separator).collect();
            cells.remove(quoted);
            cells
        };
        let rows: Vec<Vec<&[u8]>> =
            self.lines(span).filter(|line| self.is_full_row(line)).map(other_cells).collect();
        let first = rows.first()?;
        let stem =
            |id: &[u8]| Vec::from_iter(id.iter().copied().filter(|byte| !byte.is_ascii_digit()));
        let has_stem = Content::of(first[0]) == Content::Words;
        if rows.len() >= ENOUGH_LINES
            && has_stem
            && rows.iter().all(|row| stem(row[0]) == stem(first[0]))
        {
            return Some(true);
        }
        let is_alike = |row: &Vec<&[u8]>| {
            let spaced = |cell: &&[u8]| cell.starts_with(b" ");
            Content::of(row[0]) == Content::of(first[0])
                && row.iter().map(spaced).eq(first.iter().map(spaced))
        };
        let mut numeric =
            (0..first.len()).filter(|&at| Content::of(first[at]) == Content::Number).peekable();
        let numbers_go_on = match numeric.peek() {
            Some(_) => {
                numeric.any(|at| rows.iter().all(|row| Content::of(row[at]) != Content::Words))
            }
            None => self.separator == b'\t' || rows.len() >= ENOUGH_LINES,
        };
        (numbers_go_on && rows.iter().all(is_alike)).then_some(false)
    }

    fn swallows(&self, span: Range<usize>) -> Fault {
        let problem = format!(
            "a quote opens on this line and takes {} lines that look like rows into one value; if \
             they are rows, remove the quote, and if not, save the table as JSON Lines",
            self.lines(span.clone()).count()
        );
        (span.start, problem)
    }
}

/// The text with `fields`, which count from `body`, quoted as they should have been. Every row
/// stays on its line.
pub(super) fn requoted(text: &str, body: usize, fields: &[Range<usize>]) -> String {
    let (mut mended, mut done) = (String::with_capacity(text.len()), 0);
    for field in fields {
        let field = body + field.start..body + field.end;
        mended.extend([
            &text[done..field.start],
            "\"",
            &text[field.clone()].replace('"', "\"\""),
            "\"",
        ]);
        done = field.end;
    }
    mended + &text[done..]
}
