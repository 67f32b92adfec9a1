use crate::column::Batch;
use crate::source::Source;
use crate::{Column, Error, Place};

/// Columns that a caller already holds.
pub(crate) struct Memory {
    pub file: String,
    pub names: Vec<String>,
    pub columns: Vec<Column>,
}

impl Memory {
    fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }
}

impl Source for Memory {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let mut batch = empty.clone();
        for (column, builder) in &mut batch {
            ai_core::control::checkpoint();
            match column.map(|column| &self.columns[column]) {
                Some(Column::Numbers(numbers)) => {
                    for &number in numbers {
                        builder.push_number(number);
                    }
                }
                Some(Column::Labels(labels)) => {
                    for row in 0..self.rows() {
                        builder.push(labels.of_row(row).as_bytes());
                    }
                }
                None => {
                    for _ in 0..self.rows() {
                        builder.push(b"");
                    }
                }
            }
        }
        Ok(vec![batch])
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        Place::of_row(&self.file, row, self.rows())
    }
}
