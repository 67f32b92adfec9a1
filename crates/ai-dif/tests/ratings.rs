//! DIF against polr, mantelhaen.test, ivreg and metajudge, and what must hold on any panel.

mod saved;

use ai_dif::{Contrast, Dif, Error, Factor, Inference, Panel, dif};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value};

use crate::saved::assert_round_trip;

fn quick() -> Inference {
    Inference::new(0.95, 100, 0).unwrap()
}

fn contrasts() -> Vec<(Contrast, Value)> {
    let fixture: Value = serde_json::from_str(include_str!("../../../fixtures/dif.json")).unwrap();
    let analyse = |found: &Value| {
        let [case, rater, group] = ["case", "rater", "group"]
            .map(|name| Factor::from_codes(from_value(found["data"][name].clone()).unwrap()));
        let [scores, quality]: [Vec<f64>; 2] =
            ["score", "quality"].map(|name| from_value(found["data"][name].clone()).unwrap());
        let mut panel = Panel::new(&case, &group, &scores).raters(&rater).reference("0");
        panel = if found["external"] == true { panel.conditioner(&quality) } else { panel };
        panel = if found["strata"] == 0 {
            panel
        } else {
            panel.strata(from_value(found["strata"].clone()).unwrap())
        };
        // At this level no rater is flagged and set aside, which ivreg would know nothing of.
        let inference = if found["r"]["mantel_haenszel"].is_null() {
            Inference::new(0.999, 100, 0).unwrap()
        } else {
            quick()
        };
        (dif(&panel, &inference).unwrap().contrasts.remove(0), found.clone())
    };
    fixture["cases"].as_array().unwrap().iter().map(analyse).collect()
}

/// Compares each figure with the oracle's, if it gave any, and says whether it did.
#[track_caller]
fn matches(found: &[Option<f64>], wanted: &Value, tolerance: f64, case: &Value) -> bool {
    let wanted: Vec<&Value> = wanted.as_array().map_or(vec![wanted], |all| all.iter().collect());
    for (found, wanted) in
        found.iter().zip(&wanted).filter_map(|(found, wanted)| Some((found, wanted.as_f64()?)))
    {
        assert!(
            found.is_some_and(|found| (found - wanted).abs() <= tolerance),
            "{}: {found:?} is not {wanted}",
            case["name"]
        );
    }
    wanted[0].is_number()
}

#[test]
fn the_screen_matches_polr_and_metajudge() {
    let mut with_metajudge = 0;
    for (Contrast { screen, .. }, case) in contrasts() {
        assert!(matches(
            &[Some(screen.uniform.chi2), Some(screen.nonuniform.chi2)],
            &case["r"]["fitted"]["chi2"],
            1e-6,
            &case
        ));
        assert!(matches(&[screen.log_odds.value], &case["r"]["fitted"]["log_odds"], 1e-5, &case));
        matches(&[screen.r2_change.value], &case["metajudge"]["fitted"]["r2_change"], 1e-6, &case);
        with_metajudge += usize::from(matches(
            &[screen.brant.map(|brant| brant.chi2)],
            &case["metajudge"]["fitted"]["brant"],
            1e-3,
            &case,
        ));
    }
    assert_eq!(with_metajudge, 5);
}

#[test]
fn mantel_haenszel_matches_r() {
    let check = |(contrast, case): &(Contrast, Value)| {
        let Some(test) = &contrast.mantel_haenszel else { return false };
        matches(
            &[
                test.odds_ratio.value,
                test.odds_ratio.lower,
                test.odds_ratio.upper,
                test.chi2,
                test.p,
            ],
            &case["r"]["mantel_haenszel"],
            1e-9,
            case,
        )
    };
    assert_eq!(contrasts().iter().filter(|pair| check(pair)).count(), 3);
}

#[test]
fn a_raters_bias_matches_two_stage_least_squares() {
    let check = |(contrast, case): &(Contrast, Value)| {
        contrast.raters.first().is_some_and(|(_, first)| {
            matches(
                &[first.bias.estimate.value, first.bias.estimate.se],
                &case["r"]["instrumented"],
                1e-9,
                case,
            )
        })
    };
    assert_eq!(contrasts().iter().filter(|pair| check(pair)).count(), 4);
}

/// Rows of case, rater, score and quality. A case's group is its number modulo `groups`.
fn analyse(
    rows: &[(u32, u32, f64, f64)],
    groups: u32,
    external: bool,
    inference: &Inference,
) -> Result<Dif, Error> {
    let (case, rater) = (
        Factor::from_labels(rows.iter().map(|row| row.0)),
        Factor::from_labels(rows.iter().map(|row| row.1)),
    );
    let group = Factor::from_labels(rows.iter().map(|row| row.0 % groups));
    let (scores, quality): (Vec<f64>, Vec<f64>) = rows.iter().map(|row| (row.2, row.3)).unzip();
    let panel = Panel::new(&case, &group, &scores).raters(&rater);
    dif(&if external { panel.conditioner(&quality) } else { panel }, inference)
}

/// Three raters who see a case's quality through noise, and then `score` it.
fn panel(cases: u32, score: impl Fn(u32, u32, f64) -> f64) -> Vec<(u32, u32, f64, f64)> {
    let normals = ai_core::random::normals(4 * cases as usize, ai_core::random::stream(1, 0));
    let row = |(case, rater): (u32, u32)| {
        let quality = normals[4 * case as usize + 3];
        (
            case,
            rater,
            score(case, rater, quality + 0.7 * normals[(4 * case + rater) as usize]),
            quality,
        )
    };
    (0..cases).flat_map(|case| (0..3).map(move |rater| (case, rater))).map(row).collect()
}

#[test]
fn only_the_biased_rater_and_group_are_flagged() {
    let rows =
        panel(900, |case, rater, seen| (seen + f64::from(rater == 2 && case % 3 == 1)).round());
    let found = analyse(&rows, 3, false, &quick()).unwrap();
    let flags: Vec<Vec<bool>> = found
        .contrasts
        .iter()
        .map(|contrast| contrast.raters.values().map(|rater| rater.flagged).collect())
        .collect();
    assert_eq!(flags, [[false, false, true], [false; 3]]);
    let (lower, upper) = found.contrasts[0].raters[2].bias.estimate.interval().unwrap();
    assert!(lower < 1.0 && 1.0 < upper);
}

#[test]
fn a_shared_bias_shows_only_against_an_outside_conditioner() {
    let rows = panel(400, |case, _, seen| (seen + 0.6 * f64::from(case % 2)).round());
    assert_eq!(
        [false, true].map(|external| analyse(&rows, 2, external, &quick()).unwrap().flagged),
        [false, true]
    );
}

#[test]
fn separation_is_reported_and_still_flagged() {
    let rows = panel(40, |case, _, seen| if case % 2 == 1 { 9.0 } else { seen.round() });
    let found = analyse(&rows, 2, true, &quick()).unwrap().contrasts.remove(0);
    assert!(
        found.verdict.flagged && found.screen.separation && found.screen.log_odds.value.is_none()
    );
}

#[test]
fn one_step_resamples_agree_with_refitted_ones_on_scores_of_many_values() {
    let rows = panel(300, |case, _, seen| 50.0 + 12.0 * seen + 5.0 * f64::from(case % 2));
    let coarse: Vec<_> = rows
        .iter()
        .map(|&(case, rater, score, quality)| {
            (case, rater, (score / 6.0).round(), (2.0 * quality).round())
        })
        .collect();
    // A tiny jitter makes every quality distinct, and so too many rows to refit.
    let jittered: Vec<_> = coarse
        .iter()
        .map(|&(case, rater, score, quality)| {
            (case, rater, score, quality + 1e-7 * f64::from(case))
        })
        .collect();
    let [many, refitted, stepped] = [rows, coarse, jittered]
        .map(|rows| analyse(&rows, 2, true, &Inference::default()).unwrap());
    assert!(many.flagged && many.caveats.iter().any(|caveat| caveat.code == "binned_scores"));
    let errors = |found: &Dif| {
        [
            found.contrasts[0].screen.log_odds.se.unwrap(),
            found.contrasts[0].screen.r2_change.se.unwrap(),
        ]
    };
    for (refitted, stepped) in errors(&refitted).into_iter().zip(errors(&stepped)) {
        assert!((stepped / refitted - 1.0).abs() < 0.1, "{stepped} {refitted}");
    }
}

/// Compares groups of 40, 60 and 20 cases. The last has no quality to be matched on.
fn compare_labelled(labels: [&str; 3], choose: impl Fn(Panel) -> Panel) -> Result<Dif, Error> {
    let level = |case: usize| [0, 0, 1, 1, 1, 2][case % 6];
    let (case, group) = (
        Factor::from_labels(0..120),
        Factor::from_labels((0..120).map(|case| labels[level(case)])),
    );
    let scores: Vec<f64> = (0..120).map(|case| f64::from(case % 5 + case % 7 / 4)).collect();
    let quality: Vec<f64> =
        (0..120).map(|case| if level(case) == 2 { f64::NAN } else { (case % 5) as f64 }).collect();
    dif(&choose(Panel::new(&case, &group, &scores).conditioner(&quality)), &quick())
}

#[test]
fn groups_are_chosen_and_reported_by_label() {
    let pair = |found: Result<Dif, Error>| {
        let Contrast { focal, reference, .. } = found.unwrap().contrasts.remove(0);
        format!("{focal} against {reference}")
    };
    let labels = ["fr", "en", "de"];
    assert_eq!(pair(compare_labelled(labels, |panel| panel)), "fr against en");
    assert_eq!(pair(compare_labelled(labels, |panel| panel.reference("fr"))), "en against fr");
    assert_eq!(pair(compare_labelled(labels, |panel| panel.focal("en"))), "en against fr");
    assert_eq!(pair(compare_labelled(["REF", "en", "de"], |panel| panel)), "en against REF");
    let unknown = compare_labelled(labels, |panel| panel.focal("FR"));
    assert!(matches!(unknown, Err(Error::UnknownLabel(_))));
    let same = compare_labelled(labels, |panel| panel.focal("fr").reference("fr"));
    assert!(matches!(same, Err(Error::Invalid(_))));
}

#[test]
fn a_group_that_cannot_be_compared_is_named() {
    let found = compare_labelled(["fr", "en", "de"], |panel| panel).unwrap();
    let last = found.caveats.last().unwrap();
    assert!(
        last.code == "group_not_compared" && last.message.starts_with("`de` was not compared: ")
    );
    assert!(found.curves["de"].is_empty() && !found.curves["en"].is_empty());
    assert_round_trip(&found);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_panel_gives_an_error_or_finite_figures_whatever_the_row_order(
        cells in prop::collection::btree_map((0u32..14, 0u32..4), (0u8..4, 0u8..3), 0..50),
        top in 1u8..4,
        external in any::<bool>(),
    ) {
        let mut rows: Vec<_> = cells
            .into_iter()
            .map(|((case, rater), (score, quality))| (case, rater, score.min(top).into(), quality.into()))
            .collect();
        let found = analyse(&rows, 2, external, &quick());
        if let Ok(found) = &found {
            assert_round_trip(found);
        }
        prop_assert!(matches!(found, Ok(_) | Err(Error::TooLittleData(_))));
        rows.reverse();
        prop_assert_eq!(found, analyse(&rows, 2, external, &quick()));
    }
}
