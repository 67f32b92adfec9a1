//! Where the binary writes, what it never writes over, and how it ends when it is stopped.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::{TempDir, tempdir};

const RESULTS: &str = r#"{"results":{},"n-shot":{},"model_name":"m"}"#;

/// Runs a script in which `$A` is the binary.
fn shell(folder: &Path, script: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.current_dir(folder).env("A", env!("CARGO_BIN_EXE_aieval"));
    shell.args(["-c", script]).output().unwrap()
}

fn with_inputs() -> TempDir {
    let folder = tempdir().unwrap();
    let write = |name: &str, content: &str| fs::write(folder.path().join(name), content).unwrap();
    let rows = (0..20).map(|case| format!("{case},What is {case} squared?,{}\n", case % 2));
    write("items.csv", &format!("case,text,score\n{}", String::from_iter(rows)));
    fs::create_dir(folder.path().join("log")).unwrap();
    let sample = |id| format!("{{\"doc_id\":{id},\"filtered_resps\":[],\"acc\":{}}}\n", id % 2);
    write("log/samples_t_2026T1.jsonl", &String::from_iter((0..20).map(sample)));
    write("log/results_2026T1.json", RESULTS);
    write("log/results_2025T1.json", RESULTS);
    folder
}

fn assert_refused(output: &Output, cause: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(cause), "{output:?}");
}

#[test]
fn no_name_of_an_input_is_written_over() {
    let folder = with_inputs();
    for script in [
        "$A compare log -o log/results_2026T1.json",
        "$A compare log -o log/results_2025T1.json",
        "$A compare log/samples* -o log/results_2026T1.json",
        "$A compare log/results_2026* --format json -o log/samples*",
        "ln -s log/results_2026T1.json soft.json; $A compare log -o soft.json",
        "ln log/results_2026T1.json hard.json; $A compare log -o hard.json",
        "$A health - --items items.csv < items.csv",
    ] {
        assert_refused(&shell(folder.path(), script), "would replace the input");
    }
    assert_eq!(fs::read_to_string(folder.path().join("log/results_2026T1.json")).unwrap(), RESULTS);
}

#[test]
fn a_stream_is_written_to_and_not_replaced() {
    let folder = with_inputs();
    for name in ["/dev/stdout", "/dev/stderr", "/dev/fd/3", "/proc/self/fd/1"] {
        let script =
            format!("(echo before; $A compare log -o {name}; echo after) >out 2>&1 3>&1; cat out");
        let log = String::from_utf8(shell(folder.path(), &script).stdout).unwrap();
        assert!(log.starts_with("before\naieval compare") && log.ends_with("\nafter\n"), "{log}");
    }
}

#[test]
fn items_go_to_standard_output_unless_the_report_does() {
    let folder = with_inputs();
    let output = shell(folder.path(), "$A health items.csv --items - -o report.md");
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 21);
    for options in ["--items -", "--items /dev/stdout -o -", "--items r.md -o ./r.md"] {
        let output = shell(folder.path(), &format!("$A health items.csv {options}"));
        assert_refused(&output, "the report goes there too");
    }
    assert!(!folder.path().join("-").exists());
}

#[test]
fn a_write_that_fails_leaves_nothing() {
    let folder = with_inputs();
    let output = shell(folder.path(), "ulimit -f 1; $A compare log -o report.html");
    assert_refused(&output, "cannot write report.html");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_job_past_the_cap_on_memory_exits_with_two() {
    let folder = with_inputs();
    let capped = |script: &str| shell(folder.path(), &format!("ulimit -d 100000; {script}"));
    assert!(capped("$A compare - --threads 1 < items.csv").status.success());
    // A log is streamed, so no estimate comes before its rows.
    let samples =
        r#"awk 'BEGIN { for (;;) printf "{\"doc_id\":%d,\"resps\":[],\"acc\":1}\n", i++ }'"#;
    shell(folder.path(), &format!("{samples} | head -n 1500000 > large.jsonl"));
    assert_refused(&capped("$A compare large.jsonl --threads 1"), "memory");
}

#[test]
fn no_option_prints_promptfoos_variables() {
    let folder = tempdir().unwrap();
    let row = |case: u32| {
        format!(
            r#"{{"vars":{{"q":"HIDDEN {case}"}},"prompt":{{"label":"p"}},"provider":{{"id":"m"}},
            "success":{0},"score":1,"testCase":{{"assert":[{{"type":"equals","value":"HIDDEN"}}]}}}}"#,
            case.is_multiple_of(2)
        )
    };
    fs::write(folder.path().join("log.json"), String::from_iter((0..12).map(row))).unwrap();
    for arguments in [
        "audit --format json",
        "audit --format html",
        "describe",
        "health --items /dev/stderr",
        "health --by gold",
        "health --case TEXT --format json",
        "compare --score text",
        "compare --where text=x",
        "audit --model gold",
    ] {
        let output = shell(folder.path(), &format!("$A {arguments} log.json 2>&1"));
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(said.contains("log.json") || said.contains("error"), "{arguments}: {said}");
        assert!(!said.contains("HIDDEN"), "{arguments}: {said}");
    }
}
