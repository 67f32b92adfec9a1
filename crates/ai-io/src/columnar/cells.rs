//! Arrow values as numbers, or as the text that a CSV file would hold.

use polars_arrow::array::{
    Array, BinaryViewArray, DictionaryArray, DictionaryKey, FixedSizeListArray, ListArray,
    PrimitiveArray, StructArray, Utf8ViewArray, get_display,
};

use super::numbers::{decimals, numbers};
use crate::column::Builder;

/// Appends the value on a row to a cell. A null appends nothing.
type Writer<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

/// Feeds the column that `path` leads to through any structs. `is_known` says on which rows the
/// structs above are not null.
pub(super) fn feed(
    array: &dyn Array,
    path: &[usize],
    is_known: &dyn Fn(usize) -> bool,
    builder: &mut Builder,
) {
    let (any, is_known) = (array.as_any(), |row| is_known(row) && array.is_valid(row));
    if let (Some(outer), [next, rest @ ..]) = (any.downcast_ref::<StructArray>(), path) {
        feed(&*outer.values()[*next], rest, &is_known, builder);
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
        let (write, mut cell) = (writer(array), String::new());
        for row in 0..array.len() {
            cell.clear();
            if is_known(row) {
                write(row, &mut cell);
            }
            builder.push(cell.as_bytes());
        }
    }
}

/// Polars would print text as a list of bytes, so whatever can hold text is written here.
fn writer(array: &dyn Array) -> Writer<'_> {
    let any = array.as_any();
    let categories = [
        category::<u32>,
        category::<i32>,
        category::<u8>,
        category::<i8>,
        category::<u16>,
        category::<i16>,
        category::<u64>,
        category::<i64>,
    ];
    let known: Writer = if let Some(texts) = any.downcast_ref::<Utf8ViewArray>() {
        Box::new(|row, cell| cell.push_str(texts.value(row)))
    } else if let Some(texts) = any.downcast_ref::<BinaryViewArray>() {
        Box::new(|row, cell| cell.push_str(&String::from_utf8_lossy(texts.value(row))))
    } else if let Some(lists) = any.downcast_ref::<ListArray<i64>>() {
        Box::new(|row, cell| write_list(&*lists.value(row), cell))
    } else if let Some(lists) = any.downcast_ref::<ListArray<i32>>() {
        Box::new(|row, cell| write_list(&*lists.value(row), cell))
    } else if let Some(lists) = any.downcast_ref::<FixedSizeListArray>() {
        Box::new(|row, cell| write_list(&*lists.value(row), cell))
    } else if let Some(decimal) = decimals(array) {
        Box::new(move |row, cell| cell.push_str(&decimal(row)))
    } else if let Some(write) = categories.into_iter().find_map(|category| category(array)) {
        write
    } else {
        let display = get_display(array, "");
        // Writing to a string cannot fail.
        Box::new(move |row, cell| display(cell, row).unwrap_or_default())
    };
    if array.null_count() == 0 {
        known
    } else {
        Box::new(move |row, cell| {
            if array.is_valid(row) {
                known(row, cell)
            }
        })
    }
}

fn category<K: DictionaryKey>(array: &dyn Array) -> Option<Writer<'_>> {
    let keys = array.as_any().downcast_ref::<DictionaryArray<K>>()?;
    let value = writer(&**keys.values());
    Some(Box::new(move |row, cell| value(keys.key_value(row), cell)))
}

/// As JSON.
fn write_list(items: &dyn Array, cell: &mut String) {
    let (write, are_numbers) = (writer(items), items.dtype().is_numeric());
    let item = |row: usize| {
        let mut item = String::new();
        write(row, &mut item);
        if are_numbers && !item.is_empty() {
            item
        } else {
            serde_json::Value::from(item).to_string()
        }
    };
    *cell += &format!("[{}]", Vec::from_iter((0..items.len()).map(item)).join(","));
}
