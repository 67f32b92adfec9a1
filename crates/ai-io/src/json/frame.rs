//! One value that is a whole table, in the forms that pandas writes.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{chat, decode};
use crate::memory::Memory;
use crate::source::{INDEX, sub_column};
use crate::{Column, Labels};

type Nested<'a> = IndexMap<String, IndexMap<String, &'a RawValue>>;

/// A table this sparse is some other kind of object.
const MOST_CELLS_PER_VALUE: usize = 20;

pub(super) struct Frame {
    pub table: Memory,
    pub notes: Vec<String>,
}

/// pandas' `orient="split"`, of a frame or of a series.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Split<'a> {
    #[serde(borrow)]
    columns: Option<Vec<&'a RawValue>>,
    name: Option<String>,
    #[serde(borrow)]
    index: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    data: Vec<&'a RawValue>,
    /// MLflow and others add the types.
    #[serde(default, rename = "dtypes")]
    _types: serde::de::IgnoredAny,
}

pub(super) fn read(file: &str, text: &str, expected: &[String]) -> Option<Frame> {
    if text.trim_start().starts_with('[') {
        return values(file, text, expected);
    }
    nested(file, text, expected).or_else(|| split(file, text)).or_else(|| listed(file, text))
}

impl Frame {
    fn new(file: &str) -> Self {
        let table = Memory { file: file.to_owned(), names: Vec::new(), columns: Vec::new() };
        Self { table, notes: Vec::new() }
    }

    fn add_labels(&mut self, name: &str, labels: Labels) {
        self.table.names.push(name.trim().to_owned());
        self.table.columns.push(Column::Labels(labels));
    }

    /// Adds a column from the JSON of each cell.
    fn add<'a>(&mut self, name: &str, cells: impl Iterator<Item = &'a str>) {
        ai_core::control::checkpoint();
        let (may_be_asked, mut is_chat) = (chat::may_be_asked(name), false);
        let text = |value: &str| {
            let asked = may_be_asked.then(|| chat::user_text(value.as_bytes())).flatten();
            is_chat |= asked.is_some();
            asked.unwrap_or_else(|| cell(value))
        };
        let labels = cells.map(text).collect();
        self.add_labels(name, labels);
        if is_chat {
            self.notes.push(chat::note(&self.table.file, name));
        }
    }

    /// Adds a column for each name; `None` unless every row is a list with a cell for each.
    fn add_rows(&mut self, names: &[String], rows: &[&RawValue]) -> Option<()> {
        let mut columns = vec![Vec::new(); names.len()];
        for row in rows {
            let row = list(row).filter(|row| row.len() == names.len())?;
            for (cells, value) in columns.iter_mut().zip(row) {
                cells.push(score_of(value.get()));
            }
        }
        for (name, cells) in names.iter().zip(columns) {
            self.add(name, cells.into_iter());
        }
        Some(())
    }

    /// As keys, the labels of an index with several levels are Python's tuples.
    fn add_keys(&mut self, keys: &IndexSet<&String>) {
        fn levels(key: &str) -> Option<Vec<&str>> {
            let parts = key.strip_prefix('(')?.strip_suffix(')')?.split(", ");
            Some(parts.map(|part| part.trim_matches('\'')).collect())
        }
        let tuples: Vec<_> = keys.iter().map_while(|key| levels(key)).collect();
        let depth = tuples.first().map_or(0, Vec::len);
        if depth < 2 || tuples.len() < keys.len() || tuples.iter().any(|key| key.len() != depth) {
            return self.add_labels(INDEX, keys.iter().collect());
        }
        for level in 0..depth {
            self.add_labels(&level_name(level), tuples.iter().map(|key| key[level]).collect());
        }
    }

    /// An index of several levels gets a column for each, named as `reset_index` would.
    fn add_index(&mut self, index: &[&RawValue]) -> Option<()> {
        if let Some(levels) = index.first().and_then(|first| list(first)) {
            let names = Vec::from_iter((0..levels.len()).map(level_name));
            return self.add_rows(&names, index);
        }
        if !are_positions(index.iter().map(|label| label.get())) {
            self.add(INDEX, index.iter().map(|label| label.get()));
        }
        Some(())
    }
}

fn level_name(level: usize) -> String {
    format!("level_{level}")
}

fn cell(value: &str) -> String {
    String::from_utf8_lossy(&decode(value.as_bytes())).into_owned()
}

fn list(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

/// Whether labels are pandas' default, which counts from 0.
fn are_positions(labels: impl Iterator<Item = impl AsRef<str>>) -> bool {
    labels.enumerate().all(|(position, label)| label.as_ref().parse() == Ok(position))
}

fn is_expected(name: &str, expected: &[String]) -> bool {
    expected.contains(&name.trim().to_lowercase())
}

fn split(file: &str, text: &str) -> Option<Frame> {
    let split: Split = serde_json::from_str(text).ok()?;
    let mut frame = Frame::new(file);
    if let Some(index) = &split.index {
        (index.len() == split.data.len()).then(|| frame.add_index(index))??;
    }
    let header = |name: &&RawValue| match list(name).as_deref() {
        Some([outer, inner]) => two_headers(&cell(outer.get()), &cell(inner.get())),
        _ => cell(name.get()),
    };
    match (split.columns, split.name) {
        (Some(names), _) => {
            frame.add_rows(&Vec::from_iter(names.iter().map(header)), &split.data)?
        }
        (None, Some(name)) if !split.data.iter().any(|row| row.get().starts_with(['{', '['])) => {
            frame.add(&name, split.data.iter().map(|value| value.get()));
        }
        (None, _) => return None,
    }
    Some(frame)
}

fn two_headers(outer: &str, inner: &str) -> String {
    if inner.is_empty() { outer.to_owned() } else { sub_column(outer, inner) }
}

/// A list for each row, as in `orient="values"`. The first may be a header.
fn values(file: &str, text: &str, expected: &[String]) -> Option<Frame> {
    let has_lists = text.trim_start()[1..].trim_start().starts_with('[');
    let rows: Vec<&RawValue> = has_lists.then(|| serde_json::from_str(text).ok())??;
    let first = list(rows.first()?).filter(|first| !first.is_empty())?;
    let names = Vec::from_iter(first.iter().map(|name| cell(name.get())));
    let mut frame = Frame::new(file);
    if first.iter().all(|name| name.get().starts_with('"'))
        && names.iter().any(|name| is_expected(name, expected) && name.parse::<f64>().is_err())
    {
        frame.add_rows(&names, &rows[1..])?;
    } else {
        frame.add_rows(&Vec::from_iter((0..names.len()).map(|at| at.to_string())), &rows)?;
        frame.notes.push(format!("{file} has no header, so its columns are numbered from 0."));
    }
    Some(frame)
}

/// A list for each column.
fn listed(file: &str, text: &str) -> Option<Frame> {
    let lists: IndexMap<String, Vec<&RawValue>> = serde_json::from_str(text).ok()?;
    let mut frame = Frame::new(file);
    if let Some((names, rows)) = lists.get("columns").zip(lists.get("data")) {
        frame.add_rows(&Vec::from_iter(names.iter().map(|name| cell(name.get()))), rows)?;
        return Some(frame);
    }
    let is_column = |cells: &Vec<&RawValue>| {
        cells.len() == lists[0].len() && !cells.iter().any(|cell| cell.get().starts_with('{'))
    };
    if lists.len() < 2 || !lists.values().all(is_column) {
        return None;
    }
    for (name, cells) in &lists {
        frame.add(name, cells.iter().map(|value| value.get()));
    }
    Some(frame)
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

/// Whether the outer keys are the headers, as in `orient="columns"`, by the first sign that only
/// one side shows.
fn is_by_column(outer: &IndexSet<&String>, inner: &IndexSet<&String>, expected: &[String]) -> bool {
    let signs = |keys: &IndexSet<&String>| {
        let is_number = |key: &&String| key.parse::<i64>().is_ok();
        [
            keys.iter().any(|key| !is_number(key) && is_expected(key, expected)),
            keys.iter().any(|key| key.starts_with("('")),
            !keys.iter().all(is_number),
        ]
    };
    match (signs(outer), signs(inner)) {
        ([true, ..], _) | ([_, true, _], [false, ..]) => true,
        (outer, inner) if outer != inner => outer > inner,
        _ => outer.len() <= inner.len(),
    }
}

/// An object for each column, or for each row.
fn nested(file: &str, text: &str, expected: &[String]) -> Option<Frame> {
    let outer: Nested = serde_json::from_str(text).ok()?;
    let inner: IndexSet<&String> = outer.values().flat_map(IndexMap::keys).collect();
    let values: usize = outer.values().map(IndexMap::len).sum();
    let holds_lists =
        outer.values().flat_map(IndexMap::values).any(|value| value.get().starts_with('['));
    if values < 2
        || (holds_lists && outer.len() < 2)
        || outer.len() * inner.len() > MOST_CELLS_PER_VALUE * values
    {
        return None;
    }
    let outer_keys: IndexSet<&String> = outer.keys().collect();
    let by_column = is_by_column(&outer_keys, &inner, expected);
    let (rows, headers) = if by_column { (&inner, &outer_keys) } else { (&outer_keys, &inner) };
    let mut frame = Frame::new(file);
    frame.add_keys(rows);
    for &header in headers {
        let on_row = |row: &&String| {
            let value = if by_column { outer[header].get(*row) } else { outer[*row].get(header) };
            score_of(value.map_or("", |value| value.get()))
        };
        let pair =
            header.strip_prefix("('").and_then(|rest| rest.strip_suffix("')")?.split_once("', '"));
        let name = pair.map_or(header.clone(), |(outer, inner)| two_headers(outer, inner));
        frame.add(&name, rows.iter().map(on_row));
    }
    Some(frame)
}
