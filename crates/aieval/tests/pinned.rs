//! Every command's report, against the one that the first release wrote for the same input.

mod common;

use std::collections::BTreeMap;

use aieval::ErrorKind;
use aieval::prelude::*;
use common::saved;
use serde_json::Value;

/// A line of `saved/v1/commands.txt`.
struct Pinned {
    name: String,
    outcome: Outcome,
    /// What the release wrote.
    released: String,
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

#[test]
fn a_report_reads_back_as_it_was() {
    for Pinned { name, outcome, .. } in pinned() {
        assert!(Outcome::from_json(&outcome.to_json()).unwrap() == outcome, "{name}");
    }
}

#[test]
fn a_released_report_opens_whole_and_is_assessed() {
    for Pinned { name, outcome, released } in pinned() {
        let opened = Outcome::from_json(&released).unwrap();
        let now = serde_json::from_str(&opened.to_json()).unwrap();
        assert_keeps(&now, &serde_json::from_str(&released).unwrap(), &name);
        assert_eq!(opened.assessment.verdict, outcome.assessment.verdict, "{name}");
        assert!(opened.document().to_html().contains("</html>"));
    }
}

#[test]
fn a_later_or_cut_report_is_refused() {
    let released = saved("v1/compare.json");
    let later = released.replace(r#""schema_version":1"#, r#""schema_version":2"#);
    for (json, remedy) in
        [(&later[..], "upgrade"), (&released[..released.len() / 2], "save it again")]
    {
        let error = Outcome::from_json(json).unwrap_err();
        assert!(error.kind() == ErrorKind::Read && error.to_string().contains(remedy), "{error}");
    }
}

/// The pointer of every list and object in `value`, with a list's first item standing for all.
fn containers(value: &Value, pointer: &str, all: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                containers(member, &format!("{pointer}/{key}"), all);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            containers(&items[0], &format!("{pointer}/0"), all)
        }
        _ => return,
    }
    all.push(pointer.to_owned());
}

#[test]
fn a_report_with_a_part_emptied_is_refused_or_shown_without_a_panic() {
    for Pinned { outcome, .. } in pinned() {
        let (mut whole, mut pointers) = (serde_json::to_value(&outcome).unwrap(), Vec::new());
        // Without its assessment, a report goes through the rules again.
        whole.as_object_mut().unwrap().remove("assessment");
        whole["results"].as_array_mut().unwrap().truncate(1);
        containers(&whole, "", &mut pointers);
        let mut shown = 0;
        for pointer in pointers {
            let mut damaged = whole.clone();
            match damaged.pointer_mut(&pointer) {
                Some(Value::Array(items)) => items.clear(),
                Some(Value::Object(members)) => members.clear(),
                _ => continue,
            }
            if let Ok(opened) = Outcome::from_json(&damaged.to_string()) {
                opened.tables();
                shown += opened.document().to_html().len();
            }
        }
        assert!(shown > 0);
    }
}

#[test]
fn each_name_of_a_table_belongs_to_one_analysis() {
    let mut owners = BTreeMap::new();
    for finding in pinned().iter().flat_map(|pinned| &pinned.outcome.results) {
        let (analysis, tables) = (finding.analysis.command(), finding.tables());
        assert!(!tables.is_empty(), "{analysis}");
        for table in tables {
            assert_eq!(*owners.entry(table.name).or_insert(analysis), analysis, "{}", table.name);
        }
    }
}
