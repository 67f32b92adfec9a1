//! The F-based intervals of Shrout and Fleiss (1979) and McGraw and Wong (1996).

use ai_core::Estimate;
use ai_core::distribution::f_quantile;

use super::IccPair;
use super::anova::Anova;

/// A denominator this small is zero but for rounding.
const ROUNDING: f64 = 1e-12;
pub(super) const NO_VARIANCE: &str = "the scores do not vary between or within cases";

/// The reliability of a mean of `k` ratings. At or below −1/(k − 1) the formula has passed its
/// pole, and would give a large positive number.
pub(super) fn spearman_brown(single: f64, k: f64) -> f64 {
    let denominator = 1.0 + (k - 1.0) * single;
    if denominator > ROUNDING { k * single / denominator } else { f64::NAN }
}

pub(super) fn with_average(single: Estimate, k: f64) -> IccPair {
    let average = match single.value.map(|single| spearman_brown(single, k)) {
        Some(average) if average.is_nan() => Estimate::undefined(
            "cases differ no more than chance, so their means have no reliability",
        ),
        _ => single.map(|single| spearman_brown(single, k)),
    };
    IccPair { single, average }
}

/// ICC(1) or ICC(3), whichever `error` is the mean square of. The interval is exact.
pub(super) fn from_f_ratio(anova: &Anova, error: f64, df: [f64; 2], tail: f64) -> IccPair {
    let at = |cases: f64| (cases - error) / (cases + (anova.k - 1.0) * error);
    let limit = |p: f64| at(anova.cases / f_quantile(p, df[0], df[1]));
    let single = Estimate::or_undefined(at(anova.cases), NO_VARIANCE)
        .with_interval((limit(1.0 - tail), limit(tail)), "F distribution");
    with_average(single, anova.k)
}

/// ICC(2), with Satterthwaite's degrees of freedom for its error.
pub(super) fn mcgraw_wong(anova: &Anova, tail: f64) -> IccPair {
    let Anova { n, k, .. } = *anova;
    let icc = anova.agreement();
    let (of_raters, of_residual) =
        (k * icc * anova.raters, (n * (1.0 + (k - 1.0) * icc) - k * icc) * anova.residual);
    let df = (of_raters + of_residual).powi(2)
        / (of_raters.powi(2) / (k - 1.0) + of_residual.powi(2) / anova.residual_df());
    let limit = |p: f64| {
        if icc == 1.0 {
            1.0
        } else {
            Anova { cases: anova.cases / f_quantile(p, n - 1.0, df), ..*anova }.agreement()
        }
    };
    with_average(
        Estimate::or_undefined(icc, NO_VARIANCE)
            .with_interval((limit(1.0 - tail), limit(tail)), "McGraw-Wong"),
        k,
    )
}
