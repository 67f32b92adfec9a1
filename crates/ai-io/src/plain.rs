//! A file as the table that it is, whoever wrote it.

use crate::delimited::Delimited;
use crate::input::Opened;
use crate::kind::Kind;
use crate::{Error, FileInfo, Format, Input, Reader, Table, TextFile, json, workbook};

pub(crate) fn read(input: &Input, opened: Opened, reader: &Reader) -> Result<Table, Error> {
    let name = &input.name;
    match Kind::of(&opened.head) {
        Kind::Zip | Kind::Xls => workbook::read(name, &opened.into_bytes(name)?, reader),
        Kind::Text => of_text(TextFile::from_bytes(name, opened.into_bytes(name)?)?, reader),
        kind @ (Kind::Parquet | Kind::ArrowFile | Kind::ArrowStream) => {
            of_columns(kind, name, opened)
        }
    }
}

pub(crate) fn of_text(file: TextFile, reader: &Reader) -> Result<Table, Error> {
    let (name, text) = (file.name.as_str(), file.text);
    let mut marks = text.chars().filter(|letter| !letter.is_whitespace());
    match (marks.next(), marks.next()) {
        (None, _) => Err(Error::file(name, "the file is empty")),
        (Some('{'), Some('"' | '\'' | '}')) | (Some('['), Some('{' | '[' | ']' | '"')) => {
            json::read(name, text, &reader.expected)
        }
        _ => {
            let delimited = Delimited::new(name, text, &reader.expected)?;
            let info = FileInfo {
                separator: Some(delimited.separator().into()),
                title_rows: delimited.title_rows(),
                ..FileInfo::new(name, Format::Delimited)
            };
            let notes = delimited.notes();
            Ok(Table::new(info, delimited)?.with_notes(notes))
        }
    }
}

#[cfg(feature = "columnar")]
fn of_columns(kind: Kind, name: &str, opened: Opened) -> Result<Table, Error> {
    crate::columnar::read(kind, name, opened.into_bytes(name)?)
}

#[cfg(not(feature = "columnar"))]
fn of_columns(_: Kind, name: &str, _: Opened) -> Result<Table, Error> {
    Err(Error::file(
        name,
        "this build cannot read Parquet or Arrow; turn on the feature `columnar`",
    ))
}
