//! Tables in a form that is short to compare.

use ai_io::{Column, Error, Input, Reader, Table, Want};

pub fn reader() -> Reader {
    Reader::new().expecting(["case", "model", "rater", "score"])
}

pub fn open(bytes: impl Into<Vec<u8>>) -> Result<Table, Error> {
    reader().read_all(vec![Input::bytes("f", bytes)])
}

/// The header and the rows, joined by `/`, with `|` between cells.
pub fn cells(table: &Table) -> Result<String, Error> {
    let columns = table.load(&Vec::from_iter((0..table.names().len()).map(Want::Labels)))?;
    let mut rows = vec![table.names().join("|")];
    for row in 0..columns[0].len() {
        let cell = |column: &Column| match column {
            Column::Labels(labels) => labels.of_row(row).to_owned(),
            Column::Numbers(_) => unreachable!(),
        };
        rows.push(Vec::from_iter(columns.iter().map(cell)).join("|"));
    }
    Ok(rows.join("/"))
}

/// Asserts the cells, and some words of the notes, or that there is none.
#[track_caller]
pub fn reads(bytes: impl Into<Vec<u8>>, wanted: &str, note: Option<&str>) {
    let table = open(bytes).unwrap();
    assert_eq!(cells(&table).unwrap(), wanted);
    let notes = table.notes().join(" ");
    assert!(note.map_or(notes.is_empty(), |words| notes.contains(words)), "{notes}");
}

#[track_caller]
pub fn refuses(bytes: impl Into<Vec<u8>>, words: &str) {
    let error = open(bytes).and_then(|table| cells(&table)).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}
