use crate::column::{Batch, Builder};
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
            match (column.map(|column| &self.columns[column]), &mut *builder) {
                (Some(Column::Numbers(numbers)), Builder::Numbers(out))
                    if !numbers.iter().any(|number| number.is_infinite()) =>
                {
                    out.extend(numbers);
                }
                (Some(Column::Numbers(numbers)), _) => {
                    numbers.iter().for_each(|number| {
                        builder.push(
                            if number.is_nan() { String::new() } else { number.to_string() }
                                .as_bytes(),
                        )
                    });
                }
                (Some(Column::Labels(labels)), _) => {
                    (0..self.rows()).for_each(|row| builder.push(labels.of_row(row).as_bytes()))
                }
                (None, _) => (0..self.rows()).for_each(|_| builder.push(b"")),
            }
        }
        Ok(vec![batch])
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        if row < self.rows() {
            Ok(Place { file: self.file.clone(), line: None, record: Some(row + 1) })
        } else {
            Err(self.rows())
        }
    }
}
