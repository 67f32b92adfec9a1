//! Against statsmodels and scipy, and the properties of a comparison.

use ai_benchmark::{
    Comparison, Error, Estimate, Factor, Inference, PairTest, Trials, Verdict, compare,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value};

#[track_caller]
fn assert_close(found: Option<f64>, wanted: f64) {
    assert!(found.is_some_and(|found| (found - wanted).abs() < 1e-9), "{found:?} is not {wanted}");
}

#[test]
fn figures_match_statsmodels() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/models.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let (data, oracle) = (&case["data"], &case["python"]);
        let [cases, model, cluster, prompt] = ["case", "model", "cluster", "prompt"]
            .map(|name| from_value(data[name].clone()).ok().map(Factor::from_codes));
        let scores: Vec<f64> = from_value(data["score"].clone()).unwrap();
        let mut trials = Trials::new(model.as_ref().unwrap(), cases.as_ref().unwrap(), &scores)
            .clusters(cluster.as_ref());
        if let Some(prompt) = &prompt {
            trials = trials.facet("prompt", prompt);
        }
        let found = compare(&trials, &Inference::default()).unwrap();
        let check = |found: &Estimate, wanted: &Value, sign: f64| {
            assert_close(found.value, sign * wanted["value"].as_f64().unwrap());
            assert_close(found.se, wanted["se"].as_f64().unwrap());
        };
        for (name, wanted) in ["0", "1", "2"].into_iter().zip(oracle["models"].as_array().unwrap())
        {
            let mean = &found.models[name].mean;
            check(mean, wanted, 1.0);
            if let Ok([lower, upper]) = from_value::<[f64; 2]>(wanted["wilson"].clone()) {
                assert_close(mean.lower, lower);
                assert_close(mean.upper, upper);
            }
        }
        for pair in &found.pairs {
            let wanted =
                &oracle["pairs"][format!("{}-{}", (&pair.a).min(&pair.b), (&pair.a).max(&pair.b))];
            check(&pair.difference, wanted, if pair.a < pair.b { 1.0 } else { -1.0 });
            for (found, key) in [(pair.p, "p"), (pair.p_adjusted, "p_adjusted")] {
                if let Some(wanted) = wanted[key].as_f64() {
                    assert_close(found, wanted);
                }
            }
        }
        if let Ok([any, all]) = from_value::<[f64; 2]>(oracle["three_runs"].clone()) {
            assert_close(found.models["0"].pass_at_k[&3].value, any);
            assert_close(found.models["0"].pass_all_k[&3].value, all);
        }
    }
}

/// Each row is a model, a case, a prompt and a score.
fn compared(
    rows: &[(u32, u32, u32, f64)],
    set: impl for<'a> Fn(Trials<'a>, &'a Factor) -> Trials<'a>,
) -> Comparison {
    let [model, case, prompt] = [0, 1, 2].map(|part| {
        Factor::from_codes(rows.iter().map(|row| [row.0, row.1, row.2][part]).collect())
    });
    let scores = Vec::from_iter(rows.iter().map(|row| row.3));
    compare(&set(Trials::new(&model, &case, &scores), &prompt), &Inference::default()).unwrap()
}

fn grid(
    cases: u32,
    prompts: u32,
    score: impl Fn(u32, u32, u32) -> f64,
) -> Vec<(u32, u32, u32, f64)> {
    (0..2 * cases * prompts)
        .map(|row| (row % 2, row / 2 % cases, row / 2 / cases))
        .map(|(model, case, prompt)| (model, case, prompt, score(model, case, prompt)))
        .collect()
}

#[test]
fn a_win_on_one_prompt_of_three_holds_only_if_the_prompts_are_fixed() {
    let rows = grid(100, 3, |model, case, prompt| {
        f64::from((case * (model + 3) + prompt) % 7) / 7.0 + f64::from(model == 1 && prompt == 0)
    });
    let random = &compared(&rows, |trials, prompt| trials.facet("prompt", prompt)).pairs[0];
    assert!(!random.significant && random.naive_p_adjusted < Some(1e-6));
    assert!(compared(&rows, |trials, prompt| trials.fixed(prompt)).pairs[0].significant);
}

#[test]
fn an_unchanged_rerun_passes_only_with_enough_cases() {
    for score in [|_, case, _| f64::from(case % 2), |_, case, _| f64::from(case % 5) / 4.0] {
        let gate = |cases| compared(&grid(cases, 1, score), |trials, _| trials.baseline("0", 0.02));
        assert_eq!(
            (gate(20).verdict, gate(400).verdict),
            (Some(Verdict::Inconclusive), Some(Verdict::Pass))
        );
        let needed = gate(20).candidates["1"].cases_needed.as_ref().unwrap().value.unwrap();
        assert!(needed > 100.0);
    }
}

#[test]
fn a_drop_fails_and_lists_its_cases_unless_lower_is_better() {
    let rows = grid(100, 1, |model, case, _| f64::from(model == 0 || case >= 20));
    let found = compared(&rows, |trials, _| trials.baseline("0", 0.05));
    let candidate = &found.candidates["1"];
    assert_eq!(
        (found.verdict, candidate.worse, candidate.better, &*candidate.worsened[19].case),
        (Some(Verdict::Fail), 20, 0, "19")
    );
    assert_eq!(found.groups, [["0"], ["1"]]);
    let as_costs = compared(&rows, |trials, _| trials.baseline("0", 0.05).lower_is_better());
    assert_eq!((as_costs.verdict, as_costs.models["1"].worst_rank), (Some(Verdict::Pass), 1));
}

#[test]
fn the_cases_needed_give_the_power_promised() {
    let noise =
        |cases: u32| ai_core::random::normals(2 * cases as usize, ai_core::random::stream(3, 0));
    let at = |cases| {
        let noise = noise(cases);
        compared(
            &grid(cases, 1, |model, case, _| noise[(2 * case + model) as usize]),
            |trials, _| trials.difference(0.05),
        )
    };
    let needed = at(1000).cases_needed.value.unwrap();
    assert!((at(needed as u32).detectable_difference.value.unwrap() / 0.05 - 1.0).abs() < 0.06);
}

#[test]
fn the_labels_old_and_new_cannot_be_swapped() {
    // The old model comes first in the rows, and second among the levels.
    let model = Factor::from_labels((0..80).map(|row| if row < 40 { "old" } else { "new" }));
    let case = Factor::from_labels((0..80).map(|row| format!("q{}", row % 40)));
    let scores: Vec<f64> = (0..80).map(|row| f64::from(row < 50)).collect();
    let against = |baseline| {
        compare(
            &Trials::new(&model, &case, &scores).baseline(baseline, 0.05),
            &Inference::default(),
        )
    };
    let found = against("old").unwrap();
    assert_eq!(
        (found.models["old"].mean.value, found.models["new"].mean.value),
        (Some(1.0), Some(0.25))
    );
    assert_eq!((&*found.pairs[0].a, found.pairs[0].test), ("old", PairTest::ExactMcNemar));
    let new = &found.candidates["new"];
    assert_eq!((new.verdict, &*new.worsened[0].case), (Verdict::Fail, "q10"));
    assert!(matches!(against("Old"), Err(Error::UnknownLabel(_))));
}

#[test]
fn unscored_attempts_are_matched_to_models_by_label() {
    let model = Factor::from_labels((0..800).map(|row| if row < 400 { "a" } else { "b" }));
    let case = Factor::from_labels((0..800).map(|row| row % 400));
    let scores: Vec<f64> = (0..800).map(|row| f64::from(row % 10 > 0)).collect();
    let trials = Trials::new(&model, &case, &scores).baseline("a", 0.02);
    let unscored = Factor::from_labels(["b"; 100].into_iter().chain(["never scored"]));
    assert_eq!(compare(&trials, &Inference::default()).unwrap().verdict, Some(Verdict::Pass));
    let found = compare(&trials.unscored(&unscored), &Inference::default()).unwrap();
    assert!(found.candidates["b"].blocked_by_missing && found.candidates["b"].missing == 0.2);
    assert!(found.caveats[0].message.contains(": 100 for `b`."), "{:?}", found.caveats);
}

#[test]
fn the_intervals_of_all_candidates_hold_together() {
    let noise = ai_core::random::normals(6 * 50, ai_core::random::stream(4, 0));
    let candidate = |models: u32, level: f64, margin: f64| {
        let model = Factor::from_labels((0..50 * models).map(|row| row / 50));
        let case = Factor::from_labels((0..50 * models).map(|row| row % 50));
        let trials = Trials::new(&model, &case, &noise[..model.len()]).baseline("0", margin);
        let mut found = compare(&trials, &Inference::new(level, 100, 0).unwrap()).unwrap();
        found.candidates.swap_remove("1").unwrap()
    };
    // Five candidates at 95% are each held to 99%.
    let (alone, among_five) = (candidate(2, 0.95, 0.0).change, candidate(6, 0.95, 0.0).change);
    let strict = candidate(2, 0.99, 0.0).change;
    assert_close(among_five.lower, strict.lower.unwrap());
    assert_close(among_five.upper, strict.upper.unwrap());

    let margin = -alone.lower.unwrap().midpoint(strict.lower.unwrap());
    assert_eq!(candidate(2, 0.95, margin).verdict, Verdict::Pass);
    assert_eq!(candidate(6, 0.95, margin).verdict, Verdict::Inconclusive);
}

#[test]
fn a_test_is_serialised_as_it_is_displayed() {
    let names = ["exact McNemar", "paired t", "Welch's t"];
    for (test, name) in
        [PairTest::ExactMcNemar, PairTest::PairedT, PairTest::WelchT].iter().zip(names)
    {
        assert_eq!((serde_json::json!(test), test.to_string()), (name.into(), name.into()));
    }
}

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Flattened {
    #[serde(flatten)]
    found: Comparison,
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_result_is_read_back_from_its_json(
        mut rows in prop::collection::vec((0..3u32, 0..4u32, 0..2u32, (0..2u8).prop_map(f64::from)), 0..80),
    ) {
        rows.extend([(0, 0, 0, 1.0), (1, 1, 0, 0.0)]);
        let found = compared(&rows, |trials, prompt| trials.facet("prompt", prompt).baseline("0", 0.1));
        let json = serde_json::to_string(&found).unwrap();
        prop_assert_eq!(&serde_json::from_str::<Comparison>(&json).unwrap(), &found);
        prop_assert_eq!(serde_json::from_str::<Flattened>(&json).unwrap(), Flattened { found });
    }

    #[test]
    fn order_and_offset_change_nothing_and_ranks_are_consistent(
        rows in prop::collection::vec((0..6u32, 0..8u32, 0..3u32, (0..5u8).prop_map(f64::from)), 1..120),
    ) {
        let found = compared(&rows, |trials, prompt| trials.facet("prompt", prompt));
        let reversed: Vec<_> = rows.iter().rev().copied().collect();
        prop_assert_eq!(&found, &compared(&reversed, |trials, prompt| trials.facet("prompt", prompt)));
        prop_assert!(found.models.values().all(|model| model.best_rank <= model.worst_rank));
        prop_assert!(found.models.keys().all(|name| found.groups.iter().any(|group| group.contains(name))));
        let shifted: Vec<_> = rows.iter().map(|row| (row.0, row.1, row.2, row.3 + 1e9)).collect();
        let shifted = compared(&shifted, |trials, prompt| trials.facet("prompt", prompt));
        if found.binary {
            return Ok(());
        }
        for (pair, other) in found.pairs.iter().zip(&shifted.pairs) {
            prop_assert!(pair.difference.value >= Some(0.0) || pair.cases == 0);
            prop_assert!((pair.p.unwrap_or(1.0) - other.p.unwrap_or(1.0)).abs() < 1e-9);
        }
    }
}
