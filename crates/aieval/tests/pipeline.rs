//! From the text of a file to an outcome.

mod common;

use aieval::Demo;
use aieval::prelude::*;
use common::{assert_refused, attempt, report};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Shrout and Fleiss (1979), whose ICC(2,1) is 0.28976.
const SCORES: [[u8; 4]; 6] =
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]];

fn panel(header: &str, row: impl Fn(usize, usize, u8) -> String) -> String {
    let rows = (0..24).map(|index| row(index / 4, index % 4, SCORES[index / 4][index % 4]) + "\n");
    format!("{header}\n{}", rows.collect::<String>())
}

fn clean() -> String {
    panel("case,rater,score", |case, rater, score| format!("c{case},r{rater},{score}"))
}

#[track_caller]
fn assert_icc(report: &Value) {
    assert!(
        (report["results"][0]["icc"]["single"]["value"].as_f64().unwrap() - 0.28976).abs() < 1e-5,
        "{report}"
    );
}

#[test]
fn roles_come_from_flags_then_own_names_then_lone_synonyms() {
    let found = report(
        Command::Reliability,
        &clean().replace("case,rater,score", " Item ,JUDGE,Rating"),
        &[],
    );
    assert_icc(&found);
    assert_eq!(
        found["input"]["roles"],
        json!({ "case": ["Item"], "rater": ["JUDGE"], "score": ["Rating"] })
    );

    let rivals = panel("item,id,judge,score", |case, rater, score| {
        format!("{case},{case}{rater},{rater},{score}")
    });
    assert_refused(Command::Reliability, &rivals, &[], &["`item` and `id`", "--case"]);
    assert_icc(&report(Command::Reliability, &rivals, &[("case", "ITEM")]));
    assert_icc(&report(Command::Reliability, &rivals.replace("item,", "case,"), &[]));
    assert_refused(Command::Reliability, &rivals, &[("case", "iten")], &["did you mean `item`"]);
    assert_refused(
        Command::Reliability,
        &clean().replace("score", "grade"),
        &[],
        &["no score column", "--score", "`grade`"],
    );
}

#[test]
fn several_columns_make_one_key_and_identifiers_are_text() {
    let text = panel("task,id,rater,score", |case, rater, score| {
        format!("{},{},{rater},{score}", case / 3, ["7", "007", "NA"][case % 3])
    });
    assert_icc(&report(Command::Reliability, &text, &[("case", "task,id")]));
    assert_refused(
        Command::Reliability,
        &text,
        &[],
        &["line 14", "line 2", "differ in `task`", "--duplicates"],
    );
}

#[test]
fn scores_and_slices_each_get_a_result_and_every_row_is_counted() {
    let slice = |name: &'static str| {
        panel("", move |case, rater, score| {
            format!("{name},{case},{rater},{score},{}", if case == 0 { "NA" } else { "1" })
        })
    };
    let text =
        format!("part,case,rater,a,b{}{}{}p3,0,0,1,1\n", slice("p10"), slice("p2"), slice("other"));
    let found = report(
        Command::Reliability,
        &text,
        &[("score", "a,b"), ("by", "part"), ("where", "part!=other")],
    );
    assert_icc(&found);
    let slices: Vec<String> = found["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| format!("{}{}", result["slice"]["score"], result["slice"]["part"]))
        .collect();
    assert_eq!(slices.concat().replace('"', ""), "ap2ap10bp2bp10");
    assert_eq!(found["skipped"][0]["slice"]["part"], "p3");
    assert_eq!(found["input"]["rows_read"], 73);
    assert_eq!(
        found["input"]["dropped"],
        json!([{ "reason": "left out by --where", "rows": 24 }, { "reason": "no value for `b`", "rows": 8 }])
    );
    assert_refused(
        Command::Reliability,
        &text,
        &[("score", "a"), ("where", "part!=othr")],
        &["did you mean `other`"],
    );
}

#[test]
fn duplicates_are_refused_or_settled_as_asked() {
    let text = |first: u8, last: u8| {
        clean().replace("c0,r0,9", &format!("c0,r0,{first}")) + &format!("c0,r0,NA\nc0,r0,{last}\n")
    };
    assert_refused(
        Command::GStudy,
        &text(9, 9),
        &[],
        &["line 27", "`c0`", "line 2", "--duplicates"],
    );
    for (policy, text, used) in
        [("first", text(9, 1), 24), ("last", text(1, 9), 24), ("mean", text(8, 10), 25)]
    {
        let found = report(Command::Reliability, &text, &[("duplicates", policy)]);
        assert_icc(&found);
        assert_eq!(found["input"]["rows_used"], used);
    }
}

#[test]
fn bad_values_name_their_line_unless_filtered_out() {
    let stray = clean() + "c9,r0,ERROR\n";
    assert_refused(Command::Audit, &stray, &[], &["f.csv, line 26", "`ERROR`"]);
    assert_icc(&report(Command::Audit, &stray, &[("where", "case!=c9")]));
    assert_refused(Command::Audit, &(clean() + "c9,,127\n"), &[], &["line 26", "`rater` is empty"]);
}

#[test]
fn labels_that_differ_in_case_never_silently_become_two() {
    let text = clean().replace("c3,r1", "c3,R1");
    assert_refused(Command::Reliability, &text, &[], &["line 15", "`R1`", "`r1`", "--label-case"]);
    assert_icc(&report(Command::Reliability, &text, &[("label-case", "ignore")]));
    assert_eq!(
        report(Command::Reliability, &text, &[("label-case", "keep")])["results"][0]["raters"],
        5
    );
}

#[test]
fn words_are_categories_until_they_are_given_an_order() {
    let text = panel("case,rater,score", |case, rater, score| {
        format!("{case},{rater},{}", ["low", "Mid", "high"][usize::from(score) / 4])
    });
    let numbers =
        panel("case,rater,score", |case, rater, score| format!("{case},{rater},{}", score / 4));
    let alpha = |text: &str, option| {
        report(Command::Audit, text, &[option])["results"][0]["alpha"]["value"].clone()
    };
    assert_eq!(alpha(&text, ("seed", "0")), alpha(&numbers, ("level", "nominal")));
    assert_eq!(alpha(&text, ("order", "low,mid,high")), alpha(&numbers, ("level", "ordinal")));
    assert_refused(Command::GStudy, &text, &[], &["--order"]);
    assert_refused(Command::Reliability, &text, &[("order", "low,mid")], &["line 2", "`high`"]);
}

#[test]
fn an_audit_measures_the_cases_and_the_models() {
    let outcome = Demo::ALL[0].audit(Spec::default()).unwrap();
    let found: Value = serde_json::from_str(&outcome.to_json()).unwrap();
    let number = |pointer: &str| found.pointer(pointer).and_then(Value::as_f64).unwrap();
    assert_eq!(
        [&found["results"][1]["object"], &found["results"][3]["object"]],
        ["item", "system"]
    );
    // metajudge's alpha, and G from lme4's components for systems × documents × raters.
    assert!(
        (number("/results/0/alpha/value") - 0.5536875).abs() < 1e-6
            && (number("/results/3/g/value") - 0.898416).abs() < 1e-5
    );
    assert!(outcome.document().to_text(100).lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn a_saved_gstudy_projects_as_the_data_does() {
    let (data, design) = (Demo::ALL[1].files[0].1, ("object", "model"));
    let plan = [
        ("n", "prompt=2..4"),
        ("target", "g=0.7"),
        ("cost", "case=2,observation=0.1"),
        ("cutpoint", "4"),
    ];
    let saved = attempt(Command::GStudy, data, &[design]).unwrap().to_json();
    assert_eq!(
        report(Command::DStudy, &saved, &plan),
        report(Command::DStudy, data, &[&plan[..], &[design]].concat())
    );
    assert_refused(Command::DStudy, &saved, &[("fixed", "prompt")], &["on the data"]);
    assert_refused(Command::Audit, &saved, &[], &["saved report"]);
    assert_refused(
        Command::DStudy,
        &saved.replace("\"schema_version\": 1", "\"schema_version\": 2"),
        &[],
        &["later aieval"],
    );
}

#[test]
fn a_report_saved_in_version_one_still_opens() {
    let found = report(Command::DStudy, include_str!("saved/gstudy-v1.json"), &[("n", "rater=1")]);
    assert!(
        (found["results"][0]["projections"][0]["phi"]["value"].as_f64().unwrap() - 0.28976).abs()
            < 1e-5
    );
}

#[test]
fn brennans_notation_is_the_same_as_the_separate_options() {
    let text = panel("person,task,rater,score", |case, rater, score| {
        format!("{case},{},{},{score}", rater / 2, rater % 2)
    });
    let spelled_out = report(
        Command::GStudy,
        &text,
        &[("object", "person"), ("facets", "rater,task"), ("nested", "rater:task")],
    );
    assert_eq!(report(Command::GStudy, &text, &[("design", "person x (rater:task)")]), spelled_out);
    assert!(spelled_out["results"][0]["components"]["task:rater"].is_object());
}

/// Three raters on two groups of cases, where rater 0 gives the second group two more points.
fn biased_panel(row: impl Fn(usize, usize, usize, usize) -> String) -> String {
    let line = |(case, rater): (usize, usize)| {
        let quality = case / 2 % 7;
        row(
            case,
            rater,
            quality,
            quality + (case * 7 + rater * 11) % 13 / 5 + 2 * usize::from(rater == 0) * (case % 2),
        ) + "\n"
    };
    (0..120).flat_map(|case| (0..3).map(move |rater| (case, rater))).map(line).collect()
}

#[test]
fn a_conditioner_is_the_same_from_a_column_or_a_second_file() {
    let text = "case,rater,group,score,truth\n".to_owned()
        + &biased_panel(|case, rater, quality, score| {
            format!("{case},r{rater},g{},{score},{quality}", case % 2)
        });
    let by_column = report(Command::Dif, &text, &[("conditioner", "truth")]);
    assert_eq!(by_column["results"][0]["contrasts"][0]["raters"]["r0"]["flagged"], true);

    let mut spec = Spec::default();
    spec.set("resamples", "100").unwrap();
    let qualities: String =
        (0..120).rev().map(|case| format!("{case};{}\n", case / 2 % 7)).collect();
    spec.groups.conditioner_file =
        Some(TextFile::from_bytes("q.csv", format!("id;quality\n{qualities}")).unwrap());
    let by_file =
        run_files(Command::Dif, vec![TextFile::from_bytes("f.csv", text).unwrap()], &spec).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&by_file.to_json()).unwrap()["results"][0]["contrasts"],
        by_column["results"][0]["contrasts"]
    );
}

#[test]
fn groups_that_belong_to_models_are_tested_on_the_models() {
    let text = "case,model,rater,group,score\n".to_owned()
        + &biased_panel(|case, rater, _, score| {
            format!("{},m{},r{rater},g{},{score}", case / 8, case % 8, case % 2)
        });
    let found = &report(Command::Dif, &text, &[])["results"][0];
    assert_eq!(
        (&found["tested_by"], &found["contrasts"][0]["clusters"]),
        (&json!("model"), &json!([4, 4]))
    );
}

#[test]
fn scoring_bias_reads_item_parameters_by_name() {
    let row = |index: usize| {
        let (item, group, rater) = (index * 3 % 4, index / 4 % 2, index / 8);
        format!(
            "q{item},{},{},1.2,{},0.06,0.07\n",
            ["ref", "other"][group],
            ["human", "gpt"][rater],
            item as f64 / 4.0 + f64::from(item == 2 && group + rater == 2)
        )
    };
    let found = report(
        Command::ScoringBias,
        &format!("item,group,rater,a,d,se_a,se_d\n{}", (0..16).map(row).collect::<String>()),
        &[],
    );
    let items = &found["results"][0]["contrasts"][0]["items"];
    assert_eq!(
        [
            &items["q2"]["flagged"],
            &items["q1"]["flagged"],
            &items["q2"]["steps"][0]["dasb"]["value"]
        ],
        [&json!(true), &json!(false), &json!(1.0)]
    );
}

#[test]
fn scoring_bias_reads_responses_long_or_side_by_side() {
    let noise = ai_core::random::normals(3000, ai_core::random::stream(1, 0));
    let rows = || {
        (0..1000).map(|row| {
            (
                row / 5,
                row % 5,
                [0, 1].map(|scorer| {
                    u8::from(
                        noise[row / 5]
                            + noise[1000 + row]
                            + 0.4 * noise[2000 + row] * f64::from(scorer)
                            > 0.0,
                    )
                }),
            )
        })
    };
    let wide: String = rows()
        .map(|(person, item, [human, ai])| format!("{person},{item},{},{human},{ai}\n", person % 2))
        .collect();
    let long: String = rows()
        .map(|(person, item, [human, ai])| {
            format!("{person},{item},{0},human,{human}\n{person},{item},{0},ai,{ai}\n", person % 2)
        })
        .collect();
    let contrasts =
        |text: String| report(Command::ScoringBias, &text, &[])["results"][0]["contrasts"].clone();
    let side_by_side = contrasts(format!("person,item,group,human,ai\n{wide}"));
    assert_eq!(side_by_side[0]["paired"], true);
    assert_eq!(side_by_side, contrasts(format!("person,item,group,rater,score\n{long}")));
}

#[test]
fn a_model_with_a_judge_of_its_own_gets_no_ranking() {
    let text = panel("case,model,judge,score", |case, model, score| {
        format!("{case},m{model},j{model},{score}")
    });
    assert_refused(Command::GStudy, &text, &[("object", "model")], &["its own `judge`"]);
}

#[test]
fn a_saved_audit_plans_for_whichever_object_is_not_being_sized() {
    let saved = attempt(Command::Audit, Demo::ALL[1].files[0].1, &[]).unwrap().to_json();
    for option in [("n", "case=100"), ("object", "model")] {
        let found = report(Command::DStudy, &saved, &[option]);
        assert_eq!(
            (found["results"].as_array().unwrap().len(), &found["results"][0]["object"]),
            (1, &json!("model"))
        );
    }
}

fn any_row() -> impl Strategy<Value = String> {
    let score = prop::sample::select(vec!["", "0", "1", "1", "2.5", "-3", "1e90"]);
    ([0..5u8, 0..3u8, 0..3u8], score)
        .prop_map(|([case, rater, model], score)| format!("{case},{rater},{model},{score}\n"))
}

fn audit_of(rows: &[String]) -> Result<Outcome, aieval::Error> {
    let table = format!("case,rater,model,score\n{}", rows.concat());
    attempt(Command::Audit, &table, &[("duplicates", "mean")])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_table_gives_an_error_or_a_report_that_ignores_row_order(
        mut rows in prop::collection::vec(any_row(), 0..40),
    ) {
        if let Ok(outcome) = audit_of(&rows) {
            let text = outcome.document().to_text(100);
            prop_assert!(!text.contains("NaN") && !text.contains("inf "), "{text}");
            rows.reverse();
            prop_assert_eq!(outcome.to_json(), audit_of(&rows).unwrap().to_json());
        }
    }
}
