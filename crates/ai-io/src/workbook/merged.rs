//! Merged cells, of which a workbook stores only the first.

use std::io::{Read, Seek};

use calamine::{Data, Dimensions, Range, Sheets};

use crate::delimited::Area;

pub(super) fn regions<R: Read + Seek>(
    book: &mut Sheets<R>,
    sheet: &str,
) -> Result<Vec<Dimensions>, calamine::Error> {
    Ok(match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet)?,
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(sheet)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet)?,
        Sheets::Ods(_) => Vec::new(),
    })
}

/// Whether a name is merged over several columns, with more of the header on the row below.
pub(super) fn splits_header(cells: &Range<Data>, regions: &[Dimensions], table: &Area) -> bool {
    let on_header = || regions.iter().filter(|region| region.start.0 == table.header);
    let is_group = |region: &Dimensions| {
        let mut under =
            (region.start.1..=region.end.1).map(|at| cells.get_value((table.header + 1, at)));
        region.end.1 > region.start.1
            && table.columns.contains(&region.start.1)
            && under.all(|cell| matches!(cell, Some(Data::String(_))))
    };
    let lacks_id = cells.get_value((table.header + 1, table.columns.start)) == Some(&Data::Empty);
    lacks_id && on_header().any(is_group)
}

/// Gives each merged cell of the table its value throughout. Says whether any is in the body.
pub(super) fn fill(cells: &mut Range<Data>, regions: &[Dimensions], table: &Area) -> bool {
    let mut in_body = false;
    for &Dimensions { start, end } in regions {
        let Some(value) = cells.get_value(start).filter(|value| **value != Data::Empty).cloned()
        else {
            continue;
        };
        // A name can reach down into the header. A title or a heading lies across the columns.
        let rows = if start.0 > table.header {
            start.0..end.0.saturating_add(1).min(table.end)
        } else if start.1 == end.1 && end.0 == table.header {
            table.header..table.header + 1
        } else {
            continue;
        };
        if start.1 <= table.columns.start && end.1 > start.1 && start.0 == end.0 {
            continue;
        }
        for row in rows {
            for column in start.1..end.1.saturating_add(1).min(table.columns.end) {
                cells.set_value((row, column), value.clone());
                in_body |= row > table.header;
            }
        }
    }
    in_body
}
