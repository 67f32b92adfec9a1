//! JSON Lines and arrays of objects. Values keep their text, so the ids 1.1 and 1.10 differ.

use std::ops::Range;

use ai_core::control;
use indexmap::{IndexMap, IndexSet};
use jiter::{Jiter, JiterError, Peek};
use rayon::prelude::*;

use super::{chat, decode, parser};
use crate::column::{Batch, Builder};
use crate::progress::Tally;
use crate::source::{INDEX, MOST_COLUMNS, Source, pieces};
use crate::{Error, Place};

/// Objects nested deeper than this stay as text.
const DEEPEST: usize = 8;

/// How many of a column's values are looked at for a note.
const SAMPLED: usize = 20;

pub(crate) struct Json {
    file: String,
    text: String,
    names: Vec<String>,
    /// The key of each column.
    keys: Vec<String>,
    pieces: Vec<Piece>,
    pub is_array: bool,
}

/// The cells of consecutive records, by dotted name.
#[derive(Default)]
struct Piece {
    /// Where each record starts.
    starts: Vec<u32>,
    /// The column that should come next, since records mostly repeat one order of keys.
    next: usize,
    columns: IndexMap<String, Cells, foldhash::fast::RandomState>,
}

/// One key's values.
#[derive(Default)]
struct Cells {
    /// Where the text of each is.
    spans: Vec<[u32; 2]>,
    /// The index and row of each value that does not follow on from the row before.
    resumptions: Vec<(u32, u32)>,
    next_row: u32,
}

impl Cells {
    fn push(&mut self, row: u32, span: [u32; 2]) {
        if row != self.next_row {
            self.resumptions.push((self.spans.len() as u32, row));
        }
        self.spans.push(span);
        self.next_row = row + 1;
    }

    fn span(&self, index: usize) -> Range<usize> {
        self.spans[index][0] as usize..self.spans[index][1] as usize
    }

    /// The span on each row, without end. It is empty where the key is absent.
    fn by_row(&self) -> impl Iterator<Item = Range<usize>> {
        let (mut next, mut resumptions) = (0, self.resumptions.iter().peekable());
        (0..).map(move |row| {
            resumptions.next_if(|&&resumed| resumed == (next as u32, row));
            if row >= self.next_row
                || resumptions.peek().is_some_and(|resumed| resumed.0 as usize == next)
            {
                return 0..0;
            }
            next += 1;
            self.span(next - 1)
        })
    }
}

enum Fault {
    Syntax(JiterError),
    Record(String),
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl Json {
    pub fn new(file: &str, text: String) -> Result<Self, Error> {
        let (bytes, whole) = (text.as_bytes(), 0..text.len());
        let tally = Tally::of_rows();
        let read = |span: Range<usize>, is_array| Piece::read(file, &text, span, is_array, &tally);
        let mut is_array = text.trim_start().starts_with('[');
        let next_record = |_, near: usize| {
            memchr::memmem::find(&bytes[near..], b"\n{").map_or(bytes.len(), |at| near + at + 1)
        };
        let spans = if is_array { vec![whole.clone()] } else { pieces(whole.clone(), next_record) };
        let parallel: Result<Vec<Piece>, _> =
            spans.into_par_iter().map(|span| read(span, is_array)).collect();
        // A cut can fall inside a record that spans lines, so only a fault in one pass is certain.
        let mut pieces = parallel.or_else(|_| read(whole, is_array).map(|piece| vec![piece]))?;
        pieces.retain(|piece| !piece.starts.is_empty());
        let mut is_frame = false;
        if let ([only], false) = (&pieces[..], is_array) {
            let of_frame = only.rows_of_frame();
            is_frame = of_frame.is_some();
            if let Some(list) = of_frame.or_else(|| only.lone_list(&text)) {
                (pieces, is_array) = (vec![read(list, true)?], true);
            }
        }
        let keys: IndexSet<&String> =
            pieces.iter().flat_map(|piece| piece.columns.keys()).collect();
        let keys = Vec::from_iter(keys.into_iter().cloned());
        let mut names = keys.clone();
        // pandas calls an index without a name so, and writes it first.
        if is_frame && names.first().is_some_and(|first| first == "index") {
            INDEX.clone_into(&mut names[0]);
        }
        Ok(Self { file: file.to_owned(), text, names, keys, pieces, is_array })
    }

    /// Which columns are read as chat messages, by their first values.
    pub fn notes(&self) -> Vec<String> {
        let is_chat = |cells: &Cells| {
            let mut first = (0..cells.spans.len().min(SAMPLED)).map(|index| cells.span(index));
            first.any(|span| chat::user_text(self.text[span].as_bytes()).is_some())
        };
        let holds_chats = |key: &&String| {
            let cells = self.pieces.iter().find_map(|piece| piece.columns.get(*key));
            chat::may_be_asked(key) && cells.is_some_and(is_chat)
        };
        self.keys.iter().filter(holds_chats).map(|key| chat::note(&self.file, key)).collect()
    }
}

impl Piece {
    fn read(
        file: &str,
        text: &str,
        span: Range<usize>,
        is_array: bool,
        tally: &Tally,
    ) -> Result<Self, Error> {
        let mut piece = Self::default();
        let mut json = parser(&text.as_bytes()[span.clone()]);
        let Err(fault) = piece.add_records(&mut json, span.start, is_array, tally) else {
            return Ok(piece);
        };
        let record = is_array.then_some(piece.starts.len().max(1));
        let record_start = piece.starts.last().map_or(0, |&start| start as usize);
        let place = |offset| Place { record, ..Place::at_offset(file, text, offset) };
        Err(match fault {
            Fault::Syntax(error) => {
                let is_inside = error.index < span.len();
                let offset = if is_inside { span.start + error.index } else { record_start };
                let cause = &error.error_type;
                let problem =
                    format!("this is not valid JSON: {cause}; mend or remove that record");
                Error::record(place(offset), problem).caused_by(error)
            }
            Fault::Record(problem) => Error::record(place(record_start), problem),
        })
    }

    fn add_records(
        &mut self,
        json: &mut Jiter,
        offset: usize,
        is_array: bool,
        tally: &Tally,
    ) -> Result<(), Fault> {
        let mut path = String::new();
        let in_sequence = |json: &mut Jiter| json.peek().ok();
        let mut next = if is_array { json.next_array()? } else { in_sequence(json) };
        while let Some(kind) = next {
            self.starts.push((offset + json.current_index()) as u32);
            if kind != Peek::Object {
                json.known_skip(kind)?;
                return Err(Fault::Record(
                    "this record is not an object; write each as {\"case\": …, \"score\": …}"
                        .into(),
                ));
            }
            path.clear();
            self.next = 0;
            self.add_object(json, offset, &mut path, 0)?;
            tally.after_row(self.starts.len());
            next = if is_array { json.array_step()? } else { in_sequence(json) };
        }
        Ok(json.finish()?)
    }

    fn add_object(
        &mut self,
        json: &mut Jiter,
        offset: usize,
        path: &mut String,
        depth: usize,
    ) -> Result<(), Fault> {
        let prefix = path.len();
        let mut member = json.known_object()?;
        while let Some(key) = member {
            path.truncate(prefix);
            path.push_str(key.trim());
            let kind = json.peek()?;
            if kind == Peek::Object && depth < DEEPEST {
                path.push('.');
                self.add_object(json, offset, path, depth + 1)?;
            } else {
                let start = (offset + json.current_index()) as u32;
                json.known_skip(kind)?;
                self.add_cell(path, [start, (offset + json.current_index()) as u32])
                    .map_err(Fault::Record)?;
            }
            member = json.next_key()?;
        }
        Ok(())
    }

    #[inline]
    fn add_cell(&mut self, path: &str, span: [u32; 2]) -> Result<(), String> {
        if self.columns.get_index(self.next).is_none_or(|(name, _)| name != path) {
            self.next = match self.columns.get_index_of(path) {
                Some(known) => known,
                None if self.columns.len() < MOST_COLUMNS => {
                    self.columns.insert_full(path.to_owned(), Cells::default()).0
                }
                None => {
                    return Err(format!(
                        "there are more than {MOST_COLUMNS} different keys; write one record for \
                         each score"
                    ));
                }
            };
        }
        let (cells, row) = (&mut self.columns[self.next], self.starts.len() as u32 - 1);
        if cells.next_row > row {
            return Err(format!("the key `{path}` occurs twice; keep one"));
        }
        cells.push(row, span);
        self.next += 1;
        Ok(())
    }

    /// The rows of pandas' `orient="table"`, if that is the only record.
    fn rows_of_frame(&self) -> Option<Range<usize>> {
        let is_frame = self.starts.len() == 1 && self.columns.contains_key("schema.fields");
        Some(self.columns.get("data").filter(|_| is_frame)?.span(0))
    }

    /// The only array of objects in the only record, which is then a wrapper.
    fn lone_list(&self, text: &str) -> Option<Range<usize>> {
        let holds_objects = |span: &Range<usize>| {
            text[span.clone()]
                .strip_prefix('[')
                .is_some_and(|items| items.trim_start().starts_with('{'))
        };
        let mut lists = self.columns.values().map(|cells| cells.span(0)).filter(holds_objects);
        match (lists.next(), lists.next()) {
            (Some(only), None) if self.starts.len() == 1 => Some(only),
            _ => None,
        }
    }
}

impl Source for Json {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let absent = Cells::default();
        let scan_piece = |piece: &Piece| {
            let mut batch = empty.clone();
            for (column, builder) in &mut batch {
                control::checkpoint();
                let key = column.map(|column| &self.keys[column]);
                let cells = key.and_then(|key| piece.columns.get(key)).unwrap_or(&absent);
                let may_be_asked = key.is_some_and(|key| chat::may_be_asked(key));
                builder.reserve(piece.starts.len());
                if let Builder::Labels(labels) = builder {
                    labels.reserve_text(
                        cells.spans.iter().map(|[start, end]| (end - start) as usize).sum(),
                    );
                }
                for span in cells.by_row().take(piece.starts.len()) {
                    let value = &self.text.as_bytes()[span];
                    match may_be_asked.then(|| chat::user_text(value)).flatten() {
                        Some(asked) => builder.push(asked.as_bytes()),
                        None => builder.push(&decode(value)),
                    }
                }
            }
            batch
        };
        Ok(self.pieces.par_iter().map(scan_piece).collect())
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        let starts = self.pieces.iter().flat_map(|piece| &piece.starts);
        let &start = starts.clone().nth(row).ok_or_else(|| starts.count())?;
        Ok(Place {
            record: self.is_array.then_some(row + 1),
            ..Place::at_offset(&self.file, &self.text, start as usize)
        })
    }
}
