//! Workbooks as people and libraries write them.

mod shown;

use std::io::{Cursor, Write};

use ai_io::{Column, Input, Want};
use shown::{cells, open, reader, reads, refuses};

/// Rows are set apart by `/` and cells by `|`. `=2` is a formula whose saved result is 2.
fn sheet(rows: &str, merged: &[&str]) -> String {
    let mut xml = String::from("<worksheet><sheetData>");
    for (row, cells) in (1..).zip(rows.split('/')) {
        xml += &format!("<row r=\"{row}\">");
        for (column, cell) in ('A'..).zip(cells.split('|')) {
            let (kind, content) = match cell.strip_prefix('=') {
                Some("\"\"") => ("str", "<f>Z1</f><v></v>".into()),
                Some("error") => ("e", "<f>Z1</f><v>#DIV/0!</v>".into()),
                Some(result) => ("n", format!("<f>Z1</f><v>{result}</v>")),
                None if cell.is_empty() => continue,
                None if cell == "TRUE" => ("b", "<v>1</v>".into()),
                None if cell.parse::<f64>().is_ok() => ("n", format!("<v>{cell}</v>")),
                None => ("inlineStr", format!("<is><t>{cell}</t></is>")),
            };
            xml += &format!("<c r=\"{column}{row}\" t=\"{kind}\">{content}</c>");
        }
        xml += "</row>";
    }
    let merged = String::from_iter(merged.iter().map(|at| format!("<mergeCell ref=\"{at}\"/>")));
    format!("{xml}</sheetData><mergeCells>{merged}</mergeCells></worksheet>")
}

fn book(sheets: &[(&str, String)], settings: &str) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id=\"{id}\" Type=\"{RELATIONS}/{kind}\" Target=\"{target}\"/>")
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut list, mut links) = (String::new(), String::new());
    for (name, xml) in sheets {
        add(&format!("xl/worksheets/{name}.xml"), xml);
        list += &format!("<sheet name=\"{name}\" r:id=\"{name}\"/>");
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    let root = link("book", "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    let sheets = format!("<sheets>{list}</sheets>{settings}");
    add("xl/workbook.xml", &format!("<workbook xmlns:r=\"{RELATIONS}\">{sheets}</workbook>"));
    archive.finish().unwrap().into_inner()
}

fn one(rows: &str, merged: &[&str]) -> Vec<u8> {
    book(&[("S", sheet(rows, merged))], "")
}

fn from_a_library(rows: &str) -> Vec<u8> {
    book(&[("S", sheet(rows, &[]))], "<calcPr fullCalcOnLoad=\"1\"/>")
}

#[test]
fn a_merged_cell_fills_the_body_but_a_title_stays_one() {
    let rows = "Ratings/case|rater|score/a|x|1/|y|2/b|x|3/|y|//Rated in May";
    let merged = ["A1:C1", "A3:A4", "A5:A6", "C5:C6", "A8:C8"];
    reads(one(rows, &merged), "case|rater|score/a|x|1/a|y|2/b|x|3/b|y|3", Some("merged cell"));
}

#[test]
fn names_merged_over_columns_are_refused_unless_the_lower_row_tells_them_apart() {
    let rows = "case|Ada||Bo/|tone|facts|tone|facts/1|4|3|2|2/2|4|4|4|3";
    refuses(one(rows, &["A1:A2", "B1:C1", "D1:E1"]), "the header takes two rows");
    let rows = "case|model|Raters/||Ada|Bo/1|m|4|3/2|m|4|4";
    refuses(one(rows, &["A1:A2", "B1:B2", "C1:D1"]), "the header takes two rows");
    let rows = "case|Raters/|Ada|Bo/1|4|3/2|4|4";
    reads(one(rows, &["A1:A2", "B1:C1"]), "case|Ada|Bo/1|4|3/2|4|4", None);
}

#[test]
fn a_table_may_start_anywhere_and_have_notes_beside_it() {
    let rows = "Title//||case|score/||a|1||mean/||b|2/||c|3/|||||2";
    reads(one(rows, &[]), "case|score/a|1/b|2/c|3", Some("first on row 4"));
}

#[test]
fn formulas_without_a_result_are_refused_where_they_are_read() {
    let fault = "row 2: `score` holds a formula that was never calculated";
    refuses(one("case|score/a|=/b|=", &[]), fault);
    refuses(from_a_library("case|score/a|=0/b|=0"), fault);
    let unused = open(from_a_library("case|score|twice/a|1|=0/b|2|=0")).unwrap();
    assert_eq!(unused.load(&[Want::Numbers(1)]).unwrap(), [Column::Numbers(vec![1.0, 2.0])]);
}

#[test]
fn saved_results_are_values() {
    reads(one("case|score/a|=0/b|=0", &[]), "case|score/a|0/b|0", None);
    reads(from_a_library("case|score/a|=0/b|=2"), "case|score/a|0/b|2", None);
    let rows = "case|score/1.0|=\"\"/2.0|=error/3.0|TRUE";
    reads(one(rows, &[]), "case|score/1|/2|#DIV/0!/3|true", None);
}

#[test]
fn every_sheet_stacks_those_with_the_data() {
    let sheets =
        [("Help", "Rate each case/from 1/to 5"), ("A", "case|score/a|1"), ("B", "score|case/2|a")];
    let bytes = book(&sheets.map(|(name, rows)| (name, sheet(rows, &[]))), "");
    refuses(bytes.clone(), "--rater sheet");
    let read = |names: &[&str], bytes: &[u8]| {
        let inputs = names.iter().map(|name| Input::bytes(name, bytes));
        reader().every_sheet().read_all(inputs.collect()).unwrap()
    };
    let table = read(&["f"], &bytes);
    assert_eq!(cells(&table).unwrap(), "case|score|sheet/a|1|A/a|2|B");
    assert_eq!(
        (table.to_string(), table.place(1).to_string()),
        ("f".into(), "f, sheet `B`, row 2".into())
    );
    assert!(table.notes()[0].contains("left out: `Help`"));
    let both = cells(&read(&["f", "g"], &bytes)).unwrap();
    assert_eq!(both, "case|score|sheet|file/a|1|A|f/a|2|B|f/a|1|A|g/a|2|B|g");
    assert_eq!(
        cells(&read(&["f"], &one("case|score/a|1", &[]))).unwrap(),
        "case|score|sheet/a|1|S"
    );
    assert_eq!(cells(&read(&["f"], &one("case|Sheet/a|1", &[]))).unwrap(), "case|Sheet/a|1");
}
