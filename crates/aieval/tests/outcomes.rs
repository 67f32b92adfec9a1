//! Calibration, fairness, robustness, hallucination and the dashboard, from the text of a file.

mod common;

use aieval::prelude::*;
use common::{assert_refused, attempt, report};

/// A header, then each row so many times. `#` stands for a row's number among its copies.
fn table(header: &str, rows: &[(&str, usize)]) -> String {
    let copies = |&(row, times): &(&str, usize)| {
        (0..times).map(|copy| row.replace('#', &copy.to_string()) + "\n").collect::<String>()
    };
    format!("{header}\n{}", rows.iter().map(copies).collect::<String>())
}

#[track_caller]
fn assert_value(command: Command, text: &str, options: &[(&str, &str)], path: &str, wanted: f64) {
    let found = report(command, text, options);
    let value =
        found["results"][0].pointer(&format!("/{path}/value")).and_then(|value| value.as_f64());
    assert!(value.is_some_and(|value| (value - wanted).abs() < 1e-9), "{path} is {value:?}");
}

#[track_caller]
fn assert_says(command: Command, text: &str, options: &[(&str, &str)], words: &str) {
    let shown = attempt(command, text, options).unwrap().document().to_text(100);
    assert!(shown.contains(words), "{shown}");
}

#[test]
fn outcomes_may_be_written_in_words() {
    for (yes, no) in [("1", "0"), ("TRUE", "false"), ("Yes", "no"), ("Correct", "incorrect")] {
        let text =
            table("correct,confidence", &[(&format!("{yes},90%"), 3), (&format!("{no},90%"), 1)]);
        assert_value(Command::Calibration, &text, &[], "ece", 0.15);
    }
    let loans = table(
        "group,decision,outcome",
        &[
            ("a,approve,repaid", 3),
            ("a,deny,repaid", 1),
            ("b,approve,repaid", 2),
            ("b,deny,default", 1),
        ],
    );
    assert_refused(Command::Fairness, &loans, &[], &["approve", "--positive"]);
    assert_value(Command::Fairness, &loans, &[("positive", "approve,Repaid")], "tpr_gap", 0.25);
}

#[test]
fn a_classifier_is_right_when_its_prediction_matches_the_label() {
    let header = "label,prediction,confidence";
    let in_the_answer = table(header, &[("0,0,0.9", 2), ("1,1,0.8", 1), ("0,1,0.8", 1)]);
    assert_value(Command::Calibration, &in_the_answer, &[], "accuracy", 0.75);
    let in_a_yes = table(header, &[("0,0,0.1", 2), ("1,1,0.8", 1), ("0,1,0.8", 1)]);
    assert_value(Command::Calibration, &in_a_yes, &[], "accuracy", 0.25);
    let classes = table(header, &[("cat,Cat,0.4", 1), ("dog,cow,0.4", 1)]);
    assert_value(Command::Calibration, &classes, &[], "accuracy", 0.5);
}

#[test]
fn models_whose_errors_cancel_are_not_cleared() {
    let text = table(
        "model,correct,confidence",
        &[("a,1,0.7", 950), ("a,0,0.7", 50), ("b,1,0.7", 450), ("b,0,0.7", 550)],
    );
    assert_says(Command::Calibration, &text, &[], "CAUTION");
}

#[test]
fn probabilities_are_no_decisions_without_a_threshold() {
    let text = table("group,predicted", &[("a,0.9", 2), ("b,0.2", 1), ("b,0.5", 1)]);
    assert_refused(Command::Fairness, &text, &[], &["--threshold"]);
    assert_value(Command::Fairness, &text, &[("threshold", "0.5")], "selection_gap", 0.5);
    let ranked = table("group,predicted", &[("a,High", 2), ("b,Low", 1), ("b,Medium", 1)]);
    assert_value(
        Command::Fairness,
        &ranked,
        &[("order", "low,medium,high"), ("threshold", "2")],
        "selection_gap",
        0.5,
    );
}

#[test]
fn a_decision_counts_without_its_outcome() {
    let text =
        table("group,decision,outcome", &[("m,1,1", 5), ("m,0,", 5), ("f,1,1", 2), ("f,0,", 8)]);
    assert_value(Command::Fairness, &text, &[], "selection_gap", 0.3);
}

#[test]
fn a_small_gap_between_rare_rates_is_still_poor() {
    let text = table("group,decision", &[("m,1", 80), ("m,0", 1920), ("f,1", 10), ("f,0", 1990)]);
    assert_says(Command::Fairness, &text, &[], "POOR");
}

#[test]
fn tiny_groups_do_not_excuse_a_proven_gap() {
    let text = table(
        "group,decision",
        &[("m,1", 400), ("m,0", 100), ("f,1", 200), ("f,0", 300), ("s#,1", 3), ("t#,0", 3)],
    );
    let found = report(Command::Audit, &text, &[]);
    assert!(found["results"][1]["modules"]["fairness"]["score"].as_f64().unwrap() < 0.8);
}

#[test]
fn robustness_needs_evidence_and_respects_the_tolerance() {
    let header = "case,perturbation,score";
    let same = table(header, &[("#,clean,A", 60), ("#,typo,a", 60)]);
    assert_says(Command::Robustness, &same, &[], "GOOD");
    assert_value(
        Command::Robustness,
        &same,
        &[("label-case", "keep")],
        "perturbations/typo/flip_rate",
        1.0,
    );
    assert_says(
        Command::Robustness,
        &table(header, &[("#,clean,A", 60), ("#,typo,A", 30)]),
        &[],
        "CAUTION",
    );
    let shifted = table(
        header,
        &[("a#,clean,0.7", 20), ("b#,clean,0.5", 20), ("a#,typo,0.8", 20), ("b#,typo,0.6", 20)],
    );
    assert_says(Command::Robustness, &shifted, &[], "POOR");
    assert_says(Command::Robustness, &shifted, &[("tolerance", "0.1")], "GOOD");
}

#[test]
fn verdicts_point_the_way_that_their_words_do() {
    for (header, fine, made_up) in [
        ("verdict", "0", "1"),
        ("is_supported", "yes", "no"),
        ("not_supported", "0", "1"),
        ("faithful", "Faithful", "hallucinated"),
    ] {
        let text = table(
            &format!("id,{header}"),
            &[(&format!("a#,{fine}"), 3), (&format!("b#,{made_up}"), 1)],
        );
        assert_value(Command::Hallucination, &text, &[("verdict", header)], "rate", 0.25);
    }
}

#[test]
fn citations_part_at_commas_only_between_whole_sources() {
    let mut spec = Spec::default();
    spec.outcomes.sources =
        Some(TextFile::from_bytes("s.txt", "10.1000/abc\n10.1000/def\n").unwrap());
    let text = "id,citation\n1,\"10.1000/ABC, doi:10.1000/def\"\n2,\"Smith, 2020\"\n3,\n";
    let files = vec![TextFile::from_bytes("f.csv", text).unwrap()];
    let found: serde_json::Value =
        serde_json::from_str(&run_files(Command::Hallucination, files, &spec).unwrap().to_json())
            .unwrap();
    let citations = &found["results"][0]["citations"];
    assert_eq!(
        (&citations["n"], &citations["invented"][0]["citation"]),
        (&3.into(), &"Smith, 2020".into())
    );
    assert_eq!(found["input"]["rows_used"], 2);
}

#[test]
fn an_audit_scores_only_the_modules_that_it_ran() {
    let text = table("correct,confidence", &[("1,0.9", 3), ("0,0.9", 1)]);
    let board = &report(Command::Audit, &text, &[])["results"][1];
    assert!((board["index"].as_f64().unwrap() - 0.85).abs() < 1e-9, "{board}");
    assert_refused(
        Command::Audit,
        &text,
        &[("weights", "fairness=2")],
        &["calibration", "no weight"],
    );
}
