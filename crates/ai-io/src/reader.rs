use std::path::Path;

use crate::delimited::Delimited;
use crate::json::Json;
use crate::{Error, FileInfo, Format, Table, TextFile};

/// Opens files as [`Table`]s, telling the format from the content.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    expected: Vec<String>,
}

impl Reader {
    /// A reader that expects no particular columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names columns that the file is likely to have, which tells its header from a title above it.
    #[must_use]
    pub fn expecting<S: AsRef<str>>(mut self, names: impl IntoIterator<Item = S>) -> Self {
        self.expected.extend(names.into_iter().map(|name| name.as_ref().trim().to_lowercase()));
        self
    }

    /// Reads a file.
    ///
    /// # Errors
    ///
    /// Fails if it cannot be read, is larger than 4 GB, or is in none of the formats.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table, Error> {
        self.parse(TextFile::read(path)?)
    }

    /// Finds the table in a file that is already read.
    ///
    /// # Errors
    ///
    /// Fails if it is in none of the formats.
    pub fn parse(&self, file: TextFile) -> Result<Table, Error> {
        let (name, text) = (file.name.as_str(), file.text);
        let info = |format, separator, title_rows| FileInfo {
            name: name.to_owned(),
            format,
            separator,
            title_rows,
        };
        let mut marks = text.chars().filter(|letter| !letter.is_whitespace());
        match (marks.next(), marks.next()) {
            (None, _) => Err(Error::file(name, "the file is empty")),
            (Some('{'), Some('"' | '\'' | '}')) | (Some('['), Some('{' | '[' | ']' | '"')) => {
                let json = Json::new(name, text)?;
                Table::new(
                    info(
                        if json.is_array { Format::JsonArray } else { Format::JsonLines },
                        None,
                        0,
                    ),
                    Box::new(json),
                )
            }
            _ => {
                let delimited = Delimited::new(name, text, &self.expected)?;
                Table::new(
                    info(Format::Delimited, Some(delimited.separator.into()), delimited.skipped),
                    Box::new(delimited),
                )
            }
        }
    }
}
