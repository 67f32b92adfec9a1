//! CSV and its kin.

mod header;
mod records;

use std::ops::Range;

use rayon::prelude::*;

use self::records::Records;
use crate::column::Batch;
use crate::progress::Tally;
use crate::source::{Source, pieces};
use crate::{Error, Place};

pub(crate) struct Delimited {
    file: String,
    text: String,
    pub names: Vec<String>,
    /// Where each row starts, if the text is a sheet's.
    sheet_rows: Vec<usize>,
    pub separator: u8,
    /// The rows of title above the header.
    pub skipped: usize,
    body: usize,
}

/// A malformed record: its offset and what is wrong.
type Fault = (usize, String);

impl Delimited {
    pub fn new(file: &str, text: String, expected: &[String]) -> Result<Self, Error> {
        Self::separated(file, text, &header::SEPARATORS, expected)
    }

    pub fn of_sheet(
        file: &str,
        text: String,
        sheet_rows: Vec<usize>,
        expected: &[String],
    ) -> Result<Self, Error> {
        Ok(Self { sheet_rows, ..Self::separated(file, text, b"\t", expected)? })
    }

    fn place_at(&self, offset: usize) -> Place {
        match self.sheet_rows.partition_point(|&start| start <= offset) {
            0 => Place::at_offset(&self.file, &self.text, offset),
            row => Place { file: self.file.clone(), line: None, record: Some(row) },
        }
    }

    fn separated(
        file: &str,
        text: String,
        separators: &[u8],
        expected: &[String],
    ) -> Result<Self, Error> {
        let Some(header) = header::find(&text, separators, expected) else {
            let problem = "there is no header row; the first row must name the columns, with any quotes closed";
            return Err(Error::file(file, problem));
        };
        let named = |(index, name): (usize, String)| {
            if name.is_empty() { format!("column {}", index + 1) } else { name }
        };
        let names = header.names.into_iter().enumerate().map(named).collect();
        Ok(Self {
            file: file.to_owned(),
            text,
            names,
            sheet_rows: Vec::new(),
            separator: header.separator,
            skipped: header.skipped,
            body: header.end,
        })
    }

    /// The start of the first line after `near` that follows an even number of quotes from `from`.
    fn cut_after(&self, from: usize, near: usize) -> usize {
        let bytes = self.text.as_bytes();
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
        let mut records = Records::new(bytes, self.separator);
        let (wanted, mut rows) = (self.names.len(), 0);
        while records.advance() {
            if records.width() != wanted
                && (records.width() < wanted || records.filled_width() > wanted)
            {
                return Err((piece.start + records.start(), self.wrong_width(records.width())));
            }
            for (column, builder) in &mut batch {
                builder.push(column.map_or(&[], |column| records.field(column)));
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
        let (wanted, separator) = (self.names.len(), char::from(self.separator));
        let remedy = if found > wanted {
            format!("put quotes around any value that contains {separator:?}")
        } else {
            "complete the row, or remove it if it is a note or the file was cut short".into()
        };
        format!("the header has {wanted} fields and this row has {found}; {remedy}")
    }
}

impl Source for Delimited {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let body = self.body..self.text.len();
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
        const SAMPLE: usize = 1 << 16;
        let body = &self.text.as_bytes()[self.body..];
        let mut records = Records::new(&body[..body.len().min(SAMPLE)], self.separator);
        let mut rows = 0;
        while records.advance() {
            rows += 1;
        }
        rows * body.len().max(SAMPLE) / SAMPLE
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        let mut records = Records::new(&self.text.as_bytes()[self.body..], self.separator);
        match (0..=row).find(|_| !records.advance()) {
            Some(rows) => Err(rows),
            None => Ok(self.place_at(self.body + records.start())),
        }
    }
}
