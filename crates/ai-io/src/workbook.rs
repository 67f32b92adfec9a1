//! Excel and OpenDocument workbooks. A sheet is written out as delimited text, so that its header
//! is found in the same way.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{Data, Range, Reader as _, SheetVisible};

use crate::delimited::Delimited;
use crate::guard::guarded;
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
    let listed = |names: &mut dyn Iterator<Item = &String>| {
        Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
    };
    let wanted: Vec<&String> = match &reader.sheet {
        Some(wanted) => {
            let by_name =
                all.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.to_lowercase());
            let found = by_name.or_else(|| all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?));
            let absent = || {
                Error::file(
                    name,
                    format!(
                        "there is no sheet `{wanted}`; give --sheet one of {}",
                        listed(&mut all.iter().map(|sheet| &sheet.name))
                    ),
                )
            };
            vec![&found.ok_or_else(absent)?.name]
        }
        None => all
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .map(|sheet| &sheet.name)
            .collect(),
    };
    let mut sheets = Vec::new();
    for sheet in wanted {
        let cells = guarded(name, || book.worksheet_range(sheet))?;
        if !cells.is_empty() {
            let (text, rows) = as_text(&cells);
            sheets.push((
                sheet,
                Delimited::of_sheet(
                    &format!("{name}, sheet `{sheet}`"),
                    text,
                    rows,
                    &reader.expected,
                ),
            ));
        }
    }
    let filled = listed(&mut sheets.iter().map(|sheet| sheet.0));
    let others = sheets.len().saturating_sub(1);
    if others > 0 {
        let is_expected = |header: &String| reader.expected.contains(&header.to_lowercase());
        sheets.retain(|(_, table)| {
            table
                .as_ref()
                .is_ok_and(|table| table.names.iter().filter(|name| is_expected(name)).count() > 1)
        });
    }
    let (sheet, table) = match (sheets.pop(), sheets.is_empty()) {
        (Some((sheet, table)), true) => (sheet, table?),
        _ if others == 0 => return Err(Error::file(name, "the sheet is empty")),
        _ => {
            return Err(Error::file(
                name,
                format!("the sheets {filled} could each hold the data; choose one with --sheet"),
            ));
        }
    };
    let note = (others > 0).then(|| {
        format!("Of the sheets {filled} in {name}, only `{sheet}` was read; --sheet picks another.")
    });
    let info = FileInfo {
        sheet: Some(sheet.clone()),
        title_rows: table.skipped,
        ..FileInfo::new(name, Format::Workbook)
    };
    Ok(Table::new(info, table)?.with_notes(note))
}

/// Tab-separated text, and where each of the sheet's rows starts in it.
fn as_text(cells: &Range<Data>) -> (String, Vec<usize>) {
    let (mut text, mut starts) =
        (String::new(), vec![0; cells.start().map_or(0, |(row, _)| row as usize)]);
    for row in cells.rows() {
        starts.push(text.len());
        for (index, cell) in row.iter().enumerate() {
            text.extend((index > 0).then_some('\t'));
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
