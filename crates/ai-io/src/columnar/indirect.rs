//! List views and runs, which the decoder lacks, put together from parts that it has.

use polars_arrow::array::{Array, Utf8ViewArray};
use polars_arrow::io::ipc::format::ipc::{self, Type};
use polars_arrow::legacy::error::PolarsResult;

use super::cells::{json_writer, write_list, writer};
use super::excerpt::{self, Parts, unsound};
use super::messages::Messages;
use super::numbers::numbers;
use crate::source::MOST_ROWS;

type Pieces = PolarsResult<Vec<Box<dyn Array>>>;

/// As [`excerpt::decoded`], with those two types as text.
pub(super) fn decoded(messages: &Messages, field: &ipc::Field, starts: &[Parts]) -> Pieces {
    match (&field.type_, field.children.as_deref()) {
        (Some(Type::ListView(_)), Some([items])) => lists(messages, items, starts, i32::BITS),
        (Some(Type::LargeListView(_)), Some([items])) => lists(messages, items, starts, i64::BITS),
        (Some(Type::RunEndEncoded(_)), Some([ends, values])) => {
            runs(messages, ends, values, starts)
        }
        _ => excerpt::decoded(messages, field, starts),
    }
}

fn shifted(starts: &[Parts], nodes: usize, buffers: usize) -> Vec<Parts> {
    let shift =
        |at: &Parts| Parts { nodes: at.nodes + nodes, buffers: at.buffers + buffers, ..*at };
    starts.iter().map(shift).collect()
}

/// A list view has a mask of nulls, offsets and sizes, and then its items.
fn lists(messages: &Messages, items: &ipc::Field, starts: &[Parts], bits: u32) -> Pieces {
    let whole = ipc::Field {
        name: Some(String::new()),
        nullable: true,
        type_: Some(Type::Int(Box::new(ipc::Int { bit_width: bits as i32, is_signed: true }))),
        dictionary: None,
        children: None,
        custom_metadata: None,
    };
    let offsets = excerpt::decoded(messages, &whole, starts)?;
    // The offsets stand in for the mask here, so only their own nulls count.
    let sizes = excerpt::decoded(messages, &whole, &shifted(starts, 0, 1))?;
    let items = excerpt::decoded(messages, items, &shifted(starts, 1, 3))?;
    let mut pieces = Vec::new();
    for ((offsets, sizes), items) in offsets.iter().zip(&sizes).zip(&items) {
        let (offset, size) = numbers(&**offsets).zip(numbers(&**sizes)).ok_or_else(unsound)?;
        let write = json_writer(&**items)?;
        let cell = |row| {
            let (first, mut cell) = (offset(row) as usize, String::new());
            write_list(&write, first..first + size(row) as usize, &mut cell);
            cell
        };
        let cells = (0..offsets.len()).map(|row| offsets.is_valid(row).then(|| cell(row)));
        pieces.push(Utf8ViewArray::from_slice(Vec::from_iter(cells)).boxed());
    }
    Ok(pieces)
}

fn runs(messages: &Messages, ends: &ipc::Field, values: &ipc::Field, starts: &[Parts]) -> Pieces {
    let ends = excerpt::decoded(messages, ends, &shifted(starts, 1, 0))?;
    let values = excerpt::decoded(messages, values, &shifted(starts, 2, 2))?;
    let batches = messages.batches.iter().filter(|batch| batch.dictionary.is_none());
    let mut pieces = Vec::new();
    for ((ends, values), batch) in ends.iter().zip(&values).zip(batches) {
        let (end, write) = (numbers(&**ends).ok_or_else(unsound)?, writer(&**values)?);
        let (rows, mut cells) = (MOST_ROWS.min(batch.header.length as usize), Vec::new());
        for run in 0..ends.len() {
            let mut cell = String::new();
            write(run, &mut cell);
            cells.resize(rows.min(end(run) as usize), Some(cell));
        }
        pieces.push(Utf8ViewArray::from_slice(cells).boxed());
    }
    Ok(pieces)
}
