//! What holds for every analysis, whatever the table.

mod tables;

use aieval::io::Input;
use aieval::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use self::tables::{Sample, awkward, ordinary};

/// What an audit of an ordinary table must hold.
const AUDITED: [&str; 12] = [
    "reliability",
    "gstudy",
    "dstudy",
    "dif",
    "calibration",
    "fairness",
    "robustness",
    "hallucination",
    "health",
    "compare",
    "judge",
    "dashboard",
];

fn spec(command: Command) -> Spec {
    let baseline = if command == Command::Compare { "model0" } else { "perturbation0" };
    let mut spec = Spec::default();
    spec.set("baseline", baseline).unwrap();
    spec.set("humans", "rater0").unwrap();
    spec.set("reference", "group0").unwrap();
    spec.set("resamples", "100").unwrap();
    spec
}

/// The results of each command. Nothing may fail or be skipped, or a property would hold for nothing.
fn results(sample: &Sample, run: impl Fn(Command) -> Result<Outcome, aieval::Error>) -> Vec<Value> {
    let of_command = |command| {
        let outcome = run(command).unwrap();
        assert!(outcome.skipped.is_empty(), "{:?}", outcome.skipped);
        let results = json!(outcome.results);
        if command == Command::Audit {
            let all = results.as_array().unwrap();
            for name in AUDITED {
                assert!(all.iter().any(|result| result["analysis"] == name), "no {name}");
            }
        }
        results
    };
    sample.commands().into_iter().map(of_command).collect()
}

fn of_input(sample: &Sample, input: &Input) -> Vec<Value> {
    results(sample, |command| run_files(command, vec![input.clone()], &spec(command)))
}

fn statistics(value: &Value) -> Vec<&Map<String, Value>> {
    match value {
        // A D-study's ceiling has a `value` too.
        Value::Object(members) if members.contains_key("value") => {
            if members.contains_key("facet") { Vec::new() } else { vec![members] }
        }
        Value::Object(members) => members.values().flat_map(statistics).collect(),
        Value::Array(items) => items.iter().flat_map(statistics).collect(),
        _ => Vec::new(),
    }
}

fn point_estimates(results: &Value) -> Vec<f64> {
    let all = statistics(results).into_iter();
    let mut values: Vec<f64> = all.filter_map(|statistic| statistic["value"].as_f64()).collect();
    values.sort_by(f64::total_cmp);
    values
}

fn assert_sound(outcome: &Outcome) {
    for statistic in statistics(&json!(outcome.results)) {
        assert_eq!(statistic["value"].is_null(), statistic.contains_key("undefined"));
    }
    assert!(Outcome::from_json(&outcome.to_json()).unwrap() == *outcome, "it does not read back");
    let document = outcome.document();
    let text = document.to_text(100);
    for report in [&outcome.to_json(), &text, &document.to_markdown(), &document.to_html()] {
        let mut words = report.split(|letter: char| !letter.is_alphabetic());
        assert!(!words.any(|word| ["NaN", "inf"].contains(&word)), "{text}");
    }
}

fn with_shuffled() -> impl Strategy<Value = (Sample, Vec<Vec<String>>)> {
    ordinary().prop_flat_map(|sample| (Just(sample.clone()), Just(sample.rows).prop_shuffle()))
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn row_order_threads_and_format_change_nothing((sample, rows) in with_shuffled()) {
        let wanted = of_input(&sample, &sample.csv());
        let shuffled = Sample { rows, ..sample.clone() };
        prop_assert!(of_input(&sample, &shuffled.csv()) == wanted, "row order");
        prop_assert!(of_input(&sample, &sample.json_lines()) == wanted, "JSON Lines");
        for threads in [1, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| of_input(&sample, &sample.csv()));
            prop_assert!(found == wanted, "{} threads", threads);
        }
        let table = sample.in_memory();
        let found = results(&sample, |command| run(command, &table, &spec(command)));
        prop_assert!(found == wanted, "columns in memory");
    }

    #[test]
    fn renaming_labels_changes_no_point_estimate(sample in ordinary()) {
        let renamed = of_input(&sample, &sample.renamed().csv());
        for (before, after) in of_input(&sample, &sample.csv()).iter().zip(&renamed) {
            let (before, after) = (point_estimates(before), point_estimates(after));
            prop_assert_eq!(before.len(), after.len());
            for (before, after) in before.iter().zip(&after) {
                prop_assert!((before - after).abs() <= 1e-4 * (1.0 + before.abs()), "{before}, {after}");
            }
        }
    }

    #[test]
    fn every_report_on_an_ordinary_table_is_sound(sample in ordinary()) {
        for command in sample.commands() {
            assert_sound(&run_files(command, vec![sample.csv()], &spec(command)).unwrap());
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    /// Such a table may be refused, but `describe` takes any that has a row.
    #[test]
    fn no_awkward_table_panics_or_gives_nan(sample in awkward()) {
        for &command in Command::ALL {
            match run_files(command, vec![sample.csv()], &spec(command)) {
                Ok(outcome) => assert_sound(&outcome),
                Err(error) => {
                    prop_assert!(command != Command::Describe || sample.rows.is_empty(), "{error}");
                }
            }
        }
    }
}
