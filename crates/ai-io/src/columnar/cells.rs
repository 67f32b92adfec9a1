//! Arrow values as numbers, or as the text that a CSV file would hold. Nested ones become JSON.

use std::fmt::Write;
use std::io;
use std::ops::Range;

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, DictionaryArray, DictionaryKey, FixedSizeBinaryArray,
    FixedSizeListArray, ListArray, MapArray, PrimitiveArray, StructArray, UnionArray, Utf8Array,
    Utf8ViewArray, get_display,
};
use polars_arrow::datatypes::{ArrowDataType, PhysicalType};
use polars_arrow::offset::{Offset, OffsetsBuffer};
use serde_json::Value;

use super::numbers::{decimals, numbers};
use crate::column::Builder;
use crate::json::chat;

/// Appends the value on a row to a cell.
pub(super) type Writer<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

/// The column of a field that is wanted.
#[derive(Clone, Copy, Default)]
pub(super) struct Leaf<'a> {
    /// Its way down through any structs.
    pub path: &'a [usize],
    /// Whether it holds messages that stand for the user's text.
    pub is_chat: bool,
}

/// Feeds a column to a builder. `is_known` says on which rows the structs above are not null.
pub(super) fn feed(
    array: &dyn Array,
    leaf: Leaf,
    is_known: &dyn Fn(usize) -> bool,
    builder: &mut Builder,
) -> io::Result<()> {
    let (any, is_known) = (array.as_any(), |row| is_known(row) && array.is_valid(row));
    if let (Some(outer), [next, path @ ..]) = (any.downcast_ref::<StructArray>(), leaf.path) {
        feed(&*outer.values()[*next], Leaf { path, ..leaf }, &is_known, builder)?;
    } else if let Some(doubles) = any.downcast_ref::<PrimitiveArray<f64>>() {
        for row in 0..array.len() {
            builder.push_number(if is_known(row) { doubles.value(row) } else { f64::NAN });
        }
    } else if !matches!(builder, Builder::Labels(_))
        && let Some(number) = numbers(array)
    {
        // As labels, long integers and decimals need digits that an f64 would lose.
        for row in 0..array.len() {
            builder.push_number(if is_known(row) { number(row) } else { f64::NAN });
        }
    } else {
        let (write, mut cell) = (writer(array)?, String::new());
        for row in 0..array.len() {
            cell.clear();
            if is_known(row) {
                write(row, &mut cell);
            }
            let asked = leaf.is_chat.then(|| chat::user_text(cell.as_bytes())).flatten();
            builder.push(asked.as_ref().unwrap_or(&cell).as_bytes());
        }
    }
    Ok(())
}

/// Writes a value as text, and nothing for a null.
pub(super) fn writer(array: &dyn Array) -> io::Result<Writer<'_>> {
    let known = if let Some(write) = text(array) {
        write
    } else if let Some(decimal) = decimals(array) {
        Box::new(move |row, cell: &mut String| cell.push_str(&decimal(row)))
    } else if let Some(write) = looked_up(array, writer).or_else(|| nested(array)) {
        write?
    } else if is_plain(array.dtype()) {
        let display = get_display(array, "");
        // Writing to a string cannot fail.
        Box::new(move |row, cell: &mut String| display(cell, row).unwrap_or_default())
    } else {
        return Err(io::Error::other("its type is not one that can be read"));
    };
    Ok(or_else(array, known, ""))
}

/// Writes a value as JSON.
pub(super) fn json_writer(array: &dyn Array) -> io::Result<Writer<'_>> {
    if let Some(write) = looked_up(array, json_writer).or_else(|| nested(array)) {
        return Ok(or_else(array, write?, "null"));
    }
    let dtype = array.dtype().to_storage();
    let is_bare = numbers(array).is_some()
        || matches!(dtype, ArrowDataType::Boolean | ArrowDataType::Float64);
    let write = writer(array)?;
    let known = move |row, cell: &mut String| {
        if is_bare {
            return write(row, cell);
        }
        let mut text = String::new();
        write(row, &mut text);
        *cell += &Value::from(text).to_string();
    };
    Ok(or_else(array, Box::new(known), "null"))
}

fn or_else<'a>(array: &'a dyn Array, known: Writer<'a>, null: &'static str) -> Writer<'a> {
    if array.null_count() == 0 {
        return known;
    }
    let is_null = array.dtype().to_physical_type() == PhysicalType::Null;
    Box::new(
        move |row, cell| {
            if is_null || array.is_null(row) { cell.push_str(null) } else { known(row, cell) }
        },
    )
}

/// Numbers, truth values, dates and times, which polars prints as their types mean them.
fn is_plain(dtype: &ArrowDataType) -> bool {
    let kind = dtype.to_physical_type();
    matches!(kind, PhysicalType::Null | PhysicalType::Boolean | PhysicalType::Primitive(_))
}

fn text(array: &dyn Array) -> Option<Writer<'_>> {
    fn of<'a, A: 'static>(array: &'a dyn Array, get: fn(&A, usize) -> &[u8]) -> Option<Writer<'a>> {
        let array: &A = array.as_any().downcast_ref()?;
        Some(Box::new(move |row, cell| write_bytes(get(array, row), cell)))
    }
    if let Some(texts) = array.as_any().downcast_ref::<Utf8ViewArray>() {
        return Some(Box::new(|row, cell| cell.push_str(texts.value(row))));
    }
    of::<Utf8Array<i32>>(array, |texts, row| texts.value(row).as_bytes())
        .or_else(|| of::<Utf8Array<i64>>(array, |texts, row| texts.value(row).as_bytes()))
        .or_else(|| of(array, BinaryArray::<i32>::value))
        .or_else(|| of(array, BinaryArray::<i64>::value))
        .or_else(|| of(array, BinaryViewArray::value))
        .or_else(|| of(array, FixedSizeBinaryArray::value))
}

/// Bytes that are no text, such as a UUID's, are written in hexadecimal, so that they stay distinct.
fn write_bytes(bytes: &[u8], cell: &mut String) {
    if let Ok(text) = str::from_utf8(bytes) {
        return cell.push_str(text);
    }
    for byte in bytes {
        write!(cell, "{byte:02x}").unwrap_or_default();
    }
}

type Maker = for<'a> fn(&'a dyn Array) -> io::Result<Writer<'a>>;

/// Dictionaries and unions, whose values are in other arrays.
fn looked_up(array: &dyn Array, maker: Maker) -> Option<io::Result<Writer<'_>>> {
    fn keyed<K: DictionaryKey>(array: &dyn Array, maker: Maker) -> Option<io::Result<Writer<'_>>> {
        let keys = array.as_any().downcast_ref::<DictionaryArray<K>>()?;
        Some(
            maker(&**keys.values()).map(|value| -> Writer {
                Box::new(move |row, cell| value(keys.key_value(row), cell))
            }),
        )
    }
    if let Some(union) = array.as_any().downcast_ref::<UnionArray>() {
        let kinds: io::Result<Vec<_>> = union.fields().iter().map(|kind| maker(&**kind)).collect();
        return Some(kinds.map(|kinds| -> Writer {
            Box::new(move |row, cell| {
                let (kind, row) = union.index(row);
                kinds[kind](row, cell);
            })
        }));
    }
    let signed = [keyed::<i32>, keyed::<i8>, keyed::<i16>, keyed::<i64>];
    let unsigned = [keyed::<u32>, keyed::<u8>, keyed::<u16>, keyed::<u64>];
    signed.into_iter().chain(unsigned).find_map(|keyed| keyed(array, maker))
}

/// Lists, maps and structs. A map is a list of its entries.
fn nested(array: &dyn Array) -> Option<io::Result<Writer<'_>>> {
    fn spans<O: Offset>(offsets: &OffsetsBuffer<O>) -> impl Fn(usize) -> (usize, usize) {
        |row| offsets.start_end(row)
    }
    let any = array.as_any();
    Some(if let Some(lists) = any.downcast_ref::<ListArray<i64>>() {
        list_writer(&**lists.values(), spans(lists.offsets()))
    } else if let Some(lists) = any.downcast_ref::<ListArray<i32>>() {
        list_writer(&**lists.values(), spans(lists.offsets()))
    } else if let Some(maps) = any.downcast_ref::<MapArray>() {
        list_writer(&**maps.field(), spans(maps.offsets()))
    } else if let Some(lists) = any.downcast_ref::<FixedSizeListArray>() {
        list_writer(&**lists.values(), |row| (row * lists.size(), (row + 1) * lists.size()))
    } else {
        struct_writer(any.downcast_ref()?)
    })
}

fn list_writer<'a>(
    items: &'a dyn Array,
    span: impl Fn(usize) -> (usize, usize) + 'a,
) -> io::Result<Writer<'a>> {
    let item = json_writer(items)?;
    Ok(Box::new(move |row, cell| {
        let (start, end) = span(row);
        write_list(&item, start..end, cell);
    }))
}

pub(super) fn write_list(item: &Writer, items: Range<usize>, cell: &mut String) {
    cell.push('[');
    for row in items.clone() {
        if row > items.start {
            cell.push(',');
        }
        item(row, cell);
    }
    cell.push(']');
}

fn struct_writer(structs: &StructArray) -> io::Result<Writer<'_>> {
    let mut members = Vec::new();
    for (field, values) in structs.fields().iter().zip(structs.values()) {
        let comma = if members.is_empty() { "" } else { "," };
        let key = format!("{comma}{}:", Value::from(field.name.as_str()));
        members.push((key, json_writer(&**values)?));
    }
    Ok(Box::new(move |row, cell| {
        cell.push('{');
        for (key, write) in &members {
            cell.push_str(key);
            write(row, cell);
        }
        cell.push('}');
    }))
}
