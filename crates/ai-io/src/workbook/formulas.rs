//! Formulas that were never calculated. Libraries that write workbooks leave that to a spreadsheet.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Range};

use crate::column::Batch;
use crate::delimited::Delimited;
use crate::source::Source;
use crate::{Error, Place};

/// Far more than the list of a workbook's sheets and settings takes.
const LONGEST_SETTINGS: u64 = 16 << 20;

/// What a library would have saved in place of a result, other than nothing.
pub(super) fn placeholder(bytes: &[u8], is_xls: bool) -> Option<Data> {
    if is_xls {
        return Some(Data::String(String::new()));
    }
    // XlsxWriter saves 0 and asks for a calculation. A spreadsheet that has done one asks no more.
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut settings = String::new();
    let member = archive.by_name("xl/workbook.xml").ok()?;
    member.take(LONGEST_SETTINGS).read_to_string(&mut settings).ok()?;
    let asks = ["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""];
    asks.iter().any(|ask| settings.contains(ask)).then_some(Data::Float(0.0))
}

/// Empties the formulas that have no result, and gives their rows in each column. A placeholder is
/// a true result where another formula of its column has a different one.
pub(super) fn clear_uncalculated(
    cells: &mut Range<Data>,
    formulas: &Range<String>,
    placeholder: Option<&Data>,
) -> BTreeMap<u32, Vec<u32>> {
    let (top, left) = formulas.start().unwrap_or_default();
    let mut columns = BTreeMap::<u32, Vec<u32>>::new();
    for (row, column, _) in formulas.used_cells() {
        columns.entry(left + column as u32).or_default().push(top + row as u32);
    }
    for (&column, rows) in &mut columns {
        let result = |row: u32| cells.get_value((row, column)).filter(|cell| **cell != Data::Empty);
        if rows.iter().any(|&row| result(row).is_some() && result(row) != placeholder) {
            rows.retain(|&row| result(row).is_none());
        }
        for &row in rows.iter() {
            if cells.get_value((row, column)).is_some() {
                cells.set_value((row, column), Data::Empty);
            }
        }
    }
    columns
}

/// A sheet's table, which refuses to give a column that has such a formula.
pub(super) struct Calculated {
    pub table: Delimited,
    /// Those columns, each with its first such cell.
    pub lacking: BTreeMap<usize, Place>,
}

impl Source for Calculated {
    fn names(&self) -> &[String] {
        self.table.names()
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let mut wanted = empty.iter().filter_map(|(column, _)| *column);
        let Some((&column, place)) = wanted.find_map(|column| self.lacking.get_key_value(&column))
        else {
            return self.table.scan(empty);
        };
        let problem = format!(
            "`{}` holds a formula that was never calculated; open the workbook in a spreadsheet, \
             recalculate and save it, or write values in place of the formulas",
            self.names()[column]
        );
        Err(Error::record(place.clone(), problem))
    }

    fn approximate_rows(&self) -> usize {
        self.table.approximate_rows()
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        self.table.place(row)
    }
}
