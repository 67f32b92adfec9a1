//! Wide tables, settings files and `describe`.

mod common;

use aieval::prelude::*;
use aieval::{Config, Error};
use common::{assert_refused, report};

fn wide(header: &str, start: impl Fn(usize) -> String) -> String {
    (0..12).fold(header.to_owned(), |text, case| {
        format!(
            "{text}\n{}{},{}",
            start(case),
            case % 5,
            if case == 3 { String::new() } else { (case % 4).to_string() }
        )
    })
}

#[test]
fn a_wide_table_gives_the_long_ones_result() {
    let long = (0..24).filter(|&row| row != 7).fold("case,rater,score".to_owned(), |text, row| {
        format!("{text}\n{},{},{}", row / 2, row % 2, row / 2 % (5 - row % 2))
    });
    let alpha = |text: &str, options| {
        report(Command::Reliability, text, options)["results"][0]["alpha"]["value"]
            .as_f64()
            .unwrap()
    };
    let tables = [
        wide("id,human,judge", |case| format!("q{case},")),
        wide("ana,ben", |_| String::new()),
        wide(",ana,ben", |case| format!("{case},")),
    ];
    for text in &tables {
        assert!((alpha(text, &[("wide", "rater")]) - alpha(&long, &[])).abs() < 1e-12, "{text}");
    }
    let noted = wide("notes,ana,ben", |_| "fine,".into());
    assert!(
        (alpha(&noted, &[("wide", "rater"), ("columns", "ana,ben")]) - alpha(&long, &[])).abs()
            < 1e-12
    );
}

#[test]
fn a_column_of_ids_or_notes_never_becomes_a_rater() {
    for start in [|case| format!("{case},"), |case| format!("q{case},"), |_| "fine,".into()] {
        assert_refused(
            Command::Reliability,
            &wide("nr,ana,ben", start),
            &[("wide", "rater")],
            &["`nr`", "--columns"],
        );
    }
    assert_refused(
        Command::Compare,
        &wide("tokens,ana,ben", |case| format!("{}.5,", 900 + case)),
        &[("wide", "model")],
        &["`tokens`"],
    );
    assert_refused(
        Command::Compare,
        &(wide("id,ana,ben", |case| format!("{case},")) + "\nTotal,21,15"),
        &[("wide", "model")],
        &["line 14", "no case"],
    );
    assert_refused(
        Command::Reliability,
        &wide("id,ana,ben", |case| format!("{case},")),
        &[],
        &["`ana`", "--score", "--wide"],
    );
}

fn config(text: &str) -> Result<Config, Error> {
    Config::parse(&TextFile::from_bytes("evals/aieval.toml", text)?)
}

#[test]
fn the_first_version_of_the_settings_file_opens() {
    let config = config(include_str!("saved/aieval-v1.toml")).unwrap();
    let mut spec = Spec::default();
    config.apply(Command::DStudy, &mut spec).unwrap();
    assert_eq!(
        (&spec.roles[&Role::Case][..], spec.filters.len(), spec.inference.seed()),
        (&["task".to_owned(), "id".into()][..], 2, 9)
    );
    assert_eq!(
        spec.plan.sizes,
        [("judge".to_owned(), vec![1, 2, 3]), ("run".to_owned(), vec![2, 4])]
    );
    assert_eq!(spec.files, [std::path::Path::new("evals/ratings.csv")]);
}

#[test]
fn a_faulty_setting_is_named() {
    let faults = [
        ("clustre = 'x'", "did you mean `cluster`"),
        ("seed = 1\nlevel = ordinal", "line 2"),
        ("[judge]\nwidth = 'wide'", "width `wide`"),
        ("version = 2", "upgrade"),
    ];
    for (text, words) in faults {
        let message = config(text).unwrap_err().to_string();
        assert!(message.starts_with("evals/aieval.toml") && message.contains(words), "{message}");
    }
}

#[test]
fn every_listed_option_can_be_set() {
    for option in Spec::options() {
        assert!(
            Spec::default()
                .set(option, "1")
                .err()
                .is_none_or(|error| !error.to_string().contains("no such option")),
            "{option}"
        );
    }
}

#[test]
fn describe_reports_problems_instead_of_stopping_at_them() {
    let found =
        &report(Command::Describe, "id,item,judge,score\n1,a,x,1\n2,b,X,oops\n", &[])["results"][0];
    assert!(found["problems"][0].as_str().unwrap().contains("--case id"));
    assert_eq!(found["columns"][3]["kind"], "mixed");
    let found = &report(
        Command::Describe,
        aieval::Demo::ALL[0].files[0].1,
        &[("cluster", "document")],
    )["results"][0];
    assert_eq!(
        (&found["design"][0]["nested_in"], &found["filled"]),
        (&serde_json::json!(["system", "document"]), &1.0.into())
    );
    let lacks = |index: usize| found["analyses"][index]["lacks"].as_str();
    assert_eq!((lacks(0), lacks(3)), (None, Some("no group column")));
}
