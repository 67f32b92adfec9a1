//! Excel and OpenDocument workbooks. A sheet is written out as delimited text, so that its header
//! is found in the same way.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{Data, Range, Reader as _, Sheet, SheetVisible};

use crate::delimited::Delimited;
use crate::guard::guarded;
use crate::progress::Tally;
use crate::text::LARGEST_FILE;
use crate::{Error, FileInfo, Format, Reader, Table};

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
    let all = book.sheets_metadata().to_vec();
    let mut sheets = Vec::new();
    for sheet in candidates(name, &all, reader.sheet.as_deref())? {
        let cells = guarded(name, || book.worksheet_range(sheet))?;
        if !cells.is_empty() {
            let (text, rows) = as_text(&cells);
            let place = format!("{name}, sheet `{sheet}`");
            sheets.push((sheet, Delimited::of_sheet(&place, text, rows, &reader.expected)));
        }
    }
    if sheets.is_empty() {
        return Err(Error::file(name, "the sheet is empty"));
    }
    let (filled, are_several) = (listed(sheets.iter().map(|(sheet, _)| *sheet)), sheets.len() > 1);
    if are_several {
        let is_expected = |header: &&String| reader.expected.contains(&header.to_lowercase());
        let fits = |table: &Delimited| table.names.iter().filter(is_expected).count() > 1;
        sheets.retain(|(_, table)| table.as_ref().is_ok_and(fits));
    }
    let Ok([(sheet, table)]) = <[_; 1]>::try_from(sheets) else {
        let problem =
            format!("the sheets {filled} could each hold the data; choose one with --sheet");
        return Err(Error::file(name, problem));
    };
    let table = table?;
    let note = are_several.then(|| {
        format!("Of the sheets {filled} in {name}, only `{sheet}` was read; --sheet picks another.")
    });
    let info = FileInfo {
        sheet: Some(sheet.to_owned()),
        title_rows: table.skipped,
        ..FileInfo::new(name, Format::Workbook)
    };
    Ok(Table::new(info, table)?.with_notes(note))
}

/// The sheet that is asked for by its name or its number, or else all that are visible.
fn candidates<'a>(
    file: &str,
    all: &'a [Sheet],
    wanted: Option<&str>,
) -> Result<Vec<&'a str>, Error> {
    let Some(wanted) = wanted else {
        let visible = all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.as_str()).collect());
    };
    let by_name =
        all.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.to_lowercase());
    let by_number = || all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let Some(sheet) = by_name.or_else(by_number) else {
        let names = listed(all.iter().map(|sheet| sheet.name.as_str()));
        return Err(Error::file(
            file,
            format!("there is no sheet `{wanted}`; give --sheet one of {names}"),
        ));
    };
    Ok(vec![&sheet.name])
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
}

/// Tab-separated text, and where each of the sheet's rows starts in it.
fn as_text(cells: &Range<Data>) -> (String, Vec<usize>) {
    let (mut text, mut starts) =
        (String::new(), vec![0; cells.start().map_or(0, |(row, _)| row as usize)]);
    let tally = Tally::of_rows();
    for row in cells.rows() {
        starts.push(text.len());
        tally.after_row(starts.len());
        for (index, cell) in row.iter().enumerate() {
            if index > 0 {
                text.push('\t');
            }
            // Writing to a string cannot fail.
            let _ = match cell {
                Data::String(words) => write!(text, "\"{}\"", words.replace('"', "\"\"")),
                Data::DateTime(when) if when.is_datetime() => match when.to_ymd_hms_milli() {
                    (year, month, day, 0, 0, 0, _) => write!(text, "{year:04}-{month:02}-{day:02}"),
                    (year, month, day, hour, minute, second, _) => write!(
                        text,
                        "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
                    ),
                },
                other => write!(text, "{other}"),
            };
        }
        text.push('\n');
    }
    (text, starts)
}
