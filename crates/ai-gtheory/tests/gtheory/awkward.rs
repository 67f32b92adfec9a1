//! Designs and data that need more than a fit.

use ai_gtheory::{Error, FacetKind, Interactions, Plan, TermRole, dstudy};

use crate::data::{Data, assert_close, has_caveat, quick, variance};

#[test]
fn identical_runs_give_the_fit_of_one_run() {
    for missing in [0.0, 0.2] {
        let once = Data::crossed(&[12, 4], missing, 1);
        let copies = |(cell, score): &(Vec<u32>, f64)| {
            [0, 1, 2].map(|run| (vec![cell[0], cell[1], run], *score))
        };
        let names = ["case", "prompt", "run"].map(String::from).into();
        let thrice = Data { names, rows: once.rows.iter().flat_map(copies).collect() };
        for interactions in [Interactions::All, Interactions::Object] {
            let (once, thrice) =
                (once.fit(), thrice.try_fit(|design| design.interactions(interactions)).unwrap());
            assert!(has_caveat(&thrice, "identical_repeats"));
            assert_eq!(variance(&thrice, "case:prompt"), variance(&once, "residual"));
            assert_eq!([variance(&thrice, "run"), variance(&thrice, "residual")], [0.0, 0.0]);
            assert_eq!(
                (&thrice.coefficients, thrice.deviance),
                (&once.coefficients, once.deviance)
            );
            let more_runs =
                dstudy(&thrice.model, &Plan::new().sizes("run", [50]), &quick()).unwrap();
            assert_eq!(more_runs.projections[0].coefficients, more_runs.current.coefficients);
        }
    }
}

#[test]
fn raters_in_perfect_agreement_leave_no_error() {
    let study = Data::crossed(&[9, 3], 0.2, 2).map(|cell, score| *score = f64::from(cell[0])).fit();
    assert_close(variance(&study, "case"), 7.5, 1e-12);
    assert_eq!(study.coefficients.phi.value, Some(1.0));
}

#[test]
fn exactly_additive_scores_have_no_residual_and_no_deviance() {
    for missing in [0.0, 0.15] {
        let study = Data::crossed(&[9, 4], missing, 3)
            .map(|cell, score| *score = f64::from(cell[0]) + 0.1 * f64::from(cell[1]))
            .fit();
        assert!(has_caveat(&study, "no_residual") && study.converged, "{:?}", study.caveats);
        assert_close(variance(&study, "case"), 7.5, 1e-4);
        assert_close(variance(&study, "prompt"), 0.05 / 3.0, 1e-6);
        assert_eq!((variance(&study, "residual"), study.deviance), (0.0, None));
    }
}

#[test]
fn runs_that_differ_only_by_jitter_converge_to_nearly_the_fit_of_one_run() {
    let once = Data::crossed(&[40, 4], 0.1, 1);
    for jitter in [1e-2, 1e-3, 1e-4, 1e-5, 1e-9] {
        let noise = Data::crossed(&[40, 4, 3], 0.0, 2);
        let exact = |cell: &[u32]| {
            once.rows.iter().find(|(known, _)| known[..] == cell[..2]).map(|row| row.1)
        };
        let data = noise
            .keep(|cell| exact(cell).is_some())
            .map(|cell, score| *score = exact(cell).unwrap() + jitter * *score);
        let study = data.fit();
        assert!(study.converged, "{jitter}");
        assert_close(variance(&study, "case"), variance(&once.fit(), "case"), 5.0 * jitter + 1e-4);
    }
}

#[test]
fn constant_scores_have_no_coefficient() {
    let study = Data::crossed(&[5, 3], 0.0, 4).map(|_, score| *score = 0.7).fit();
    assert!(study.coefficients.g.undefined.is_some() && has_caveat(&study, "constant_scores"));
    assert_eq!(variance(&study, "case"), 0.0);
}

#[test]
fn a_facet_with_one_level_is_dropped_and_cannot_be_projected() {
    let study = Data::crossed(&[8, 3, 1], 0.0, 5).fit();
    assert_eq!(study.components.keys().collect::<Vec<_>>(), ["case", "prompt", "residual"]);
    assert!(has_caveat(&study, "one_level"));
    let refusal = dstudy(&study.model, &Plan::new().sizes("model", [5]), &quick()).unwrap_err();
    assert!(refusal.to_string().contains("unknown, not zero"));
}

#[test]
fn a_facet_that_renames_another_changes_nothing() {
    let data = Data::crossed(&[8, 3, 1], 0.1, 6);
    let aliased = data.clone().map(|cell, _| cell[2] = 9 - cell[1]).fit();
    assert_eq!(aliased.components, data.fit().components);
}

#[test]
fn a_latin_square_merges_the_terms_that_it_cannot_separate() {
    let study =
        Data::crossed(&[12, 3, 3], 0.0, 7).keep(|cell| (cell[0] + cell[1]) % 3 == cell[2]).fit();
    assert_eq!(
        study.components.keys().collect::<Vec<_>>(),
        ["case", "prompt", "model", "prompt:model", "residual"]
    );
    assert!(has_caveat(&study, "merged_terms"));
    assert!(study.model.facets().iter().all(|facet| facet.kind == FacetKind::Confounded));
    let plan = dstudy(&study.model, &Plan::new(), &quick()).unwrap();
    assert_close(plan.current.coefficients.phi.value, study.coefficients.phi.value, 1e-12);
}

#[test]
fn declared_nesting_equals_nesting_in_the_labels() {
    let reused = Data::crossed(&[10, 3, 4], 0.1, 8);
    let declared = reused.try_fit(|design| design.nested("model", "prompt")).unwrap();
    assert_eq!(declared, reused.map(|cell, _| cell[2] += 4 * cell[1]).fit());
    assert_eq!(
        declared.components.keys().collect::<Vec<_>>(),
        ["case", "prompt", "case:prompt", "prompt:model", "residual"]
    );
}

#[test]
fn a_fixed_facet_joins_the_universe_score() {
    let study =
        Data::crossed(&[30, 4, 3], 0.0, 9).try_fit(|design| design.fixed("prompt")).unwrap();
    let of = |term| variance(&study, term);
    let universe = of("case") + of("case:prompt") / 4.0;
    let relative = of("case:model") / 3.0 + of("residual") / 12.0;
    let absolute = relative + of("model") / 3.0 + of("prompt:model") / 12.0;
    assert_close(study.coefficients.g.value, universe / (universe + relative), 1e-12);
    assert_close(study.coefficients.phi.value, universe / (universe + absolute), 1e-12);
    assert_eq!(study.components["prompt"].role, TermRole::Constant);
}

#[test]
fn the_only_judge_of_a_case_is_error_unless_declared_a_grouping() {
    let data = Data::crossed(&[40, 4, 3], 0.0, 10).keep(|cell| cell[0] % 4 == cell[1]);
    let (as_error, as_group) =
        (data.fit(), data.try_fit(|design| design.grouping("prompt")).unwrap());
    let (case, judge) = (variance(&as_error, "case:prompt"), variance(&as_error, "prompt"));
    assert!(judge > 0.0);
    assert_close(as_error.coefficients.universe_variance.value, case, 1e-12);
    assert_close(as_group.coefficients.universe_variance.value, case + judge, 1e-12);
}

#[test]
fn in_a_crowd_a_case_has_its_own_raters_and_their_severity_reorders_it() {
    let study =
        Data::crossed(&[200, 50], 0.0, 11).keep(|cell| (cell[1] + 7 * cell[0]) % 50 < 5).fit();
    let facet = &study.model.facets()[0];
    assert_eq!((facet.size, facet.default_size, facet.pool), (5.0, 5, Some(50.0)));
    let [case, rater, residual] = ["case", "prompt", "residual"].map(|term| variance(&study, term));
    assert_close(study.coefficients.phi.value, case / (case + (rater + residual) / 5.0), 1e-12);
    assert_close(study.coefficients.g.value, case / (case + (0.9 * rater + residual) / 5.0), 1e-3);
}

#[test]
fn phi_lambda_at_the_mean_of_binary_scores_is_kr21() {
    let data = Data::crossed(&[40, 10], 0.0, 12).map(|_, score| *score = f64::from(*score > 0.0));
    let means: Vec<f64> =
        data.rows.chunks(10).map(|rows| rows.iter().map(|row| row.1).sum::<f64>() / 10.0).collect();
    let (mean, spread) =
        (ai_core::summary::mean(&means), ai_core::summary::variance(&means) * 39.0 / 40.0);
    let study = data.try_fit(|design| design.cutpoint(mean)).unwrap();
    assert_close(
        study.coefficients.phi_lambda.unwrap().value,
        1.0 - (mean * (1.0 - mean) - spread) / (9.0 * spread),
        1e-9,
    );
}

#[test]
fn thin_or_contradictory_designs_are_refused() {
    let refusal =
        |sizes: &[u32]| Data::crossed(sizes, 0.0, 13).try_fit(|design| design).unwrap_err();
    assert!(matches!(refusal(&[1, 3]), Error::TooLittleData(_)));
    assert!(matches!(refusal(&[5, 1]), Error::TooLittleData(_)));
    let data = Data::crossed(&[5, 3], 0.0, 13);
    assert!(matches!(data.try_fit(|design| design.fixed("prompt")), Err(Error::Invalid(_))));
    assert!(matches!(
        data.try_fit(|design| design.fixed("judge")),
        Err(Error::UnknownFacet { .. })
    ));
    let repeated = data.map(|cell, _| cell[1] = cell[1].min(1)).try_fit(|design| design);
    assert_eq!(repeated.unwrap_err(), Error::DuplicateCell { first: 1, second: 2 });
}
