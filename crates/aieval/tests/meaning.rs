//! Values that are not what they seem, and sound ones that look like them.

mod common;

use aieval::prelude::*;
use common::{assert_refused, attempt, report};
use serde_json::Value;

/// Thirty cases and three raters, with each rater's score of 1 to 5 written by `write`.
fn panel(write: impl Fn(usize, usize) -> String) -> String {
    let row = |row: usize| {
        let (case, rater) = (row / 3, row % 3);
        let score = 1 + (case % 5 + usize::from(row.is_multiple_of(7))).min(4);
        format!("q{case},r{rater},\"{}\"\n", write(row, score).replace('"', "\"\""))
    };
    format!("case,rater,score\n{}", String::from_iter((0..90).map(row)))
}

fn plain() -> String {
    panel(|_, score| score.to_string())
}

/// The same panel, with every tenth score replaced.
fn with_code(code: &str) -> String {
    panel(|row, score| if row % 10 == 0 { code.into() } else { score.to_string() })
}

fn agreement(table: &str, options: &[(&str, &str)]) -> [Value; 3] {
    let found = &report(Command::Reliability, table, options)["results"][0];
    ["alpha", "icc", "ratings"].map(|key| found[key].clone())
}

/// The table holds the five scores of [`plain`] as five categories.
#[track_caller]
fn assert_is_nominal(table: &str) {
    let alpha = |table: &str, options| agreement(table, options)[0]["value"].as_f64().unwrap();
    assert!((alpha(table, &[]) - alpha(&plain(), &[("level", "nominal")])).abs() < 1e-12);
}

/// Forty cases for each of two models, under a header.
fn models(header: &str, score: impl Fn(usize, usize) -> String) -> String {
    let row = |row: usize| {
        format!("q{},{},{}\n", row / 2, ["old", "new"][row % 2], score(row / 2, row % 2))
    };
    format!("case,model,{header}\n{}", String::from_iter((0..80).map(row)))
}

fn mean_of_new(table: &str, options: &[(&str, &str)]) -> f64 {
    report(Command::Compare, table, options)["results"][0]["models"]["new"]["mean"]["value"]
        .as_f64()
        .unwrap()
}

#[test]
fn wrapped_numbers_are_the_numbers_and_the_report_says_so() {
    const WORDS: [&str; 5] = ["Very poor", "Poor", "Fair", "Good", "Excellent"];
    let wrappings: [fn(usize, usize) -> String; 4] = [
        |_, score| format!("{score}/5"),
        |row, score| {
            if row % 3 == 0 {
                format!("**Score:** {score}")
            } else {
                format!("Rating: [[{score}]]")
            }
        },
        |_, score| format!("{score} - {}", WORDS[score - 1]),
        |row, score| format!("{score}: for reason number {row}"),
    ];
    for wrap in wrappings {
        assert_eq!(agreement(&panel(wrap), &[]), agreement(&plain(), &[]));
        let notes = attempt(Command::Reliability, &panel(wrap), &[]).unwrap().input.notes;
        assert!(notes[0].contains("were read as"), "{notes:?}");
    }
}

#[test]
fn numbered_categories_stay_nominal_unless_a_level_says_otherwise() {
    let topics =
        panel(|_, score| format!("{score} - topic {}", ["a", "b", "c", "d", "e"][score - 1]));
    assert_is_nominal(&topics);
    assert_eq!(agreement(&topics, &[("level", "ordinal")]), agreement(&plain(), &[]));
}

#[test]
fn a_label_that_an_option_names_is_kept_as_it_is() {
    let table = models("score", |case, _| ["**good**", "**bad**"][usize::from(case < 10)].into());
    assert_eq!(mean_of_new(&table, &[("positive", "**good**")]), 0.75);
    assert_eq!(mean_of_new(&table, &[("positive", "good")]), 0.75);
}

#[test]
fn yes_and_no_are_the_same_in_any_spelling() {
    const SPELLINGS: [[&str; 2]; 3] =
        [["FAIL", "PASS"], ["false", "true"], ["**Fail**", "Verdict: pass."]];
    let spelled = panel(|row, score| SPELLINGS[row % 3][usize::from(score > 2)].into());
    assert_eq!(
        agreement(&spelled, &[]),
        agreement(&panel(|_, score| u8::from(score > 2).to_string()), &[])
    );
}

#[test]
fn a_set_has_no_order_but_a_ranking_has() {
    let set = |row: usize, score: usize| {
        let mut labels = ["a", "b", "c", "d", "e"][..score].to_vec();
        labels.rotate_left(row % score);
        serde_json::to_string(&labels).unwrap()
    };
    assert_is_nominal(&panel(set));
    let rankings =
        panel(|_, score| ["a;b;c", "b;a;c", "c;b;a", "a;c;b", "b;c;a"][score - 1].into());
    assert_is_nominal(&rankings);
}

#[test]
fn codes_joined_by_a_comma_are_told_from_decimals() {
    let codes = panel(|row, score| {
        if row % 2 == 0 {
            score.to_string()
        } else {
            format!("{score},{}", 1 + (score + row % 3) % 5)
        }
    });
    assert_refused(Command::Reliability, &codes, &[], &["comma", "--decimal"]);
    let halves =
        panel(|row, score| if row % 2 == 0 { score.to_string() } else { format!("{score},5") });
    assert_eq!(agreement(&halves, &[])[2], 90);
}

#[test]
fn a_code_off_the_scale_is_refused_until_an_option_settles_it() {
    let blank = agreement(&with_code(""), &[]);
    for code in ["-1", "9", "99", "999", "-99"] {
        assert_refused(
            Command::Reliability,
            &with_code(code),
            &[],
            &["line 2", code, "--missing-codes"],
        );
        assert_eq!(agreement(&with_code(code), &[("missing-codes", code)]), blank);
        assert_eq!(agreement(&with_code(code), &[("as-is", "codes")])[2], 90);
    }
    assert_refused(Command::Reliability, &with_code("ERROR"), &[], &["line 2", "--missing-codes"]);
    assert_eq!(agreement(&with_code("ERROR"), &[("missing-codes", "error")]), blank);
    for usual in ["None", "<NA>", "-"] {
        assert_eq!(agreement(&with_code(usual), &[]), blank);
    }
}

#[test]
fn real_negative_scores_and_heavy_tails_are_not_codes() {
    let sound: [fn(usize, usize) -> f64; 5] = [
        |case, _| (case % 3) as f64 - 1.0,
        |case, _| [-1.0, 1.0][case % 2],
        |case, _| (case % 9) as f64 / 4.0 - 1.0,
        |case, _| if case == 0 { 99.0 } else { (40.0 / case as f64).ceil() },
        |case, _| (case * case) as f64 - 1.0,
    ];
    for score in sound {
        let wanted = (0..40).map(|case| score(case, 1)).sum::<f64>() / 40.0;
        let found =
            mean_of_new(&models("score", |case, model| score(case, model).to_string()), &[]);
        assert!((found - wanted).abs() < 1e-9);
    }
}

#[test]
fn a_failed_call_among_verdicts_is_refused_but_a_kind_of_error_is_a_label() {
    let labels = |all: [&'static str; 3]| panel(move |_, score| all[score % 3].into());
    for failure in ["ERROR", "api_error", "Error: rate limited"] {
        assert_refused(Command::Reliability, &labels(["pass", "fail", failure]), &[], &[failure]);
    }
    for sound in
        [["no error", "minor", "error"], ["none", "low", "high"], ["passed", "failed", "skipped"]]
    {
        assert_eq!(agreement(&labels(sound), &[])[2], 90);
    }
}

#[test]
fn a_zero_is_refused_where_the_scorer_failed_but_not_where_the_model_did() {
    let flagged = |header, scores: [u8; 2]| {
        models(header, move |case, _| {
            if case < 8 { "0,true".into() } else { format!("{},false", scores[case % 2]) }
        })
    };
    assert_refused(
        Command::Compare,
        &flagged("score,error", [3, 5]),
        &[],
        &["`error`", "--missing-codes 0"],
    );
    assert_eq!(mean_of_new(&flagged("score,error", [3, 5]), &[("missing-codes", "0")]), 4.0);
    let by_judge = flagged("score,judge_failed", [0, 1]);
    assert_refused(Command::Compare, &by_judge, &[], &["--where 'judge_failed=false'"]);
    assert_eq!(mean_of_new(&by_judge, &[("where", "judge_failed=false")]), 0.5);
    assert_eq!(mean_of_new(&flagged("score,error", [0, 1]), &[]), 0.4);
}

#[test]
fn a_summary_is_no_case_but_a_case_may_be_called_sum() {
    let table = models("score", |case, _| (case % 2).to_string());
    assert_refused(
        Command::Compare,
        &format!("{table}Total,old,20\nTotal,new,20\n"),
        &[],
        &["line 82", "no case"],
    );
    assert_refused(
        Command::Compare,
        &table.replacen("q7,", "Average,", 2),
        &[],
        &["line 16", "no case"],
    );
    let words = "case,score\nsort,1\nsum,0\nmean,1\nzip,0\nmap,1\n";
    assert_eq!(report(Command::Compare, words, &[])["results"][0]["cases"], 5);
    let totalled = "case,score\nsort,1\nzip,0\nTotal,2\nmap,1\n";
    assert_refused(Command::Compare, totalled, &[], &["line 4", "`Total`"]);
    assert_refused(Command::Reliability, &plain().replace("r2", "mean"), &[], &["no rater"]);
}

fn wide(header: &str, cells: impl Fn([usize; 3]) -> String) -> String {
    let row =
        |case: usize| format!("q{case},{}\n", cells([1 + case % 5, 1 + case % 4, 2 + case % 3]));
    format!("case,{header}\n{}", String::from_iter((0..20).map(row)))
}

#[test]
fn a_column_of_means_or_of_votes_is_no_rater() {
    let as_wide = [("wide", "rater")];
    let with_mean =
        |header| wide(header, |[a, b, c]| format!("{a},{b},{c},{:.2}", (a + b + c) as f64 / 3.0));
    assert_refused(
        Command::Reliability,
        &with_mean("a,b,c,MOS"),
        &as_wide,
        &["`MOS`", "--columns"],
    );
    let spread = wide("a,b,c,SD", |[a, b, c]| format!("{a},{b},{c},{}", a.abs_diff(b)));
    assert_refused(Command::Reliability, &spread, &as_wide, &["`SD`"]);
    assert_refused(
        Command::Reliability,
        &wide("yes,no", |[a, ..]| format!("{a},{}", 5 - a)),
        &as_wide,
        &["counts"],
    );
    let alike = wide("a_mean,b_mean,copy_mean", |[a, b, _]| format!("{a},{b},{a}"));
    assert_eq!(agreement(&alike, &as_wide)[2], 60);
}

#[test]
fn a_repeated_header_is_left_out_and_counted() {
    let joined = plain().replace("q9,r0", "\u{feff}case,rater,score\nq9,r0");
    assert_eq!(agreement(&joined, &[]), agreement(&plain(), &[]));
    assert_eq!(attempt(Command::Reliability, &joined, &[]).unwrap().input.dropped[0].rows, 1);
    let table = wide("a,b,c", |[a, b, c]| format!("{a},{b},{c}"));
    let as_wide = [("wide", "rater")];
    assert_eq!(
        agreement(&table.replace("q9,", "case,a,b,c\nq9,"), &as_wide),
        agreement(&table, &as_wide)
    );
}

#[test]
fn two_scales_are_refused_but_a_dearer_or_far_better_model_is_not() {
    let mixed = |header| {
        models(header, |case, model| ((1 + case % 5) as f64 / [5.0, 1.0][model]).to_string())
    };
    assert_refused(Command::Compare, &mixed("score"), &[], &["two scales", "`old` from 0.2 to 1"]);
    assert_eq!(mean_of_new(&mixed("score"), &[("as-is", "scales")]), 3.0);
    assert_eq!(mean_of_new(&mixed("cost"), &[("score", "cost")]), 3.0);
    assert_eq!(
        mean_of_new(&models("score", |case, model| [case % 2, 40][model].to_string()), &[]),
        40.0
    );
    for times in [3.0, 20.0] {
        let stretched =
            panel(|row, score| (score as f64 * if row % 3 == 0 { times } else { 1.0 }).to_string());
        assert_refused(Command::Reliability, &stretched, &[], &["two scales"]);
    }
}

#[test]
fn ids_that_name_other_questions_are_refused_but_a_template_or_an_output_is_not() {
    let asked = |header, text: fn(usize, usize) -> String| {
        models(header, move |case, model| format!("{},{}", case % 2, text(case, model)))
    };
    let shuffled = asked("score,question", |case, model| {
        format!("What is {} squared?", (case + 7 * model) % 40)
    });
    assert_refused(Command::Compare, &shuffled, &[], &["`question`", "--case"]);
    assert_eq!(mean_of_new(&shuffled, &[("case", "question")]), 0.5);
    let templated = asked("score,question", |case, model| {
        format!("{}What is {case} squared?", ["", "Think. "][model])
    });
    let outputs =
        asked("score,text", |case, model| ["yes", "no", "maybe"][(case + model) % 3].into());
    for sound in [templated, outputs] {
        assert_eq!(mean_of_new(&sound, &[]), 0.5);
    }
}

#[test]
fn an_id_that_became_a_float_is_a_slip() {
    let floats = "case,rater,score\n1,a,1\n2,a,4\n3,a,2\n1.0,b,1\n2.0,b,5\n3.0,b,2\n";
    assert_refused(Command::Reliability, floats, &[], &["`1.0`", "--label-case"]);
    assert_eq!(
        agreement(floats, &[("label-case", "ignore")]),
        agreement(&floats.replace(".0", ""), &[])
    );
}

#[test]
fn a_stray_number_among_words_is_the_one_that_is_blamed() {
    let table =
        panel(|row, score| if row == 40 { "57".into() } else { ["A", "B"][score % 2].into() });
    assert_refused(Command::Reliability, &table, &[], &["line 42", "`57`"]);
}

#[test]
fn the_pay_of_a_crowds_batch_is_no_score() {
    let batch = "HITId,WorkerId,Reward,Answer.pick\nh,a,$0.20,A\nh,b,$0.20,B\n";
    let roles = [("case", "HITId"), ("rater", "WorkerId")];
    assert_refused(Command::Reliability, batch, &roles, &["`Reward`", "--score 'Answer.pick'"]);
}

#[test]
fn one_label_of_several_can_count_as_yes_unless_another_is_its_misspelling() {
    let labels = |all: [&'static str; 4]| models("score", move |case, _| all[case % 4].into());
    let winners = labels(["model_a", "model_b", "tie", "tie"]);
    assert_eq!(mean_of_new(&winners, &[("positive", "model_a")]), 0.25);
    let positive = [("positive", "complied")];
    assert_eq!(mean_of_new(&labels(["complied", "hedged", "refused", "refused"]), &positive), 0.25);
    assert_refused(
        Command::Compare,
        &labels(["complied", "compiled", "refused", "refused"]),
        &positive,
        &["spellings"],
    );
}

#[test]
fn a_prediction_is_compared_with_a_true_class_of_any_name() {
    let row = |row: usize| {
        format!(
            "{},{},0.{}\n",
            row % 2,
            if row.is_multiple_of(5) { 1 - row % 2 } else { row % 2 },
            6 + row % 3
        )
    };
    let rows = String::from_iter((0..100).map(row));
    let accuracy = |outcome| {
        let options = [("outcome", outcome), ("predicted", "guess")];
        let found =
            &report(Command::Calibration, &format!("guess,{outcome},confidence\n{rows}"), &options)
                ["results"][0];
        let codes = found["caveats"]
            .as_array()
            .unwrap()
            .iter()
            .map(|caveat| caveat["code"].as_str().unwrap());
        (
            found["accuracy"]["value"].as_f64().unwrap(),
            codes.filter(|code| code.starts_with("predictions")).collect::<String>(),
        )
    };
    assert_eq!(accuracy("reference"), (0.8, "predictions_compared".into()));
    assert_eq!(accuracy("is_correct"), (0.5, "predictions_unused".into()));
}

#[test]
fn a_failure_may_be_marked_by_a_no_or_by_a_status() {
    for (header, failed, fine) in [("success", "False", "True"), ("status", "error", "ok")] {
        let cells = |case: usize, _| {
            if case < 8 { format!("0,{failed}") } else { format!("{},{fine}", 3 + case % 2) }
        };
        assert_refused(
            Command::Compare,
            &models(&format!("score,{header}"), cells),
            &[],
            &[header],
        );
    }
}

#[test]
fn the_header_says_whether_a_number_can_be_a_code() {
    let with = |header, odd: &'static str| {
        models(header, move |case, _| if case < 4 { odd.into() } else { (case % 5).to_string() })
    };
    for (header, odd) in [("net_votes", "-1"), ("n_errors", "99")] {
        assert_refused(Command::Compare, &with("score", odd), &[], &[odd]);
        assert!(attempt(Command::Compare, &with(header, odd), &[("score", header)]).is_ok());
    }
}

#[test]
fn a_last_row_of_sums_and_a_consensus_are_refused_under_any_name() {
    let (table, as_wide) = (wide("a,b,c", |[a, b, c]| format!("{a},{b},{c}")), [("wide", "rater")]);
    for last in ["TOTAL (n=20),60,50,59", "q20,3,2.5,2.95"] {
        assert_refused(
            Command::Reliability,
            &format!("{table}{last}\n"),
            &as_wide,
            &["line 22", "no case"],
        );
    }
    assert_refused(
        Command::Reliability,
        &table.replace(",c\n", ",consensus\n"),
        &as_wide,
        &["`consensus`"],
    );
    let long = models("score", |case, _| (case % 2).to_string()) + "Total correct,old,20\n";
    assert_refused(Command::Compare, &long, &[], &["line 82", "no case"]);
}

#[test]
fn a_rating_that_is_called_confidence_stops_no_audit_unless_it_is_named() {
    let table = models("score,confidence", |case, model| {
        format!("{},{}", (case + model) % 3 / 2, 1 + case % 5)
    });
    let skipped = attempt(Command::Audit, &table, &[]).unwrap().skipped;
    assert!(skipped.iter().any(|skipped| skipped.analysis == Command::Calibration
        && skipped.reason.contains("from 0 to 1")));
    assert_refused(Command::Audit, &table, &[("confidence", "confidence")], &["from 0 to 1"]);
}
