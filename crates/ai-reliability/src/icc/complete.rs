//! The ICCs of a panel in which every rater scored every case.

use ai_core::distribution::t_quantile;
use ai_core::mover::Parts;
use ai_core::{Bootstrap, Estimate, Inference, Replicates};

use super::anova::{Anova, Rows};
use super::classical::{NO_VARIANCE, from_f_ratio, mcgraw_wong, with_average};
use super::{Estimator, Icc, IccBootstrap};
use crate::Ratings;

pub(super) fn icc(ratings: &Ratings, inference: &Inference) -> Icc {
    let (pattern, distinct) = ratings.patterns(&ratings.value);
    let bootstrap = Bootstrap::new(&pattern, ratings.cluster.as_ref());
    let observed = bootstrap.observed();
    let rows = Rows::new(&distinct, &ratings.standard_values(), &observed);
    let anova = rows.anova(&observed);
    let [resampled, log_ratios] = bootstrap.run(inference, |counts| {
        let anova = rows.anova(counts);
        [anova.agreement(), (anova.cases / anova.residual).ln()]
    });

    let tail = inference.confidence().tail();
    let point = Estimate::or_undefined(anova.agreement(), NO_VARIANCE);
    let inflation = design_effect(&anova, &log_ratios, tail);
    let honest =
        point.clone().with_interval(limits(&anova, inflation, tail), "MOVER").covering_value();
    let honest = with_average(honest, anova.k);
    Icc {
        single: honest.single,
        average: honest.average,
        ratings_per_case: anova.k,
        estimator: Estimator::Anova,
        mcgraw_wong: mcgraw_wong(&anova, tail),
        one_way: from_f_ratio(&anova, anova.within(), anova.n * (anova.k - 1.0), tail),
        consistency: from_f_ratio(&anova, anova.residual, anova.residual_df(), tail),
        bootstrap: IccBootstrap {
            forms: with_average(resampled.estimate(point), anova.k),
            resamples: inference.resamples(),
            usable: resampled.values().len(),
        },
        mean_squares: Some(anova.mean_squares(&ratings.scale)),
    }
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
