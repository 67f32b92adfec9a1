use std::io::Cursor;

use polars_arrow::array::Array;
use polars_arrow::legacy::error::PolarsResult;
use polars_buffer::Buffer;
use polars_parquet::read::{
    BasicDecompressor, PageReader, column_iter_to_arrays, infer_schema, read_metadata,
};

use super::arrays::Arrays;
use crate::Error;
use crate::guard::guarded;
use crate::text::LARGEST_FILE;

/// A column is decoded only when it is asked for.
pub(super) fn read(name: &str, bytes: Vec<u8>) -> Result<Arrays, Error> {
    let metadata = guarded(name, || read_metadata(&mut Cursor::new(&bytes)))?;
    let schema = guarded(name, || infer_schema(&metadata))?;
    let (rows, fields) =
        (metadata.row_groups.iter().map(|group| group.num_rows()).collect(), schema.clone());
    let bytes = Buffer::from(bytes);
    let load = move |group: usize, field: usize| -> PolarsResult<Vec<Box<dyn Array>>> {
        let group = &metadata.row_groups[group];
        let (_, field) = schema
            .get_at_index(field)
            .ok_or_else(|| std::io::Error::other("a column is absent"))?;
        let (mut pages, mut types) = (Vec::new(), Vec::new());
        for chunk in group.columns_under_root_iter(&field.name).into_iter().flatten() {
            let span = chunk.byte_range();
            if span.start > span.end
                || span.end > bytes.len() as u64
                || chunk.uncompressed_size() as u64 > LARGEST_FILE
            {
                return Err(std::io::Error::other(
                    "a column lies outside the file, or unpacks to more than 4 GB",
                )
                .into());
            }
            let content = Cursor::new(bytes.clone().sliced(span.start as usize..span.end as usize));
            pages.push(BasicDecompressor::new(
                PageReader::new(content, chunk, Vec::new(), LARGEST_FILE as usize),
                Vec::new(),
            ));
            types.push(&chunk.descriptor().descriptor.primitive_type);
        }
        Ok(column_iter_to_arrays(pages, types, field.clone(), None)?.0)
    };
    Arrays::new(name, fields.iter_values(), rows, load)
}
