use rand::seq::SliceRandom;

use crate::distribution::{chi_square_quantile, normal_cdf, normal_quantile};
use crate::{Inference, random};

/// Chi-square quantiles are computed at these normal scores, and interpolated between them.
const KNOT_STEP: f64 = 0.5;
const FIRST_KNOT: f64 = -5.5;
const KNOTS: usize = 23;

/// Draws for generalised pivots, as a Latin hypercube: each variable takes evenly spaced
/// quantiles in a seeded order. Limits are far steadier than with independent draws, and they
/// change smoothly with the degrees of freedom.
#[derive(Clone, Debug)]
pub struct PivotDraws {
    normal_scores: Vec<f64>,
    seed: u64,
}

impl PivotDraws {
    /// Prepares [`Inference::pivot_draws`] draws of each variable.
    pub fn new(inference: &Inference) -> Self {
        let draws = inference.pivot_draws();
        let normal_scores =
            (0..draws).map(|draw| normal_quantile((draw as f64 + 0.5) / draws as f64));
        Self { normal_scores: normal_scores.collect(), seed: inference.seed() }
    }

    /// Standard normal draws. Different values of `variable` give independent ones.
    pub fn normals(&self, variable: usize) -> Vec<f64> {
        let mut scores = self.normal_scores.clone();
        // The bootstrap owns the streams from zero up.
        scores.shuffle(&mut random::stream(self.seed, u64::MAX - variable as u64));
        scores
    }

    /// Draws of df / χ²(df). Times a mean square, they are the pivot of its expectation.
    pub fn variance_ratios(&self, variable: usize, df: f64) -> Vec<f64> {
        let log_ratio = |knot: usize| {
            (df / chi_square_quantile(normal_cdf(FIRST_KNOT + KNOT_STEP * knot as f64), df)).ln()
        };
        let knots: [f64; KNOTS] = std::array::from_fn(log_ratio);
        let ratio = |score: f64| {
            let place = (score - FIRST_KNOT) / KNOT_STEP;
            let first = (place as usize).clamp(1, KNOTS - 3) - 1;
            let ([a, b, c, d], t) =
                (std::array::from_fn(|offset| knots[first + offset]), place - first as f64 - 1.0);
            // The cubic through four knots.
            (b + t * (c - b)
                + t * (t - 1.0) * ((a - 2.0 * b + c) * (2.0 - t) + (b - 2.0 * c + d) * (1.0 + t))
                    / 6.0)
                .exp()
        };
        self.normals(variable).into_iter().map(ratio).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::quantile;

    #[test]
    fn the_draws_have_the_quantiles_of_the_distribution() {
        let draws = PivotDraws::new(&Inference::new(0.95, 100_000, 0).unwrap());
        for df in [0.5, 1.0, 2.0, 7.3, 400.0, 1e7] {
            for p in [0.025, 0.3, 0.975] {
                let found = quantile(&mut draws.variance_ratios(0, df), 1.0 - p);
                assert!((found * chi_square_quantile(p, df) / df - 1.0).abs() < 2e-3, "{df} {p}");
            }
        }
    }
}
