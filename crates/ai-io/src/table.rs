use std::fmt;
use std::sync::Arc;

use ai_core::{control, same_lengths};
use rayon::prelude::*;

use crate::column::{Batch, Builder};
use crate::memory::Memory;
use crate::source::{INDEX, MOST_COLUMNS, Source};
use crate::{Column, Decimal, Error, FileInfo, Format, Layout, Place, Want};

/// Rows with named columns, from one file or several stacked. Clones share the data.
#[derive(Clone)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) parts: Vec<Part>,
    pub(crate) file_column: Option<usize>,
    pub(crate) layout: Option<Layout>,
    pub(crate) notes: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Part {
    pub info: FileInfo,
    /// The input that it goes by, if that is not just its file.
    pub origin: Option<String>,
    pub source: Arc<dyn Source>,
    /// The table's index of each of its columns.
    pub columns: Vec<usize>,
}

impl Table {
    pub(crate) fn new(info: FileInfo, source: impl Source + 'static) -> Result<Self, Error> {
        let source = crate::long::with_score_objects(Arc::new(source));
        let names = source.names().to_vec();
        if names.len() > MOST_COLUMNS {
            return Err(Error::file(
                &info.name,
                format!("there are more than {MOST_COLUMNS} columns; write one row for each score"),
            ));
        }
        let parts = vec![Part { info, origin: None, source, columns: (0..names.len()).collect() }];
        Ok(Self { names, parts, file_column: None, layout: None, notes: Vec::new() })
    }

    pub(crate) fn with_origin(mut self, origin: Option<String>) -> Self {
        for part in &mut self.parts {
            part.origin.clone_from(&origin);
        }
        self
    }

    pub(crate) fn with_layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// A table of columns that are already in memory. `name` stands for the file in messages.
    ///
    /// ```
    /// use ai_io::{Column, Table};
    ///
    /// let cases = Column::Labels(["a", "b"].into_iter().collect());
    /// let table = Table::from_columns("run", [("case", cases), ("score", Column::Numbers(vec![1.0, 0.0]))])?;
    /// assert_eq!(table.place(1).to_string(), "run, row 2");
    /// # Ok::<(), ai_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the columns differ in length.
    pub fn from_columns<S: Into<String>>(
        name: &str,
        columns: impl IntoIterator<Item = (S, Column)>,
    ) -> Result<Self, Error> {
        let (names, columns): (Vec<String>, Vec<Column>) =
            columns.into_iter().map(|(name, column)| (name.into(), column)).unzip();
        for (own_name, column) in names.iter().zip(&columns) {
            same_lengths(columns[0].len(), [column.len()]).map_err(|unequal| {
                let first = &names[0];
                let problem = format!(
                    "`{first}` and `{own_name}` differ in length; give each a value for every row"
                );
                Error::file(name, problem).caused_by(unequal)
            })?;
        }
        Self::new(
            FileInfo::new(name, Format::Memory),
            Memory { file: name.to_owned(), names, columns },
        )
    }

    /// What its logs say about their columns, if it has logs.
    pub fn layout(&self) -> Option<&Layout> {
        self.layout.as_ref()
    }

    /// What was left out or found amiss in reading, in sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The column without a header that pandas and R write their row names in.
    pub fn index_column(&self) -> Option<usize> {
        self.names
            .iter()
            .position(|name| [INDEX, "Unnamed: 0", "__index_level_0__"].contains(&name.as_str()))
    }

    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// About how many rows there are, without reading them.
    pub fn approximate_rows(&self) -> usize {
        self.parts.iter().map(|part| part.source.approximate_rows()).sum()
    }

    /// The files that the rows come from.
    pub fn files(&self) -> impl Iterator<Item = &FileInfo> {
        self.parts.iter().map(|part| &part.info)
    }

    /// Whether it has one part, or only the sheets of one workbook.
    pub(crate) fn is_one_file(&self) -> bool {
        let mut files = self.files();
        let Some(first) = files.next() else { return true };
        files.all(|file| file.name == first.name && file.sheet != first.sheet)
    }

    /// The decimal mark that the files' separator implies: spreadsheets switch to semicolons
    /// where the comma is taken.
    pub fn likely_decimal(&self) -> Option<Decimal> {
        self.files().all(|file| file.separator == Some(';')).then_some(Decimal::Comma)
    }

    /// Decodes some columns, in one pass over the records.
    ///
    /// # Errors
    ///
    /// Fails at the first malformed record.
    pub fn load(&self, wanted: &[Want]) -> Result<Vec<Column>, Error> {
        let scan = |part: &Part| {
            let own: foldhash::HashMap<usize, usize> =
                part.columns.iter().copied().zip(0..).collect();
            let builder = |&want: &Want| (own.get(&want.column()).copied(), Builder::new(want));
            part.source.scan(&wanted.iter().map(builder).collect::<Batch>())
        };
        let mut pieces: Vec<Vec<Builder>> =
            wanted.iter().map(|&want| vec![Builder::new(want)]).collect();
        for batches in self.parts.par_iter().map(scan).collect::<Vec<_>>() {
            for batch in batches? {
                for (pieces, (_, builder)) in pieces.iter_mut().zip(batch) {
                    pieces.push(builder);
                }
            }
        }
        let merge = |pieces| {
            control::checkpoint();
            Column::merge(pieces)
        };
        let merged: Vec<Option<Column>> = pieces.into_par_iter().map(merge).collect();
        let not_plain = wanted.iter().zip(&merged).filter(|(_, column)| column.is_none());
        let again: Vec<Want> = not_plain.map(|(want, _)| Want::Labels(want.column())).collect();
        let mut as_text =
            if again.is_empty() { Vec::new() } else { self.load(&again)? }.into_iter();
        Ok(merged.into_iter().filter_map(|column| column.or_else(|| as_text.next())).collect())
    }

    /// Where a row is in its file. This reads the file again, so keep it for messages.
    pub fn place(&self, mut row: usize) -> Place {
        for part in &self.parts {
            match part.source.place(row) {
                Ok(place) => return place,
                Err(rows) => row -= rows,
            }
        }
        Place { file: self.to_string(), line: None, record: None }
    }
}

impl fmt::Display for Table {
    /// The names of its files.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut files: Vec<&FileInfo> = self.files().collect();
        files.dedup_by(|next, file| next.name == file.name && next.sheet != file.sheet);
        match &files[..] {
            [only] => f.write_str(&only.name),
            [first, second] => write!(f, "{} and {}", first.name, second.name),
            files => write!(f, "{} and {} other files", files[0].name, files.len() - 1),
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("files", &self.to_string())
            .field("names", &self.names)
            .finish()
    }
}
