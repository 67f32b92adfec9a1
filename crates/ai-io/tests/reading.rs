//! Files as people save them, and files that are broken.

use ai_io::{Column, Error, Reader, Table, TextFile, Want};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn open(bytes: impl Into<Vec<u8>>) -> Result<Table, Error> {
    Reader::new().expecting(["case", "rater", "score"]).parse(TextFile::from_bytes("f", bytes)?)
}

/// Every cell, with rows joined by `/`.
fn cells(bytes: impl Into<Vec<u8>>) -> Result<String, Error> {
    let table = open(bytes)?;
    let columns = table.load(&(0..table.names().len()).map(Want::Labels).collect::<Vec<_>>())?;
    let cell = |column: &Column, row: usize| {
        if let Column::Labels(labels) = column {
            labels.of_row(row).to_owned()
        } else {
            unreachable!()
        }
    };
    let rows = (0..columns.first().map_or(0, Column::len))
        .map(|row| columns.iter().map(|column| cell(column, row)).collect::<Vec<_>>().join(" "));
    Ok([table.names().join(" ")].into_iter().chain(rows).collect::<Vec<_>>().join("/"))
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let clean = "case,rater,score\n1.10,Prüfer,3\n007,b,\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows: Vec<u8> = clean.chars().map(|letter| letter as u8).collect();
    let texts = [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', " | "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",,\n\n,,,\n"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("Ratings, March, final\nExported by,Kim,\n\n{clean}"),
        format!("sep=;\n{}", clean.replace(',', ";")),
        "\"case\",\"rater\",\"score\"\n\"1.10\",\"Prüfer\",\"3\"\n\"007\",\"b\",\"\"".into(),
        r#"{"case":1.10,"rater":"Pr\u00fcfer","score":"3"}

{"rater":"b","case":"007"}
"#
        .into(),
        r#"[{"case":1.10,"rater":"Prüfer","score":3},
            {"case":"007","rater":"b","score":null}]"#
            .into(),
        r#"{"rows":[{"case":1.10,"rater":"Prüfer","score":3},{"case":"007","rater":"b"}]}"#.into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, windows]) {
        assert_eq!(
            cells(bytes.clone()).unwrap(),
            "case rater score/1.10 Prüfer 3/007 b ",
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn nested_and_late_keys_are_columns() {
    let lines = "{\"a\":1}\n".repeat(600) + "{\"a\":2,\"meta\":{\"b\":true}}";
    let read = cells(lines).unwrap();
    assert!(read.starts_with("a meta.b/1 /") && read.ends_with("/2 true"));
}

#[test]
fn broken_files_name_the_line() {
    let faults = [
        (
            "case,score\n\na,1\n\"b\nc\",2\nd,1,5\n",
            "f, line 6: the header has 2 fields and this row has 3",
        ),
        (
            "case,rater,score\r\na,x,1\r\nb,x\r\n",
            "f, line 3: the header has 3 fields and this row has 2",
        ),
        ("case,score\na,1\nb,\"2\nc,3\n", "f, line 3: a quote opens here"),
        ("{\"a\":1}\n{\"a\":\n", "f, line 2: this is not valid JSON: EOF while parsing a value"),
        ("[{\"a\":1},\n 5]", "f, line 2, record 2: this record is not an object"),
        ("{\"a\":1}\n{\"a\":1,\"a\":2}", "f, line 2: the key `a` occurs twice"),
        ("PK\x03\x04\0\0", "f: this is not"),
        (" \n", "f: the file is empty"),
    ];
    for (text, message) in faults {
        let error = cells(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn quoted_line_breaks_and_stray_quotes_survive_being_split_among_threads() {
    for stray in ["", "5\" disk"] {
        let rows: String =
            (0..30_000).map(|row| format!("c{row},\"one,\n1\n\"\"two\"\"\",{row}\n")).collect();
        let table = open(format!("case,text,score\nc,{stray},-1\n{rows}")).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
        let loaded = pool.install(|| table.load(&[Want::Numbers(2)])).unwrap();
        assert_eq!(loaded, [Column::Numbers((-1..30_000).map(f64::from).collect())]);
        assert_eq!(table.place(2).line, Some(6));
    }
}

#[test]
fn stacked_files_match_columns_by_name() {
    let table = open("case,score\na,1\n")
        .unwrap()
        .stack(open("[{\"Score\":2,\"note\":\"x\",\"CASE\":\"b\"}]").unwrap());
    assert_eq!(table.names(), ["case", "score", "note"]);
    assert_eq!(table.load(&[Want::Numbers(1)]).unwrap(), [Column::Numbers(vec![1.0, 2.0])]);
    assert_eq!(table.place(1).record, Some(1));
}

const MARKS: &[u8] = b"\",;\n\r{}[]:\\ \xff\0a1";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_damaged_file_never_panics(
        json in any::<bool>(),
        edits in prop::collection::vec((0usize..60, prop::sample::select(MARKS)), 0..6),
        keep in 0usize..90,
    ) {
        let valid = if json {
            "{\"case\":\"a\\n\",\"m\":{\"score\":1}}\n{\"case\":\"é\",\"m\":{\"score\":2.5}}\n "
        } else {
            "Title\ncase,rater,score\n\"a,1\",x,1\né,\"y\"\"\",2.5\nc,x,NA\nd,y,4\ne,x,5\n"
        };
        let mut bytes = valid.as_bytes().to_vec();
        for (at, byte) in edits {
            bytes[at] = byte;
        }
        bytes.truncate(keep);
        if let Err(error) = cells(bytes) {
            prop_assert!(error.to_string().starts_with('f'));
        }
    }

    #[test]
    fn labels_are_told_apart_at_every_length(labels in prop::collection::vec("[ab\0]{0,10}", 0..40)) {
        let column: ai_io::Labels = labels.iter().collect();
        prop_assert_eq!(column.factor(), &ai_core::Factor::from_labels(&labels));
    }
}
