//! `compare` and `judge`, from files to outcomes.

mod common;

use aieval::benchmark::Verdict;
use aieval::prelude::*;
use common::{assert_refused, report};

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", Vec::from_iter((0..rows).map(row)).join("\n"))
}

fn on_files(command: Command, files: [(&str, String); 2], options: &[(&str, &str)]) -> Outcome {
    let mut spec = Spec::default();
    for (option, value) in options {
        spec.set(option, value).unwrap();
    }
    run_files(
        command,
        files.map(|(name, text)| TextFile::from_bytes(name, text).unwrap()).to_vec(),
        &spec,
    )
    .unwrap()
}

#[test]
fn several_files_are_several_models_even_under_one_model_name() {
    for (header, model) in [("id,correct", ""), ("id,correct,model", ",same")] {
        let passing = |from| table(header, 100, |case| format!("q{case},{}{model}", case >= from));
        for baseline in ["before", "runs/before.csv"] {
            let files = [("runs/before.csv", passing(10)), ("runs/after.csv", passing(40))];
            let outcome =
                on_files(Command::Compare, files, &[("baseline", baseline), ("margin", "0.01")]);
            assert_eq!(outcome.verdict(), Some(Verdict::Fail));
            assert!(outcome.document().to_markdown().contains("`after` is worse than `before`"));
        }
    }
}

#[test]
fn files_are_raters_if_they_score_the_same_cases_and_parts_if_not() {
    let scores = |header, row: &dyn Fn(usize) -> String| table(header, 20, row);
    let judges = [
        ("x.csv", scores("case,score", &|case| format!("{case},{}", case % 5))),
        ("y.csv", scores("case,score", &|case| format!("{case},{}", case % 4))),
    ];
    assert_eq!(on_files(Command::Reliability, judges, &[]).input.roles[&Role::Rater], ["file"]);
    let part = |from: usize| {
        scores("case,rater,score", &|row| format!("{},{},{}", from + row / 2, row % 2, row % 3))
    };
    let parts = on_files(Command::Reliability, [("1.csv", part(0)), ("2.csv", part(10))], &[]);
    assert!(!parts.input.roles.contains_key(&Role::Model));
}

#[test]
fn words_are_ranked_by_their_meaning_and_never_by_the_alphabet() {
    let graded = |good, bad| {
        table("case,model,score", 80, |row| {
            format!("{},{},{}", row / 2, row % 2, if row % 2 == 0 || row < 20 { good } else { bad })
        })
    };
    assert_eq!(
        report(Command::Compare, &graded("correct", "incorrect"), &[])["results"][0]["models"]["0"]
            ["mean"]["value"],
        1.0
    );
    assert_refused(Command::Compare, &graded("A", "B"), &[], &["--positive", "--order"]);
    assert_eq!(
        report(Command::Compare, &graded("A", "B"), &[("order", "B,A")])["results"][0]["pairs"][0]
            ["test"],
        "exact McNemar"
    );
}

#[test]
fn a_repeated_cell_or_a_stray_option_is_refused() {
    let text = "case,model,score\na,x,1\nb,x,0\na,y,1\nb,y,1\n";
    assert_refused(Command::Compare, &format!("{text}a,x,0"), &[], &["line 6", "--duplicates"]);
    assert_refused(Command::Compare, text, &[("margin", "0.1")], &["--baseline"]);
    assert_refused(Command::Compare, text, &[("baseline", "z")], &["no `z`", "`x` and `y`"]);
    assert_refused(Command::Compare, text, &[("fixed", "case")], &["--fixed"]);
}

#[test]
fn models_without_common_cases_are_paired_by_cluster_or_else_unpaired() {
    let text = table("id,doc,model,score", 60, |row| {
        format!("{row},{},{},{}", row / 2, row % 2, row / 2 + row % 2 * (1 + row % 3))
    });
    let pair = |options| report(Command::Compare, &text, options)["results"][0]["pairs"][0].clone();
    assert_eq!(
        (&pair(&[])["test"], &pair(&[])["significant"]),
        (&"Welch's t".into(), &false.into())
    );
    assert_eq!(pair(&[("cluster", "doc")])["significant"], true);
}

#[test]
fn a_judges_runs_may_be_blank_for_people() {
    let row = |row: usize| {
        let (case, (rater, run)) =
            (row / 4, [("human-a", ""), ("human-b", ""), ("llm", "1"), ("llm", "2")][row % 4]);
        format!(
            "{case},{rater},{run},{},g{}",
            case % 5 + usize::from(rater == "llm" && case % 2 == 0),
            case % 2
        )
    };
    let text = table("case,rater,run,score,group", 160, row);
    let found = &report(Command::Judge, &text, &[])["results"][0];
    assert_eq!(
        (
            &found["judges"]["llm"]["bias"]["value"],
            &found["judges"]["llm"]["groups"]["g0"]["value"]
        ),
        (&0.5.into(), &1.0.into())
    );
    assert_eq!(found["caveats"][0]["code"], "judge_repeats_combined");
    assert_refused(Command::Judge, &text, &[("humans", "humna-a")], &["did you mean `human-a`"]);
}

#[test]
fn a_gate_does_not_pass_on_what_the_candidate_lacks() {
    let scores = |rows, score: &dyn Fn(usize) -> String| {
        table("id,score", rows, |case| format!("q{case},{}", score(case)))
    };
    let usual = |case: usize| u8::from(!case.is_multiple_of(4)).to_string();
    let gate = |after: String, missing| {
        on_files(
            Command::Compare,
            [("old.csv", scores(400, &usual)), ("new.csv", after)],
            &[("baseline", "old"), ("margin", "0.03"), ("missing", missing)],
        )
        .verdict()
    };
    for after in [
        scores(300, &usual),
        scores(400, &|case| if case < 300 { usual(case) } else { String::new() }),
    ] {
        assert_eq!(
            (gate(after.clone(), "worst"), gate(after, "ignore")),
            (Some(Verdict::Inconclusive), Some(Verdict::Pass))
        );
    }
    assert_eq!(gate(scores(398, &usual), "worst"), Some(Verdict::Pass));
}

#[test]
fn a_gate_that_means_nothing_is_refused() {
    let with = |new: &str| {
        table("id,model,score", 60, |row| {
            format!("{},{}", row / 3, ["old,1", "same,0", new][row % 3])
        })
    };
    assert_refused(
        Command::Compare,
        &with("new,"),
        &[("baseline", "old")],
        &["no value for `new`"],
    );
    assert_refused(Command::Compare, &with("new,100"), &[("baseline", "old")], &["one scale"]);
    assert_refused(
        Command::Compare,
        &with("new,1"),
        &[("baseline", "old"), ("margin", "5")],
        &["could not fail"],
    );
    assert_refused(
        Command::Compare,
        &table("qid,run,score", 20, |row| format!("{},{},1", row / 2, row % 2)),
        &[],
        &["--case"],
    );
}

#[test]
fn a_judge_that_misses_most_of_a_rare_failure_gets_no_good_verdict() {
    let row = |row: usize| {
        format!(
            "{},{},{}",
            row / 3,
            ["human1", "human2", "llm"][row % 3],
            u8::from(!(row / 3).is_multiple_of(if row % 3 == 2 { 21 } else { 7 }))
        )
    };
    let text = common::attempt(Command::Judge, &table("case,rater,score", 1890, row), &[])
        .unwrap()
        .document()
        .to_text(400);
    assert!(text.contains("CAUTION") && text.contains("67% of what they score 0"), "{text}");
}
