//! G, Phi and their kin, with intervals from generalised pivots.
//!
//! Each mean square is its expectation times χ²/df. Drawing the χ² and solving for the variances
//! gives values that the data cannot rule out, widely spread where a facet has few levels.

use std::fmt;

use ai_core::distribution::normal_quantile;
use ai_core::summary::central_interval;
use ai_core::{Estimate, Inference, PivotDraws};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{Model, Weights};

const METHOD: &str = "generalised pivots";
/// The chance of detecting the difference reported as detectable.
const POWER: f64 = 0.8;

/// One of the two reliability coefficients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coefficient {
    /// For ranking objects.
    G,
    /// For comparing a score with a fixed bar.
    #[default]
    Phi,
}

impl Coefficient {
    /// NaN when there is no variance at all.
    pub(crate) fn of(self, variances: Weights) -> f64 {
        let error = if self == Self::G { variances.relative } else { variances.absolute };
        variances.universe / (variances.universe + error)
    }
}

impl fmt::Display for Coefficient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::G { "G" } else { "Phi" })
    }
}

/// How dependable an object's mean score is under one design.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficients {
    /// The generalizability coefficient: how reliably objects are ranked.
    pub g: Estimate,
    /// The dependability index: how reliably a score stands against a fixed bar.
    pub phi: Estimate,
    /// Phi(λ): the dependability of passing or failing at the cut point, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phi_lambda: Option<Estimate>,
    /// The variance of the objects' true scores.
    pub universe_variance: Estimate,
    /// The error variance of a score compared with other objects' scores.
    pub relative_error_variance: Estimate,
    /// The error variance of a score taken on its own.
    pub absolute_error_variance: Estimate,
    /// The standard error of measurement for comparisons, in score units.
    pub relative_sem: Estimate,
    /// The standard error of measurement of one score, in score units.
    pub absolute_sem: Estimate,
    /// The smallest true difference between two objects that a two-sided test at the confidence
    /// level finds 80% of the time.
    pub detectable_difference: Estimate,
}

impl Coefficients {
    /// G or Phi.
    pub fn get(&self, coefficient: Coefficient) -> &Estimate {
        if coefficient == Coefficient::G { &self.g } else { &self.phi }
    }
}

pub(crate) struct Pivots<'a> {
    model: &'a Model,
    inference: &'a Inference,
    source: PivotDraws,
    /// For each term, draws of its variance. They can be negative.
    draws: Vec<Vec<f64>>,
    /// For each term, the standard error of its variance.
    errors: Vec<f64>,
}

impl<'a> Pivots<'a> {
    pub fn new(model: &'a Model, inference: &'a Inference) -> Self {
        let terms = &model.terms;
        // The fitted expectations stand in for the mean squares. They differ only where a
        // component is zero, and there they keep its upper limit above zero.
        let expected = |index: usize| {
            let later = terms[index].loadings.iter().zip(&terms[index + 1..]);
            terms[index].variance
                + later.map(|(loading, term)| loading * term.variance).sum::<f64>()
        };
        let source = PivotDraws::new(inference);
        let draw = |index: usize| {
            let pivots = source.variance_ratios(index, terms[index].df);
            let expected = expected(index);
            pivots.into_iter().map(|pivot| pivot * expected).collect()
        };
        let draws =
            solve_for_variances(model, (0..terms.len()).into_par_iter().map(draw).collect());

        let spread = |index: usize| {
            let mut row = vec![0.0; terms.len()];
            row[index] = expected(index) * (2.0 / terms[index].df).sqrt();
            row
        };
        let spreads = solve_for_variances(model, (0..terms.len()).map(spread).collect());
        let errors = spreads
            .iter()
            .map(|row| row.iter().fold(0.0, |sum: f64, part| sum.hypot(*part)))
            .collect();
        Self { model, inference, source, draws, errors }
    }

    /// The variance of each term.
    pub fn components(&self) -> Vec<Estimate> {
        let component = |index: usize| {
            let draws = self.draws[index].iter().map(|draw| draw.max(0.0)).collect();
            self.estimate(Estimate::new(self.model.terms[index].variance), draws)
                .with_se(self.errors[index])
        };
        (0..self.draws.len()).into_par_iter().map(component).collect()
    }

    pub fn coefficients(&self, weights: &[Weights], cutpoint: Option<f64>) -> Coefficients {
        let point = self.model.variances(weights.iter().copied());
        let draws = self.variance_draws(weights);
        let estimate = |statistic: &dyn Fn(Weights) -> f64| {
            let point = Estimate::or_undefined(statistic(point), "the objects' scores do not vary");
            self.estimate(point, draws.iter().map(|&draw| statistic(draw)).collect())
        };
        let relative = estimate(&|variances| variances.relative);
        let absolute = estimate(&|variances| variances.absolute);
        let z = normal_quantile(1.0 - self.inference.confidence().tail()) + normal_quantile(POWER);
        Coefficients {
            g: estimate(&|variances| Coefficient::G.of(variances)),
            phi: estimate(&|variances| Coefficient::Phi.of(variances)),
            phi_lambda: cutpoint.map(|cutpoint| self.phi_lambda(cutpoint, point, &draws)),
            universe_variance: estimate(&|variances| variances.universe),
            relative_sem: relative.map(f64::sqrt),
            absolute_sem: absolute.map(f64::sqrt),
            detectable_difference: relative.map(|variance| z * (2.0 * variance).sqrt()),
            relative_error_variance: relative,
            absolute_error_variance: absolute,
        }
    }

    /// Draws are brought into range after they are summed. Clipping each component first would
    /// add up the positive half of every zero component's noise.
    fn variance_draws(&self, weights: &[Weights]) -> Vec<Weights> {
        let universe = self.combine(weights.iter().map(|weights| weights.universe));
        let relative = self.combine(weights.iter().map(|weights| weights.relative));
        let absolute = self.combine(weights.iter().map(|weights| weights.absolute));
        let last = weights.len() - 1;
        let clip = |draw: usize| {
            let relative = relative[draw].max(weights[last].relative * self.draws[last][draw]);
            Weights {
                universe: universe[draw].max(0.0),
                relative,
                absolute: absolute[draw].max(relative),
            }
        };
        (0..universe.len()).map(clip).collect()
    }

    /// The squared distance from the mean to the cut counts as signal. Its estimate is corrected
    /// for the sampling variance of the mean, as in Brennan (2001).
    fn phi_lambda(&self, cutpoint: f64, point: Weights, draws: &[Weights]) -> Estimate {
        let terms = &self.model.terms;
        let index = |variances: Weights, squared_distance: f64| {
            Coefficient::Phi.of(Weights {
                universe: (variances.universe + squared_distance).max(0.0),
                ..variances
            })
        };
        let distance = (self.model.mean - cutpoint).abs();
        let mean_variance: f64 = terms.iter().map(|term| term.mean_weight * term.variance).sum();
        let value = Estimate::or_undefined(
            index(point, distance.powi(2) - mean_variance),
            "every score is at the cut point",
        );
        let normals = self.source.normals(terms.len());
        let spreads = self.combine(terms.iter().map(|term| term.mean_weight));
        let distances = normals
            .iter()
            .zip(spreads)
            .map(|(z, variance)| (distance + z * variance.max(0.0).sqrt()).max(0.0));
        self.estimate(
            value,
            draws
                .iter()
                .zip(distances)
                .map(|(&draw, distance)| index(draw, distance.powi(2)))
                .collect(),
        )
    }

    fn combine(&self, weights: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut total = vec![0.0; self.inference.pivot_draws()];
        for (weight, draws) in weights.zip(&self.draws).filter(|(weight, _)| *weight != 0.0) {
            total.iter_mut().zip(draws).for_each(|(total, draw)| *total += weight * draw);
        }
        total
    }

    fn estimate(&self, point: Estimate, mut draws: Vec<f64>) -> Estimate {
        draws.retain(|draw| !draw.is_nan());
        point
            .with_interval(central_interval(&mut draws, self.inference.confidence().tail()), METHOD)
            .covering_value()
    }
}

/// Turns rows of mean squares into rows of variances, from the residual upwards.
fn solve_for_variances(model: &Model, mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for (index, term) in model.terms.iter().enumerate().rev() {
        let (row, solved) = rows[index..].split_at_mut(1);
        for (loading, solved) in
            term.loadings.iter().zip(&*solved).filter(|(loading, _)| **loading != 0.0)
        {
            row[0].iter_mut().zip(solved).for_each(|(value, solved)| *value -= loading * solved);
        }
    }
    rows
}
