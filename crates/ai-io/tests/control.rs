//! Reading reports its progress, and stops when it is cancelled.

use std::sync::atomic::{AtomicBool, Ordering};

use ai_io::{Control, Input, Reader, Want};

/// Whether cancelling at the first word of `task` stops the reading short of its end.
fn stops_during(task: &'static str, bytes: impl Into<Vec<u8>>) -> bool {
    let handle = Control::new().threads(2);
    let control = handle.clone().on_progress(move |step| {
        if step.task == task {
            handle.cancel();
        }
    });
    let (input, ended) = (Input::bytes("f", bytes), AtomicBool::new(false));
    let stopped = control.run(|| {
        let _ =
            Reader::new().read_all(vec![input]).and_then(|table| table.load(&[Want::Labels(0)]));
        ended.store(true, Ordering::Relaxed);
    });
    stopped.is_err() && !ended.into_inner()
}

#[test]
fn every_kind_of_file_can_be_cancelled_midway() {
    assert!(!stops_during("no such task", "case,score\na,1\n"));
    assert!(stops_during("reading files", "case,score\na,1\n"));
    assert!(stops_during("reading rows", "case,score\n".to_owned() + &"a,1\n".repeat(50_000)));
    assert!(stops_during("reading rows", "{\"score\":1}\n".repeat(50_000)));
    assert!(stops_during("reading samples", r#"{"doc_id":1,"resps":[],"acc":1}"#.repeat(1000)));
    assert!(stops_during(
        "reading samples",
        r#"{"vars":{},"prompt":{},"success":true}"#.repeat(1000)
    ));
}

#[cfg(feature = "columnar")]
#[test]
fn cancelling_a_decoder_does_not_blame_the_file() {
    let saved =
        |name| std::fs::read(format!("{}/../../fixtures/files/{name}", env!("CARGO_MANIFEST_DIR")));
    assert!(stops_during("reading rows", saved("table.parquet").unwrap()));
    assert!(stops_during("unpacking batches of rows", saved("table.arrow").unwrap()));
}
