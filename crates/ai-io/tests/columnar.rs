//! Parquet and Arrow: every type, damage, and saved data sets.
#![cfg(feature = "columnar")]

use std::fs;
use std::path::Path;

use ai_io::{Column, Error, Input, Reader, Table, Want};

/// `xtask/scripts/arrow_types.py` writes these.
const ARROW: &[u8] = include_bytes!("files/types.arrow");
const PARQUET: &[u8] = include_bytes!("files/types.parquet");

fn read(bytes: &[u8]) -> Result<Table, Error> {
    Reader::new().read_all(vec![Input::bytes("f", bytes)])
}

fn saved(extension: &str) -> Vec<u8> {
    fs::read(format!("{}/../../fixtures/files/table.{extension}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// One column's cells, joined by bars.
fn column(table: &Table, name: &str) -> Result<String, Error> {
    let index = table.names().iter().position(|known| known == name).unwrap();
    let Column::Labels(labels) = table.load(&[Want::Labels(index)])?.remove(0) else {
        unreachable!()
    };
    Ok(Vec::from_iter((0..labels.factor().len()).map(|row| labels.of_row(row))).join("|"))
}

#[test]
fn every_type_is_read_as_what_it_means() {
    let words =
        "string large_string string_view binary large_binary binary_view fixed_binary dictionary";
    let others = [
        ("long_view", "longer than twelve bytes|b|"),
        ("list_view", r#"["a"]|["b",null]|"#),
        ("uuid", "80000000000000000000000000000001|80000000000000000000000000000002|"),
        ("date", "2024-01-02|1969-12-31|"),
        ("time", "01:02:03|00:00:00|"),
        ("timestamp", "1970-01-02 00:00:00|1970-01-01 00:00:01|"),
        ("zoned", "1970-01-01 00:00:00 +00:00|1970-01-01 00:00:01.500 +00:00|"),
        ("decimal", "0.05|-0.25|"),
        ("null", "||"),
        ("map", r#"[{"key":"k","value":1}]|[]|"#),
        ("structs", r#"[{"name":"x","ok":true,"value":0.5}]|[]|"#),
        ("lists", "[[1,null]]|[]|"),
        ("text", "Why?|[]|"),
        ("score", "1|0.5|"),
    ];
    for (format, bytes) in [("Arrow", ARROW), ("Parquet", PARQUET)] {
        let table = read(bytes).unwrap();
        let found = |name| column(&table, name).unwrap_or_else(|error| error.to_string());
        let wanted = words.split(' ').map(|name| (name, "a|b|")).chain(others);
        let wrong = wanted.filter(|(name, cells)| found(name) != *cells);
        assert_eq!(Vec::from_iter(wrong.map(|(name, _)| (name, found(name)))), [], "{format}");
        assert!(found("response").contains(r#""role":"user""#));
        assert!(matches!(table.notes(), [note] if note.contains("`text` holds chat messages")));
    }
    let table = read(ARROW).unwrap();
    let found = ["runs", "union", "dictionary_view"].map(|name| column(&table, name).unwrap());
    assert_eq!(found, ["a|b|", "1|b|", "a|b|"]);
}

#[test]
fn a_column_that_cannot_be_decoded_is_an_error_only_if_it_is_used() {
    let error = column(&read(ARROW).unwrap(), "interval").unwrap_err().to_string();
    assert!(error.starts_with("f: the column `interval` cannot be decoded"), "{error}");
}

/// An allocation of a damaged size would end the process, and the test with it.
#[test]
fn no_changed_byte_aborts() {
    for mut bytes in ["parquet", "arrow", "arrows"].map(saved) {
        for (at, mask) in (0..bytes.len()).flat_map(|at| [0x01, 0x80, 0xff].map(|mask| (at, mask)))
        {
            bytes[at] ^= mask;
            if let Ok(table) = read(&bytes) {
                let _ = table.load(&Vec::from_iter((0..table.names().len()).map(Want::Labels)));
            }
            bytes[at] ^= mask;
        }
    }
}

#[test]
fn a_list_longer_than_its_footer_is_refused() {
    let footer = b"\x15\x02\x19\xfc\xff\xff\xff\xff\x07";
    let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    assert!(read(&file).unwrap_err().to_string().contains("its footer is absent or broken"));
}

fn save_to_disk(folder: &Path, shards: usize) {
    fs::create_dir_all(folder).unwrap();
    let names = Vec::from_iter((0..shards).map(|shard| format!("data-{shard}.arrow")));
    for name in names.iter().map(String::as_str).chain(["cache-1.arrow"]) {
        fs::write(folder.join(name), saved("arrows")).unwrap();
    }
    let files = Vec::from_iter(names.iter().map(|name| serde_json::json!({ "filename": name })));
    fs::write(folder.join("state.json"), serde_json::json!({ "_data_files": files }).to_string())
        .unwrap();
    fs::write(folder.join("dataset_info.json"), r#"{"citation": ""}"#).unwrap();
}

#[test]
fn a_saved_data_set_is_one_table_with_its_splits_in_a_column() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    save_to_disk(&path("train"), 2);
    save_to_disk(&path("test"), 1);
    fs::write(path("dataset_dict.json"), r#"{"splits": ["train", "test"]}"#).unwrap();

    let train = Reader::new().read(path("train")).unwrap();
    assert_eq!(column(&train, "case").unwrap(), ["007|007|7|7|é|é"; 2].join("|"));
    assert_eq!(train.names(), ["case", "rater", "run", "score", "meta.ok"]);
    assert!(train.place(7).to_string().ends_with("data-1.arrow, row 2"));
    let side_files = &train.files().next().unwrap().side_files;
    assert!(side_files.iter().any(|file| file.ends_with("dataset_info.json")));

    let all = Reader::new().read(folder.path()).unwrap();
    assert_eq!(
        column(&all, "split").unwrap(),
        [&["train"; 12][..], &["test"; 6]].concat().join("|")
    );
    assert_eq!(all.file_column(), None);

    fs::remove_file(path("train/data-1.arrow")).unwrap();
    assert!(Reader::new().read(folder.path()).unwrap_err().to_string().contains("data-1.arrow"));
}
