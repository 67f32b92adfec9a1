//! Arrow files and streams. A column is decoded only when it is asked for.

use std::sync::OnceLock;

use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::legacy::error::PolarsResult;

use super::arrays::Arrays;
use super::excerpt::{self, Parts, unsound};
use super::indirect;
use super::messages::Messages;
use crate::Error;
use crate::guard::guarded;

/// One of the schema's fields.
struct Lazy {
    /// Where its parts begin in each batch of rows.
    starts: Vec<Parts>,
    /// Its array in each. They are decoded together, since they share their dictionaries.
    arrays: OnceLock<PolarsResult<Vec<Box<dyn Array>>>>,
}

pub(super) fn read(name: &str, bytes: Vec<u8>, is_stream: bool) -> Result<Arrays, Error> {
    let parse = if is_stream { Messages::of_stream } else { Messages::of_file };
    let mut messages = guarded(name, || parse(bytes).ok_or_else(unsound))?;
    let stored = messages.schema.fields.take().unwrap_or_default();
    let batches =
        Vec::from_iter(messages.batches.iter().filter(|batch| batch.dictionary.is_none()));
    let rows = batches.iter().map(|batch| batch.header.length as usize).collect();
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    let mut starts = vec![Parts::default(); batches.len()];
    for field in &stored {
        let own_name = field.name.as_deref().unwrap_or_default();
        let unknown = |_| Field::new(own_name.into(), ArrowDataType::Unknown, true);
        fields.push(guarded(name, || excerpt::described(&messages, field)).unwrap_or_else(unknown));
        columns.push(Lazy { starts: starts.clone(), arrays: OnceLock::new() });
        for (start, batch) in starts.iter_mut().zip(&batches) {
            *start = start.after(field, batch, messages.version);
        }
    }
    // The rows are counted by the batch's word alone, so its columns must bear it out.
    for (index, batch) in batches.iter().enumerate() {
        let nodes = batch.header.nodes.as_deref().unwrap_or_default();
        let agrees = |column: &Lazy| {
            nodes
                .get(column.starts[index].nodes)
                .is_some_and(|node| node.length == batch.header.length)
        };
        guarded(name, || columns.iter().all(agrees).then_some(()).ok_or_else(unsound))?;
    }
    Arrays::new(name, fields.iter(), rows, move |batch, field| {
        let column = &columns[field];
        let decode = || indirect::decoded(&messages, &stored[field], &column.starts);
        let arrays = column.arrays.get_or_init(decode).as_ref().map_err(Clone::clone)?;
        Ok(vec![arrays.get(batch).ok_or_else(unsound)?.clone()])
    })
}
