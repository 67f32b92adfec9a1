//! Excel and OpenDocument workbooks.

mod cells;
mod choice;
mod formulas;
mod merged;
mod sheet;

use std::io::Cursor;

use calamine::{Reader as _, Sheets};

use self::choice::listed;
use self::sheet::Sheet;
use crate::guard::guarded;
use crate::text::LARGEST_FILE;
use crate::{Error, Reader, Table};

/// The column that [`Reader::every_sheet`] adds.
const SHEET: &str = "sheet";

#[derive(Debug, thiserror::Error)]
#[error(
    "it is neither a workbook nor an Inspect log; if it is an archive of other files, unpack it"
)]
struct NotAWorkbook(#[source] calamine::Error);

pub(crate) fn read(name: &str, bytes: &[u8], reader: &Reader) -> Result<Table, Error> {
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes))
        .ok()
        .and_then(|archive| archive.decompressed_size());
    if unpacked > Some(LARGEST_FILE.into()) {
        return Err(Error::file(
            name,
            "the workbook unpacks to more than the limit of 4 GB; save the sheet as CSV",
        ));
    }
    let mut book = guarded(name, || {
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(NotAWorkbook)
    })?;
    let placeholder = formulas::placeholder(bytes, matches!(book, Sheets::Xls(_)));
    let all = book.sheets_metadata().to_vec();
    let mut sheets = Vec::new();
    for sheet in choice::candidates(name, &all, reader.sheet.as_deref())? {
        sheets.extend(Sheet::read(&mut book, name, sheet, placeholder.as_ref(), &reader.expected)?);
    }
    if reader.every_sheet {
        let alike = choice::alike(&sheets, &reader.expected);
        let chosen = || sheets.iter().zip(&alike).filter(|(_, is_alike)| **is_alike);
        if chosen().count() > 0
            && chosen().all(|(sheet, _)| !choice::headers(sheet).contains(SHEET))
        {
            return stacked(name, sheets, &alike);
        }
    }
    only_one(name, sheets, &reader.expected)
}

fn only_one(file: &str, mut sheets: Vec<Sheet>, expected: &[String]) -> Result<Table, Error> {
    if sheets.is_empty() {
        return Err(Error::file(file, "the sheet is empty"));
    }
    let (filled, are_several) = (listed(sheets.iter().map(|sheet| sheet.name)), sheets.len() > 1);
    if are_several {
        sheets.retain(|sheet| choice::has_known_headers(sheet, expected));
    }
    let Ok([sheet]) = <[_; 1]>::try_from(sheets) else {
        let problem = format!(
            "the sheets {filled} could each hold the data; choose one with --sheet, or read them \
             all with --rater sheet (or --model sheet, --by sheet)"
        );
        return Err(Error::file(file, problem));
    };
    let note = are_several.then(|| {
        let read = sheet.name;
        format!("Of the sheets {filled} in {file}, only `{read}` was read; --sheet picks another.")
    });
    Ok(sheet.into_table()?.with_notes(note))
}

fn stacked(file: &str, sheets: Vec<Sheet>, chosen: &[bool]) -> Result<Table, Error> {
    let (mut tables, mut others) = (Vec::new(), Vec::new());
    for (sheet, &is_chosen) in sheets.into_iter().zip(chosen) {
        let name = sheet.name;
        if is_chosen {
            tables.push(sheet.into_table()?.tagged(SHEET, name));
        } else {
            others.push(name);
        }
    }
    let note = (!others.is_empty()).then(|| {
        let others = listed(others.into_iter());
        format!("In {file}, sheets without the columns of the rest were left out: {others}.")
    });
    let all = tables.into_iter().reduce(Table::stack);
    Ok(all.ok_or_else(|| Error::file(file, "the sheet is empty"))?.with_notes(note))
}
