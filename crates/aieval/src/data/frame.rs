use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use ai_core::{Factor, joined_label};
use ai_io::{Column, Labels, Table, Want};
use rayon::prelude::*;

use super::Key;
use crate::Error;
use crate::error::quoted;

/// Some rows of the table, with the columns that a command needs. Clones share the data.
#[derive(Clone)]
pub(crate) struct Frame<'a> {
    pub table: &'a Table,
    len: usize,
    /// Each row's number in the table; `None` when all are here.
    origins: Option<Arc<[u32]>>,
    labels: BTreeMap<usize, Arc<Labels>>,
    values: BTreeMap<usize, Arc<Column>>,
}

impl<'a> Frame<'a> {
    pub fn load(
        table: &'a Table,
        labels: impl IntoIterator<Item = usize>,
        values: &[usize],
    ) -> Result<Self, Error> {
        let mut labels: Vec<usize> = labels.into_iter().collect();
        labels.sort_unstable();
        labels.dedup();
        let mut values = values.to_vec();
        values.sort_unstable();
        values.dedup();
        let wanted: Vec<Want> = labels
            .into_iter()
            .map(Want::Labels)
            .chain(values.iter().copied().map(Want::Numbers))
            .collect();
        let loaded = table.load(&wanted)?;
        let len = loaded.first().map_or(0, Column::len);
        let mut frame =
            Self { table, len, origins: None, labels: BTreeMap::new(), values: BTreeMap::new() };
        for (want, loaded) in wanted.into_iter().zip(loaded) {
            match (want, loaded) {
                (Want::Labels(column), Column::Labels(labels)) => {
                    frame.replace_labels(column, labels)
                }
                (Want::Labels(column) | Want::Numbers(column), loaded) => {
                    frame.values.insert(column, Arc::new(loaded));
                }
            }
        }
        if len == 0 {
            Err(Error::usage(format!("{table} has a header but no rows")))
        } else {
            Ok(frame)
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// A column that was loaded as labels.
    pub fn labels(&self, column: usize) -> &Labels {
        &self.labels[&column]
    }

    pub fn replace_labels(&mut self, column: usize, labels: Labels) {
        self.labels.insert(column, Arc::new(labels));
    }

    pub fn has_labels(&self, column: usize) -> bool {
        self.labels.contains_key(&column)
    }

    pub fn has_values(&self, column: usize) -> bool {
        self.values.contains_key(&column)
    }

    pub fn replace_values(&mut self, column: usize, values: Column) {
        self.values.insert(column, Arc::new(values));
    }

    /// A column that was loaded as values.
    pub fn values(&self, column: usize) -> &Arc<Column> {
        &self.values[&column]
    }

    pub fn header(&self, column: usize) -> &'a str {
        &self.table.names()[column]
    }

    /// Whether some row has nothing in a column of labels. The empty label sorts first.
    pub fn has_blanks(&self, column: usize) -> bool {
        self.labels(column).names().next() == Some("")
    }

    /// The combinations of some columns of labels. It is cheaper than [`Frame::labelled`], and its
    /// labels are not for reporting.
    pub fn factor(&self, columns: &[usize]) -> Cow<'_, Factor> {
        match columns {
            [column] => Cow::Borrowed(self.labels(*column).factor()),
            _ => Cow::Owned(Factor::cross_all(
                self.len,
                columns.iter().map(|&column| self.labels(column).factor()),
            )),
        }
    }

    /// The combinations of some columns of labels, each labelled by its parts.
    pub fn labelled(&self, columns: &[usize]) -> Cow<'_, Factor> {
        let parts: Vec<&Factor> =
            columns.iter().map(|&column| self.labels(column).factor()).collect();
        match parts[..] {
            [only] => Cow::Borrowed(only),
            _ => Cow::Owned(Factor::join(self.len, &parts)),
        }
    }

    /// A factor with a level for each row.
    pub fn each_row(&self) -> Factor {
        Factor::from_codes((0..self.len as u32).collect())
    }

    /// Whether a key has more than one value here.
    pub fn varies(&self, key: &Key) -> bool {
        key.columns.iter().any(|&column| self.labels(column).factor().levels() > 1)
    }

    /// A row's labels in some columns, joined by slashes.
    pub fn label(&self, columns: &[usize], row: usize) -> String {
        let parts: Vec<&str> =
            columns.iter().map(|&column| self.labels(column).of_row(row)).collect();
        joined_label(&parts)
    }

    /// A row's labels with their headers, for a message.
    pub fn describe(&self, columns: &[usize], row: usize) -> String {
        let part = |&column: &usize| {
            format!("{} {}", self.header(column), quoted(self.labels(column).of_row(row)))
        };
        columns.iter().map(part).collect::<Vec<_>>().join(", ")
    }

    /// A row's number in the table.
    pub fn origin(&self, row: usize) -> usize {
        self.origins.as_ref().map_or(row, |origins| origins[row] as usize)
    }

    /// An error about one row.
    pub fn fault(&self, row: usize, problem: String) -> Error {
        Error::data(self.table.place(self.origin(row)), problem)
    }

    /// Where `row` is, for a message that is mainly about `other`.
    pub fn place_beside(&self, row: usize, other: usize) -> String {
        let (place, other) =
            (self.table.place(self.origin(row)), self.table.place(self.origin(other)));
        if place.file == other.file { place.within_file() } else { place.to_string() }
    }

    /// The given rows, which must ascend.
    pub fn take(&self, rows: &[u32]) -> Self {
        if rows.len() == self.len {
            return self.clone();
        }
        Self {
            table: self.table,
            len: rows.len(),
            origins: Some(rows.iter().map(|&row| self.origin(row as usize) as u32).collect()),
            labels: self
                .labels
                .par_iter()
                .map(|(&column, labels)| (column, Arc::new(labels.take(rows))))
                .collect(),
            values: self
                .values
                .iter()
                .map(|(&column, values)| (column, Arc::new(values.take(rows))))
                .collect(),
        }
    }

    /// The numbers of the rows that pass a test.
    pub fn rows_where(&self, keep: impl Fn(usize) -> bool) -> Vec<u32> {
        (0..self.len as u32).filter(|&row| keep(row as usize)).collect()
    }
}
