//! The table on one sheet.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::{Read, Seek};

use calamine::{Data, Range, Reader as _, Sheets};

use super::cells::as_text;
use super::formulas::{Calculated, clear_uncalculated};
use super::merged;
use crate::delimited::{Area, Delimited};
use crate::guard::guarded;
use crate::{Error, FileInfo, Format, Place, Table};

/// A sheet that is not empty. Its faults count only if it is chosen.
pub(super) struct Sheet<'a> {
    file: &'a str,
    pub name: &'a str,
    found: Result<Found, Error>,
}

struct Found {
    source: Calculated,
    has_merged_rows: bool,
}

impl<'a> Sheet<'a> {
    pub fn read<R: Read + Seek>(
        book: &mut Sheets<R>,
        file: &'a str,
        name: &'a str,
        placeholder: Option<&Data>,
        expected: &[String],
    ) -> Result<Option<Self>, Error> {
        let mut cells = guarded(file, || book.worksheet_range(name))?;
        if cells.is_empty() {
            return Ok(None);
        }
        let regions = guarded(file, || merged::regions(book, name))?;
        // A formula that the library cannot spell out does not spoil the saved results.
        let formulas = guarded(file, || book.worksheet_formula(name)).unwrap_or_default();
        let uncalculated = clear_uncalculated(&mut cells, &formulas, placeholder);
        let place = format!("{file}, sheet `{name}`");
        let left = cells.start().map_or(0, |(_, column)| column);
        let parse = |cells: &Range<Data>| {
            let (text, rows) = as_text(cells);
            Delimited::of_sheet(&place, text, rows, expected)
        };
        let found = parse(&cells).and_then(|mut table| {
            let mut has_merged_rows = false;
            if !regions.is_empty() {
                let area = table.area(left);
                let is_split = merged::splits_header(&cells, &regions, &area);
                let fill = || Ok::<_, Infallible>(merged::fill(&mut cells, &regions, &area));
                has_merged_rows = guarded(file, fill)?;
                table = parse(&cells)?;
                table.has_two_headers |= is_split;
            }
            let lacking = first_in_table(&uncalculated, &table.area(left), &place);
            Ok(Found { source: Calculated { table, lacking }, has_merged_rows })
        });
        Ok(Some(Self { file, name, found }))
    }

    pub fn table(&self) -> Option<&Delimited> {
        self.found.as_ref().ok().map(|found| &found.source.table)
    }

    pub fn into_table(self) -> Result<Table, Error> {
        let Found { source, has_merged_rows } = self.found?;
        source.table.require_one_header()?;
        let mut notes = source.table.notes();
        if has_merged_rows {
            notes.push(format!(
                "In {}, sheet `{}`, each merged cell gave its value to all the cells that it covers.",
                self.file, self.name
            ));
        }
        let info = FileInfo {
            sheet: Some(self.name.to_owned()),
            title_rows: source.table.title_rows(),
            ..FileInfo::new(self.file, Format::Workbook)
        };
        Ok(Table::new(info, source)?.with_notes(notes))
    }
}

/// Of some rows in each of the sheet's columns, the first in each of the table's.
fn first_in_table(
    rows: &BTreeMap<u32, Vec<u32>>,
    table: &Area,
    file: &str,
) -> BTreeMap<usize, Place> {
    let mut places = BTreeMap::new();
    for (column, rows) in rows.iter().filter(|(column, _)| table.columns.contains(column)) {
        // A row of nothing but such formulas seems to lie just past the end.
        if let Some(&row) = rows.iter().find(|&&row| table.header < row && row <= table.end) {
            let place = Place { file: file.to_owned(), line: None, record: Some(row as usize + 1) };
            places.insert((column - table.columns.start) as usize, place);
        }
    }
    places
}
