//! Against the krippendorff package, pingouin, psych and lme4.

use ai_reliability::{
    Estimate, Factor, Inference, Level, Ratings, Reliability, alpha, icc, reliability,
};
use serde_json::{Value, from_value};

fn panels() -> Vec<(Ratings, Value)> {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/reliability.json")).unwrap();
    let panel = |case: &Value| {
        let factor =
            |name: &str| Factor::from_codes(from_value(case["data"][name].clone()).unwrap());
        let scores: Vec<f64> = from_value(case["data"]["score"].clone()).unwrap();
        (Ratings::new(&factor("case"), &factor("rater"), &scores).unwrap(), case.clone())
    };
    fixture["cases"].as_array().unwrap().iter().map(panel).collect()
}

#[track_caller]
fn assert_close(found: Option<f64>, wanted: &Value, tolerance: f64, case: &Value) {
    let close = found
        .zip(wanted.as_f64())
        .is_some_and(|(found, wanted)| (found - wanted).abs() <= tolerance);
    assert!(close, "{}: {found:?} is not {wanted}", case["name"]);
}

#[test]
fn alpha_matches_krippendorff_at_every_level() {
    for (ratings, case) in panels() {
        for level in [Level::Nominal, Level::Ordinal, Level::Interval, Level::Ratio] {
            let found = alpha(&ratings, level, &Inference::new(0.95, 100, 0).unwrap()).unwrap();
            assert_close(found.value, &case["krippendorff"][level.to_string()], 1e-10, &case);
        }
    }
}

#[test]
fn the_interval_of_alpha_matches_the_bca_bootstrap_of_scipy() {
    let (ratings, case) = panels().swap_remove(0);
    let found = alpha(&ratings, Level::Ordinal, &Inference::new(0.95, 20_000, 0).unwrap()).unwrap();
    // Three standard errors of the difference between two such simulations.
    assert_close(found.lower, &case["krippendorff"]["ordinal_interval"][0], 0.005, &case);
    assert_close(found.upper, &case["krippendorff"]["ordinal_interval"][1], 0.005, &case);
}

#[test]
fn all_six_iccs_match_pingouin_and_psych() {
    for (ratings, case) in panels().into_iter().filter(|(ratings, _)| ratings.is_complete()) {
        let found = icc(&ratings, &Inference::default());
        let pairs = [&found.one_way, &found.mcgraw_wong, &found.consistency];
        let forms: Vec<&Estimate> = pairs
            .iter()
            .map(|pair| &pair.single)
            .chain(pairs.iter().map(|pair| &pair.average))
            .collect();
        for (index, form) in forms.into_iter().enumerate() {
            assert_close(form.value, &case["pingouin"][index], 1e-10, &case);
            assert_close(form.value, &case["r"]["value"][index], 1e-10, &case);
            assert_close(form.lower, &case["r"]["lower"][index], 1e-8, &case);
            assert_close(form.upper, &case["r"]["upper"][index], 1e-8, &case);
        }
        assert_eq!(
            (found.single.value, found.average.value),
            (found.mcgraw_wong.single.value, found.mcgraw_wong.average.value)
        );
        let squares = found.mean_squares.unwrap();
        for (index, square) in
            [squares.cases, squares.raters, squares.residual].into_iter().enumerate()
        {
            assert_close(Some(square), &case["r"]["mean_squares"][index], 1e-9, &case);
        }
    }
}

#[test]
#[cfg(feature = "reml")]
fn iccs_with_gaps_match_the_components_of_lme4() {
    for (ratings, case) in panels().into_iter().filter(|(ratings, _)| !ratings.is_complete()) {
        let found = icc(&ratings, &Inference::default());
        let [real, rater, residual] = ["case", "rater", "residual"]
            .map(|term| case["r"]["variances"][term].as_f64().unwrap());
        let of_mean = |k: f64| Value::from(real / (real + (rater + residual) / k));
        assert_close(found.single.value, &of_mean(1.0), 1e-6, &case);
        assert_close(found.average.value, &of_mean(found.ratings_per_case), 1e-6, &case);
        assert!(found.single.lower < found.single.value && found.single.value < found.single.upper);
    }
}

fn summaries() -> impl Iterator<Item = (Reliability, Value)> {
    panels().into_iter().map(|(ratings, case)| {
        let cutpoint = case["data"]["score"][0].as_f64();
        (
            reliability(&ratings, Level::Ordinal, cutpoint, &Inference::new(0.95, 100, 0).unwrap())
                .unwrap(),
            case,
        )
    })
}

#[test]
fn kappas_and_gwets_coefficients_match_irrcac() {
    let mut pairs = 0;
    for (found, case) in summaries().filter(|(_, case)| case["name"] != "continuous") {
        let (chance, wanted) = (&found.chance_corrected, &case["irrcac"]);
        let all = [
            ("raw_agreement", &chance.raw_agreement),
            ("fleiss_kappa", &chance.fleiss_kappa),
            ("gwet_ac1", &chance.gwet_ac1),
            ("gwet_ac2", &chance.gwet_ac2),
        ];
        for (name, estimate) in all {
            assert_close(estimate.value, &wanted[name], 1e-10, &case);
        }
        if let Some(kappa) = &found.cohen_kappa {
            for (index, form) in
                [&kappa.unweighted, &kappa.linear, &kappa.quadratic].into_iter().enumerate()
            {
                assert_close(form.value, &wanted["cohen_kappa"][index], 1e-10, &case);
            }
            pairs += 1;
        }
    }
    assert_eq!(pairs, 2);
}

#[test]
fn cronbachs_alpha_decisions_and_conditional_errors_match_r() {
    for (found, case) in summaries() {
        let (wanted, unanimous) =
            (&case["psych"], &found.decision_consistency.as_ref().unwrap().consistency);
        let cronbach: Vec<Option<f64>> = [found.cronbach_alpha.value]
            .into_iter()
            .chain(found.by_rater.values().map(|rater| rater.cronbach_without.value))
            .collect();
        let errors: Vec<Option<f64>> =
            found.conditional_sem.iter().map(|bin| bin.sem.value).collect();
        for (name, values) in [
            ("cronbach", cronbach),
            ("sem", errors),
            ("decisions", vec![unanimous.value, unanimous.lower, unanimous.upper]),
        ] {
            let wanted = wanted[name]
                .as_array()
                .cloned()
                .unwrap_or_else(|| wanted.get(name).cloned().into_iter().collect());
            for (index, wanted) in wanted.iter().enumerate() {
                assert_close(values[index], wanted, 1e-10, &case);
            }
        }
    }
}

#[test]
fn the_table_of_raters_matches_pandas_and_krippendorff() {
    for (found, case) in summaries() {
        for (rater, wanted) in found.by_rater.values().zip(case["raters"].as_array().unwrap()) {
            let severity = [rater.severity.value, rater.severity.lower, rater.severity.upper];
            for (index, figure) in severity.into_iter().enumerate() {
                assert_close(figure, &wanted["severity"][index], 1e-9, &case);
            }
            let others = [
                ("spread", &rater.spread),
                ("correlation", &rater.correlation),
                ("alpha_without", &rater.alpha_without),
            ];
            for (name, estimate) in others {
                assert_close(estimate.value, &wanted[name], 1e-10, &case);
            }
        }
    }
}
