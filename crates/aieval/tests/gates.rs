//! `--require`, and the verdict of a regression gate.

mod common;

use aieval::benchmark::Verdict::{Inconclusive, Pass};
use aieval::prelude::*;
use common::attempt;

/// Task `a` has two raters who nearly agree. Each case of task `b` gives the rows that `b` makes.
fn tasks(b: impl Fn(usize) -> String) -> String {
    let a = |case: usize| format!("a,{case},x,{case}\na,{case},y,{}\n", case + case % 2);
    format!(
        "task,case,rater,score\n{}{}",
        String::from_iter((0..30).map(a)),
        String::from_iter((0..30).map(b))
    )
}

fn failures(outcome: &Outcome, gate: &str) -> Vec<String> {
    outcome.check(&[gate.parse().unwrap()]).unwrap().failures
}

#[test]
fn no_gate_passes_on_a_slice_that_was_not_measured() {
    let unscored = tasks(|case| format!("b,{case},x,\nb,{case},y,\n"));
    let one_rater = tasks(|case| format!("b,{case},x,{case}\n"));
    let gates = [
        (Command::Reliability, "alpha>=0.8"),
        (Command::GStudy, "phi>=0.8"),
        (Command::DStudy, "current.phi>=0.8"),
        (Command::Audit, "alpha>=0.8"),
        (Command::Audit, "dstudy.current.phi>=0.8"),
        (Command::Audit, "dashboard.index>=0.8"),
        (Command::Audit, "assessment.verdict!=poor"),
    ];
    for table in [unscored, one_rater] {
        for (command, gate) in gates {
            let whole = attempt(command, &table, &[("by", "task")]).unwrap();
            assert_eq!(
                failures(&whole, gate),
                [format!("{gate}: it was not measured for `score`, `b`")]
            );
            let part = attempt(command, &table, &[("where", "task=a")]).unwrap();
            assert_eq!(failures(&part, gate), [""; 0]);
        }
    }
}

/// Two equal models on task `a`, and whatever `more` adds.
fn gate(more: &str) -> Outcome {
    let rows =
        (0..400).map(|row| format!("a,{},{},{}\n", row / 2, ["old", "new"][row % 2], row / 2 % 2));
    let table = format!("task,case,model,score\n{}{more}", String::from_iter(rows));
    attempt(Command::Compare, &table, &[("baseline", "old"), ("margin", "0.1"), ("by", "task")])
        .unwrap()
}

#[test]
fn a_regression_gate_is_open_while_a_slice_is_not_compared() {
    let (whole, partial) = (gate(""), gate("b,1,new,1\nb,2,new,0\n"));
    assert_eq!((whole.verdict(), whole.check(&[]).unwrap().exit_status()), (Some(Pass), 0));
    assert_eq!(
        (partial.verdict(), partial.check(&[]).unwrap().exit_status()),
        (Some(Inconclusive), 3)
    );
    assert_eq!(partial.assessment.verdict, aieval::Verdict::Caution);
}

#[test]
fn no_gate_passes_on_an_incomplete_log() {
    let mut outcome = gate("");
    assert_eq!(failures(&outcome, "cases>=1"), [""; 0]);
    outcome.input.files[0].incomplete = Some("It stops early.".into());
    assert_eq!(failures(&outcome, "cases>=1"), ["cases>=1: f.csv is incomplete"]);
    assert_eq!(outcome.verdict(), Some(Inconclusive));
}

#[test]
fn a_mistyped_verdict_is_refused_and_not_passed() {
    assert!("assessment.verdict!=bad".parse::<aieval::Gate>().is_err());
}

#[test]
fn a_slice_that_lacks_the_figure_fails_but_an_empty_list_does_not() {
    let outcome = gate("");
    assert_eq!(failures(&outcome, "models.new.mean>0"), [""; 0]);
    let table =
        "task,case,model,score\na,1,old,1\na,2,old,0\na,1,new,1\na,2,new,1\nb,1,old,1\nb,2,old,0\n";
    let outcome = attempt(Command::Compare, table, &[("by", "task")]).unwrap();
    assert_eq!(
        failures(&outcome, "models.new.mean>0"),
        ["models.new.mean>0: it was not measured for `score`, `b`"]
    );
    assert_eq!(failures(&outcome, "pairs.cases>=2"), [""; 0]);
}

#[test]
fn a_plan_from_a_saved_audit_knows_which_slices_lack_its_object() {
    let row = |row: usize| {
        let (task, model) = [("a", "old"), ("a", "new"), ("b", "old")][row % 3];
        format!("{task},{},{model},{},{}\n", row / 6, row / 3 % 2, row / 6 + row % 5)
    };
    let table = format!("task,case,model,run,score\n{}", String::from_iter((0..120).map(row)));
    let mut audit = attempt(Command::Audit, &table, &[("by", "task")]).unwrap();
    // The first release recorded no skip here.
    audit.skipped.clear();
    for (object, unmeasured) in [("case", 0), ("model", 1)] {
        let plan = attempt(Command::DStudy, &audit.to_json(), &[("object", object)]).unwrap();
        assert_eq!(failures(&plan, "current.phi>=0").len(), unmeasured);
    }
}
