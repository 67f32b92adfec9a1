//! Intervals from generalised pivots.
//!
//! Each mean square is its expectation times χ²/df. Drawing the χ² and solving for the variances
//! gives values that the data cannot rule out, widely spread where a facet has few levels.

use ai_core::distribution::normal_quantile;
use ai_core::summary::central_interval;
use ai_core::{Estimate, Inference, PivotDraws};
use rayon::prelude::*;

use crate::model::{Model, Weights};
use crate::{Coefficient, Coefficients};

const METHOD: &str = "generalised pivots";
/// The chance of detecting the difference reported as detectable.
const POWER: f64 = 0.8;
const BOUND_TAIL: f64 = 0.2;

/// For each term, draws of its variance. They can be negative.
type Draws = Vec<Vec<f64>>;

pub(crate) struct Pivots<'a> {
    model: &'a Model,
    inference: &'a Inference,
    source: PivotDraws,
    /// Draws around the fitted expectations and, if a component is at zero, around the mean
    /// squares too; an interval spans both. The first alone inherits the upward bias of estimates
    /// that cannot be negative. The second alone can claim that a variance is surely zero.
    sets: Vec<Draws>,
    /// For each term, the standard error of its variance.
    errors: Vec<f64>,
}

impl<'a> Pivots<'a> {
    pub fn new(model: &'a Model, inference: &'a Inference) -> Self {
        let terms = &model.terms;
        let expectation = |index: usize| {
            let later = terms[index].loadings.iter().zip(&terms[index + 1..]);
            terms[index].variance
                + later.map(|(loading, term)| loading * term.variance).sum::<f64>()
        };
        let expected: Vec<f64> = (0..terms.len()).map(expectation).collect();
        let source = PivotDraws::new(inference);
        let ratios: Draws = terms
            .par_iter()
            .enumerate()
            .map(|(index, term)| source.variance_ratios(index, term.df))
            .collect();
        let around = |centres: &[f64]| {
            let scaled = ratios
                .iter()
                .zip(centres)
                .map(|(ratios, centre)| ratios.iter().map(|ratio| ratio * centre).collect());
            solve_for_variances(model, scaled.collect())
        };
        let mut sets = vec![around(&expected)];
        if terms.iter().any(|term| term.variance == 0.0) {
            sets.push(around(&terms.iter().map(|term| term.mean_square).collect::<Vec<_>>()));
        }

        let spread = |index: usize| {
            let mut row = vec![0.0; terms.len()];
            row[index] = expected[index] * (2.0 / terms[index].df).sqrt();
            row
        };
        let spreads = solve_for_variances(model, (0..terms.len()).map(spread).collect());
        let errors = spreads
            .iter()
            .map(|row| row.iter().fold(0.0, |sum: f64, part| sum.hypot(*part)))
            .collect();
        Self { model, inference, source, sets, errors }
    }

    /// The variance of each term.
    pub fn components(&self) -> Vec<Estimate> {
        let component = |index: usize| {
            let limits = |draws: &Draws| {
                self.limits(draws[index].iter().map(|draw| draw.max(0.0)).collect(), 1.0)
            };
            // A component is bounded below already, so only its upper limit needs both sets.
            let span = self
                .sets
                .iter()
                .map(limits)
                .fold((0.0, 0.0), |span, (lower, upper)| (lower, upper.max(span.1)));
            with_limits(Estimate::new(self.model.terms[index].variance), span)
                .with_se(self.errors[index])
        };
        (0..self.errors.len()).into_par_iter().map(component).collect()
    }

    pub fn coefficients(&self, weights: &[Weights], cutpoint: Option<f64>) -> Coefficients {
        let point = self.model.variances(weights.iter().copied());
        let sets: Vec<Vec<Weights>> =
            self.sets.iter().map(|draws| sum_by_role(draws, weights)).collect();
        let span = |statistic: fn(Weights) -> f64| {
            self.span(sets.iter().map(|draws| draws.iter().copied().map(statistic).collect()))
        };
        let estimate = |statistic: fn(Weights) -> f64, limits| {
            with_limits(
                Estimate::or_undefined(statistic(point), "the objects' scores do not vary"),
                limits,
            )
        };

        // No error variance can be less than the residual's part in it. The bound is a second
        // chance to miss, so it takes a smaller tail.
        let residual = self.sets[0][weights.len() - 1]
            .iter()
            .map(|draw| draw * weights[weights.len() - 1].relative);
        let least_error = self.limits(residual.clone().collect(), BOUND_TAIL).0;
        let at_best =
            residual.zip(&sets[0]).map(|(error, draw)| draw.universe / (draw.universe + error));
        let highest = self.limits(at_best.collect(), BOUND_TAIL).1;
        let error = |statistic, least: f64| {
            let (lower, upper) = span(statistic);
            estimate(statistic, (lower.max(least), upper))
        };
        let coefficient = |statistic, most: f64| {
            let (lower, upper) = span(statistic);
            estimate(statistic, (lower, upper.min(most)))
        };
        let relative = error(|variances| variances.relative, least_error);
        let absolute = error(|variances| variances.absolute, relative.lower.unwrap_or(0.0));
        let g = coefficient(|variances| Coefficient::G.of(variances), highest);
        let universe = |variances: Weights| variances.universe;
        let z = normal_quantile(1.0 - self.inference.confidence().tail()) + normal_quantile(POWER);
        Coefficients {
            phi: coefficient(|variances| Coefficient::Phi.of(variances), g.upper.unwrap_or(1.0)),
            g,
            phi_lambda: cutpoint.map(|cutpoint| self.phi_lambda(cutpoint, point, &sets)),
            universe_variance: estimate(universe, span(universe)),
            relative_sem: relative.map(f64::sqrt),
            absolute_sem: absolute.map(f64::sqrt),
            detectable_difference: relative.map(|variance| z * (2.0 * variance).sqrt()),
            relative_error_variance: relative,
            absolute_error_variance: absolute,
        }
    }

    /// The squared distance from the mean to the cut counts as signal. Its estimate is corrected
    /// for the sampling variance of the mean, as in Brennan (2001).
    fn phi_lambda(&self, cutpoint: f64, point: Weights, sets: &[Vec<Weights>]) -> Estimate {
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
        let indices = |(summed, draws): (&Vec<Weights>, &Draws)| {
            let spreads = combine(draws, terms.iter().map(|term| term.mean_weight));
            let distances = normals
                .iter()
                .zip(spreads)
                .map(|(z, variance)| (distance + z * variance.max(0.0).sqrt()).max(0.0));
            summed
                .iter()
                .zip(distances)
                .map(|(&draw, distance)| index(draw, distance.powi(2)))
                .collect()
        };
        with_limits(value, self.span(sets.iter().zip(&self.sets).map(indices)))
    }

    /// The central interval of some draws, with this share of the usual tail outside each limit.
    fn limits(&self, mut draws: Vec<f64>, tail_share: f64) -> (f64, f64) {
        draws.retain(|draw| !draw.is_nan());
        central_interval(&mut draws, tail_share * self.inference.confidence().tail())
    }

    fn span(&self, sets: impl Iterator<Item = Vec<f64>>) -> (f64, f64) {
        let limits = sets.map(|draws| self.limits(draws, 1.0));
        limits.fold((f64::NAN, f64::NAN), |span, (lower, upper)| {
            (span.0.min(lower), span.1.max(upper))
        })
    }
}

fn with_limits(point: Estimate, limits: (f64, f64)) -> Estimate {
    point.with_interval(limits, METHOD).covering_value()
}

/// Draws are clipped at zero only after they are summed. Clipping each component first would add
/// up the positive half of every zero component's noise.
fn sum_by_role(draws: &Draws, weights: &[Weights]) -> Vec<Weights> {
    let universe = combine(draws, weights.iter().map(|weights| weights.universe));
    let relative = combine(draws, weights.iter().map(|weights| weights.relative));
    let absolute = combine(draws, weights.iter().map(|weights| weights.absolute));
    let clip = |draw: usize| Weights {
        universe: universe[draw].max(0.0),
        relative: relative[draw].max(0.0),
        absolute: absolute[draw].max(0.0),
    };
    (0..universe.len()).map(clip).collect()
}

fn combine(draws: &Draws, weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut total = vec![0.0; draws[0].len()];
    for (weight, draws) in weights.zip(draws).filter(|(weight, _)| *weight != 0.0) {
        total.iter_mut().zip(draws).for_each(|(total, draw)| *total += weight * draw);
    }
    total
}

/// Turns rows of mean squares into rows of variances, from the residual upwards.
fn solve_for_variances(model: &Model, mut rows: Draws) -> Draws {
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
