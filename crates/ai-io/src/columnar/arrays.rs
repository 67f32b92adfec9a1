//! Arrow arrays as a source of cells.

use ai_core::control;
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::legacy::error::PolarsResult;
use rayon::prelude::*;

use super::cells::feed;
use crate::column::{Batch, Builder};
use crate::guard::guarded;
use crate::progress::Tally;
use crate::source::{MOST_ROWS, Source};
use crate::{Error, Place};

/// Gives the pieces of one field in one group of rows.
type Load = dyn Fn(usize, usize) -> PolarsResult<Vec<Box<dyn Array>>> + Send + Sync;

pub(super) struct Arrays {
    file: String,
    names: Vec<String>,
    /// For each column, its field and then its way down through any structs.
    paths: Vec<Vec<usize>>,
    /// The rows in each group.
    rows: Vec<usize>,
    load: Box<Load>,
}

impl Arrays {
    pub fn new<'a>(
        file: &str,
        mut fields: impl Iterator<Item = &'a Field>,
        rows: Vec<usize>,
        load: impl Fn(usize, usize) -> PolarsResult<Vec<Box<dyn Array>>> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        if rows.iter().fold(0usize, |all, &rows| all.saturating_add(rows)) > MOST_ROWS {
            return Err(Error::file(
                file,
                format!("there are more than {MOST_ROWS} rows; keep fewer"),
            ));
        }
        let mut arrays = Self {
            file: file.to_owned(),
            names: Vec::new(),
            paths: Vec::new(),
            rows,
            load: Box::new(load),
        };
        arrays.add_fields(&mut fields, "", &[]);
        Ok(arrays)
    }

    fn add_fields(
        &mut self,
        fields: &mut dyn Iterator<Item = &Field>,
        prefix: &str,
        above: &[usize],
    ) {
        for (index, field) in fields.enumerate() {
            let (name, path) =
                (format!("{prefix}{}", field.name.trim()), [above, &[index]].concat());
            if let ArrowDataType::Struct(inner) = &field.dtype {
                self.add_fields(&mut inner.iter(), &format!("{name}."), &path);
            } else {
                self.names.push(name);
                self.paths.push(path);
            }
        }
    }

    fn fill(&self, group: usize, column: Option<usize>, builder: &mut Builder) -> PolarsResult<()> {
        control::checkpoint();
        let Some(path) = column.map(|column| &self.paths[column]) else {
            builder.push(b"");
            builder.repeat(1, self.rows[group]);
            return Ok(());
        };
        let pieces = (self.load)(group, path[0])?;
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() != self.rows[group] {
            return Err(std::io::Error::other("its columns differ in length").into());
        }
        builder.reserve(self.rows[group]);
        for piece in pieces {
            control::checkpoint();
            feed(&*piece, &path[1..], &|_| true, builder);
        }
        Ok(())
    }
}

impl Source for Arrays {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let tally = Tally::of_rows();
        let scan_group = |group: usize| {
            let mut batch = empty.clone();
            batch.par_iter_mut().try_for_each(|(column, builder)| {
                guarded(&self.file, || self.fill(group, *column, builder))
            })?;
            tally.add(self.rows[group]);
            Ok(batch)
        };
        (0..self.rows.len()).into_par_iter().map(scan_group).collect()
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        Place::of_row(&self.file, row, self.rows.iter().sum())
    }
}
