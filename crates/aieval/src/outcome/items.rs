//! The file of `--items`.

use super::{Outcome, Values};

/// The table that the file is written from.
const ITEMS: &str = "items";

/// Its one column of text that holds only our own words, and so goes without quotes.
const FLAGS: &str = "flags";

impl Outcome {
    /// Every item's figures and flags, as CSV that is safe to open in a spreadsheet. It is `None`
    /// without a result of `health`.
    pub fn items_csv(&self) -> Option<String> {
        let mut csv = None;
        for finding in &self.results {
            let Some(table) = finding.tables().into_iter().find(|table| table.name == ITEMS) else {
                continue;
            };
            let headers: Vec<&str> = table.columns.keys().map(String::as_str).collect();
            // The mark tells Excel that the file is UTF-8.
            let csv = csv.get_or_insert_with(|| format!("\u{feff}{},slice\n", headers.join(",")));
            let slice: Vec<&str> = finding.slice.values().map(String::as_str).collect();
            let slice = text(&slice.join(" / "));
            for row in 0..table.rows() {
                for (header, values) in &table.columns {
                    let cell = cell(values, row).unwrap_or_default();
                    *csv += if header == FLAGS { cell.trim_matches('"') } else { &cell };
                    csv.push(',');
                }
                *csv += &slice;
                csv.push('\n');
            }
        }
        csv
    }
}

fn cell(values: &Values, row: usize) -> Option<String> {
    Some(match values {
        Values::Texts(values) => text(values[row].as_ref()?),
        Values::Numbers(values) => format!("{:.4}", values[row]?),
        Values::Counts(values) => values[row]?.to_string(),
        Values::Flags(values) => values[row]?.to_string(),
    })
}

/// A spreadsheet runs a cell that starts like a formula, even in quotes.
fn text(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
