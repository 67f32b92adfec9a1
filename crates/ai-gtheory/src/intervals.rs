//! Intervals for components and coefficients. Each is a sum or ratio of independent mean squares,
//! whose own intervals are exact and are wide where a facet has few levels.

use ai_core::distribution::{normal_quantile, t_quantile};
use ai_core::mover::{Part, Parts};
use ai_core::vector::add_scaled;
use ai_core::{Confidence, Estimate};

use crate::model::{Model, Weights};
use crate::{Coefficient, Coefficients};

const METHOD: &str = "MOVER";
/// The chance of detecting the difference reported as detectable.
const POWER: f64 = 0.8;
/// The share of a tail spent on the residual's bound, which is a second chance to miss.
const BOUND_TAIL: f64 = 0.2;
/// As good as infinite, and stands in where there is no error to count degrees of freedom for.
const MOST_DF: f64 = 1e6;

pub(crate) struct Intervals<'a> {
    model: &'a Model,
    tail: f64,
    /// The expected mean squares as fitted, and the mean squares themselves. They differ when a
    /// component is at zero, and an interval then spans both. The first alone inherits the upward
    /// bias of estimates that cannot be negative. The second alone can claim a sure zero.
    fitted: Parts,
    observed: Parts,
    /// The residual, with limits that it all but never passes.
    residual: Part,
}

impl<'a> Intervals<'a> {
    pub fn new(model: &'a Model, confidence: Confidence) -> Self {
        let (terms, tail) = (&model.terms, confidence.tail());
        let expected = |index: usize| {
            let later = terms[index].loadings.iter().zip(&terms[index + 1..]);
            terms[index].variance
                + later.map(|(loading, term)| loading * term.variance).sum::<f64>()
        };
        let unit =
            Parts::unit_mean_squares(&terms.iter().map(|term| term.df).collect::<Vec<_>>(), tail);
        let fitted = unit.scaled((0..terms.len()).map(expected));
        let observed = unit.scaled(terms.iter().map(|term| term.mean_square));
        let last = &terms[terms.len() - 1];
        Self {
            model,
            tail,
            fitted,
            observed,
            residual: Part::mean_square(last.variance, last.df, BOUND_TAIL * tail),
        }
    }

    /// Turns weights on the variances into weights on the mean squares.
    fn on_mean_squares(&self, weights: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut weights: Vec<f64> = weights.collect();
        for (index, term) in self.model.terms.iter().enumerate() {
            let own = weights[index];
            add_scaled(&mut weights[index + 1..], -own, &term.loadings);
        }
        weights
    }

    fn span(&self, limits: impl Fn(&Parts) -> (f64, f64)) -> (f64, f64) {
        let (fitted, observed) = (limits(&self.fitted), limits(&self.observed));
        (fitted.0.min(observed.0).max(0.0), fitted.1.max(observed.1))
    }

    fn sum_limits(&self, weights: &[f64]) -> (f64, f64) {
        self.span(|parts| {
            let sum = parts.sum(|index| weights[index]);
            (sum.lower, sum.upper)
        })
    }

    /// The variance of one term.
    pub fn component(&self, index: usize) -> Estimate {
        let weights =
            self.on_mean_squares((0..self.model.terms.len()).map(|term| f64::from(term == index)));
        // Its own bound at zero protects a component from below, so only the upper limit spans both.
        let lower = self.observed.sum(|index| weights[index]).lower.max(0.0);
        let parts = weights.iter().zip(self.fitted.values()).zip(&self.model.terms);
        let variance: f64 =
            parts.map(|((weight, value), term)| 2.0 * (weight * value).powi(2) / term.df).sum();
        with_limits(
            Estimate::new(self.model.terms[index].variance),
            (lower, self.sum_limits(&weights).1),
        )
        .with_se(variance.sqrt())
    }

    pub fn coefficients(&self, weights: &[Weights], cutpoint: Option<f64>) -> Coefficients {
        let point = self.model.variances(weights.iter().copied());
        let universe = self.on_mean_squares(weights.iter().map(|weights| weights.universe));
        let relative = self.on_mean_squares(weights.iter().map(|weights| weights.relative));
        let absolute = self.on_mean_squares(weights.iter().map(|weights| weights.absolute));

        // No error variance is less than the residual's part in it, nor absolute than relative.
        let least_error = self.residual.scaled(weights[weights.len() - 1].relative);
        let error = |value: f64, weights: &[f64], least: f64| {
            let (lower, upper) = self.sum_limits(weights);
            with_limits(Estimate::new(value), (lower.max(least), upper))
        };
        let relative_error = error(point.relative, &relative, least_error.lower);
        let absolute_error = error(point.absolute, &absolute, relative_error.lower.unwrap_or(0.0));
        let coefficient = |which: Coefficient, error: &[f64], most: f64| {
            let (lower, upper) = self.span(|parts| parts.share(&universe, error, 0.0));
            with_limits(
                Estimate::or_undefined(which.of(point), "the objects' scores do not vary"),
                (lower, upper.min(most)),
            )
        };
        let universe_limits = self.sum_limits(&universe);
        let g = coefficient(
            Coefficient::G,
            &relative,
            universe_limits.1 / (universe_limits.1 + least_error.lower),
        );
        let df = self.error_df(weights, point.relative);
        let reach = t_quantile(1.0 - self.tail, df) + t_quantile(POWER, df);
        Coefficients {
            phi: coefficient(Coefficient::Phi, &absolute, g.upper.unwrap_or(1.0)),
            g,
            phi_lambda: cutpoint
                .map(|cutpoint| self.phi_lambda(cutpoint, point, &universe, &absolute)),
            universe_variance: with_limits(Estimate::new(point.universe), universe_limits),
            relative_sem: relative_error.map(f64::sqrt),
            absolute_sem: absolute_error.map(f64::sqrt),
            detectable_difference: relative_error.map(|variance| reach * (2.0 * variance).sqrt()),
            relative_error_variance: relative_error,
            absolute_error_variance: absolute_error,
        }
    }

    /// Satterthwaite's degrees of freedom for the relative error in a study with these weights.
    fn error_df(&self, weights: &[Weights], error: f64) -> f64 {
        let others = self.model.objects.saturating_sub(1).max(1) as f64;
        let parts =
            self.model.terms.iter().zip(weights).filter(|(_, weights)| weights.relative > 0.0);
        let spread = parts.map(|(term, weights)| {
            (term.variance * weights.relative / error).powi(2)
                / (others * (weights.relative.recip() - 1.0).max(1.0))
        });
        spread.sum::<f64>().recip().min(MOST_DF)
    }

    /// The squared distance from the mean to the cut counts as signal. Its estimate is corrected
    /// for the sampling variance of the mean, as in Brennan (2001).
    fn phi_lambda(
        &self,
        cutpoint: f64,
        point: Weights,
        universe: &[f64],
        absolute: &[f64],
    ) -> Estimate {
        let terms = &self.model.terms;
        let distance = (self.model.mean - cutpoint).abs();
        let mean_variance: f64 = terms.iter().map(|term| term.mean_weight * term.variance).sum();
        let signal = (point.universe + distance.powi(2) - mean_variance).max(0.0);
        let value = Estimate::or_undefined(
            signal / (signal + point.absolute),
            "every score is at the cut point",
        );

        // The error's own limits carry the doubt about the variances, so the margin need not.
        let margin = normal_quantile(1.0 - self.tail) * mean_variance.sqrt();
        let squared = Part {
            value: distance.powi(2),
            lower: (distance - margin).max(0.0).powi(2),
            upper: (distance + margin).powi(2),
        };
        let (signal, noise) = ([universe, &[1.0]].concat(), [absolute, &[0.0]].concat());
        with_limits(
            value,
            self.span(|parts| parts.clone().with(squared).share(&signal, &noise, 0.0)),
        )
    }
}

fn with_limits(point: Estimate, limits: (f64, f64)) -> Estimate {
    point.with_interval(limits, METHOD).covering_value()
}
