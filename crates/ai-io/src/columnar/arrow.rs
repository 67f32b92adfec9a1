use std::io::Cursor;

use ai_core::control;
use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{MessageHeaderRef, MessageRef};
use polars_arrow::io::ipc::read::{
    FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata,
};
use polars_arrow::legacy::error::PolarsResult;
use polars_arrow::record_batch::RecordBatchT;

use super::arrays::Arrays;
use crate::Error;
use crate::guard::guarded;
use crate::source::MOST_ROWS;
use crate::text::LARGEST_FILE;

/// No codec of Arrow's packs more tightly than this.
const BEST_RATIO: u64 = 50_000;
/// A value takes at least a bit, but for a few nulls, which take no room.
const VALUES_PER_BYTE: u64 = 8;
const FREE_VALUES: u64 = 1000;
const TASK: &str = "unpacking batches of rows";

type Batches = Vec<RecordBatchT<Box<dyn Array>>>;

pub(super) fn read(name: &str, bytes: &[u8], is_stream: bool) -> Result<Arrays, Error> {
    let (schema, batches) =
        guarded(name, || if is_stream { read_stream(bytes) } else { read_file(bytes) })?;
    let rows = batches.iter().map(RecordBatchT::len).collect();
    Arrays::new(name, schema.iter_values(), rows, move |batch, field| {
        Ok(vec![batches[batch].arrays()[field].clone()])
    })
}

fn unsound() -> std::io::Error {
    std::io::Error::other("a size in it is impossible, or past the limit of 4 GB unpacked")
}

fn read_file(bytes: &[u8]) -> PolarsResult<(ArrowSchema, Batches)> {
    let (mut file, mut unpacked) = (Cursor::new(bytes), 0);
    let metadata = read_file_metadata(&mut file)?;
    for block in metadata.blocks.iter().chain(metadata.dictionaries.iter().flatten()) {
        let (body, _) =
            check_message(bytes, block.offset as usize, &mut unpacked).ok_or_else(unsound)?;
        if body as i64 - block.offset != i64::from(block.meta_data_length) {
            return Err(unsound().into());
        }
    }
    let (schema, mut batches) = ((*metadata.schema).clone(), Vec::new());
    for batch in FileReader::new(file, metadata, None, None) {
        batches.push(batch?);
        control::report(TASK, batches.len());
    }
    Ok((schema, batches))
}

fn read_stream(bytes: &[u8]) -> PolarsResult<(ArrowSchema, Batches)> {
    const END: &[u8] = b"\xff\xff\xff\xff\0\0\0\0";
    let (mut file, mut next, mut unpacked) = (Cursor::new(bytes), 0, 0);
    while bytes.get(next..) != Some(END) {
        next = check_message(bytes, next, &mut unpacked).ok_or_else(unsound)?.1;
    }
    let metadata = read_stream_metadata(&mut file)?;
    let (schema, mut batches) = (metadata.schema.clone(), Vec::new());
    for state in StreamReader::new(file, metadata, None) {
        batches.push(StreamState::unwrap(state?));
        control::report(TASK, batches.len());
    }
    Ok((schema, batches))
}

/// Where a message's body starts and ends, if its sizes are possible. The decoder allocates whatever
/// they say, and running out of memory cannot be caught.
fn check_message(bytes: &[u8], start: usize, unpacked: &mut u64) -> Option<(usize, usize)> {
    let start = start + if bytes.get(start..)?.starts_with(b"\xff\xff\xff\xff") { 4 } else { 0 };
    let body = start + 4 + u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?) as usize;
    let message = MessageRef::read_as_root(bytes.get(start + 4..body)?).ok()?;
    let content = bytes[body..].get(..message.body_length().ok()?.try_into().ok()?)?;
    let batch = match message.header().ok()?? {
        MessageHeaderRef::RecordBatch(batch) => batch,
        MessageHeaderRef::DictionaryBatch(dictionary) => dictionary.data().ok()??,
        _ => return Some((body, body + content.len())),
    };
    let (is_packed, mut size) = (batch.compression().ok()?.is_some(), 0);
    for buffer in batch.buffers().ok()?? {
        let buffer = content
            .get(buffer.offset().try_into().ok()?..)?
            .get(..buffer.length().try_into().ok()?)?;
        // A size of -1 marks a buffer that was not worth packing.
        let declared = match buffer.first_chunk().copied().map(u64::from_le_bytes) {
            Some(declared) if is_packed && declared != u64::MAX => declared,
            _ => buffer.len() as u64,
        };
        if declared > BEST_RATIO * buffer.len() as u64 {
            return None;
        }
        size += declared;
    }
    *unpacked += size;
    let most_values =
        (VALUES_PER_BYTE * size + FREE_VALUES).min(VALUES_PER_BYTE * MOST_ROWS as u64);
    let mut lengths =
        batch.nodes().ok()??.iter().map(|node| node.length()).chain([batch.length().ok()?]);
    (*unpacked <= LARGEST_FILE && lengths.all(|length| length as u64 <= most_values))
        .then_some((body, body + content.len()))
}
