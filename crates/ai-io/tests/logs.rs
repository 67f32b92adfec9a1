//! What logs must keep to themselves, and how their cases pair up.

use ai_io::{Column, Input, Reader, Table, Want};
use serde_json::{Value, json};

fn read(reader: Reader, logs: &[String]) -> Table {
    let input = |(index, log): (usize, &String)| Input::bytes(&format!("log{index}"), log.clone());
    reader.read_all(logs.iter().enumerate().map(input).collect()).unwrap()
}

fn column(table: &Table, name: &str) -> Vec<String> {
    let index = table.names().iter().position(|known| known == name).unwrap();
    let Column::Labels(labels) = table.load(&[Want::Labels(index)]).unwrap().remove(0) else {
        unreachable!()
    };
    (0..labels.factor().len()).map(|row| labels.of_row(row).to_owned()).collect()
}

fn promptfoo(provider: &str, tests: impl IntoIterator<Item = (Value, Value)>) -> String {
    let row = |(vars, test)| {
        json!({
            "provider": { "id": provider }, "prompt": { "label": "p" }, "vars": vars,
            "testCase": test, "score": 1, "success": true,
        })
    };
    json!({ "results": { "results": Vec::from_iter(tests.into_iter().map(row)) } }).to_string()
}

fn with_key(key: &str) -> String {
    let test = |index| {
        let vars = json!({
            "q": format!("HIDDEN {index}"), "config": { "apiKey": key }, "API_KEY_2": key,
            "headers": [{ "Authorization": key }], "db": format!("pg://u:{key}/x@db/1"),
            "plain": "HIDDEN-under-any-name",
        });
        let test = json!({
            "description": (index == 0).then(|| format!("Uses {key} HIDDEN-under-any-name")),
            "metadata": { "url": format!("https://u:{key}@host"), "copy": key, "Token2": key },
            "assert": [{ "type": "equals", "value": "HIDDEN" }],
        });
        (vars, test)
    };
    promptfoo(&format!("https://u:a/{key}x@example.com/v1?api_key={key}"), (0..2).map(test))
}

#[test]
fn no_variable_is_shown_and_a_new_key_changes_no_name() {
    let table = read(Reader::new().hiding_variables(), &["HIDDEN-1", "HIDDEN-2"].map(with_key));
    for name in table.names() {
        let cells = column(&table, name).concat();
        assert!(!cells.contains("HIDDEN"), "{name}: {cells}");
    }
    let (cases, models) = (column(&table, "case"), column(&table, "model"));
    assert!(cases[0].starts_with("Uses … … #") && cases[1].starts_with("test "), "{cases:?}");
    assert_eq!(cases[..2], cases[2..]);
    assert!(models[0].starts_with("example.com #") && models[0] == models[2], "{models:?}");
}

#[test]
fn tests_that_differ_only_in_what_looks_like_a_key_stay_apart() {
    let tests = ["cat", "dog", "cat"].map(|token| (json!({ "token": token }), json!({})));
    let table = read(Reader::new(), &[promptfoo("m", tests)]);
    assert_eq!(column(&table, "run"), ["1", "1", "2"]);
}

fn inspect(inputs: &str) -> String {
    let sample =
        |(id, input)| json!({ "id": id, "epoch": 1, "input": input, "score": { "value": 1 } });
    let samples = Vec::from_iter((1..).zip(inputs.split(' ')).map(sample));
    let eval = json!({ "task": "t", "model": "m" });
    json!({ "version": 2, "status": "success", "eval": eval, "samples": samples }).to_string()
}

fn lm_eval(inputs: &str) -> String {
    let sample = |(id, hash)| {
        json!({ "doc_id": id, "doc_hash": hash, "filtered_resps": [], "acc": 1 }).to_string() + "\n"
    };
    (1..).zip(inputs.split(' ')).map(sample).collect()
}

/// The cases of the second log, without digests, and whether they were paired by input.
fn later_cases(log: fn(&str) -> String, first: &str, second: &str) -> (String, bool) {
    let table = read(Reader::new().without_text(), &[log(first), log(second)]);
    let cases = column(&table, "case").split_off(first.split(' ').count());
    let short = cases.iter().map(|case| if case.contains('#') { "new" } else { case });
    (Vec::from_iter(short).join(" "), table.notes().concat().contains("paired by their input"))
}

#[test]
fn renumbered_samples_are_paired_by_their_input() {
    for log in [inspect, lm_eval] {
        assert_eq!(later_cases(log, "a b c d", "c b d a"), ("3 2 4 1".into(), true));
        // Another draw from a shuffled set, and a set with an item put in.
        assert_eq!(later_cases(log, "a b c", "x y a"), ("new new 1".into(), true));
        assert_eq!(later_cases(log, "a b c", "a x b c"), ("1 new 2 3".into(), true));
        assert_eq!(later_cases(log, "a a b", "a a b"), ("1 2 3".into(), false));
        assert_eq!(later_cases(log, "a a b", "b a a"), ("3 2 1".into(), true));
    }
}

#[test]
fn a_reworded_prompt_keeps_its_ids() {
    assert_eq!(later_cases(inspect, "a b c", "A B C"), ("1 2 3".into(), false));
}
