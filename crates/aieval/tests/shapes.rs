//! Tables that do not have a row for each score under the usual headers.

mod common;

use aieval::prelude::*;
use common::{assert_refused, attempt, report};
use serde_json::{Value, json};

fn score(case: usize, rater: usize) -> usize {
    1 + (case + usize::from((case + rater).is_multiple_of(4))) % 5
}

fn long() -> String {
    let row = |row: usize| format!("{},u{},{}\n", row / 3, row % 3, score(row / 3, row % 3));
    format!("case,rater,score\n{}", String::from_iter((0..60).map(row)))
}

fn alpha(table: &str, options: &[(&str, &str)]) -> f64 {
    report(Command::Reliability, table, options)["results"][0]["alpha"]["value"].as_f64().unwrap()
}

fn assert_alike(table: &str, options: &[(&str, &str)]) {
    assert!((alpha(table, options) - alpha(&long(), &[])).abs() < 1e-12);
}

#[test]
fn ratings_in_a_list_are_rows_with_or_without_their_raters() {
    let scores = |case| [0, 1, 2].map(|rater| score(case, rater));
    let record = |case| {
        json!({ "id": case, "ratings": scores(case), "by": ["u0", "u1", "u2"] }).to_string() + "\n"
    };
    let lines = String::from_iter((0..20).map(record));
    let named = [("score", "ratings"), ("rater", "by")];
    assert_alike(&lines, &named);
    assert_alike(&lines, &named[..1]);
    let from_numpy = |case| format!("{}\n", format!("{:?}", scores(case)).replace(',', ""));
    assert_alike(&format!("score\n{}", String::from_iter((0..20).map(from_numpy))), &[]);
    let uneven = lines.replacen(r#","u2""#, "", 1);
    assert_refused(Command::Reliability, &uneven, &named, &["line 1", "differ in length"]);
}

#[test]
fn a_matrix_with_a_column_for_each_case_needs_no_names_of_raters() {
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..20).map(cell)).join(",") + "\n";
    let rows = (0..3).map(|rater| line(&|case| score(case, rater).to_string()));
    assert_alike(
        &(line(&|case| format!("text{case}")) + &String::from_iter(rows)),
        &[("wide", "case")],
    );
}

/// Two models on thirty cases, with a row for each metric.
fn by_metric(value: &str) -> String {
    let row = |row: usize| {
        let (case, model) = (row / 4, row / 2 % 2);
        let metric = if row.is_multiple_of(2) {
            format!("accuracy,{}", case % 3 / 2)
        } else {
            format!("latency,{}", 100 + case + 50 * model)
        };
        format!("q{case},m{model},{metric}\n")
    };
    format!("case,model,metric,{value}\n{}", String::from_iter((0..120).map(row)))
}

#[test]
fn each_metric_of_a_long_table_is_a_score_of_its_own() {
    let means = |table: &str, options: &[(&str, &str)]| -> Vec<(Value, f64)> {
        let results = report(Command::Compare, table, options)["results"].take();
        let mean = |result: &Value| {
            let mean = result["models"]["m1"]["mean"]["value"].as_f64().unwrap();
            (result["slice"]["score"].clone(), (mean * 1e3).round() / 1e3)
        };
        results.as_array().unwrap().iter().map(mean).collect()
    };
    let both = [("accuracy".into(), 0.333), ("latency".into(), 164.5)];
    assert_eq!(means(&by_metric("value"), &[]), both);
    assert_eq!(means(&by_metric("score"), &[]), both);
    assert_eq!(means(&by_metric("value"), &[("score", "latency")]), both[1..]);
    assert_eq!(
        means(&by_metric("score"), &[("where", "metric=latency")]),
        [("score".into(), 164.5)]
    );
    assert_refused(
        Command::Compare,
        &by_metric("value"),
        &[("score", "latncy")],
        &["did you mean `latency`"],
    );
    let twice = by_metric("value") + "q0,m0,latency,7\n";
    assert_refused(Command::Compare, &twice, &[], &["line 122", "already has a score"]);
}

fn roles(table: &str, options: &[(&str, &str)]) -> [Option<String>; 2] {
    let roles = attempt(Command::Compare, table, options).unwrap().input.roles;
    [Role::Case, Role::Cluster].map(|role| roles.get(&role).map(|columns| columns.join(",")))
}

#[test]
fn a_likely_header_takes_its_role_only_where_the_rows_bear_it_out() {
    let table = |header: &str, cells: fn(usize) -> String| {
        let rows = (0..60).map(|row| format!("{},m{},{}\n", cells(row / 2), row % 2, row % 3 / 2));
        format!("{header},model,score\n{}", String::from_iter(rows))
    };
    let named = |name: &str| Some(name.to_owned());
    let nested = table("instance_id,document", |case| format!("{case},{}", case / 3));
    assert_eq!(roles(&nested, &[]), [named("instance_id"), named("document")]);
    assert_eq!(roles(&nested, &[("cluster", "none")]), [named("instance_id"), None]);
    assert_eq!(
        roles(&table("id,task_id", |case| format!("{case},{case}")), &[]),
        [named("id"), None]
    );
    assert_eq!(
        roles(&table("task_id", |case| (case / 3).to_string()), &[]),
        [None, named("task_id")]
    );
    assert_eq!(
        roles(&table("id,session_id", |case| format!("{case},{}", case % 2)), &[]),
        [named("id"), None]
    );
}

#[test]
fn a_missing_role_comes_with_its_likeliest_column() {
    let table = long().replace("rater", "annotator_name");
    assert_refused(Command::Reliability, &table, &[], &["likeliest rater is `annotator_name`"]);
}

#[test]
fn a_named_model_is_never_replaced_by_the_files() {
    let file = |name, agent| {
        TextFile::from_bytes(name, format!("id,agent,score\n1,{agent},1\n2,{agent},0\n")).unwrap()
    };
    let mut spec = Spec::default();
    spec.set("model", "agent").unwrap();
    let files = vec![file("a_mon.csv", "A"), file("a_tue.csv", "A"), file("b_mon.csv", "B")];
    let roles = run_files(Command::Compare, files, &spec).unwrap().input.roles;
    assert_eq!([&roles[&Role::Model][0], &roles[&Role::Run][0]], ["agent", "file"]);
}

#[test]
fn a_column_of_scores_is_not_lost_to_a_synonym() {
    let table = "model,coding,paraphrase,math\na,50.5,70.5,29\nb,40.5,60.5,19\n";
    let found = &report(Command::Compare, table, &[("wide", "case")])["results"][0];
    assert_eq!(
        (&found["cases"], &found["models"]["a"]["mean"]["value"]),
        (&3.into(), &50.0.into())
    );
}
