//! The three nested proportional-odds fits of Zumbo's screen.

use super::matched::Matched;
use crate::ordinal::{self, Fit, Model, null_log_likelihood, totals};

pub(super) struct Nested {
    /// On quality alone.
    pub quality: Fit,
    /// With the group.
    pub uniform: Fit,
    /// With their product too.
    pub nonuniform: Fit,
}

impl Nested {
    /// `None` if a fit does not converge.
    pub fn fit(matched: &Matched) -> Option<Self> {
        let fit = |start: Model| ordinal::fit(start, &matched.rows, matched.tolerance());
        let quality = fit(Model::null(&totals(&matched.rows, matched.categories)).with_slopes(1))?;
        let uniform = fit(quality.model.with_slopes(2))?;
        let nonuniform = fit(uniform.model.with_slopes(3))?;
        Some(Self { quality, uniform, nonuniform })
    }

    pub fn all(&self) -> [&Fit; 3] {
        [&self.quality, &self.uniform, &self.nonuniform]
    }
}

/// The rise in Nagelkerke's R² between two log-likelihoods, given the category totals.
pub(super) fn r2_change(totals: &[f64], without: f64, with: f64) -> f64 {
    let (null, n) = (null_log_likelihood(totals), totals.iter().sum::<f64>());
    let r2 = |log_likelihood: f64| {
        (2.0 * (null - log_likelihood) / n).exp_m1() / (2.0 * null / n).exp_m1()
    };
    let change = r2(with) - r2(without);
    // Unlike `max`, this keeps a NaN, which marks a resample as unusable.
    if change < 0.0 { 0.0 } else { change }
}
