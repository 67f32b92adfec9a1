//! The messages of an Arrow file or stream, with their sizes checked. The decoder allocates
//! whatever they say, and running out of memory cannot be caught.

use std::ops::Range;

use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{
    FooterRef, Message, MessageHeader, MessageRef, MetadataVersion, RecordBatch, Schema,
};

use crate::text::LARGEST_FILE;

/// No codec of Arrow's packs more tightly than this.
const BEST_RATIO: u64 = 50_000;
pub(super) const CONTINUATION: &[u8] = b"\xff\xff\xff\xff";
const END: &[u8] = b"\xff\xff\xff\xff\0\0\0\0";
const FILE_MARK: &[u8] = b"ARROW1";

pub(super) struct Messages {
    pub bytes: Vec<u8>,
    pub schema: Schema,
    pub version: MetadataVersion,
    /// In the order in which they apply.
    pub batches: Vec<Stored>,
}

/// A batch of rows, or of a dictionary's values.
pub(super) struct Stored {
    pub dictionary: Option<Dictionary>,
    pub header: RecordBatch,
    /// Where each of its buffers is in the file.
    pub buffers: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Dictionary {
    pub id: i64,
    pub is_delta: bool,
}

impl Messages {
    pub fn of_file(bytes: Vec<u8>) -> Option<Self> {
        let (rest, length) = bytes.strip_suffix(FILE_MARK)?.split_last_chunk()?;
        let footer = rest.get(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?..)?;
        let footer = FooterRef::read_as_root(footer).ok()?;
        let (mut batches, mut unpacked) = (Vec::new(), 0);
        let lists = [footer.dictionaries().ok()?, Some(footer.record_batches().ok()??)];
        for block in lists.into_iter().flatten().flatten() {
            let (message, body) = message_at(&bytes, block.offset().try_into().ok()?)?;
            batches.push(Stored::new(&bytes, message, body, &mut unpacked)?);
        }
        let (schema, version) = (footer.schema().ok()??.try_into().ok()?, footer.version().ok()?);
        Some(Self { bytes, schema, version, batches })
    }

    pub fn of_stream(bytes: Vec<u8>) -> Option<Self> {
        let (first, mut body) = message_at(&bytes, 0)?;
        let Some(MessageHeader::Schema(schema)) = first.header else { return None };
        let (mut batches, mut unpacked) = (Vec::new(), 0);
        while bytes.get(body.end..)? != END {
            let message;
            (message, body) = message_at(&bytes, body.end)?;
            batches.push(Stored::new(&bytes, message, body.clone(), &mut unpacked)?);
        }
        Some(Self { bytes, schema: *schema, version: first.version, batches })
    }
}

/// A message, and where its body is.
fn message_at(bytes: &[u8], start: usize) -> Option<(Message, Range<usize>)> {
    ai_core::control::checkpoint();
    let rest = bytes.get(start..)?;
    let (length, rest) = rest.strip_prefix(CONTINUATION).unwrap_or(rest).split_first_chunk()?;
    let (message, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let message = Message::try_from(MessageRef::read_as_root(message).ok()?).ok()?;
    let body = bytes.len() - rest.len();
    let end = body + rest.get(..message.body_length.try_into().ok()?)?.len();
    Some((message, body..end))
}

impl Stored {
    fn new(bytes: &[u8], message: Message, body: Range<usize>, unpacked: &mut u64) -> Option<Self> {
        let (header, dictionary) = match message.header? {
            MessageHeader::RecordBatch(batch) => (*batch, None),
            MessageHeader::DictionaryBatch(batch) => {
                (*batch.data?, Some(Dictionary { id: batch.id, is_delta: batch.is_delta }))
            }
            _ => return None,
        };
        let mut buffers = Vec::new();
        for buffer in header.buffers.as_ref()? {
            let offset = buffer.offset.try_into().ok()?;
            let content =
                bytes[body.clone()].get(offset..)?.get(..buffer.length.try_into().ok()?)?;
            let size = unpacked_size(content, header.compression.is_some());
            if size > BEST_RATIO * content.len() as u64 {
                return None;
            }
            *unpacked += size;
            buffers.push(body.start + offset..body.start + offset + content.len());
        }
        (*unpacked <= LARGEST_FILE && header.length >= 0).then_some(Self {
            dictionary,
            header,
            buffers,
        })
    }
}

pub(super) fn unpacked_size(buffer: &[u8], is_packed: bool) -> u64 {
    // A size of -1 marks a buffer that was not worth packing.
    match buffer.first_chunk().copied().map(u64::from_le_bytes) {
        Some(declared) if is_packed && declared != u64::MAX => declared,
        _ => buffer.len() as u64,
    }
}
