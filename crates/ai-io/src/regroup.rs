//! A table whose rows are picked or repeated, with new columns beside them.

use std::sync::Arc;

use crate::column::Batch;
use crate::memory::Memory;
use crate::source::Source;
use crate::table::Part;
use crate::{Column, Error, Labels, Place, Table, Want};

struct Regrouped {
    /// One file, under the columns of the whole table.
    file: Table,
    /// The row of the file that each row comes from.
    rows: Vec<u32>,
    names: Vec<String>,
    /// The new cells, by column.
    added: Vec<(usize, Labels)>,
}

impl Table {
    /// A table with a row for each of `rows`, which must not descend. Each of `added` has a cell for
    /// each of them, and replaces any column of its name. Messages still name the files' own lines.
    ///
    /// ```
    /// use ai_io::{Column, Table};
    ///
    /// let table = Table::from_columns("run", [("case", Column::Numbers(vec![7.0, 8.0]))])?;
    /// let twice = table.regrouped(&[0, 0, 1], vec![("rater", ["a", "b", "a"].iter().collect())]);
    /// assert_eq!((twice.names().len(), twice.place(2).to_string()), (2, "run, row 2".into()));
    /// # Ok::<(), ai_io::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Panics if a column of `added` is shorter than `rows`.
    #[must_use]
    pub fn regrouped(&self, rows: &[u32], added: Vec<(&str, Labels)>) -> Self {
        let mut names = self.names.clone();
        let mut place = |(name, cells): (&str, Labels)| {
            let column = names
                .iter()
                .position(|known| known.eq_ignore_ascii_case(name))
                .unwrap_or(names.len());
            if column == names.len() {
                names.push(name.to_owned());
            }
            (column, cells)
        };
        let added: Vec<(usize, Labels)> = added.into_iter().map(&mut place).collect();
        let (mut parts, mut start) = (Vec::new(), 0);
        for part in &self.parts {
            let end = start + part.source.place(usize::MAX).err().unwrap_or(0) as u32;
            let own = Vec::from_iter(
                rows.partition_point(|&row| row < start) as u32
                    ..rows.partition_point(|&row| row < end) as u32,
            );
            let source = Regrouped {
                file: Self { parts: vec![part.clone()], notes: Vec::new(), ..self.clone() },
                rows: own.iter().map(|&row| rows[row as usize] - start).collect(),
                names: names.clone(),
                added: added.iter().map(|(column, cells)| (*column, cells.take(&own))).collect(),
            };
            parts.push(Part {
                source: Arc::new(source),
                columns: (0..names.len()).collect(),
                ..part.clone()
            });
            start = end;
        }
        Self { names, parts, ..self.clone() }
    }
}

impl Source for Regrouped {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let added = |column: usize| {
            self.added.iter().find(|(own, _)| *own == column).map(|(_, cells)| cells)
        };
        let wanted = empty.iter().filter_map(|(column, _)| *column);
        let kept: Vec<Want> =
            wanted.clone().filter(|&column| added(column).is_none()).map(Want::Labels).collect();
        let mut loaded = self.file.load(&kept)?.into_iter();
        // The first column gives the number of rows, whatever is wanted.
        let mut columns = vec![Column::Numbers(vec![f64::NAN; self.rows.len()])];
        let mut batch = empty.clone();
        for (column, _) in &mut batch {
            let Some(own) = *column else { continue };
            *column = Some(columns.len());
            match added(own) {
                Some(cells) => columns.push(Column::Labels(cells.clone())),
                None => columns.extend(loaded.next().map(|cells| cells.take(&self.rows))),
            }
        }
        Memory { file: String::new(), names: Vec::new(), columns }.scan(&batch)
    }

    fn approximate_rows(&self) -> usize {
        self.rows.len()
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        self.rows.get(row).map(|&row| self.file.place(row as usize)).ok_or(self.rows.len())
    }
}
