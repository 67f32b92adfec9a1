//! Arrow arrays as a source of cells.

use ai_core::control;
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::legacy::error::PolarsResult;
use rayon::prelude::*;

use super::cells::{Leaf, feed};
use crate::column::{Batch, Builder};
use crate::guard::guarded_column;
use crate::json::chat;
use crate::progress::Tally;
use crate::source::{MOST_ROWS, Source};
use crate::{Error, FileInfo, Place, Table};

/// Gives the pieces of one field in one group of rows.
type Load = dyn Fn(usize, usize) -> PolarsResult<Vec<Box<dyn Array>>> + Send + Sync;

pub(super) struct Arrays {
    file: String,
    names: Vec<String>,
    /// For each column, its field and then its way down through any structs.
    paths: Vec<Vec<usize>>,
    /// The columns of chat messages.
    chats: Vec<usize>,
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
            chats: Vec::new(),
            rows,
            load: Box::new(load),
        };
        arrays.add_fields(&mut fields, "", &[]);
        Ok(arrays)
    }

    pub fn into_table(self, info: FileInfo) -> Result<Table, Error> {
        let note = |&column: &usize| chat::note(&self.file, &self.names[column]);
        let notes = Vec::from_iter(self.chats.iter().map(note));
        Ok(Table::new(info, self)?.with_notes(notes))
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
            if let ArrowDataType::Struct(inner) = field.dtype.to_storage() {
                self.add_fields(&mut inner.iter(), &format!("{name}."), &path);
            } else {
                if holds_messages(&field.dtype) && chat::may_be_asked(&name) {
                    self.chats.push(self.names.len());
                }
                self.names.push(name);
                self.paths.push(path);
            }
        }
    }

    fn fill(&self, group: usize, column: Option<usize>, builder: &mut Builder) -> PolarsResult<()> {
        control::checkpoint();
        let Some(column) = column else {
            builder.push(b"");
            builder.repeat(1, self.rows[group]);
            return Ok(());
        };
        let path = &self.paths[column];
        let leaf = Leaf { path: &path[1..], is_chat: self.chats.contains(&column) };
        let pieces = (self.load)(group, path[0])?;
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() != self.rows[group] {
            return Err(std::io::Error::other("its columns differ in length").into());
        }
        builder.reserve(self.rows[group]);
        for piece in pieces {
            control::checkpoint();
            feed(&*piece, leaf, &|_| true, builder)?;
        }
        Ok(())
    }
}

fn holds_messages(dtype: &ArrowDataType) -> bool {
    let item = dtype.to_storage().inner_dtype();
    let Some(ArrowDataType::Struct(members)) = item else { return false };
    let has = |key: &&str| members.iter().any(|member| member.name == *key);
    chat::FORMS.iter().any(|form| form.iter().all(has))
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
                let name = column.map_or("", |column| &self.names[column]);
                guarded_column(&self.file, name, || self.fill(group, *column, builder))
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
