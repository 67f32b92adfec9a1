//! Against R, and what must hold for any outputs.

use ai_robust::{
    Confidence, Error, Estimate, Factor, Inference, KnownSources, Outputs, StressTest,
    citation_accuracy, lexical_overlap, prompt_sensitivity, rate, stress_test,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value};

fn outputs(rows: impl IntoIterator<Item = (u32, u32, f64)>) -> Outputs {
    let (case, condition, output): (Vec<u32>, Vec<u32>, Vec<f64>) = rows.into_iter().collect();
    Outputs::new(&Factor::from_codes(case), &Factor::from_codes(condition), &output, None).unwrap()
}

fn stress(outputs: &Outputs) -> StressTest {
    stress_test(outputs, "0", |a, b| (a - b).abs() > 0.5, &Inference::default()).unwrap()
}

#[track_caller]
fn assert_close(found: &[&Estimate], wanted: &Value) {
    for (index, estimate) in found.iter().enumerate() {
        let wanted = wanted.get(index).unwrap_or(wanted).as_f64().unwrap();
        assert!((estimate.value.unwrap() - wanted).abs() < 1e-10, "{estimate:?} is not {wanted}");
    }
}

#[test]
fn measures_match_r() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/robustness.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let [id, condition, output] = ["case", "condition", "output"]
            .map(|name| from_value::<Vec<f64>>(case["data"][name].clone()).unwrap());
        let data =
            outputs((0..id.len()).map(|row| (id[row] as u32, condition[row] as u32, output[row])));
        let (found, wanted) = (stress(&data), &case["r"]);
        assert_close(&[&found.index], &wanted["index"]);
        assert_eq!(found.perturbations.len(), 2);
        for (index, one) in found.perturbations.values().enumerate() {
            let measures = [
                &one.mean_change,
                &one.mean_abs_change,
                &one.rmse,
                &one.correlation,
                &one.flip_rate,
            ];
            assert_close(&measures, &wanted["perturbations"][index]);
        }
        let found = prompt_sensitivity(&data, &Inference::default()).unwrap();
        assert_close(
            &[&found.within_variance, &found.between_variance, &found.ratio],
            &wanted["sensitivity"],
        );
    }
}

#[test]
fn noise_alone_explains_flips_that_reruns_also_show() {
    // Across cases, each of four runs takes every pattern of 0 and 1, whatever the condition.
    let rows =
        (0..64).map(|row: u32| (row / 4, row % 4 / 2, f64::from((row / 4) >> (row % 4) & 1)));
    let found = &stress(&outputs(rows)).perturbations[0];
    assert_eq!(found.flip_rate.value, Some(0.5));
    assert_eq!(found.noise.as_ref().unwrap().excess_flip_rate.value, Some(0.0));
}

#[test]
fn claims_of_one_answer_count_as_one() {
    let verdicts: Vec<bool> = (0..200).map(|row| row / 10 % 4 == 0).collect();
    let answer = Factor::from_codes((0..200).map(|row| row / 10).collect());
    let [alone, clustered] = [None, Some(&answer)].map(|cluster| {
        let found = rate(&verdicts, cluster, Confidence::P95).unwrap();
        found.upper.unwrap() - found.lower.unwrap()
    });
    assert!(clustered > 2.8 * alone, "{clustered} against {alone}");
}

#[test]
fn a_doi_matches_however_it_is_written() {
    let known: KnownSources = ["https://doi.org/10.1000/Ab.1"].into_iter().collect();
    for cited in ["10.1000/AB.1", "DOI: 10.1000/ab.1.", "http://dx.doi.org/10.1000%2Fab.1"] {
        assert!(known.contains(cited), "{cited}");
    }
    assert!(!known.contains("10.1000/ab.10"));
}

#[test]
fn overlap_reads_any_script() {
    assert_eq!(lexical_overlap("Привет, мир", "привет"), Some(0.5));
    assert_eq!(lexical_overlap("…", "word"), None);
}

#[test]
fn results_carry_the_labels_of_their_conditions_and_cases() {
    let id = Factor::from_labels([9, 10, 9, 10]);
    let case = Factor::join(4, &[&Factor::from_labels(["math"; 4]), &id]);
    let condition = Factor::from_labels(["plain", "plain", "caps", "caps"]);
    let data = Outputs::new(&case, &condition, &[1.0, 1.0, 1.0, 0.0], None).unwrap();
    let against = |baseline| stress_test(&data, baseline, |a, b| a != b, &Inference::default());
    let found = against("plain").unwrap();
    assert_eq!(found.perturbations["caps"].mean_change.value, Some(-0.5));
    assert_eq!(found.brittle[0].case, "math / 10");
    assert!(matches!(against("Plain"), Err(Error::UnknownLabel(_))));
}

#[test]
fn results_are_read_back_from_their_json() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Flattened<T> {
        #[serde(flatten)]
        found: T,
    }
    fn check<T: std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned>(
        found: T,
    ) {
        let written = Flattened { found };
        let json = serde_json::to_string(&written).unwrap();
        assert_eq!(serde_json::from_str::<Flattened<T>>(&json).unwrap(), written);
    }
    for runs in [1, 2] {
        let data = outputs(
            (0..29 * runs).map(|row| (row % 29 / 3, row % 29 % 3, f64::from(row * row % 7))),
        );
        check(stress(&data));
        check(prompt_sensitivity(&data, &Inference::default()).unwrap());
    }
    check(
        citation_accuracy(&["made up"], &KnownSources::default(), None, Confidence::P95).unwrap(),
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_pair_by_case_in_any_order(
        scores in prop::collection::vec(0..5u8, 24),
        order in Just((0..24).collect::<Vec<u32>>()).prop_shuffle(),
    ) {
        let row = |row: u32| (row / 3, row % 3, f64::from(scores[row as usize]));
        prop_assert_eq!(stress(&outputs(order.into_iter().map(row))), stress(&outputs((0..24).map(row))));
    }
}
