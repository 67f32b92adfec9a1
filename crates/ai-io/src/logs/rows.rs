//! Collects a log's rows, whose columns come to light as it is read.

use indexmap::IndexMap;
use serde_json::Value;

use super::secrets::{is_secret, scrubbed};
use crate::intern::Interner;
use crate::{Labels, progress};

/// The columns that the readers make. A metric with such a name gets another.
const OWN: [&str; 11] = [
    "task",
    "case",
    "model",
    "prompt",
    "run",
    "filter",
    "text",
    "gold",
    "confidence",
    "file",
    super::assemble::HASH,
];
/// With more columns than this, further metadata is not kept.
const MOST_METADATA: usize = 200;
/// Nor is any text that is longer than this, in bytes.
const LONGEST_METADATA: usize = 200;

#[derive(Default)]
pub(super) struct Rows {
    columns: IndexMap<String, Interner>,
    pub len: usize,
}

impl Rows {
    /// Sets a cell of the row in hand, unless it is already set.
    pub fn set(&mut self, column: &str, cell: &str) {
        let index = self
            .columns
            .get_index_of(column)
            .unwrap_or_else(|| self.columns.insert_full(column.to_owned(), Interner::default()).0);
        let cells = &mut self.columns[index];
        pad(cells, self.len);
        if cells.codes.len() == self.len {
            cells.push(cell.as_bytes());
        }
    }

    /// Sets a cell that only serves to choose or split rows, so a long one is of no use.
    pub fn set_metadata(&mut self, column: &str, value: &Value) {
        let text = match value {
            Value::Object(_) | Value::Array(_) => return,
            Value::String(text) if text.len() > LONGEST_METADATA => return,
            Value::String(text) => scrubbed(text),
            Value::Bool(holds) => holds.to_string(),
            other => super::cell(other),
        };
        let has_room = self.columns.len() < MOST_METADATA || self.columns.contains_key(column);
        if has_room && !is_secret(column) {
            self.set(column, &text);
        }
    }

    /// Sets a column `metadata.KEY` for each member of an object.
    pub fn set_all_metadata(&mut self, metadata: &Value) {
        for (key, value) in super::members(metadata) {
            self.set_metadata(&format!("metadata.{key}"), value);
        }
    }

    /// Moves on to the next row. It reports progress, so that no reader has to.
    pub fn end_row(&mut self) {
        self.len += 1;
        progress::after_sample(self.len);
    }

    /// The columns that have any value.
    pub fn finish(self) -> IndexMap<String, Labels> {
        let finish = |(name, mut cells): (String, Interner)| {
            pad(&mut cells, self.len);
            (name, Labels::merge(&[cells]))
        };
        self.columns
            .into_iter()
            .map(finish)
            .filter(|(_, cells)| cells.names().any(|name| !name.is_empty()))
            .collect()
    }
}

/// Leaves empty the rows that have not set a column.
fn pad(cells: &mut Interner, rows: usize) {
    while cells.codes.len() < rows {
        cells.push(b"");
    }
}

/// The column of a metric.
pub(super) fn metric_column(name: &str) -> String {
    if OWN.contains(&&*name.to_lowercase()) { format!("score.{name}") } else { name.to_owned() }
}
