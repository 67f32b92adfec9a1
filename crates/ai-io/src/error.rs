use std::fmt;

/// Where in the input something is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line, from 1, if the file has lines.
    pub line: Option<usize>,
    /// The record, from 1, if a line does not single it out.
    pub record: Option<usize>,
}

impl Place {
    /// The line that holds a byte of a file's text.
    pub fn at_offset(file: &str, text: &str, offset: usize) -> Self {
        let before = &text.as_bytes()[..offset.min(text.len())];
        // Lines end in a line feed or, in files from older Macs, a lone carriage return.
        let ends_line =
            |&at: &usize| before[at] == b'\n' || text.as_bytes().get(at + 1) != Some(&b'\n');
        let line = 1 + memchr::memchr2_iter(b'\n', b'\r', before).filter(ends_line).count();
        Self { file: file.to_owned(), line: Some(line), record: None }
    }

    /// A row of a file without lines, or the number of its rows if it has no such row.
    pub(crate) fn of_row(file: &str, row: usize, rows: usize) -> Result<Self, usize> {
        if row < rows {
            Ok(Self { file: file.to_owned(), line: None, record: Some(row + 1) })
        } else {
            Err(rows)
        }
    }

    /// The line or record, without the file.
    pub fn within_file(&self) -> String {
        match (self.line, self.record) {
            (Some(line), Some(record)) => format!("line {line}, record {record}"),
            (Some(line), None) => format!("line {line}"),
            (None, record) => format!("row {}", record.unwrap_or(1)),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.file, self.within_file())
    }
}

/// The error of the library that decoded a file.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why an input cannot be read. Its message is whole, and already says what its
/// [source](std::error::Error::source) does.
///
/// ```
/// use ai_io::{Input, Reader};
///
/// let lines = Input::bytes("scores.jsonl", "{\"score\": 1}\n{\"score\": ?}\n");
/// let error = Reader::new().read_all(vec![lines]).unwrap_err();
/// assert_eq!(error.file_name(), "scores.jsonl");
/// assert_eq!(error.place().and_then(|place| place.line), Some(2));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read it.
    #[error("cannot read {file}: {cause}")]
    Unreadable {
        /// The file's name.
        file: String,
        /// The system's reason.
        #[source]
        cause: std::io::Error,
    },
    /// The file as a whole is unusable.
    #[error("{file}: {problem}")]
    File {
        /// The file's name.
        file: String,
        /// The cause and the remedy.
        problem: String,
        /// The decoder's own error, if there is one.
        source: Option<Cause>,
    },
    /// One record is malformed.
    #[error("{place}: {problem}")]
    Record {
        /// Where it is.
        place: Place,
        /// The cause and the remedy.
        problem: String,
        /// The decoder's own error, if there is one.
        source: Option<Cause>,
    },
}

impl Error {
    /// The record at fault, unless it is the whole file.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Record { place, .. } => Some(place),
            Self::Unreadable { .. } | Self::File { .. } => None,
        }
    }

    /// The file at fault, as the message names it: with its sheet, or its member in an archive.
    pub fn file_name(&self) -> &str {
        match self {
            Self::Unreadable { file, .. } | Self::File { file, .. } => file,
            Self::Record { place, .. } => &place.file,
        }
    }

    pub(crate) fn file(file: &str, problem: impl Into<String>) -> Self {
        Self::File { file: file.to_owned(), problem: problem.into(), source: None }
    }

    pub(crate) fn record(place: Place, problem: impl Into<String>) -> Self {
        Self::Record { place, problem: problem.into(), source: None }
    }

    /// Keeps a decoder's error as the source.
    pub(crate) fn caused_by(mut self, cause: impl Into<Cause>) -> Self {
        if let Self::File { source, .. } | Self::Record { source, .. } = &mut self {
            *source = Some(cause.into());
        }
        self
    }
}
