//! Slices, tables, errors, and the handle on long work.

mod common;

use std::error::Error as _;
use std::sync::{Arc, Mutex};

use aieval::prelude::*;
use aieval::{Control, Error, ErrorKind, Values};
use common::{attempt, report, saved};

fn audit_under(control: &Control, threads: Option<usize>) -> Result<Outcome, Error> {
    let mut spec = Spec::default();
    (spec.control, spec.threads) = (Some(control.clone()), threads);
    run_files(Command::Audit, vec![TextFile::from_bytes("f.csv", saved("ratings.csv"))?], &spec)
}

#[test]
fn one_handle_hears_of_each_analysis_on_the_threads_asked_for() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    let control = Control::new().on_progress(move |step| {
        log.lock().unwrap().push((step.task.to_owned(), rayon::current_num_threads()));
    });
    let outcome = audit_under(&control, Some(3)).unwrap();
    let heard = heard.lock().unwrap();
    assert!(heard.iter().all(|(_, threads)| *threads == 3));
    for analysis in outcome.results.iter().map(|finding| finding.analysis.command()) {
        assert!(
            analysis == Command::Dashboard || heard.iter().any(|(task, _)| task == analysis.name())
        );
    }
}

#[test]
fn work_that_is_cancelled_on_the_way_gives_no_outcome() {
    let control = Control::new();
    let handle = control.clone();
    let control = control.on_progress(move |step| {
        if step.task == "gstudy" {
            handle.cancel();
        }
    });
    assert_eq!(audit_under(&control, None).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn an_error_keeps_its_kind_place_and_source() {
    let fault = |table, options| attempt(Command::Reliability, table, options).unwrap_err();
    let stray = fault("case,rater,score\na,x,1\na,y,2\nb,x,oops\nb,y,2\n", &[]);
    assert_eq!(stray.kind(), ErrorKind::Data);
    assert_eq!(stray.place().unwrap().to_string(), "f.csv, line 4");
    let option = fault("case,rater,score\na,x,1\n", &[("by", "task")]);
    assert_eq!((option.kind(), option.option()), (ErrorKind::Usage, Some("by")));
    assert_eq!(fault("case,score\na,1\n", &[]).kind(), ErrorKind::Missing);

    let absent = vec![aieval::io::Input::path("absent.csv")];
    let unread = run_files(Command::Audit, absent, &Spec::default()).unwrap_err();
    assert_eq!(unread.kind(), ErrorKind::Read);
    let cause = unread.source().unwrap().source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(cause.unwrap().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn a_slice_called_score_hides_no_score() {
    let row = |row: usize| {
        format!("{},{},{},{},{}\n", row / 2, row % 2, ["lo", "hi"][row / 20], row % 7, row % 5)
    };
    let table = format!("case,rater,score,a,b\n{}", String::from_iter((0..40).map(row)));
    let results =
        &report(Command::Reliability, &table, &[("score", "a,b"), ("by", "score")])["results"];
    assert_eq!(results[3]["slice"], serde_json::json!({ "score": "b", "score column": "lo" }));
}

#[test]
fn a_dashboard_runs_like_any_command_and_says_that_it_read_no_file() {
    let found = &report(Command::Dashboard, "a,b\n1,2\n", &[("reliability", "0.9")])["results"][0];
    assert_eq!(
        (&found["grade"], &found["caveats"][0]["code"]),
        (&"A".into(), &"files_not_read".into())
    );
}

#[test]
fn an_audit_gives_health_the_figures_that_it_finds_alone() {
    let row =
        |row: usize| format!("{},m{},{}\n", row / 4, row % 4, (row * row % 13 + row % 4 * 2) % 17);
    let table = format!(
        "case,model,score\n{}",
        String::from_iter((0..200).filter(|row| row % 23 != 0).map(row))
    );
    let figures =
        |command| attempt(command, &table, &[]).unwrap().table("dimension_figures").unwrap();
    let (shared, alone) = (figures(Command::Audit), figures(Command::Health));
    for column in ["value", "value_lower", "value_upper"] {
        let (Values::Numbers(shared), Values::Numbers(alone)) =
            (&shared.columns[column], &alone.columns[column])
        else {
            panic!("{column} holds no numbers");
        };
        for (shared, alone) in shared.iter().zip(alone) {
            assert_eq!(shared.is_some(), alone.is_some());
            assert!(
                (shared.unwrap_or(0.0) - alone.unwrap_or(0.0)).abs() < 1e-5,
                "{shared:?}, {alone:?}"
            );
        }
    }
}

#[test]
fn tables_are_unrounded_and_stacked_by_slice() {
    let outcome = attempt(Command::Reliability, &saved("ratings.csv"), &[("by", "model")]).unwrap();
    let alpha = |finding: &aieval::Finding| match &finding.analysis {
        Analysis::Reliability(found) => found.reliability.alpha.value,
        _ => None,
    };
    let model = |finding: &aieval::Finding| Some(finding.slice["model"].clone());
    let table = outcome.table("agreement").unwrap();
    assert!(table.rows() > 1);
    assert_eq!(
        table.columns["alpha"],
        Values::Numbers(outcome.results.iter().map(alpha).collect())
    );
    assert_eq!(
        table.columns["slice_model"],
        Values::Texts(outcome.results.iter().map(model).collect())
    );
}

#[test]
fn a_column_that_lacks_only_a_role_is_pointed_out() {
    let table = "case,slot,score\na,1,3\na,2,4\nb,1,1\nb,2,2\n";
    for command in [Command::GStudy, Command::Audit] {
        common::assert_refused(command, table, &[], &["line 3", "differ in `slot`"]);
    }
}
