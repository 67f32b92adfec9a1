//! Parquet files. A column is decoded only when it is asked for.

use std::io::{self, Cursor};

use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, TimeUnit};
use polars_arrow::legacy::error::PolarsResult;
use polars_buffer::Buffer;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, PageReader, RowGroupMetadata,
    column_iter_to_arrays, infer_schema, read_metadata,
};

use super::arrays::Arrays;
use super::footer;
use crate::Error;
use crate::guard::guarded;
use crate::source::MOST_ROWS;
use crate::text::LARGEST_FILE;

/// The decoder counts a page's header against the limit on its size, at more than its bytes.
const HEADER_ROOM: usize = 1 << 20;
/// The most items that the lists of one column may hold in a group of rows.
const MOST_VALUES: usize = 2 * MOST_ROWS;

pub(super) fn read(name: &str, bytes: Vec<u8>) -> Result<Arrays, Error> {
    guarded(name, || require(footer::is_whole(&bytes), "its footer is absent or broken"))?;
    let metadata = guarded(name, || read_metadata(&mut Cursor::new(&bytes)))?;
    let fields = fields(name, &metadata)?;
    let rows = Vec::from_iter(metadata.row_groups.iter().map(RowGroupMetadata::num_rows));
    guarded(name, || {
        let all = rows.iter().fold(0usize, |all, &rows| all.saturating_add(rows));
        require(all == metadata.num_rows, "its counts of rows differ")
    })?;
    let (bytes, own) = (Buffer::from(bytes), fields.clone());
    let load =
        move |group: usize, field: usize| decoded(&bytes, &metadata.row_groups[group], &own[field]);
    Arrays::new(name, fields.iter(), rows, load)
}

/// The types that the writer noted for Arrow, or Parquet's own where those cannot be used.
fn fields(name: &str, metadata: &FileMetadata) -> Result<Vec<Field>, Error> {
    let own = || Ok::<_, io::Error>(parquet_to_arrow_schema(metadata.schema().fields()));
    let schema: ArrowSchema = match guarded(name, || infer_schema(metadata)) {
        Ok(schema) => schema,
        Err(error) => {
            let own = guarded(name, own).ok();
            own.filter(|own| own.len() == metadata.schema().fields().len()).ok_or(error)?
        }
    };
    let mut fields = Vec::from_iter(schema.iter_values().cloned());
    for field in &mut fields {
        // Parquet has no seconds, so they are stored as milliseconds.
        if field.dtype == ArrowDataType::Time32(TimeUnit::Second) {
            field.dtype = ArrowDataType::Time32(TimeUnit::Millisecond);
        }
    }
    Ok(fields)
}

fn decoded(
    bytes: &Buffer<u8>,
    group: &RowGroupMetadata,
    field: &Field,
) -> PolarsResult<Vec<Box<dyn Array>>> {
    let (mut columns, mut types) = (Vec::new(), Vec::new());
    for chunk in group.columns_under_root_iter(&field.name).into_iter().flatten() {
        let span = chunk.byte_range();
        let fits = span.start <= span.end
            && span.end <= bytes.len() as u64
            && chunk.uncompressed_size() as u64 <= LARGEST_FILE;
        require(fits, "it lies outside the file, or unpacks to more than 4 GB")?;
        let content = bytes.clone().sliced(span.start as usize..span.end as usize);
        let largest_page = content.len() + HEADER_ROOM;
        let pages =
            || PageReader::new(Cursor::new(content.clone()), chunk, Vec::new(), largest_page);
        check_counts(pages(), chunk, group.num_rows())?;
        columns.push(BasicDecompressor::new(pages(), Vec::new()));
        types.push(&chunk.descriptor().descriptor.primitive_type);
    }
    Ok(column_iter_to_arrays(columns, types, field.clone(), None)?.0)
}

/// The decoder allocates whatever the counts say, and running out of memory cannot be caught.
fn check_counts(pages: PageReader, chunk: &ColumnChunkMetadata, rows: usize) -> PolarsResult<()> {
    const PROBLEM: &str = "its counts of values differ";
    let mut left = chunk.num_values() as usize;
    let has_lists = chunk.descriptor().descriptor.max_rep_level > 0;
    require(if has_lists { left <= MOST_VALUES } else { left == rows }, PROBLEM)?;
    for page in pages {
        if let CompressedPage::Data(page) = page? {
            require(page.num_values() <= left, PROBLEM)?;
            left -= page.num_values();
        }
    }
    Ok(())
}

fn require(holds: bool, problem: &str) -> io::Result<()> {
    if holds { Ok(()) } else { Err(io::Error::other(problem)) }
}
