//! ICCs by the method of moments, for crowds too large for REML (Gao and Owen, 2017).

use ai_core::distribution::t_quantile;
use ai_core::summary::variance;
use ai_core::{Estimate, Inference, control};
use rayon::prelude::*;

use super::classical::with_average;
use super::{Estimator, Icc, IccPair};
use crate::Ratings;

/// REML is cubic in the fewer of the cases and the raters, and takes a second beyond this many.
pub(super) const LEVELS: usize = 2000;

/// The jackknife leaves out one of this many parts at a time.
const PARTS: usize = 30;

#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    total: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, score: f64) {
        self.count += 1.0;
        self.total += score;
        self.squares += score * score;
    }

    /// The ordered pairs of two scores.
    fn pairs(self) -> f64 {
        self.count * (self.count - 1.0)
    }

    /// The total of their half squared differences.
    fn differences(self) -> f64 {
        self.count * self.squares - self.total * self.total
    }
}

/// One less the variance within a case over that between scores that share neither case nor rater.
fn single(ratings: &Ratings, values: &[f64], keep: impl Fn(usize, usize) -> bool) -> f64 {
    control::checkpoint();
    let (mut all, mut by_rater) = (Sums::default(), vec![Sums::default(); ratings.raters()]);
    let (mut related_pairs, mut related_differences) = (0.0, 0.0);
    let (mut within, mut df) = (0.0, 0.0);
    for (case, span) in ratings.spans.iter().enumerate() {
        let mut own = Sums::default();
        for (rater, code) in ratings.rated(span) {
            if keep(case, rater as usize) {
                let score = values[code as usize];
                own.add(score);
                by_rater[rater as usize].add(score);
                all.add(score);
            }
        }
        if own.count > 1.0 {
            related_pairs += own.pairs();
            related_differences += own.differences();
            within += own.differences() / own.count;
            df += own.count - 1.0;
        }
    }
    for sums in by_rater {
        related_pairs += sums.pairs();
        related_differences += sums.differences();
    }
    1.0 - within / df * (all.pairs() - related_pairs) / (all.differences() - related_differences)
}

pub(super) fn by_moments(classical: Icc, ratings: &Ratings, inference: &Inference) -> Icc {
    let values = ratings.standard_values();
    let parts = ratings.cluster.as_ref().map_or(PARTS, |cluster| cluster.levels().min(PARTS));
    let unit = |case: usize| ratings.cluster.as_ref().map_or(case, |of| of.codes()[case] as usize);
    let jackknife = |part_of: &(dyn Fn(usize, usize) -> usize + Sync)| {
        let without = |part| single(ratings, &values, |case, rater| part_of(case, rater) != part);
        let estimates: Vec<f64> = (0..parts).into_par_iter().map(without).collect();
        variance(&estimates) * (parts as f64 - 1.0).powi(2) / parts as f64
    };
    // Both count the residual's share, so their sum errs on the wide side.
    let se =
        (jackknife(&|case, _| unit(case) % parts) + jackknife(&|_, rater| rater % parts)).sqrt();
    let value = single(ratings, &values, |_, _| true).max(0.0);
    let mut single = Estimate::undefined("the scores do not vary");
    if values.len() > 1 {
        single = Estimate::new(value);
    }
    if se > 0.0 {
        let reach = se * t_quantile(1.0 - inference.confidence().tail(), parts as f64 - 1.0);
        single = single
            .with_interval((value - reach, value + reach), "jackknife over cases and raters")
            .within(0.0, 1.0);
    }
    let IccPair { single, average } = with_average(single, classical.ratings_per_case);
    Icc { single, average, estimator: Estimator::Moments, ..classical }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::icc;

    #[test]
    fn a_complete_panel_gets_the_icc_of_its_mean_squares() {
        let rows = [[9., 2., 5., 8.], [6., 1., 3., 2.], [8., 4., 6., 8.], [7., 1., 2., 6.]];
        let (ratings, inference) = (Ratings::from_rows(&rows).unwrap(), Inference::default());
        let anova = icc(&ratings, &inference);
        let moments = by_moments(anova.clone(), &ratings, &inference);
        for (ours, known) in [(moments.single, anova.single), (moments.average, anova.average)] {
            assert!((ours.value.unwrap() - known.value.unwrap()).abs() < 1e-12);
        }
    }
}
