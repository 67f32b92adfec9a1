//! CSV and its kin.

mod extent;
mod header;
mod line;
mod notes;
mod quotes;
mod records;
mod short;
mod stacked;

use std::ops::Range;

use rayon::prelude::*;

use self::extent::Extent;
use self::header::Header;
use self::records::Records;
use crate::column::Batch;
use crate::progress::Tally;
use crate::source::{Source, pieces};
use crate::{Error, Place};

pub(crate) struct Delimited {
    file: String,
    text: String,
    names: Vec<String>,
    /// Where each row starts, if the text is a sheet's.
    sheet_rows: Vec<usize>,
    header: Header,
    extent: Extent,
    first_literal_quote: Option<usize>,
    /// Whether names stand over groups of columns, on a row of their own.
    pub has_two_headers: bool,
}

/// Where a table is on its sheet, in rows and columns from 0.
pub(crate) struct Area {
    pub header: u32,
    /// The row after its last.
    pub end: u32,
    pub columns: Range<u32>,
}

/// A malformed record: its offset and what is wrong.
type Fault = (usize, String);

impl Delimited {
    pub fn new(file: &str, mut text: String, expected: &[String]) -> Result<Self, Error> {
        let header = find_header(file, &text, &header::SEPARATORS, expected)?;
        let (start, bytes) = (header.end, &text.as_bytes()[header.end..]);
        let body = quotes::Body { bytes, separator: header.separator, width: header.width };
        let literal = body.literal_fields().map_err(|(offset, problem)| {
            Error::record(Place::at_offset(file, &text, start + offset), problem)
        })?;
        if !literal.is_empty() {
            text = quotes::requoted(&text, start, &literal);
        }
        let first_literal_quote = literal.first().map(|field| start + field.start);
        let table = Self { first_literal_quote, ..Self::under(header, file, text, expected) };
        table.require_one_header()?;
        Ok(table)
    }

    pub fn of_sheet(
        file: &str,
        text: String,
        sheet_rows: Vec<usize>,
        expected: &[String],
    ) -> Result<Self, Error> {
        let header = find_header(file, &text, b"\t", expected)?;
        Ok(Self { sheet_rows, ..Self::under(header, file, text, expected) })
    }

    fn under(header: Header, file: &str, text: String, expected: &[String]) -> Self {
        let extent = Extent::find(text.as_bytes(), &header, expected);
        let named = |(index, name): (usize, &String)| {
            if name.is_empty() { format!("column {}", index + 1) } else { name.clone() }
        };
        Self {
            file: file.to_owned(),
            text,
            names: header.names[extent.columns.clone()].iter().enumerate().map(named).collect(),
            sheet_rows: Vec::new(),
            has_two_headers: header.is_grouped,
            header,
            extent,
            first_literal_quote: None,
        }
    }

    pub fn separator(&self) -> u8 {
        self.header.separator
    }

    /// The rows of title above the header.
    pub fn title_rows(&self) -> usize {
        self.header.skipped
    }

    /// `left` is the sheet's column at which the text starts.
    pub fn area(&self, left: u32) -> Area {
        let rows_before = |offset| self.sheet_rows.partition_point(|&start| start < offset) as u32;
        let columns = &self.extent.columns;
        Area {
            header: rows_before(self.header.end).saturating_sub(1),
            end: rows_before(self.text[..self.extent.end].trim_end_matches(['\t', '\n']).len()),
            columns: left + columns.start as u32..left + columns.end as u32,
        }
    }

    pub fn require_one_header(&self) -> Result<(), Error> {
        if !self.has_two_headers {
            return Ok(());
        }
        let problem = "the header takes two rows, with names over groups of columns; give each \
                       column one name on one row, or write a row for each score, with a column \
                       for the group";
        Err(Error::record(self.place_at(self.header.start), problem))
    }

    fn place_at(&self, offset: usize) -> Place {
        match self.sheet_rows.partition_point(|&start| start <= offset) {
            0 => Place::at_offset(&self.file, &self.text, offset),
            row => Place { file: self.file.clone(), line: None, record: Some(row) },
        }
    }

    fn body(&self) -> Range<usize> {
        self.header.end..self.extent.end
    }

    /// The start of the first line after `near` that follows an even number of quotes from `from`.
    fn cut_after(&self, from: usize, near: usize) -> usize {
        let bytes = &self.text.as_bytes()[..self.extent.end];
        let mut quotes = memchr::memchr_iter(b'"', &bytes[from..near]).count();
        let outside_quotes = |&at: &usize| {
            quotes += usize::from(bytes[near + at] == b'"');
            bytes[near + at] == b'\n' && quotes.is_multiple_of(2)
        };
        memchr::memchr2_iter(b'"', b'\n', &bytes[near..])
            .find(outside_quotes)
            .map_or(bytes.len(), |at| near + at + 1)
    }

    fn scan_piece(
        &self,
        piece: Range<usize>,
        mut batch: Batch,
        tally: &Tally,
    ) -> Result<Batch, Fault> {
        let bytes = &self.text.as_bytes()[piece.clone()];
        let lines = memchr::memchr_iter(b'\n', bytes).count().min(bytes.len() / self.names.len());
        for (_, builder) in &mut batch {
            builder.reserve(lines + 1);
        }
        let mut records = Records::new(bytes, self.separator());
        let Range { start: margin, end: wanted } = self.extent.columns;
        let mut rows = 0;
        while records.advance() {
            if records.width() != wanted {
                if self.extent.is_only_beside(&records) {
                    continue;
                }
                let offset = piece.start + records.start();
                if !self.extent.admits(&records, offset) {
                    return Err((offset, self.wrong_width(records.width())));
                }
                records.pad(wanted);
            }
            for (column, builder) in &mut batch {
                builder.push(column.map_or(&[], |column| records.field(margin + column)));
            }
            rows += 1;
            tally.after_row(rows);
        }
        if records.unclosed {
            let problem = "a quote opens here and never closes; close it, or double a quote that is \
                           part of the text";
            return Err((piece.start + records.start(), problem.into()));
        }
        Ok(batch)
    }

    fn wrong_width(&self, found: usize) -> String {
        let (wanted, separator) = (self.header.names.len(), char::from(self.separator()));
        let remedy = if found > wanted {
            format!("put quotes around any value that contains {separator:?}")
        } else {
            "complete the row, or remove it if it is a note or the file was cut short".into()
        };
        format!("the header has {wanted} fields and this row has {found}; {remedy}")
    }
}

fn find_header(
    file: &str,
    text: &str,
    separators: &[u8],
    expected: &[String],
) -> Result<Header, Error> {
    let problem =
        "there is no header row; the first row must name the columns, with any quotes closed";
    header::find(text, separators, expected).ok_or_else(|| Error::file(file, problem))
}

impl Source for Delimited {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let body = self.body();
        let pieces = pieces(body.clone(), |from, near| self.cut_after(from, near));
        let tally = Tally::of_rows();
        let scan = |piece| self.scan_piece(piece, empty.clone(), &tally);
        let parallel: Result<_, Fault> = pieces.into_par_iter().map(scan).collect();
        // A stray quote can put a cut inside a field, so only a fault in one pass is certain.
        parallel
            .or_else(|_| scan(body).map(|batch| vec![batch]))
            .map_err(|(offset, problem)| Error::record(self.place_at(offset), problem))
    }

    fn approximate_rows(&self) -> usize {
        const SAMPLE: usize = 16 << 10;
        let body = &self.text.as_bytes()[self.body()];
        let mut records = Records::new(&body[..body.len().min(SAMPLE)], self.separator());
        let mut rows = 0;
        while records.advance() {
            rows += 1;
        }
        rows * body.len().max(SAMPLE) / SAMPLE
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        let mut records = Records::new(&self.text.as_bytes()[self.body()], self.separator());
        let mut rows = 0;
        while records.advance() {
            if self.extent.is_only_beside(&records) {
                continue;
            }
            if rows == row {
                return Ok(self.place_at(self.header.end + records.start()));
            }
            rows += 1;
        }
        Err(rows)
    }
}
