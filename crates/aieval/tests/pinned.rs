//! Every command's report, against the one that the first release wrote for the same input.

use std::fs;
use std::path::PathBuf;

use aieval::prelude::*;
use serde_json::Value;

/// A line of `saved/v1/commands.txt`.
struct Pinned {
    name: String,
    outcome: Outcome,
    /// What the release wrote.
    released: String,
}

fn saved(name: &str) -> String {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/saved").join(name);
    fs::read_to_string(path).unwrap()
}

fn outcome_of(command_line: &str) -> Outcome {
    let mut words = command_line.split_whitespace();
    let name = words.next().unwrap();
    let (mut spec, mut files) = (Spec::default(), Vec::new());
    while let Some(word) = words.next() {
        match word.strip_prefix("--") {
            Some(option) => spec.set(option, words.next().unwrap()).unwrap(),
            None => files.push(TextFile::from_bytes(word, saved(word)).unwrap()),
        }
    }
    run_files(Command::named(name).unwrap(), files, &spec).unwrap()
}

fn pinned() -> Vec<Pinned> {
    let of_line = |line: &str| {
        let (name, command_line) = line.split_once(':').unwrap();
        let released = saved(&format!("v1/{name}.json"));
        Pinned { name: name.to_owned(), outcome: outcome_of(command_line), released }
    };
    saved("v1/commands.txt").lines().map(of_line).collect()
}

/// `now` may have more keys than `then`, and its numbers may differ by rounding.
fn assert_keeps(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, value) in then {
                let path = format!("{path}.{key}");
                assert_keeps(
                    now.get(key).unwrap_or_else(|| panic!("{path} is gone")),
                    value,
                    &path,
                );
            }
        }
        (Value::Array(now), Value::Array(then)) => {
            assert_eq!(now.len(), then.len(), "{path}");
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_keeps(now, then, &format!("{path}.{index}"));
            }
        }
        (Value::Number(now), Value::Number(then)) => {
            let (now, then) = (now.as_f64().unwrap(), then.as_f64().unwrap());
            assert!((now - then).abs() <= 1e-6 * (1.0 + then.abs()), "{path} is {now}, not {then}");
        }
        // The snapshots hold the sentences.
        (Value::String(_), Value::String(then)) if then.ends_with('.') => {}
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn every_released_key_keeps_its_value() {
    for Pinned { name, outcome, released } in pinned() {
        let now = serde_json::from_str(&outcome.to_json()).unwrap();
        assert_keeps(&now, &serde_json::from_str(&released).unwrap(), &name);
    }
}

#[test]
fn the_text_is_as_reviewed() {
    for Pinned { name, outcome, .. } in pinned() {
        let text = outcome.document().to_text(100);
        insta::assert_snapshot!(name, text);
    }
}
