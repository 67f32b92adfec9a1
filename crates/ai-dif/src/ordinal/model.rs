//! The likelihood and its derivatives.
//!
//! A category's probability factors into σ(upper) · σ(−lower) · (1 − e^(lower − upper)). In that
//! form its logarithm loses no digits however far out the row lies.

use ai_core::control;
use ai_core::vector::{add, add_scaled, dot};
use faer::Mat;
use rayon::prelude::*;

/// Rows are summed in pieces of this size, in order, whatever the thread count.
const PIECE: usize = 16_384;

/// `weight` observations with the same predictors and category. A model with fewer than `N` slopes
/// uses the first predictors only, so nested models can share their rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Row<const N: usize> {
    pub predictors: [f64; N],
    pub category: usize,
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    /// The number of thresholds: one less than of categories.
    pub cuts: usize,
    /// The thresholds, then the slopes.
    pub parameters: Vec<f64>,
}

pub(crate) struct Derivatives {
    pub log_likelihood: f64,
    pub gradient: Vec<f64>,
    /// The lower triangle of minus the Hessian.
    pub information: Mat<f64>,
}

/// One factor σ(x) of a category's probability, as e^exponent / denominator.
struct Sigmoid {
    exponent: f64,
    denominator: f64,
    /// σ(−x).
    complement: f64,
}

impl Sigmoid {
    /// For the open end of the first or last category.
    const ONE: Self = Self { exponent: 0.0, denominator: 1.0, complement: 0.0 };

    #[inline]
    fn of(x: f64) -> Self {
        let small = (-x.abs()).exp();
        let numerator = if x >= 0.0 { small } else { 1.0 };
        Self {
            exponent: x.min(0.0),
            denominator: 1.0 + small,
            complement: numerator / (1.0 + small),
        }
    }
}

/// What a row's two thresholds make of it.
struct Sides {
    /// Without the [`Width`].
    log_probability: f64,
    /// The probability of a higher category.
    above: f64,
    /// The probability of a lower one.
    below: f64,
}

/// The factor 1 − e^(−width) of a middle category, which is the same for every row in it.
#[derive(Default)]
struct Width {
    log: f64,
    /// The derivative of that logarithm.
    stretch: f64,
}

/// The weight in each of `categories` categories.
pub(crate) fn totals<const N: usize>(rows: &[Row<N>], categories: usize) -> Vec<f64> {
    let mut totals = vec![0.0; categories];
    for row in rows {
        totals[row.category] += row.weight;
    }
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
        let (cuts, all) = (totals.len() - 1, totals.iter().sum::<f64>());
        let (mut parameters, mut below) = (Vec::with_capacity(cuts), 0.0);
        for total in &totals[..cuts] {
            below += total;
            parameters.push((below / (all - below)).ln());
        }
        Self { cuts, parameters }
    }

    /// The same model with this many slopes; new ones are zero.
    pub fn with_slopes(&self, slopes: usize) -> Self {
        let mut parameters = self.parameters.clone();
        parameters.resize(self.cuts + slopes, 0.0);
        Self { cuts: self.cuts, parameters }
    }

    pub fn thresholds(&self) -> &[f64] {
        &self.parameters[..self.cuts]
    }

    pub fn slopes(&self) -> &[f64] {
        &self.parameters[self.cuts..]
    }

    /// This model moved by a share of `step`.
    pub fn moved(&self, step: &[f64], share: f64) -> Self {
        let mut moved = self.clone();
        add_scaled(&mut moved.parameters, share, step);
        moved
    }

    #[inline]
    fn sides<const N: usize>(&self, row: &Row<N>) -> Sides {
        let predictor = dot(self.slopes(), &row.predictors);
        let upper = if row.category < self.cuts {
            Sigmoid::of(self.parameters[row.category] - predictor)
        } else {
            Sigmoid::ONE
        };
        let lower = if row.category > 0 {
            Sigmoid::of(predictor - self.parameters[row.category - 1])
        } else {
            Sigmoid::ONE
        };
        Sides {
            log_probability: upper.exponent + lower.exponent
                - (upper.denominator * lower.denominator).ln(),
            above: upper.complement,
            below: lower.complement,
        }
    }

    fn width(&self, category: usize) -> Width {
        if category == 0 || category == self.cuts {
            return Width::default();
        }
        let width = self.parameters[category] - self.parameters[category - 1];
        Width { log: (-(-width).exp_m1()).ln(), stretch: width.exp_m1().recip() }
    }

    /// One row's log probability. Its gradient, times the row's weight, is added to `gradient`.
    pub fn add_score<const N: usize>(&self, row: &Row<N>, gradient: &mut [f64]) -> f64 {
        let (sides, width) = (self.sides(row), self.width(row.category));
        self.add_gradient(row, sides.above + width.stretch, sides.below + width.stretch, gradient);
        sides.log_probability + width.log
    }

    #[inline]
    fn add_gradient<const N: usize>(
        &self,
        row: &Row<N>,
        above: f64,
        below: f64,
        gradient: &mut [f64],
    ) {
        if row.category < self.cuts {
            gradient[row.category] += row.weight * above;
        }
        if row.category > 0 {
            gradient[row.category - 1] -= row.weight * below;
        }
        let slopes = &mut gradient[self.cuts..self.parameters.len()];
        add_scaled(slopes, row.weight * (below - above), &row.predictors);
    }

    pub fn derivatives<const N: usize>(&self, rows: &[Row<N>]) -> Derivatives {
        if rows.len() <= PIECE {
            return self.derivatives_of_piece(rows);
        }
        let mut pieces: Vec<Derivatives> =
            rows.par_chunks(PIECE).map(|piece| self.derivatives_of_piece(piece)).collect();
        let mut sum = pieces.remove(0);
        for piece in pieces {
            sum.log_likelihood += piece.log_likelihood;
            add(&mut sum.gradient, &piece.gradient);
            sum.information += piece.information;
        }
        sum
    }

    fn derivatives_of_piece<const N: usize>(&self, rows: &[Row<N>]) -> Derivatives {
        control::checkpoint();
        let (cuts, order) = (self.cuts, self.parameters.len());
        let at = |row: usize, column: usize| column * order + row;
        let (mut log_likelihood, mut gradient) = (0.0, vec![0.0; order]);
        let mut information = vec![0.0; order * order];
        for row in rows {
            let Sides { log_probability, above, below } = self.sides(row);
            log_likelihood += row.weight * log_probability;
            self.add_gradient(row, above, below, &mut gradient);

            let x = &row.predictors[..order - cuts];
            let (upper, lower) = (above * (1.0 - above), below * (1.0 - below));
            let mut add_cut = |cut: usize, curvature: f64| {
                information[at(cut, cut)] += row.weight * curvature;
                add_scaled(&mut information[at(cuts, cut)..], -(row.weight * curvature), x);
            };
            if row.category < cuts {
                add_cut(row.category, upper);
            }
            if row.category > 0 {
                add_cut(row.category - 1, lower);
            }
            let both = row.weight * (upper + lower);
            for (slope, own) in x.iter().enumerate() {
                add_scaled(&mut information[at(cuts, cuts + slope)..], both * own, x);
            }
        }
        for (category, total) in totals(rows, cuts + 1).into_iter().enumerate().take(cuts).skip(1) {
            let Width { log, stretch } = self.width(category);
            log_likelihood += total * log;
            gradient[category] += total * stretch;
            gradient[category - 1] -= total * stretch;
            let curvature = total * stretch * (1.0 + stretch);
            information[at(category, category)] += curvature;
            information[at(category - 1, category - 1)] += curvature;
            information[at(category, category - 1)] -= curvature;
        }
        let information = Mat::from_fn(order, order, |row, column| information[at(row, column)]);
        Derivatives { log_likelihood, gradient, information }
    }
}
