//! The proportional-odds model, logit P(Y ≤ c) = τ_c − x'β, on distinct rows with weights.
//!
//! A category's probability factors into σ(upper) · σ(−lower) · (1 − e^(lower − upper)). In that
//! form its logarithm loses no digits however far out the row lies.

use faer::Mat;
use rayon::prelude::*;

use crate::linear::{Information, dot};

const MOST_STEPS: usize = 200;
/// Rows are summed in pieces of this size, in order, whatever the thread count.
const PIECE: usize = 16_384;

/// A row's predictors are the first few of quality, focal, and their product.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Row {
    pub quality: f64,
    pub focal: bool,
    pub category: usize,
    pub weight: f64,
}

impl Row {
    pub fn predictors(&self) -> [f64; 3] {
        [self.quality, f64::from(self.focal), self.quality * f64::from(self.focal)]
    }
}

/// The thresholds, then the slopes.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub cuts: usize,
    pub parameters: Vec<f64>,
}

pub(crate) struct Derivatives {
    pub log_likelihood: f64,
    pub gradient: Vec<f64>,
    /// The lower triangle of minus the Hessian.
    pub information: Mat<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub model: Model,
    /// Under separation, the value that the likelihood approaches.
    pub log_likelihood: f64,
    /// Whether some estimate runs off to infinity.
    pub separated: bool,
}

/// One side of a category: 1 + e^(−|x|), σ(−x), and x if it is negative.
#[inline]
fn side(x: f64) -> (f64, f64, f64) {
    let small = (-x.abs()).exp();
    (1.0 + small, if x >= 0.0 { small } else { 1.0 } / (1.0 + small), x.min(0.0))
}

/// The weight in each of `categories` categories.
pub(crate) fn totals(rows: &[Row], categories: usize) -> Vec<f64> {
    let mut totals = vec![0.0; categories];
    rows.iter().for_each(|row| totals[row.category] += row.weight);
    totals
}

/// The log-likelihood without predictors.
pub(crate) fn null_log_likelihood(totals: &[f64]) -> f64 {
    let all: f64 = totals.iter().sum();
    totals.iter().filter(|total| **total > 0.0).map(|total| total * (total / all).ln()).sum()
}

impl Model {
    /// The fit without predictors. Every category must have some weight.
    pub fn null(totals: &[f64]) -> Self {
        let (all, mut below) = (totals.iter().sum::<f64>(), 0.0);
        let threshold = |total: &f64| {
            below += total;
            (below / (all - below)).ln()
        };
        Self {
            cuts: totals.len() - 1,
            parameters: totals[..totals.len() - 1].iter().map(threshold).collect(),
        }
    }

    /// The same model with this many slopes; new ones are zero.
    pub fn with_slopes(&self, slopes: usize) -> Self {
        let mut parameters = self.parameters.clone();
        parameters.resize(self.cuts + slopes, 0.0);
        Self { cuts: self.cuts, parameters }
    }

    pub fn slopes(&self) -> &[f64] {
        &self.parameters[self.cuts..]
    }

    /// The log probability of a row without its width term, and σ(−upper) and σ(lower).
    #[inline]
    fn sides(&self, row: &Row) -> (f64, f64, f64) {
        let predictor = dot(self.slopes(), &row.predictors());
        let upper = if row.category < self.cuts {
            side(self.parameters[row.category] - predictor)
        } else {
            (1.0, 0.0, 0.0)
        };
        let lower = if row.category > 0 {
            side(predictor - self.parameters[row.category - 1])
        } else {
            (1.0, 0.0, 0.0)
        };
        (upper.2 + lower.2 - (upper.0 * lower.0).ln(), upper.1, lower.1)
    }

    /// For a middle category, log(1 − e^(−width)) and its derivative.
    fn width_term(&self, category: usize) -> (f64, f64) {
        if category == 0 || category == self.cuts {
            return (0.0, 0.0);
        }
        let width = self.parameters[category] - self.parameters[category - 1];
        ((-(-width).exp_m1()).ln(), width.exp_m1().recip())
    }

    /// One row's log probability. Its gradient, times the row's weight, is added to `gradient`.
    pub fn add_score(&self, row: &Row, gradient: &mut [f64]) -> f64 {
        let ((log_probability, above, below), (log_width, stretch)) =
            (self.sides(row), self.width_term(row.category));
        self.add_gradient(row, above + stretch, below + stretch, gradient);
        log_probability + log_width
    }

    #[inline]
    fn add_gradient(&self, row: &Row, above: f64, below: f64, gradient: &mut [f64]) {
        if row.category < self.cuts {
            gradient[row.category] += row.weight * above;
        }
        if row.category > 0 {
            gradient[row.category - 1] -= row.weight * below;
        }
        let slopes = &mut gradient[self.cuts..self.parameters.len()];
        slopes
            .iter_mut()
            .zip(row.predictors())
            .for_each(|(slope, x)| *slope += row.weight * (below - above) * x);
    }

    pub fn derivatives(&self, rows: &[Row]) -> Derivatives {
        if rows.len() <= PIECE {
            return self.derivatives_of_piece(rows);
        }
        let mut pieces: Vec<Derivatives> =
            rows.par_chunks(PIECE).map(|piece| self.derivatives_of_piece(piece)).collect();
        let mut sum = pieces.remove(0);
        for piece in pieces {
            sum.log_likelihood += piece.log_likelihood;
            sum.gradient.iter_mut().zip(piece.gradient).for_each(|(sum, part)| *sum += part);
            sum.information += piece.information;
        }
        sum
    }

    fn derivatives_of_piece(&self, rows: &[Row]) -> Derivatives {
        let (cuts, order) = (self.cuts, self.parameters.len());
        let (mut log_likelihood, mut gradient, mut information) =
            (0.0, vec![0.0; order], vec![0.0; order * order]);
        for row in rows {
            let (log_probability, above, below) = self.sides(row);
            log_likelihood += row.weight * log_probability;
            self.add_gradient(row, above, below, &mut gradient);
            let x = &row.predictors()[..order - cuts];
            let curvatures = [
                (row.category, above * (1.0 - above)),
                (row.category.wrapping_sub(1), below * (1.0 - below)),
            ];
            for (cut, curvature) in curvatures.into_iter().filter(|&(cut, _)| cut < cuts) {
                information[cut * order + cut] += row.weight * curvature;
                information[cut * order + cuts..]
                    .iter_mut()
                    .zip(x)
                    .for_each(|(entry, x)| *entry -= row.weight * curvature * x);
            }
            let both = row.weight * (curvatures[0].1 + curvatures[1].1);
            for (slope, first) in x.iter().enumerate() {
                information[(cuts + slope) * order + cuts..]
                    .iter_mut()
                    .zip(x)
                    .for_each(|(entry, second)| *entry += both * first * second);
            }
        }
        for (category, total) in totals(rows, cuts + 1).into_iter().enumerate().take(cuts).skip(1) {
            let (log_width, stretch) = self.width_term(category);
            log_likelihood += total * log_width;
            gradient[category] += total * stretch;
            gradient[category - 1] -= total * stretch;
            for (row, column, sign) in [
                (category, category, 1.0),
                (category - 1, category - 1, 1.0),
                (category, category - 1, -1.0),
            ] {
                information[column * order + row] += sign * total * stretch * (1.0 + stretch);
            }
        }
        Derivatives {
            log_likelihood,
            gradient,
            information: Mat::from_fn(order, order, |row, column| {
                information[column * order + row]
            }),
        }
    }

    /// This model moved by a share of `step`.
    pub fn moved(&self, step: &[f64], share: f64) -> Self {
        Self {
            cuts: self.cuts,
            parameters: self
                .parameters
                .iter()
                .zip(step)
                .map(|(value, step)| value + share * step)
                .collect(),
        }
    }

    /// Newton's method from this model, until a step promises less than `tolerance` of likelihood.
    /// Every category must have some weight.
    pub fn fit(mut self, rows: &[Row], tolerance: f64) -> Option<Fit> {
        let mut here = self.derivatives(rows);
        for _ in 0..MOST_STEPS {
            let step = Information::steadied(here.information.as_ref())?.solve(&here.gradient);
            let gain = dot(&step, &here.gradient) / 2.0;
            if gain < tolerance {
                // At a true maximum the steps shrink with the gain. Under separation they do not.
                let separated = step.iter().any(|step| step.abs() > 0.1);
                return Some(Fit {
                    model: self.moved(&step, 1.0),
                    log_likelihood: here.log_likelihood + gain,
                    separated,
                });
            }
            let least = here.log_likelihood - 1e-13 * here.log_likelihood.abs();
            let trials = (0..40).map(|halvings| self.moved(&step, 0.5f64.powi(halvings)));
            (here, self) = trials
                .map(|trial| (trial.derivatives(rows), trial))
                .find(|(there, _)| there.log_likelihood >= least)?;
        }
        None
    }
}
