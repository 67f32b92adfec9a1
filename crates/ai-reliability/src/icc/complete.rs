//! The ICCs of a panel in which every rater scored every case.

use ai_core::distribution::t_quantile;
use ai_core::mover::Parts;
use ai_core::{Bootstrap, Estimate, Inference, Replicates};

use super::anova::{Anova, Rows};
use super::classical::{NO_VARIANCE, from_f_ratio, mcgraw_wong, with_average};
use super::{Estimator, Icc, IccBootstrap};
use crate::{Ratings, cronbach};

/// Also gives Cronbach's alpha, which is ICC(3,k) with an interval from the same resamples.
pub(crate) fn with_cronbach(ratings: &Ratings, inference: &Inference) -> (Icc, Estimate) {
    let (pattern, distinct) = ratings.patterns(&ratings.value);
    let bootstrap = Bootstrap::new(&pattern, ratings.cluster.as_ref());
    let rows = Rows::new(&distinct, &ratings.standard_values(), bootstrap.observed());
    let mut sums = vec![0.0; rows.width()];
    for (row, &count) in bootstrap.observed().iter().enumerate() {
        rows.add(row, count, &mut sums);
    }
    let anova = rows.anova(&sums);
    let statistics = |sums: &[f64]| {
        let anova = rows.anova(sums);
        [anova.agreement(), (anova.cases / anova.residual).ln(), 1.0 - anova.residual / anova.cases]
    };
    let replicates = bootstrap.run_on_sums(
        inference,
        rows.width(),
        |row, times, sums| rows.add(row, times, sums),
        statistics,
    );
    let (resampled, log_ratios) = (&replicates[0], &replicates[1]);

    let tail = inference.confidence().tail();
    let point = Estimate::or_undefined(anova.agreement(), NO_VARIANCE);
    let inflation = design_effect(&anova, log_ratios, tail);
    let honest =
        point.clone().with_interval(limits(&anova, inflation, tail), "MOVER").covering_value();
    let honest = with_average(honest, anova.k);
    // The exact F intervals stay as other tools print them, unless clusters would make them wrong.
    let exact_df = |df: f64| if ratings.cluster.is_some() { df / inflation } else { df };
    let cases_df = exact_df(anova.n - 1.0);
    let icc = Icc {
        single: honest.single,
        average: honest.average,
        ratings_per_case: anova.k,
        estimator: Estimator::Anova,
        mcgraw_wong: mcgraw_wong(&anova, tail),
        one_way: from_f_ratio(
            &anova,
            anova.within(),
            [cases_df, exact_df(anova.n * (anova.k - 1.0))],
            tail,
        ),
        consistency: from_f_ratio(
            &anova,
            anova.residual,
            [cases_df, exact_df(anova.residual_df())],
            tail,
        ),
        bootstrap: IccBootstrap {
            forms: with_average(resampled.estimate(point).within(-1.0, 1.0), anova.k),
            resamples: inference.resamples(),
            usable: resampled.values().len(),
        },
        mean_squares: Some(anova.mean_squares(&ratings.scale)),
    };
    (icc, replicates[2].to_estimate(cronbach::NO_VARIANCE).within(f64::NEG_INFINITY, 1.0))
}

/// How much more the F ratio varies between resamples than normal theory allows, as it does with
/// clusters, 0/1 scores or skew. Never below 1.
fn design_effect(anova: &Anova, log_ratios: &Replicates, tail: f64) -> f64 {
    let normal_theory = 2.0 / (anova.n - 1.0) + 2.0 / anova.residual_df();
    let reach = t_quantile(tail, anova.n - 1.0);
    ((log_ratios.margin() / reach).powi(2) / normal_theory).max(1.0)
}

/// Limits that allow for having sampled the raters as well as the cases.
fn limits(anova: &Anova, inflation: f64, tail: f64) -> (f64, f64) {
    let Anova { n, k, cases, raters, residual } = *anova;
    let df = [(n - 1.0) / inflation, k - 1.0, anova.residual_df() / inflation];
    let parts = Parts::unit_mean_squares(&df, tail).scaled([cases, raters, residual]);
    parts.share(&[1.0 / k, 0.0, -1.0 / k], &[0.0, 1.0 / n, 1.0 - 1.0 / n], -1.0 / (k - 1.0))
}
