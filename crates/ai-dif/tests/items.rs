//! Calibration against mirt, and linking against the figures of aiDIF.

mod saved;

use ai_dif::{
    Calibration, Confidence, Error, Factor, Item, Responses, ScaleBy, ScoringBias, ScoringOptions,
    Status, Wald, calibrate, link, scoring_bias, scoring_bias_from_responses,
};
use serde_json::{Value, from_value};

use crate::saved::assert_round_trip;

fn fixtures() -> Vec<(Factor, Factor, Vec<f64>, Value)> {
    let fixture: Value = serde_json::from_str(include_str!("../../../fixtures/irt.json")).unwrap();
    let read = |case: &Value| {
        let [person, item] = ["person", "item"]
            .map(|name| Factor::from_codes(from_value(case["data"][name].clone()).unwrap()));
        (person, item, from_value(case["data"]["score"].clone()).unwrap(), case["mirt"].clone())
    };
    fixture["cases"].as_array().unwrap().iter().map(read).collect()
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, wanted: &[f64], tolerance: f64) {
    let found: Vec<f64> = found.into_iter().collect();
    assert!(
        found.len() == wanted.len()
            && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} is not {wanted:?}"
    );
}

#[test]
fn estimates_and_standard_errors_match_mirt() {
    for (person, item, scores, mirt) in fixtures() {
        let found = calibrate(&person, &item, &scores).unwrap();
        let estimates = found
            .items()
            .iter()
            .flat_map(|item| [item.slope].into_iter().chain(item.intercepts.clone()));
        assert_close(estimates, &from_value::<Vec<f64>>(mirt["estimates"].clone()).unwrap(), 1e-4);
        assert_close(
            found.standard_errors(),
            &from_value::<Vec<f64>>(mirt["errors"].clone()).unwrap(),
            1e-4,
        );
    }
}

fn calibration(items: &[(f64, f64)]) -> Calibration {
    let items = items
        .iter()
        .map(|&(slope, intercept)| Item { slope, intercepts: vec![intercept] })
        .collect();
    let covariance = |row: usize, column: usize| match (row / 2 == column / 2, row % 2 + column % 2)
    {
        (false, _) => 0.0,
        (true, intercepts) => [0.06 * 0.06, -0.3 * 0.06 * 0.07, 0.07 * 0.07][intercepts],
    };
    Calibration::new(items, covariance).unwrap()
}

fn value(test: &Wald) -> f64 {
    test.estimate.value.unwrap()
}

fn se(test: &Wald) -> f64 {
    test.estimate.se.unwrap()
}

fn six_item_example() -> ScoringBias {
    let human = [
        calibration(&[
            (1.25, 0.34),
            (0.87, -0.56),
            (1.44, 0.13),
            (0.98, -0.15),
            (1.33, 0.36),
            (0.76, -0.08),
        ]),
        calibration(&[
            (1.17, 0.33),
            (0.94, -1.05),
            (1.38, -0.36),
            (1.05, -0.72),
            (1.27, -0.04),
            (0.82, -0.63),
        ]),
    ];
    let machine = [
        calibration(&[
            (1.27, 0.47),
            (0.86, -0.48),
            (1.47, 0.24),
            (0.97, -0.03),
            (1.35, 0.43),
            (0.74, 0.03),
        ]),
        calibration(&[
            (1.15, 0.45),
            (0.97, -0.98),
            (1.37, 0.18),
            (1.07, -0.63),
            (1.25, 0.09),
            (0.83, -0.55),
        ]),
    ];
    scoring_bias(&human, &machine, &ScoringOptions::default()).unwrap()
}

#[test]
fn the_six_item_example_gives_the_reference_numbers() {
    let found = six_item_example();
    let entries: Vec<_> = found.items.values().flat_map(|item| &item.steps).collect();
    let (by_human, by_machine) = (&found.human, &found.machine);
    assert_close([value(&by_human.theta), by_human.loss], &[-0.5775923, 3.6254941], 1e-6);
    assert_close(
        by_human.steps.iter().map(|step| step.anchor_weight),
        &[0.0, 0.9455790, 0.0, 0.9861794, 0.0, 0.6093599],
        1e-6,
    );
    assert_close(
        by_human.steps.iter().map(|step| value(&step.delta)),
        &[0.569332, 0.036560, 0.230153, 0.016349, 0.269982, -0.118109],
        1e-6,
    );
    assert_close(
        by_human.steps.iter().map(|step| se(&step.delta)),
        &[0.075916, 0.106046, 0.062283, 0.093109, 0.069320, 0.123236],
        1e-6,
    );
    let whole = [
        value(&by_human.mean_gap),
        se(&by_human.mean_gap),
        se(&by_human.theta),
        se(&by_human.whole_test),
        by_human.whole_test.z.unwrap(),
    ];
    assert_close(whole, &[-0.4102142, 0.0398387, 0.0747487, 0.0591186, 2.831226], 1e-6);
    assert_close(<[f64; 2]>::from(by_human.rival.unwrap()), &[-0.3292877, 4.11088], 1e-5);

    assert_close(
        [value(&by_machine.theta), by_machine.loss, by_machine.whole_test.z.unwrap()],
        &[-0.592112, 3.831994, 3.790598],
        1e-6,
    );
    assert_close(
        by_machine.steps.iter().map(|step| step.anchor_weight),
        &[0.0, 0.9100670, 0.0, 0.9988997, 0.0, 0.4496091],
        1e-6,
    );
    assert_close(
        entries.iter().map(|entry| value(&entry.dasb)),
        &[-0.01, -0.01, 0.43, -0.03, 0.06, -0.03],
        1e-12,
    );
    assert_close(entries.iter().map(|entry| se(&entry.dasb)), &[0.14; 6], 1e-12);
    assert_close(entries[2].dasb.p, &[0.0021], 5e-5);
    assert_eq!(
        entries.iter().map(|entry| entry.status).collect::<Vec<_>>(),
        [Status::StableDif, Status::StableClean].repeat(3)
    );
}

#[test]
fn three_items_far_apart_and_beyond_the_grid_still_link() {
    let reference = calibration(&[(1.0, 0.0), (1.0, 0.0), (1.0, 0.0), (1.0, 0.0)]);
    let scattered = [reference, calibration(&[(1.0, 3.0), (1.0, 5.0), (1.0, 9.0), (1.0, 14.0)])];
    let three = [calibration(&[(1.0, 0.0); 3]), calibration(&[(1.0, 3.0), (1.0, 3.0), (1.0, 6.0)])];
    let theta = |groups| value(&link(groups, ScaleBy::Pooled, Confidence::P95).unwrap().theta);
    assert_close([theta(&three)], &[3.0], 1e-9);
    assert!([3.0, 5.0, 9.0, 14.0].contains(&theta(&scattered)));
}

#[test]
fn an_ai_that_copies_the_human_is_clean_and_one_that_lifts_an_item_is_flagged_on_it() {
    let (person, item, human, _) = fixtures().swap_remove(1);
    let focal: Vec<bool> = person.codes().iter().map(|person| person % 2 == 1).collect();
    let flags = |machine: &[f64]| {
        let responses = Responses::new(&person, &item, &focal, &human, machine);
        let found = scoring_bias_from_responses(responses, &ScoringOptions::default()).unwrap();
        assert_round_trip(&found);
        found
            .items
            .values()
            .map(|item| &item.change)
            .chain([&found.overall])
            .map(|item| item.flagged && value(&item.shift) > 0.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(flags(&human), [false; 5]);
    let lift = |row: usize| {
        f64::from(focal[row] && item.codes()[row] == 2 && person.codes()[row] % 4 == 1)
    };
    assert_eq!(
        flags(&(0..human.len()).map(|row| (human[row] + lift(row)).min(4.0)).collect::<Vec<_>>()),
        [false, false, true, false, false]
    );
}

#[test]
fn items_are_keyed_by_name_and_never_paired_across_names() {
    let named = |names: &[&str]| {
        calibration(&[(1.0, 0.0); 3]).named(names.iter().map(|&name| name.into()).collect())
    };
    let both = |names: &[&str]| [named(names).unwrap(), named(names).unwrap()];
    let (human, options) = (both(&["z", "x", "y"]), ScoringOptions::default());
    let found = scoring_bias(&human, &human, &options).unwrap();
    assert_eq!(found.items.keys().collect::<Vec<_>>(), ["z", "x", "y"]);
    assert!(matches!(
        scoring_bias(&human, &both(&["x", "y", "z"]), &options),
        Err(Error::Invalid(_))
    ));
    assert!(matches!(named(&["x", "y"]), Err(Error::Lengths(_))));
    assert!(matches!(named(&["x", "y", "x"]), Err(Error::Invalid(_))));
}

#[test]
fn an_item_that_is_left_out_does_not_shift_the_names_of_the_rest() {
    let (person, item, mut scores, _) = fixtures().swap_remove(1);
    let item =
        Factor::from_labels(item.codes().iter().map(|&code| ["a", "b", "c", "d"][code as usize]));
    for (score, &code) in scores.iter_mut().zip(item.codes()) {
        if code == 1 {
            *score = 0.0;
        }
    }
    let focal: Vec<bool> = person.codes().iter().map(|person| person % 2 == 1).collect();
    let responses = Responses::new(&person, &item, &focal, &scores, &scores);
    let found = scoring_bias_from_responses(responses, &ScoringOptions::default()).unwrap();
    assert_eq!(found.items.keys().collect::<Vec<_>>(), ["a", "c", "d"]);
    assert!(found.caveats.iter().any(|caveat| caveat.message.ends_with("left out: `b`.")));
}

#[test]
fn a_calibration_is_saved_whole_and_checked_when_read() {
    let (person, item, scores, _) = fixtures().swap_remove(0);
    let found = calibrate(&person, &item, &scores).unwrap();
    assert_round_trip(&found);
    let mut saved = serde_json::to_value(&found).unwrap();
    saved["covariance"][1].as_array_mut().unwrap().pop();
    assert!(from_value::<Calibration>(saved).is_err());
}
