//! What the objects are called.

use ai_gtheory::{Design, Error, Factor, gstudy};

use crate::data::quick;

const ROWS: usize = 16;

/// A factor that changes between two labels every `run` rows.
fn alternating(labels: [&str; 2], run: usize) -> Factor {
    Factor::from_labels((0..ROWS).map(|row| labels[row / run % 2]))
}

/// Each object's label and mean score, where a row's score is its number.
fn objects(design: Design) -> Vec<(String, f64)> {
    let judge = alternating(["al", "bo"], 1);
    let scores: Vec<f64> = (0..ROWS).map(|row| row as f64).collect();
    let study = gstudy(&scores, &design.facet("judge", &judge), &quick()).unwrap();
    study.scores.into_iter().map(|score| (score.object, score.observed)).collect()
}

#[test]
fn a_score_stays_with_its_label() {
    let case = Factor::from_labels((0..ROWS).map(|row| ["z", "y", "x", "w"][row / 4]));
    let run = alternating(["1", "2"], 2);
    let found = objects(Design::new("case", &case).facet("run", &run));
    assert_eq!((&found[0], &found[3]), (&("w".into(), 13.5), &("z".into(), 1.5)));
}

#[test]
fn declared_outers_lead_in_whatever_order_they_were_declared() {
    let id = Factor::from_codes((0..ROWS as u32).map(|row| row / 2 % 2).collect());
    let (task, suite) = (alternating(["code", "math"], 4), alternating(["dev", "test"], 8));
    let design = Design::new("id", &id).facet("task", &task).facet("suite", &suite);
    let found = objects(design.clone().nested("id", "task").nested("task", "suite"));
    assert!(found.contains(&("dev / math / 1".into(), 6.5)), "{found:?}");
    assert_eq!(objects(design.nested("task", "suite").nested("id", "task")), found);
}

#[test]
fn a_joined_label_is_not_quoted_again() {
    let (task, id) = (alternating(["a / b", "c"], 4), alternating(["1", "2"], 2));
    let (case, suite) = (Factor::join(ROWS, &[&task, &id]), alternating(["dev", "test"], 8));
    let found = objects(Design::new("case", &case).facet("suite", &suite).nested("case", "suite"));
    assert_eq!(found[0], (r#"dev / "a / b" / 1"#.into(), 0.5));
}

#[test]
fn a_factor_of_another_length_is_refused() {
    let case = alternating(["a", "b"], 1);
    let refusal = gstudy(&[1.0, 2.0], &Design::new("case", &case), &quick());
    assert!(matches!(refusal, Err(Error::Lengths(_))));
}
