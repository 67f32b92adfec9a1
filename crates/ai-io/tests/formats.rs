//! Binary tables, logs and folders, whole and damaged.

use std::io::{Cursor, Write};

use ai_io::{Column, Error, FileInfo, Format, Input, Reader, Table, Want};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const TABLES: &[&str] = if cfg!(feature = "columnar") {
    &["xlsx", "ods", "parquet", "arrow", "arrows"]
} else {
    &["xlsx", "ods"]
};
const CSV: &str = "case,rater,run,score,meta.ok\n007,a,1,0.1,true\n007,b,1,2,false\n7,a,1,,true\n\
                   7,b,1,4.5,false\né,a,1,5,true\né,b,1,3,\n";

fn saved(extension: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/files/table.{extension}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn reader() -> Reader {
    Reader::new().expecting(["case", "score"])
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Table, Error> {
    reader().read_all(vec![Input::bytes("f", bytes)])
}

fn columns(table: &Table) -> Result<Vec<Vec<String>>, Error> {
    let cells = |column| match column {
        Column::Labels(labels) => {
            (0..labels.factor().len()).map(|row| labels.of_row(row).to_owned()).collect()
        }
        Column::Numbers(_) => unreachable!(),
    };
    Ok(table
        .load(&Vec::from_iter((0..table.names().len()).map(Want::Labels)))?
        .into_iter()
        .map(cells)
        .collect())
}

/// One column's cells, joined by spaces.
fn column(table: &Table, name: &str) -> String {
    let index = table
        .names()
        .iter()
        .position(|known| known == name)
        .unwrap_or_else(|| panic!("no {name} in {table:?}"));
    columns(table).unwrap()[index].join(" ")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[test]
fn every_format_gives_the_same_table() {
    let wanted = read(CSV).unwrap();
    let packed =
        [gzip(CSV.as_bytes()), zstd::encode_all(CSV.as_bytes(), 1).unwrap(), gzip(&saved("xlsx"))];
    for bytes in TABLES.iter().map(|extension| saved(extension)).chain(packed) {
        let table = read(bytes).unwrap();
        assert_eq!(
            (table.names(), columns(&table).unwrap()),
            (wanted.names(), columns(&wanted).unwrap()),
            "{:?}",
            table.files().next()
        );
    }
}

#[test]
fn a_sheet_is_chosen_by_its_header_or_by_name_and_faults_name_its_row() {
    let table = read(saved("xlsx")).unwrap();
    assert_eq!(table.place(1).to_string(), "f, sheet `Ratings`, row 6");
    assert!(table.notes()[0].contains("only `Ratings` was read"));
    let with = |reader: Reader| reader.read_all(vec![Input::bytes("f", saved("ods"))]);
    assert_eq!(with(reader().sheet("notes")).unwrap().names(), ["About"]);
    assert!(with(reader().sheet("9")).unwrap_err().to_string().contains("`Notes`, `Ratings`"));
    assert!(with(Reader::new()).unwrap_err().to_string().contains("--sheet"));
}

#[cfg(feature = "polars")]
#[test]
fn a_data_frame_is_a_table() {
    let frame = polars_core::df!("case" => ["007", "7"], "score" => [Some(1.5), None]).unwrap();
    let table = Table::from_data_frame("frame", &frame).unwrap();
    assert_eq!(columns(&table).unwrap(), [["007", "7"], ["1.5", ""]]);
}

#[cfg(feature = "columnar")]
#[test]
fn duckdbs_decimals_apply_their_scale() {
    let table = read(&include_bytes!("files/decimal-duckdb.parquet")[..]).unwrap();
    let score = table.names().iter().position(|name| name == "score").unwrap();
    let Some(Column::Numbers(mut scores)) = table.load(&[Want::Numbers(score)]).unwrap().pop()
    else {
        panic!("the scores are not numbers");
    };
    scores.sort_by(f64::total_cmp);
    scores.dedup();
    assert_eq!(scores, [-0.25, 0.05, 0.4, 4.07]);
}

#[test]
fn epics_frames_read_alike_in_every_form() {
    let forms = [
        ",RE,CH\ns0,5,2\ns1,4,3\n",
        ",RE,RE,CH,CH\n,score,notes,score,notes\ns0,5,-,2,-\ns1,4,-,3,-\n",
        r#"{"RE":{"s0":5,"s1":4},"CH":{"s0":2,"s1":3}}"#,
        r#"{"('RE', 'score')":{"s0":5,"s1":4},"('RE', 'notes')":{"s0":"-","s1":"-"},
            "('CH', 'score')":{"s0":2,"s1":3}}"#,
    ];
    for table in forms.map(|text| read(text).unwrap()) {
        assert_eq!(
            (table.index_column(), column(&table, "column 1"), column(&table, "CH")),
            (Some(0), "s0 s1".into(), "2 3".into())
        );
    }
}

#[test]
fn an_object_of_lists_is_a_table() {
    for text in [
        r#"{"id":["a","b"],"score":[1,null]}"#,
        r#"{"columns":["id","score"],"index":[0,1],"data":[["a",1],["b",null]]}"#,
    ] {
        assert_eq!(columns(&read(text).unwrap()).unwrap(), [["a", "b"], ["1", ""]]);
    }
}

#[test]
fn half_an_emoji_spoils_nothing_else() {
    let table = read(
        r#"{"id":"\ud83d\ude00","out":"cut \ud83d","score":NaN}"#.to_owned()
            + "\n"
            + r#"{"id":"\\ud83d","score":1}"#,
    )
    .unwrap();
    assert_eq!(
        (column(&table, "id"), column(&table, "score")),
        (r"😀 \ud83d".into(), "NaN 1".into())
    );
}

fn inspect_header(status: &str) -> String {
    format!(
        r#""version":2,"status":"{status}",
        "eval":{{"task":"t","task_id":"x","model":"m","model_args":{{"api_key":"SECRET"}}}}"#
    )
}

fn inspect_sample(id: u32, epoch: u32, value: &str) -> String {
    let scores = format!(
        r#"{{"letter":{{"value":{value},"explanation":"\ud83d"}},
        "multi":{{"value":{{"ok":true,"model":0.5}}}}}}"#
    );
    let (error, scores) =
        if value.is_empty() { (r#"{"message":"SECRET"}"#, "{}") } else { ("null", &*scores) };
    let input = json!([
        { "role": "system", "content": "Be brief." },
        { "role": "user", "content": [{ "text": format!("Q{id}") }] },
    ]);
    format!(
        r#"{{"id":{id},"epoch":{epoch},"input":{input},"choices":["x","y"],"target":["B"],
        "error":{error},"scores":{scores},"messages":["{}"]}}"#,
        "a".repeat(300)
    )
}

const VALUES: [(u32, u32, &str); 4] = [(1, 1, "\"C\""), (1, 2, "\"P\""), (2, 1, "NaN"), (2, 2, "")];

fn inspect_json() -> String {
    format!(
        "{{{},\n\"samples\":[{}],\"reductions\":[{{\"samples\":[1]}}]}}",
        inspect_header("success"),
        VALUES.map(|(id, epoch, value)| inspect_sample(id, epoch, value)).join(",\n")
    )
}

/// With a sample that was stored twice, and one that is chunked.
fn inspect_archive(header: &str, status: &str) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let names = ["1_epoch_X.json", "1_epoch_2/sample.json", "2_epoch_1.json", "2_epoch_2.json"];
    let samples = names.into_iter().zip(VALUES).map(|(name, (id, epoch, value))| {
        (format!("samples/{name}"), inspect_sample(id, epoch, value))
    });
    let others = [
        (header, format!("{{{}}}", inspect_header(status))),
        ("samples/1_epoch_1.json", inspect_sample(1, 1, "\"I\"")),
        ("samples/1_epoch_2/metadata.json", "{}".into()),
    ];
    for ((name, content), method) in others
        .map(|(name, content)| (name.to_owned(), content))
        .into_iter()
        .chain(samples)
        .zip([CompressionMethod::Zstd, CompressionMethod::Deflated].into_iter().cycle())
    {
        archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    let mut bytes = archive.finish().unwrap().into_inner();
    while let Some(at) = memchr::memmem::find(&bytes, b"epoch_X") {
        bytes[at + 6] = b'1';
    }
    bytes
}

#[test]
fn inspect_keeps_unscored_and_errored_samples_apart_from_zeros() {
    let marked = [b"\xef\xbb\xbf", inspect_json().as_bytes()].concat();
    for bytes in [
        inspect_json().into(),
        marked,
        gzip(inspect_json().as_bytes()),
        inspect_archive("header.json", "success"),
    ] {
        let table = read(bytes).unwrap();
        assert_eq!(
            ["letter", "run", "ok", "gold"].map(|name| column(&table, name)),
            ["1 0.5  ", "1 2 1 2", "1 1 1 ", "B B B B"]
        );
        assert!(
            column(&table, "text").starts_with("Q1\nA) x\nB) y")
                && table.notes()[0].starts_with("1 of the 4 samples")
        );
        assert_eq!(table.layout().unwrap().scores, ["letter", "score.model", "ok"]);
        assert!(!format!("{:?}{:?}", columns(&table), table.notes()).contains("SECRET"));
    }
    let unfinished = read(inspect_archive("_journal/start.json", "started")).unwrap();
    assert!(unfinished.files().all(|file| file.incomplete.is_some()));
}

/// A log of one try at the eval `id`, with a sample for each value.
fn inspect_attempt(id: &str, created: &str, status: &str, values: &[&str]) -> String {
    let eval = json!({ "task": "t", "model": "m", "task_id": id, "created": created });
    let samples = Vec::from_iter((1..).zip(values).map(|(id, value)| inspect_sample(id, 1, value)));
    format!(
        r#"{{"version":2,"status":"{status}","eval":{eval},"samples":[{}]}}"#,
        samples.join(",")
    )
}

/// A folder that holds `logs` as `0.json`, `1.json` and so on.
fn read_folder(logs: &[String]) -> Table {
    let folder = tempfile::tempdir().unwrap();
    for (index, log) in logs.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.json")), log).unwrap();
    }
    reader().read(folder.path()).unwrap()
}

#[test]
fn of_inspects_retries_only_the_last_counts() {
    let first = inspect_attempt("x", "2026-01-01T10:00", "error", &["0"]);
    let retry = inspect_attempt("x", "2026-01-01T11:00", "success", &["0", "1"]);
    // The time decides which is the last, whatever the files are called. Of copies, one counts.
    for logs in [[&first, &retry], [&retry, &first], [&retry, &retry]] {
        let table = read_folder(&logs.map(String::clone));
        assert_eq!(column(&table, "letter"), "0 1");
        assert!(table.files().all(|file| file.incomplete.is_none()));
        let [note] = table.notes() else { panic!("{:?}", table.notes()) };
        assert!(note.contains("is an earlier attempt or a copy of"), "{note}");
    }

    let again = inspect_attempt("y", "2026-01-02T10:00", "success", &["1", "1"]);
    let table = read_folder(&[first, retry, again]);
    assert_eq!(["letter", "run"].map(|name| column(&table, name)), ["0 1 1 1", "1 1 2 2"]);
}

#[test]
fn a_retry_without_scores_leaves_the_attempt_before_it_incomplete() {
    let table = read_folder(&[
        inspect_attempt("x", "2026-01-01T10:00", "success", &["1"]),
        inspect_attempt("x", "2026-01-01T11:00", "error", &[]),
    ]);
    assert_eq!(column(&table, "letter"), "1");
    let incomplete = table.files().next().unwrap().incomplete.as_ref().unwrap();
    assert!(incomplete.ends_with("1.json, has no scores."), "{incomplete}");
    assert!(table.notes()[0].ends_with("1.json has no samples, and was left out."));
}

#[test]
fn a_record_may_straddle_any_number_of_blocks() {
    let long = inspect_json().replace(&"a".repeat(300), &"\\n\\ud83d\\ude00 text".repeat(90_000));
    assert_eq!(column(&read(long).unwrap(), "letter"), "1 0.5  ");
}

fn lm_eval_samples(hash: &str) -> String {
    let sample = |doc: u32, filter: &str| {
        let responses = json!([["-1.0986122886681098", "False"], ["0", "True"]]);
        let (question, passed) =
            (json!({ "question": "Why?", "choices": ["x", "y"] }), doc == 0 && filter == "loose");
        let sample = json!({
            "doc_id": doc, "doc": question, "target": "1", "filtered_resps": responses,
            "filter": filter, "metrics": ["acc", "f1", "perplexity"],
            "doc_hash": format!("{doc}{hash}"), "acc": passed, "f1": [0, 1], "perplexity": -2,
        });
        sample.to_string()
    };
    [sample(0, "strict"), sample(1, "strict"), sample(0, "loose"), sample(1, "loose")].join("\n")
}

#[test]
fn a_folder_of_lm_eval_runs_has_models_runs_and_filters() {
    let folder = tempfile::tempdir().unwrap();
    let write =
        |name: String, content: String| std::fs::write(folder.path().join(name), content).unwrap();
    for (day, model, hash, scored) in [(1, "a", "", 2), (2, "a", "", 2), (3, "b", "x", 9)] {
        let totals =
            json!({ "my_task": { "acc,loose": 0.5, "acc,strict": 0, "perplexity,loose": 7.4 } });
        let results = json!({
            "results": totals, "n-samples": { "my_task": { "effective": scored } },
            "model_name": model, "config": { "key": "SECRET" },
        });
        write(format!("results_2026-01-0{day}T10-00-00.5.json"), results.to_string());
        write(format!("samples_my_task_2026-01-0{day}T10-00-00.5.jsonl"), lm_eval_samples(hash));
    }
    write("notes.csv".into(), CSV.into());
    let table = reader().read(folder.path()).unwrap();
    assert_eq!(
        ["model", "run"].map(|name| column(&table, name)),
        ["a a a a a a a a b b b b", "1 1 1 1 2 2 2 2 1 1 1 1"]
    );
    assert!(
        column(&table, "case").ends_with("1 0 #0x 1 #1x 0 #0x 1 #1x")
            && column(&table, "confidence").starts_with("0.75 ")
    );
    assert_eq!(
        Vec::from_iter(table.files().map(|file| file.incomplete.is_some())),
        [false, false, true]
    );
    assert!(table.notes().iter().any(|note| note.contains("leaves out 1")));
    let first = reader()
        .without_text()
        .read(folder.path().join("results_2026-01-01T10-00-00.5.json"))
        .unwrap();
    let layout = first.layout().unwrap();
    assert_eq!(
        (&layout.scores[..], &layout.slices[..]),
        (&["acc".to_owned()][..], &["filter".to_owned()][..])
    );
    assert!(!first.names().contains(&"text".to_owned()));
}

#[test]
fn checkpoints_stay_apart_and_totals_that_disagree_are_flagged() {
    let folder = tempfile::tempdir().unwrap();
    for (step, total) in [(1, 0.5), (2, 0.9)] {
        let results = json!({
            "results": { "t": { "acc,loose": total } }, "n-shot": {},
            "model_name": "https://u:SECRET@host/v1?k=SECRET",
            "config": { "model_args": format!("revision={step}") },
        });
        std::fs::write(
            folder.path().join(format!("results_202{step}T1.json")),
            results.to_string(),
        )
        .unwrap();
        std::fs::write(
            folder.path().join(format!("samples_t_202{step}T1.jsonl")),
            lm_eval_samples(""),
        )
        .unwrap();
    }
    let table = reader().read(folder.path()).unwrap();
    let models = column(&table, "model");
    assert!(
        models.contains("(1)")
            && models.contains("(2)")
            && !format!("{models}{:?}", table.notes()).contains("SECRET")
    );
    assert!(table.files().last().unwrap().incomplete.as_ref().unwrap().contains("says 0.9000"));
}

#[test]
fn a_file_without_rows_shifts_no_label() {
    let files =
        [("b.csv", "case,score\n1,1"), ("a.csv", "case,score\n"), ("c.csv", "case,score\n1,0")];
    assert_eq!(
        column(
            &reader().read_all(files.map(|(name, text)| Input::bytes(name, text)).into()).unwrap(),
            "file"
        ),
        "b c"
    );
}

fn promptfoo() -> String {
    let row = |index: u32, topic: &str, column: u32, score: f64, reason: u32, cached: bool| {
        let address = "https://user:SECRET@example.com/v1?key=SECRET";
        json!({
            "testIdx": index, "promptIdx": column,
            "provider": { "id": address, "config": { "key": "SECRET" } },
            "prompt": { "label": "Say {{topic}}" }, "vars": { "topic": topic, "apiKey": "SECRET" },
            "score": score, "success": score > 0.0, "failureReason": reason,
            "error": (reason > 0).then_some("no"), "response": { "output": "same", "cached": cached },
        })
    };
    let rows = [
        row(1, "a", 0, 0.0, 1, false),
        row(0, "a", 0, 1.0, 0, false),
        row(2, "b", 0, 0.0, 2, false),
        row(3, "a", 1, 0.5, 0, false),
        row(4, "a", 1, 0.5, 0, true),
    ];
    json!({ "config": { "key": "SECRET" }, "results": { "version": 3, "results": rows } })
        .to_string()
}

#[test]
fn promptfoo_tells_repeats_errors_replays_and_namesakes_apart() {
    let table = read(promptfoo()).unwrap();
    assert_eq!(["score", "run"].map(|name| column(&table, name)), ["1.0 0.0  0.5", "1 2 1 1"]);
    assert!(column(&table, "model").ends_with("(2)") && table.notes().len() == 2);
    assert!(!format!("{:?}", columns(&table)).contains("SECRET"));
}

#[test]
fn a_logs_format_keeps_its_names_and_is_read_back() {
    let logs = [
        (lm_eval_samples(""), Format::LmEval, "lm_eval", "lm-evaluation-harness samples"),
        (inspect_json(), Format::Inspect, "inspect", "Inspect log"),
        (promptfoo(), Format::Promptfoo, "promptfoo", "promptfoo output"),
    ];
    for (log, format, name, title) in logs {
        let table = read(log).unwrap();
        let info = table.files().next().unwrap();
        assert_eq!((info.format, format.to_string()), (format, title.to_owned()));
        let json = serde_json::to_value(info).unwrap();
        assert_eq!(json["format"], name);
        assert_eq!(&serde_json::from_str::<FileInfo>(&json.to_string()).unwrap(), info);
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let deep = format!("{{\"case\":{}1{}}}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(read(deep).unwrap_err().to_string().contains("recursion limit"));
    let mut book = saved("xlsx");
    for at in Vec::from_iter(memchr::memmem::find_iter(&book, b"PK\x01\x02")) {
        book[at + 27] = 0xf0;
    }
    assert!(read(book).unwrap_err().to_string().contains("limit of 4 GB"));
}

/// The files that mark their own end.
fn sealed() -> Vec<Vec<u8>> {
    let others = [
        inspect_json().into(),
        inspect_archive("header.json", "success"),
        promptfoo().into(),
        gzip(CSV.as_bytes()),
        zstd::encode_all(CSV.as_bytes(), 1).unwrap(),
    ];
    TABLES.iter().map(|extension| saved(extension)).chain(others).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_file_that_is_cut_short_is_refused(share in 0.1..0.99f64) {
        for bytes in sealed() {
            let cut = &bytes[..(share * bytes.len() as f64) as usize];
            prop_assert!(read(cut).and_then(|table| columns(&table)).is_err(), "{}", cut.escape_ascii());
        }
    }

    #[test]
    fn a_damaged_file_gives_an_error_or_a_table(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        for mut bytes in sealed().into_iter().chain([lm_eval_samples("").into(), CSV.into()]) {
            for (place, byte) in &changes {
                *place.get_mut(&mut bytes) = *byte;
            }
            if let Ok(columns) = read(bytes).and_then(|table| columns(&table)) {
                prop_assert!(columns.iter().all(|column| column.len() == columns[0].len()));
            }
        }
    }
}
