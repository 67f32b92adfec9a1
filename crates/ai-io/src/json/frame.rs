//! One object that is a whole table, in the forms that pandas writes.

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::decode;
use crate::Column;
use crate::memory::Memory;
use crate::source::{INDEX, sub_column};

type Nested<'a> = IndexMap<String, IndexMap<String, &'a RawValue>>;

/// A table this sparse is some other kind of object.
const MOST_CELLS_PER_VALUE: usize = 20;

pub(super) fn read(file: &str, text: &str, expected: &[String]) -> Option<Memory> {
    nested(file, text, expected).or_else(|| listed(file, text))
}

fn cell(value: &str) -> String {
    String::from_utf8_lossy(&decode(value.as_bytes())).into_owned()
}

/// A list for each column, or `columns` and `data` with a list for each row.
fn listed(file: &str, text: &str) -> Option<Memory> {
    let lists: IndexMap<String, Vec<&RawValue>> = serde_json::from_str(text).ok()?;
    let columns: Vec<(String, Vec<&RawValue>)> = match lists.get("columns").zip(lists.get("data")) {
        Some((names, rows)) => transposed(names, rows)?,
        None => lists.into_iter().collect(),
    };
    let is_column = |(_, cells): &(String, Vec<&RawValue>)| {
        cells.len() == columns[0].1.len() && !cells.iter().any(|cell| cell.get().starts_with('{'))
    };
    (columns.len() > 1 && columns.iter().all(is_column)).then(|| Memory {
        file: file.to_owned(),
        names: columns.iter().map(|(name, _)| name.trim().to_owned()).collect(),
        columns: columns
            .iter()
            .map(|(_, cells)| Column::Labels(cells.iter().map(|value| cell(value.get())).collect()))
            .collect(),
    })
}

/// Each name with its cell of every row; `None` unless all rows have one for each.
fn transposed<'a>(
    names: &[&RawValue],
    rows: &[&'a RawValue],
) -> Option<Vec<(String, Vec<&'a RawValue>)>> {
    let mut columns: Vec<_> = names.iter().map(|name| (cell(name.get()), Vec::new())).collect();
    for row in rows {
        let row: Vec<&RawValue> = serde_json::from_str(row.get()).ok()?;
        if row.len() != names.len() {
            return None;
        }
        for ((_, cells), value) in columns.iter_mut().zip(row) {
            cells.push(value);
        }
    }
    Some(columns)
}

/// Epic's instruments give each criterion a score with an explanation. Other values stay whole.
fn score_of(value: &str) -> &str {
    if value.starts_with('{')
        && let Ok(parts) = serde_json::from_str::<IndexMap<String, &RawValue>>(value)
        && let Some(&score) = parts.get("score")
    {
        return score.get();
    }
    value
}

/// An object for each column, or for each row.
fn nested(file: &str, text: &str, expected: &[String]) -> Option<Memory> {
    let outer: Nested = serde_json::from_str(text).ok()?;
    let inner: IndexSet<&String> = outer.values().flat_map(IndexMap::keys).collect();
    let values: usize = outer.values().map(IndexMap::len).sum();
    let holds_lists =
        outer.values().flat_map(IndexMap::values).any(|value| value.get().starts_with('['));
    let is_header =
        |key: &String| key.starts_with("('") || expected.contains(&key.trim().to_lowercase());
    let by_column = outer.keys().any(is_header)
        || (!inner.iter().any(|key| is_header(key)) && outer.len() <= inner.len());
    if values < 2
        || (holds_lists && outer.len() < 2)
        || outer.len() * inner.len() > MOST_CELLS_PER_VALUE * values
    {
        return None;
    }
    let outer_keys: IndexSet<&String> = outer.keys().collect();
    let (rows, headers) = if by_column { (&inner, &outer_keys) } else { (&outer_keys, &inner) };
    let column = |header: &&String| {
        ai_core::control::checkpoint();
        let on_row = |row: &&String| {
            let value = if by_column { outer[*header].get(*row) } else { outer[*row].get(*header) };
            cell(score_of(value.map_or("", |value| value.get())))
        };
        Column::Labels(rows.iter().map(on_row).collect())
    };
    let name = |header: &&String| {
        let pair =
            header.strip_prefix("('").and_then(|rest| rest.strip_suffix("')")?.split_once("', '"));
        pair.map_or_else(|| header.trim().to_owned(), |(outer, inner)| sub_column(outer, inner))
    };
    Some(Memory {
        file: file.to_owned(),
        names: [INDEX.to_owned()].into_iter().chain(headers.iter().map(name)).collect(),
        columns: [Column::Labels(rows.iter().collect())]
            .into_iter()
            .chain(headers.iter().map(column))
            .collect(),
    })
}
