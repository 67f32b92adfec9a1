//! Against scikit-learn and R, and what must hold for any predictions.

use ai_calibration::{
    Binning, Calibration, Direction, Error, Factor, Inference, Predictions, calibration,
    output_interval,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value};

fn cases(text: &str) -> Vec<Value> {
    from_value(serde_json::from_str::<Value>(text).unwrap()["cases"].take()).unwrap()
}

fn measure(outcome: &[bool], confidence: &[f64], binning: Binning) -> Calibration {
    let predictions = Predictions::new(outcome, confidence).unwrap();
    calibration(&predictions, binning, &Inference::default()).unwrap()
}

#[track_caller]
fn assert_close(found: Option<f64>, wanted: &Value) {
    let close = found.zip(wanted.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-10);
    assert!(close || (found.is_none() && wanted.is_null()), "{found:?} is not {wanted}");
}

#[test]
fn measures_match_scikit_learn() {
    for case in cases(include_str!("../../../fixtures/outcomes.json")) {
        let outcome: Vec<bool> = from_value(case["data"]["outcome"].clone()).unwrap();
        let confidence: Vec<f64> = from_value(case["data"]["confidence"].clone()).unwrap();
        let (found, wanted) =
            (measure(&outcome, &confidence, Binning::default()), &case["sklearn"]);
        assert_eq!(found.binned.curve.len(), wanted["curve"].as_array().unwrap().len());
        for (index, bin) in found.binned.curve.iter().enumerate() {
            assert_close(Some(bin.confidence), &wanted["curve"][index][0]);
            assert_close(bin.accuracy.value, &wanted["curve"][index][1]);
        }
        assert_close(found.binned.ece.value, &wanted["ece"]);
        assert_close(found.brier.value, &wanted["brier"]);
        assert_close(found.log_loss.value, &wanted["log_loss"]);
        assert_close(found.auroc.value, &wanted["auroc"]);
        let recalibrated = found.corp.uncertainty - found.corp.discrimination;
        assert_close(Some(recalibrated), &wanted["recalibrated_brier"]);
        assert_close(found.accuracy.lower, &wanted["accuracy_interval"][0]);
        assert_close(found.accuracy.upper, &wanted["accuracy_interval"][1]);
    }
}

#[test]
fn output_intervals_match_r() {
    for case in cases(include_str!("../../../fixtures/robustness.json")) {
        let outputs: Vec<f64> = from_value(case["data"]["output"].clone()).unwrap();
        let found = output_interval(&outputs, 0.9).unwrap();
        for (index, value) in [found.lower, found.median, found.upper].into_iter().enumerate() {
            assert_close(Some(value), &case["r"]["central"][index]);
        }
    }
}

#[test]
fn errors_in_opposite_directions_do_not_cancel() {
    let confidence: Vec<f64> = (0..400).map(|row| if row < 200 { 0.1 } else { 0.9 }).collect();
    let outcome: Vec<bool> = (0..400).map(|row| row % 2 == 0).collect();
    assert_eq!(measure(&outcome, &confidence, Binning::default()).direction, Direction::Mixed);
}

#[test]
fn copies_within_a_cluster_add_no_certainty() {
    let outcome: Vec<bool> = (0..50).map(|row| row % 3 > 0).collect();
    let once = measure(&outcome, &[0.7; 50], Binning::default());
    let cluster = Factor::from_codes((0..500).map(|row| row % 50).collect());
    let repeated = outcome.repeat(10);
    let copies = Predictions::new(&repeated, &[0.7; 500]).unwrap().clusters(&cluster).unwrap();
    let tenfold = calibration(&copies, Binning::default(), &Inference::default()).unwrap();
    assert!((tenfold.brier.lower.unwrap() - once.brier.lower.unwrap()).abs() < 1e-9);
    assert_eq!(tenfold.direction, Direction::None);
}

#[test]
fn a_confidence_that_is_no_probability_is_refused() {
    for wrong in [85.0, -0.1, f64::NAN] {
        assert_eq!(Predictions::new(&[true; 2], &[0.5, wrong]).unwrap_err(), Error::OutOfRange(1));
    }
}

#[test]
fn columns_of_different_lengths_are_refused() {
    assert!(matches!(Predictions::new(&[true; 2], &[0.5]), Err(Error::Lengths(_))));
    assert_eq!(Predictions::new(&[], &[]).unwrap_err(), Error::Empty);
    let predictions = Predictions::new(&[true; 2], &[0.5; 2]).unwrap();
    assert!(matches!(predictions.clusters(&Factor::constant(3)), Err(Error::Lengths(_))));
}

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Flattened {
    #[serde(flatten)]
    found: Calibration,
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_result_is_read_back_from_its_json(rows in prop::collection::vec((any::<bool>(), 0..=4u8), 1..20)) {
        let (outcome, confidence): (Vec<bool>, Vec<f64>) =
            rows.iter().map(|&(hit, step)| (hit, f64::from(step) / 4.0)).unzip();
        let written = Flattened { found: measure(&outcome, &confidence, Binning::default()) };
        let read: Flattened = serde_json::from_str(&serde_json::to_string(&written).unwrap()).unwrap();
        prop_assert_eq!(read, written);
    }

    #[test]
    fn the_parts_add_up_in_any_order(
        rows in prop::collection::vec((any::<bool>(), 0..=20u8), 1..60),
        quantile: bool,
    ) {
        let binning = if quantile { Binning::Quantile(4) } else { Binning::default() };
        let (mut outcome, mut confidence): (Vec<bool>, Vec<f64>) =
            rows.iter().map(|&(hit, step)| (hit, f64::from(step) / 20.0)).unzip();
        let found = measure(&outcome, &confidence, binning);
        let (corp, ece) = (&found.corp, found.binned.ece.value.unwrap());
        let brier = corp.miscalibration - corp.discrimination + corp.uncertainty;
        prop_assert!((brier - found.brier.value.unwrap()).abs() < 1e-12);
        prop_assert!(corp.curve.is_sorted_by(|a, b| a.accuracy < b.accuracy));
        prop_assert!(found.overconfidence.value.unwrap().abs() <= ece + 1e-12);
        prop_assert!(ece <= found.binned.max_error.value.unwrap() + 1e-12);
        prop_assert_eq!(found.binned.curve.iter().map(|bin| bin.n).sum::<usize>(), rows.len());
        outcome.reverse();
        confidence.reverse();
        prop_assert_eq!(measure(&outcome, &confidence, binning), found);
    }
}
