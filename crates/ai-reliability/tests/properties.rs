//! What must hold on any panel, and on the panels where other tools print nonsense.

use ai_reliability::{
    Error, Factor, Inference, Level, Panel, Ratings, Reliability, RepeatedRatings, icc, judges,
    reliability, stability,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn analyse(rows: &[Vec<f64>], level: Level) -> Result<Reliability, Error> {
    reliability(
        &Ratings::from_rows(rows)?,
        level,
        Some(1.0),
        &Inference::new(0.95, 100, 0).unwrap(),
    )
}

fn panels() -> impl Strategy<Value = Vec<Vec<f64>>> {
    (2usize..5, 0u32..3, 1u8..6).prop_flat_map(|(raters, gaps, top)| {
        let score = prop_oneof![10 => (0..=top).prop_map(f64::from), gaps => Just(f64::NAN)];
        prop::collection::vec(prop::collection::vec(score, raters), 2..14)
    })
}

fn levels() -> impl Strategy<Value = Level> {
    prop::sample::select(vec![Level::Nominal, Level::Ordinal, Level::Interval, Level::Ratio])
}

fn close(a: Option<f64>, b: Option<f64>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-6)
}

/// Reads a result back from inside another, as a report holds it.
#[track_caller]
fn assert_round_trip<
    T: std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned,
>(
    found: T,
) {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Flattened<T> {
        #[serde(flatten)]
        found: T,
    }
    let written = Flattened { found };
    let json = serde_json::to_string(&written).unwrap();
    assert_eq!(serde_json::from_str::<Flattened<T>>(&json).unwrap(), written);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn results_are_read_back_from_their_json(rows in panels(), level in levels()) {
        let Ok(found) = analyse(&rows, level) else { return Ok(()) };
        let person = found.by_rater.keys().next().unwrap().clone();
        assert_round_trip(found);
        let (ratings, inference) = (Ratings::from_rows(&rows).unwrap(), Inference::new(0.95, 100, 0).unwrap());
        assert_round_trip(judges(&Panel::new(&ratings, &[&person], level), &inference).unwrap());
    }

    #[test]
    fn coefficients_are_at_most_one_and_inside_their_intervals(rows in panels(), level in levels()) {
        let Ok(found) = analyse(&rows, level) else { return Ok(()) };
        prop_assert!(!format!("{found:?}").contains("NaN"), "{found:?}");
        let (chance, icc) = (&found.chance_corrected, &found.icc);
        let kappas = [&chance.fleiss_kappa, &chance.gwet_ac1, &chance.gwet_ac2];
        let iccs = [&icc.single, &icc.average, &icc.bootstrap.forms.single];
        for estimate in [&found.cronbach_alpha, &found.alpha].into_iter().chain(kappas).chain(iccs) {
            let figures = [estimate.lower, estimate.value, estimate.upper, Some(1.0 + 1e-12)];
            prop_assert!(figures.into_iter().flatten().is_sorted(), "{estimate:?}");
            prop_assert_eq!(estimate.value.is_none(), estimate.undefined.is_some());
        }
    }

    #[test]
    fn the_order_of_cases_and_raters_changes_no_estimate(rows in panels(), level in levels()) {
        let Ok(found) = analyse(&rows, level) else { return Ok(()) };
        let reversed: Vec<Vec<f64>> = rows.iter().rev().map(|row| row.iter().rev().copied().collect()).collect();
        let again = analyse(&reversed, level).unwrap();
        prop_assert_eq!(&found.alpha, &again.alpha);
        prop_assert!(close(found.icc.single.value, again.icc.single.value));
    }

    #[test]
    fn a_huge_offset_or_a_tiny_scale_costs_nothing(rows in panels()) {
        let Ok(found) = analyse(&rows, Level::Interval) else { return Ok(()) };
        for change in [|score| score + 1e14, |score| score * 1e-70] {
            let changed: Vec<Vec<f64>> = rows.iter().map(|row| row.iter().copied().map(change).collect()).collect();
            let again = analyse(&changed, Level::Interval).unwrap();
            prop_assert!(close(found.alpha.value, again.alpha.value));
            prop_assert!(close(found.icc.single.value, again.icc.single.value));
        }
    }
}

#[test]
fn constant_scores_are_undefined_and_not_rounding_noise() {
    for level in [Level::Nominal, Level::Ordinal, Level::Interval, Level::Ratio] {
        let found = analyse(&vec![vec![0.7; 3]; 7], level).unwrap();
        assert_eq!(
            [found.alpha.value, found.icc.single.value, found.icc.consistency.single.value],
            [None; 3]
        );
    }
}

#[test]
fn the_average_icc_is_undefined_past_its_pole() {
    let found = icc(
        &Ratings::from_rows(&[[1., 5., 3.], [5., 1., 3.], [3., 3., 3.1], [1., 3., 5.]]).unwrap(),
        &Inference::default(),
    );
    assert!(found.single.value < Some(-0.5));
    assert_eq!(found.average.value, None);
}

#[test]
fn resamples_without_variance_are_counted_as_unusable() {
    let found = icc(
        &Ratings::from_rows(&[[1., 1.], [1., 1.], [1., 1.], [4., 5.]]).unwrap(),
        &Inference::default(),
    );
    // A resample misses the one case that varies with probability (3/4)^4.
    assert!((found.bootstrap.usable as f64 / 1000.0 - (1.0 - 0.75f64.powi(4))).abs() < 0.05);
}

#[test]
fn copies_of_a_case_in_one_cluster_do_not_narrow_the_interval() {
    let width = |copies: u32, clustered: bool| {
        let rows = (0..30 * copies).flat_map(|case| [0, 1].map(|rater| (case, rater)));
        let scores: Vec<f64> = rows
            .clone()
            .map(|(case, rater)| {
                f64::from(case / copies % 5 + (case / copies * 7 + rater) % 3 * rater)
            })
            .collect();
        let [case, rater, cluster] = [0, 1, 2].map(|part| {
            Factor::from_labels(
                rows.clone().map(|(case, rater)| [case, rater, case / copies][part]),
            )
        });
        let ratings =
            Ratings::new(&case, &rater, &scores).unwrap().clusters(clustered.then_some(&cluster));
        let (lower, upper) =
            reliability(&ratings.unwrap(), Level::Interval, None, &Inference::default())
                .unwrap()
                .alpha
                .interval()
                .unwrap();
        upper - lower
    };
    assert!((width(16, true) / width(1, false) - 1.0).abs() < 0.15);
    assert!(width(16, false) < 0.3 * width(1, false));
}

#[test]
fn perfect_agreement_on_one_rare_case_proves_little() {
    let lower = |positives: usize| {
        analyse(
            &(0..100).map(|case| vec![f64::from(case < positives); 2]).collect::<Vec<_>>(),
            Level::Nominal,
        )
        .unwrap()
        .alpha
        .lower
        .unwrap()
    };
    assert!(lower(1) < 0.0 && lower(50) > 0.9);
}

#[test]
fn judges_can_be_stable_and_still_disagree() {
    let rows = || {
        (0..40u32).flat_map(|case| {
            (0..2).flat_map(move |judge| (0..3).map(move |run| [case, judge, run]))
        })
    };
    let [case, judge, run] = [0, 1, 2].map(|part| Factor::from_labels(rows().map(|row| row[part])));
    // The first judge always gives the same score. The second follows another rule, and wavers.
    let scores: Vec<f64> = rows()
        .map(|[case, judge, run]| {
            f64::from(if judge == 0 { case % 5 } else { case / 8 + (case + run) % 3 / 2 })
        })
        .collect();
    let found = stability(
        RepeatedRatings::new(&case, &judge, &run, &scores),
        Level::Interval,
        &Inference::default(),
    )
    .unwrap();
    assert_eq!(found.by_judge["0"].value, Some(1.0));
    assert!(
        (0.8..0.95).contains(&found.by_judge["1"].value.unwrap())
            && found.between_judge_means.value < Some(0.3)
    );
    assert_round_trip(found);
}

#[test]
fn a_large_crowd_gets_its_icc_from_moments() {
    use rand::RngExt;
    let rng = &mut ai_core::random::stream(3, 0);
    let severity: Vec<f64> = (0..3000).map(|_| rng.random()).collect();
    let (mut cases, mut raters, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for case in 0..6000 {
        let (quality, first) = (2.0 * rng.random::<f64>(), rng.random_range(0..3000));
        for rater in [0, 1 + case % 1000, 1001 + case % 1999].map(|step| (first + step) % 3000) {
            cases.push(case);
            raters.push(rater);
            scores.push(quality + severity[rater as usize] + rng.random::<f64>());
        }
    }
    let ratings = Ratings::new(&Factor::from_codes(cases), &Factor::from_codes(raters), &scores);
    let found = ai_reliability::icc(&ratings.unwrap(), &Inference::default());
    let (lower, upper) = found.single.interval().unwrap();
    assert_eq!(found.estimator, ai_reliability::Estimator::Moments);
    assert!(lower < 4.0 / 6.0 && 4.0 / 6.0 < upper && upper - lower < 0.06, "{}", found.single);
}

#[test]
fn a_row_or_column_without_scores_shifts_no_label() {
    let gap = f64::NAN;
    let rows = [vec![gap; 3], vec![1., gap, 1.], vec![2., gap, 5.], vec![3., gap, 3.]];
    let found = analyse(&rows, Level::Interval).unwrap();
    assert_eq!(found.profile.raters, ["0", "2"]);
    assert_eq!((&*found.disputed[0].case, found.disputed[0].scores["2"]), ("2", 5.0));
}

#[test]
fn a_case_in_two_clusters_is_refused_by_its_rows() {
    let (case, rater) = (Factor::from_labels([2, 1, 1, 2]), Factor::from_labels([2, 2, 1, 1]));
    let ratings = Ratings::new(&case, &rater, &[1., 2., 3., 4.]).unwrap();
    let split = ratings.clone().clusters(&Factor::from_labels(["a", "b", "b", "c"]));
    assert_eq!(split.unwrap_err(), Error::SplitCase { first: 0, second: 3 });
    assert!(matches!(ratings.clusters(&Factor::constant(3)), Err(Error::Lengths(_))));
}

#[test]
fn a_cut_point_that_is_not_finite_is_refused() {
    let ratings = Ratings::from_rows(&[[1., 2.], [3., 3.]]).unwrap();
    let found = reliability(&ratings, Level::Interval, Some(f64::NAN), &Inference::default());
    assert!(matches!(found, Err(Error::Invalid(_))));
}

#[test]
fn a_score_that_is_not_finite_is_refused_by_its_index() {
    let (case, rater) = (Factor::from_labels([1, 1, 2, 2]), Factor::from_labels([1, 2, 1, 2]));
    for wrong in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let refused = Ratings::new(&case, &rater, &[3., 1., wrong, 2.]).unwrap_err();
        assert_eq!(refused, ai_reliability::ScoreError::NotFinite(2).into());
    }
}
