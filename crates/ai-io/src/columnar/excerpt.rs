//! One column of an Arrow file as a stream of its own. The decoder fails on a whole file for one
//! type that it lacks, so it is shown a column at a time.

use std::io::{self, Cursor};

use polars_arrow::array::Array;
use polars_arrow::datatypes::Field;
use polars_arrow::io::ipc::format::ipc::{self, MessageHeader, MetadataVersion, Type, UnionMode};
use polars_arrow::io::ipc::read::{StreamReader, StreamState, read_stream_metadata};
use polars_arrow::legacy::error::PolarsResult;

use super::messages::{CONTINUATION, Messages, Stored, unpacked_size};
use crate::source::MOST_ROWS;

/// A value takes at least a bit, but for a few nulls, which take no room.
const VALUES_PER_BYTE: u64 = 8;
const FREE_VALUES: u64 = 1000;
const TASK: &str = "unpacking batches of rows";

/// A position among the parts of a batch, or a number of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts {
    pub nodes: usize,
    pub buffers: usize,
    /// The columns of views, each of which says how many buffers it has.
    pub views: usize,
}

impl Parts {
    /// The position after a field that starts here.
    pub fn after(mut self, field: &ipc::Field, batch: &Stored, version: MetadataVersion) -> Self {
        self.nodes += 1;
        self.buffers += match &field.type_ {
            _ if field.dictionary.is_some() => return Self { buffers: self.buffers + 2, ..self },
            Some(Type::Null(_) | Type::RunEndEncoded(_)) => 0,
            Some(Type::Struct(_) | Type::FixedSizeList(_)) => 1,
            Some(Type::Union(union)) => {
                1 + usize::from(union.mode == UnionMode::Dense)
                    + usize::from(version != MetadataVersion::V5)
            }
            Some(Type::Binary(_) | Type::Utf8(_) | Type::LargeBinary(_) | Type::LargeUtf8(_)) => 3,
            Some(Type::ListView(_) | Type::LargeListView(_)) => 3,
            Some(Type::BinaryView(_) | Type::Utf8View(_)) => {
                let counts = batch.header.variadic_buffer_counts.as_deref().unwrap_or_default();
                self.views += 1;
                2 + counts.get(self.views - 1).map_or(0, |&count| count as u32 as usize)
            }
            _ => 2,
        };
        field.children.iter().flatten().fold(self, |at, child| at.after(child, batch, version))
    }
}

/// What the decoder takes a field for.
pub(super) fn described(messages: &Messages, field: &ipc::Field) -> PolarsResult<Field> {
    let metadata = read_stream_metadata(&mut Cursor::new(opening(messages, field)))?;
    Ok(metadata.schema.iter_values().next().ok_or_else(unsound)?.clone())
}

/// The field's array in each batch of rows. `starts` says where its parts begin in each.
pub(super) fn decoded(
    messages: &Messages,
    field: &ipc::Field,
    starts: &[Parts],
) -> PolarsResult<Vec<Box<dyn Array>>> {
    let (mut stream, mut starts) = (opening(messages, field), starts.iter());
    for batch in &messages.batches {
        ai_core::control::checkpoint();
        let (start, end) = match batch.dictionary {
            Some(dictionary) if !uses(field, dictionary.id) => continue,
            Some(_) => (Parts::default(), all_of(batch)),
            None => {
                let start = *starts.next().ok_or_else(unsound)?;
                (start, start.after(field, batch, messages.version))
            }
        };
        append_batch(&mut stream, messages, batch, start, end).ok_or_else(unsound)?;
    }
    stream.extend([CONTINUATION, &[0; 4]].concat());
    let mut stream = Cursor::new(stream);
    let metadata = read_stream_metadata(&mut stream)?;
    let mut arrays = Vec::new();
    for state in StreamReader::new(stream, metadata, None) {
        arrays.extend(StreamState::unwrap(state?).into_arrays());
        ai_core::control::report(TASK, arrays.len());
    }
    Ok(arrays)
}

pub(super) fn unsound() -> io::Error {
    io::Error::other("a size in it is impossible, or past the limit of 4 GB unpacked")
}

fn uses(field: &ipc::Field, dictionary: i64) -> bool {
    field.dictionary.as_ref().is_some_and(|own| own.id == dictionary)
        || field.children.iter().flatten().any(|child| uses(child, dictionary))
}

fn all_of(batch: &Stored) -> Parts {
    Parts {
        nodes: batch.header.nodes.as_ref().map_or(0, Vec::len),
        buffers: batch.buffers.len(),
        views: batch.header.variadic_buffer_counts.as_ref().map_or(0, Vec::len),
    }
}

fn opening(messages: &Messages, field: &ipc::Field) -> Vec<u8> {
    let schema = ipc::Schema {
        endianness: messages.schema.endianness,
        fields: Some(vec![field.clone()]),
        custom_metadata: None,
        features: None,
    };
    let mut stream = Vec::new();
    append_header(&mut stream, messages.version, MessageHeader::Schema(Box::new(schema)), 0);
    stream
}

fn append_batch(
    stream: &mut Vec<u8>,
    messages: &Messages,
    batch: &Stored,
    start: Parts,
    end: Parts,
) -> Option<()> {
    let (own, is_packed) = (&batch.header, batch.header.compression.is_some());
    let (mut contents, mut buffers, mut offset, mut size) = (Vec::new(), Vec::new(), 0, 0);
    for span in batch.buffers.get(start.buffers..end.buffers)? {
        let mut content = &messages.bytes[span.clone()];
        size += unpacked_size(content, is_packed);
        // The decoder wants a size of -1 where other writers leave a buffer empty.
        if is_packed && content.is_empty() {
            content = &[0xff; size_of::<i64>()];
        }
        buffers.push(ipc::Buffer { offset, length: content.len() as i64 });
        offset += content.len() as i64;
        contents.push(content);
    }
    let nodes = own.nodes.as_ref()?.get(start.nodes..end.nodes)?;
    let most_values = (VALUES_PER_BYTE * size + FREE_VALUES).max(own.length as u64);
    let most_values = most_values.min(VALUES_PER_BYTE * MOST_ROWS as u64);
    if nodes.iter().any(|node| node.length as u64 > most_values) {
        return None;
    }
    let views = own.variadic_buffer_counts.as_deref().unwrap_or_default();
    let data = Box::new(ipc::RecordBatch {
        length: nodes.first()?.length,
        nodes: Some(nodes.to_vec()),
        buffers: Some(buffers),
        compression: own.compression.clone(),
        variadic_buffer_counts: Some(views.get(start.views..end.views)?.to_vec()),
    });
    let header = match batch.dictionary {
        Some(dictionary) => MessageHeader::DictionaryBatch(Box::new(ipc::DictionaryBatch {
            id: dictionary.id,
            data: Some(data),
            is_delta: dictionary.is_delta,
        })),
        None => MessageHeader::RecordBatch(data),
    };
    append_header(stream, messages.version, header, offset);
    for content in contents {
        stream.extend_from_slice(content);
    }
    Some(())
}

fn append_header(stream: &mut Vec<u8>, version: MetadataVersion, header: MessageHeader, body: i64) {
    let message =
        ipc::Message { version, header: Some(header), body_length: body, custom_metadata: None };
    let mut builder = ipc::planus::Builder::new();
    let bytes = builder.finish(&message, None);
    stream.extend([CONTINUATION, &(bytes.len() as u32).to_le_bytes(), bytes].concat());
}
