//! JSON Lines and arrays of objects. Values keep their text, so the ids 1.1 and 1.10 differ.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::column::Batch;
use crate::source::{MOST_COLUMNS, Source};
use crate::{Error, Place};

/// Objects nested deeper than this stay as text.
const DEEPEST: usize = 8;

pub(crate) struct Json {
    file: String,
    text: String,
    names: Vec<String>,
    /// Where each record starts.
    starts: Vec<usize>,
    pieces: Vec<Piece>,
    pub is_array: bool,
}

/// The cells of consecutive records, by dotted name.
#[derive(Default)]
struct Piece {
    rows: u32,
    /// The column that should come next, since records mostly repeat one order of keys.
    next: usize,
    columns: IndexMap<String, Vec<Cell>, foldhash::fast::RandomState>,
}

/// A value's row within its piece, and where its text is.
#[derive(Clone, Copy)]
struct Cell {
    row: u32,
    start: u32,
    end: u32,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members, in order and undecoded.
struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

fn offset_of(value: &RawValue, text: &str) -> usize {
    value.get().as_ptr() as usize - text.as_ptr() as usize
}

impl Json {
    pub fn new(file: &str, text: String) -> Result<Self, Error> {
        let values: Result<Vec<&RawValue>, _> =
            serde_json::Deserializer::from_str(&text).into_iter().collect();
        let values = values.map_err(|error| {
            Error::file(
                file,
                format!("this is not valid JSON: {error}; mend or remove that record"),
            )
        })?;
        let listed = if let [only] = values[..] { listed_records(only) } else { None };
        let is_array = listed.is_some();
        let records = listed.unwrap_or(values);

        let share = records.len().div_ceil(rayon::current_num_threads()).max(256);
        let pieces: Vec<_> =
            records.par_chunks(share).map(|records| Piece::new(records, &text)).collect();
        let starts: Vec<usize> = records.iter().map(|record| offset_of(record, &text)).collect();
        let mut json = Self {
            file: file.to_owned(),
            text,
            names: Vec::new(),
            starts,
            pieces: Vec::new(),
            is_array,
        };
        for (index, piece) in pieces.into_iter().enumerate() {
            let fault = |(row, problem)| Error::Record {
                place: json.place_of(index * share + row),
                problem,
            };
            json.pieces.push(piece.map_err(fault)?);
        }
        let names: indexmap::IndexSet<&String> =
            json.pieces.iter().flat_map(|piece| piece.columns.keys()).collect();
        json.names = names.into_iter().cloned().collect();
        Ok(json)
    }

    fn place_of(&self, row: usize) -> Place {
        Place {
            record: self.is_array.then_some(row + 1),
            ..Place::at_offset(&self.file, &self.text, self.starts[row])
        }
    }

    fn decode(&self, cell: Cell) -> Cow<'_, str> {
        match &self.text[cell.start as usize..cell.end as usize] {
            "null" => Cow::Borrowed(""),
            raw if raw.starts_with('"') && !raw.contains('\\') => {
                Cow::Borrowed(&raw[1..raw.len() - 1])
            }
            raw => raw
                .starts_with('"')
                .then(|| serde_json::from_str(raw).ok())
                .flatten()
                .map_or(Cow::Borrowed(raw), |Text(text)| text),
        }
    }
}

/// The items of an array, or of the only array of objects that an object holds.
fn listed_records(value: &RawValue) -> Option<Vec<&RawValue>> {
    let Ok(Members(members)) = serde_json::from_str(value.get()) else {
        return serde_json::from_str(value.get()).ok();
    };
    let lists = members
        .into_iter()
        .filter_map(|(_, value)| serde_json::from_str::<Vec<&RawValue>>(value.get()).ok());
    let mut lists =
        lists.filter(|items| items.first().is_some_and(|item| item.get().starts_with('{')));
    lists.next().filter(|_| lists.next().is_none())
}

impl Piece {
    fn new(records: &[&RawValue], text: &str) -> Result<Self, (usize, String)> {
        let (mut piece, mut path) = (Self::default(), String::new());
        for record in records {
            path.clear();
            piece.next = 0;
            piece
                .add(record, text, &mut path, 0)
                .map_err(|problem| (piece.rows as usize, problem))?;
            piece.rows += 1;
        }
        Ok(piece)
    }

    fn add(
        &mut self,
        object: &RawValue,
        text: &str,
        path: &mut String,
        depth: usize,
    ) -> Result<(), String> {
        let Members(members) = serde_json::from_str(object.get()).map_err(|_| {
            "this record is not an object; write each as {\"case\": …, \"score\": …}".to_owned()
        })?;
        let prefix = path.len();
        for (Text(key), value) in members {
            path.truncate(prefix);
            path.push_str(key.trim());
            if value.get().starts_with('{') && depth < DEEPEST {
                path.push('.');
                self.add(value, text, path, depth + 1)?;
                continue;
            }
            let start = offset_of(value, text);
            let cell = Cell {
                row: self.rows,
                start: start as u32,
                end: (start + value.get().len()) as u32,
            };
            let full = self.columns.len() >= MOST_COLUMNS;
            if self.columns.get_index(self.next).is_none_or(|(name, _)| name != path) {
                self.next = self.columns.get_index_of(path.as_str()).unwrap_or(self.columns.len());
            }
            self.next += 1;
            match self.columns.get_index_mut(self.next - 1).map(|(_, cells)| cells) {
                Some(cells) if cells.last().is_some_and(|last| last.row == cell.row) => {
                    return Err(format!("the key `{path}` occurs twice; keep one"));
                }
                Some(cells) => cells.push(cell),
                None if full => {
                    return Err(format!(
                        "there are more than {MOST_COLUMNS} different keys; write one record for each score"
                    ));
                }
                None => drop(self.columns.insert(path.clone(), vec![cell])),
            }
        }
        Ok(())
    }
}

impl Source for Json {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let scan_piece = |piece: &Piece| {
            let mut batch = empty.clone();
            for (column, builder) in &mut batch {
                let cells = column.and_then(|column| piece.columns.get(&self.names[column]));
                let mut cells = cells.into_iter().flatten().peekable();
                builder.reserve(piece.rows as usize);
                for row in 0..piece.rows {
                    builder.push(
                        cells
                            .next_if(|cell| cell.row == row)
                            .map(|&cell| self.decode(cell))
                            .unwrap_or_default()
                            .as_bytes(),
                    );
                }
            }
            batch
        };
        Ok(self.pieces.par_iter().map(scan_piece).collect())
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        if row < self.starts.len() { Ok(self.place_of(row)) } else { Err(self.starts.len()) }
    }
}
