//! Parquet, Arrow and data frames, through the crates of polars.

mod arrays;
mod arrow;
mod cells;
mod excerpt;
mod footer;
mod indirect;
mod messages;
mod numbers;
mod parquet;

use crate::kind::Kind;
use crate::{Error, FileInfo, Format, Table};

pub(crate) fn read(kind: Kind, name: &str, bytes: Vec<u8>) -> Result<Table, Error> {
    let (format, arrays) = match kind {
        Kind::Parquet => (Format::Parquet, parquet::read(name, bytes)?),
        _ => (Format::Arrow, arrow::read(name, bytes, kind == Kind::ArrowStream)?),
    };
    arrays.into_table(FileInfo::new(name, format))
}

#[cfg(feature = "polars")]
impl Table {
    /// The rows of a polars `DataFrame`, which shares its memory. `name` stands for it in messages.
    ///
    /// # Errors
    ///
    /// Fails if it has more than 100,000 columns.
    pub fn from_data_frame(
        name: &str,
        frame: &polars_core::frame::DataFrame,
    ) -> Result<Self, Error> {
        let arrays = frame.rechunk_to_arrow(polars_core::prelude::CompatLevel::newest());
        let typed = frame.columns().iter().zip(&arrays);
        let fields: Vec<_> = typed
            .map(|(column, array)| {
                polars_arrow::datatypes::Field::new(
                    column.name().clone(),
                    array.dtype().clone(),
                    true,
                )
            })
            .collect();
        let load = move |_, field: usize| Ok(vec![arrays[field].clone()]);
        arrays::Arrays::new(name, fields.iter(), vec![frame.height()], load)?
            .into_table(FileInfo::new(name, Format::Memory))
    }
}
