//! Citations against a list of the sources that exist.

use ai_io::TextFile;
use ai_robust::{Citations, KnownSources};

use super::explain;
use crate::data::{Columns, Frame};
use crate::engine::Context;
use crate::{Error, Role};

pub(super) struct Cited {
    pub column: usize,
    known: KnownSources,
}

impl Cited {
    pub fn new(columns: &Columns, sources: &TextFile) -> Result<Self, Error> {
        let Some(column) = columns.single(Role::Citation)? else {
            return Err(Error::of_option("sources", columns.missing(&[Role::Citation])));
        };
        // A line is a source; if the file is a table, so is each of its cells.
        let all =
            sources.text().lines().flat_map(|line| line.split([',', ';', '\t']).chain([line]));
        let known =
            all.map(|source| source.trim().trim_matches('"')).filter(|source| !source.is_empty());
        Ok(Self { column, known: known.collect() })
    }

    pub fn check(&self, frame: &Frame, cx: &Context) -> Result<Citations, Error> {
        let (cells, mut rows, mut cited) = (frame.labels(self.column), Vec::new(), Vec::new());
        for row in 0..frame.len() {
            ai_core::control::checkpoint();
            cited.extend(self.split(cells.of_row(row)));
            rows.resize(cited.len(), row as u32);
        }
        let cluster = match cx.identity.sampled_units(frame) {
            Some(units) => units.take(&rows),
            None => frame.each_row().take(&rows),
        };
        let level = cx.spec.inference.confidence();
        let found = ai_robust::citation_accuracy(&cited, &self.known, Some(&cluster), level)
            .map_err(explain)?;
        rows.dedup();
        cx.ledger.drop_rows(frame, frame.len() - rows.len(), || {
            "nothing cited, so not in the check of citations".into()
        });
        cx.ledger.use_rows(&frame.take(&rows));
        Ok(found)
    }

    /// A cell's citations: the items of a JSON list, or the parts between semicolons.
    fn split<'a>(&self, cell: &'a str) -> Vec<&'a str> {
        let parts = match serde_json::from_str(cell) {
            Ok(items) => items,
            Err(_) if self.known.contains(cell) => vec![cell],
            Err(_) => cell.split([';', '\n']).flat_map(|part| self.split_at_commas(part)).collect(),
        };
        parts.into_iter().map(str::trim).filter(|part| !ai_io::is_missing(part)).collect()
    }

    /// Commas also stand inside a reference, so they part only DOIs and known sources.
    fn split_at_commas<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let is_whole =
            |part: &str| self.known.contains(part) || (part.contains("10.") && part.contains('/'));
        let is_a_list = !self.known.contains(text) && text.split(',').all(is_whole);
        if is_a_list { text.split(',').collect() } else { vec![text] }
    }
}
