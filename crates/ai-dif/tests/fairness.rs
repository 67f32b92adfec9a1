//! Against fairlearn, and what must hold for any decisions.

mod saved;

use ai_dif::{Binning, Factor, Fairness, Inference, Outcomes, fairness};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value};

use crate::saved::assert_round_trip;

fn measure(group: Vec<u32>, outcome: &[bool], predicted: &[bool]) -> Fairness {
    let (group, outcome): (_, Vec<f64>) =
        (Factor::from_codes(group), outcome.iter().map(|&hit| hit.into()).collect());
    fairness(&Outcomes::new(&group).outcome(&outcome).predicted(predicted), &Inference::default())
        .unwrap()
}

#[test]
fn rates_and_gaps_match_fairlearn() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../fixtures/outcomes.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let [outcome, predicted] = ["outcome", "predicted"]
            .map(|name| from_value::<Vec<bool>>(case["data"][name].clone()).unwrap());
        let found =
            measure(from_value(case["data"]["group"].clone()).unwrap(), &outcome, &predicted);
        let gaps =
            [("selection", &found.selection_gap), ("tpr", &found.tpr_gap), ("fpr", &found.fpr_gap)];
        for (which, (name, gap)) in gaps.into_iter().enumerate() {
            let wanted = &case["fairlearn"][name];
            assert!((gap.size.value.unwrap() - wanted["gap"].as_f64().unwrap()).abs() < 1e-12);
            for (level, group) in found.groups.values().enumerate() {
                let rate = [&group.selection, &group.tpr, &group.fpr][which].value.unwrap();
                assert!((rate - wanted["groups"][level].as_f64().unwrap()).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn a_group_without_positives_has_no_true_positive_rate() {
    let outcome = [true, false, true, false, false, false];
    let found = measure(vec![0, 0, 1, 1, 2, 2], &outcome, &outcome);
    assert_eq!((found.groups[2].tpr.value, found.tpr_gap.size.value), (None, Some(0.0)));
}

#[test]
fn a_result_reads_back_with_and_without_calibration() {
    let group = Factor::from_labels((0..40).map(|row| ["fr", "en"][row % 2]));
    let outcome: Vec<f64> = (0..40).map(|row| f64::from(row % 3 == 0)).collect();
    let stated: Vec<f64> = (0..40).map(|row| [0.4, f64::NAN][row % 2]).collect();
    let data = Outcomes::new(&group).outcome(&outcome).confidence(&stated, Binning::default());
    let found = fairness(&data, &Inference::default()).unwrap();
    assert!(found.groups["fr"].calibration.is_some() && found.groups["en"].calibration.is_none());
    assert_round_trip(&found);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn swapping_the_labels_swaps_the_error_gaps(rows in prop::collection::vec(any::<(bool, bool)>(), 30..60)) {
        let group: Vec<u32> = (0..rows.len() as u32).map(|row| row % 3).collect();
        let [plain, swapped] = [false, true].map(|swap| {
            let (outcome, predicted): (Vec<bool>, Vec<bool>) =
                rows.iter().map(|row| (row.0 ^ swap, row.1 ^ swap)).unzip();
            measure(group.clone(), &outcome, &predicted)
        });
        let (tpr, fpr) = (plain.tpr_gap.size, swapped.fpr_gap.size);
        for (a, b) in [(tpr.value, fpr.value), (tpr.lower, fpr.lower), (tpr.upper, fpr.upper)] {
            prop_assert!((a.unwrap() - b.unwrap()).abs() < 1e-9);
        }
        prop_assert!(tpr.lower <= tpr.value && tpr.value <= tpr.upper);
    }
}
